// Finds the panel in which a page scrolls, when it does not scroll as a whole, and keeps it as `edits.panel`.
// Returns "scroller", "frame", "locked" for one that a user cannot scroll, or null.
// `bannersHidden` says that what hides the rest of a page may be a banner's scroll lock.
const { isViewport, overlap, viewport } = require("../dom/geometry.js");
const { ancestors, childElements, elementAt, everything, scrolls } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");

const findPanel = (edits, bannersHidden) => {
  const { force, subject } = edits;
  const { body, documentElement: root } = document;
  const pageHeight = () => (document.scrollingElement ?? root).scrollHeight;
  const isFixed = element => getComputedStyle(element).position === "fixed";
  const shown = element => overlap(element.getBoundingClientRect(), viewport());
  const share = element => shown(element).width * shown(element).height / (innerWidth * innerHeight);
  const isFrame = element => element.localName === "iframe";

  // The commonest scroll lock fixes the body, shifted up by as much as the page was scrolled.
  for (const element of [root, body]) {
    if (element && isFixed(element)) force(element, { position: "absolute", top: "0px" });
  }

  const isMain = element => {
    // In a page that scrolls a little itself, as under a banner, a panel must be nearly as tall as the screen.
    const least = pageHeight() > innerHeight + 1 ? 0.75 : 0.5;
    return element.clientHeight >= least * innerHeight && element.clientWidth >= 0.35 * innerWidth
      && share(element) >= 0.25 && isPainted(element);
  };
  const flowEnd = element => childElements(element).reduce((end, child) =>
    /static|relative/.test(getComputedStyle(child).position)
      ? Math.max(end, child.getBoundingClientRect().bottom) : end, 0);
  // A panel with a scrollbar of its own making hides text. A picture that is cropped on purpose does not.
  const scrollsByScript = element => shown(element).bottom > 0.9 * innerHeight && everything(element).some(inner =>
    !inner.firstElementChild && inner.getBoundingClientRect().top > innerHeight && inner.textContent.trim());
  const isLocked = element => {
    if (isViewport(element) || share(element) < 0.5 || scrolls(element)) return false;
    const clips = getComputedStyle(element).overflowY !== "visible", end = flowEnd(element);
    if (end + element.scrollTop < innerHeight * 1.1) return false;
    if (isFixed(element)) return end > pageHeight() + 1 || (clips && end > pageHeight() - innerHeight / 2);
    if (!clips || end + element.scrollTop < pageHeight() + innerHeight / 4) return false;
    return element === body || bannersHidden || scrollsByScript(element);
  };

  const mainPanel = () => {
    const isShort = pageHeight() < 2 * innerHeight;
    const middle = elementAt(innerWidth / 2, innerHeight / 2);
    const candidates = (isShort ? everything(document) : middle ? [middle, ...ancestors(middle)] : []).filter(isMain);
    const largest = elements => elements.sort((a, b) => share(b) - share(a))[0];
    const hidden = element => element.scrollHeight - element.clientHeight;
    const scrollers = isShort ? candidates.filter(scrolls) : [];
    // Of two that are nested, the outer one often scrolls by a few pixels only.
    const outranked = outer => scrollers.some(inner =>
      hidden(inner) > hidden(outer) && share(inner) > 0.7 * share(outer) && ancestors(inner).includes(outer));
    // A table or an editor among the other things in a panel keeps its size, whether or not the panel is full.
    const isWidget = inner => ancestors(inner).some(outer => !isViewport(outer) && outer !== body
      && /auto|scroll/.test(getComputedStyle(outer).overflowY) && inner.clientHeight < 0.7 * outer.clientHeight);
    return largest(scrollers.filter(each => !outranked(each) && !isWidget(each)))
      ?? largest(candidates.filter(isLocked))
      ?? (isShort ? largest(candidates.filter(isFrame)) : null);
  };
  const panelOfSubject = () => {
    const scrollsSideways = subject.scrollWidth > subject.clientWidth + 1 && !isViewport(subject)
      && /auto|scroll/.test(getComputedStyle(subject).overflowX);
    if (scrolls(subject) || scrollsSideways) return subject;
    const main = mainPanel();
    if (!main || main === subject) return main;
    const isTooTall = ancestors(subject).includes(main) && subject.getBoundingClientRect().height > main.clientHeight;
    return isTooTall || ancestors(main).includes(subject) ? main : null;
  };

  const panel = edits.panel = subject ? panelOfSubject() : mainPanel();
  if (!panel) return null;
  if (isFrame(panel)) return "frame";
  return scrolls(panel) || panel === subject ? "scroller" : "locked";
};

module.exports = { findPanel };
