// Finds the panel in which a page scrolls, when it does not scroll as a whole, and keeps it as `edits.panel`.
// Returns "scroller", "frame", "locked" for one that a user cannot scroll, or null.
// `bannersHidden` says that what hides the rest of a page may be a banner's scroll lock.
const { isFixed, isViewport, shareOf } = require("../dom/geometry.js");
const { boxOf, matches, tagOf } = require("../dom/native.js");
const { isFrame, isPanelSized, isShortPage, largest, mainPanel, pageScroller, scrolls } = require("../dom/panels.js");
const { ancestors, ancestry, childElements, elementAt, everything } = require("../dom/tree.js");
const { hasBox, isPainted } = require("../dom/visibility.js");
const { virtualPane } = require("./sidebars.js");

// In a page that does not scroll, a list that takes the rest of the screen is the subject, however tall its toolbars.
const listAtFoot = () => {
  if (pageScroller().scrollHeight > innerHeight + 1) return undefined;
  /** @param {Element} element */
  const isApart = element => matches(element, "pre, dialog, [role=dialog]")
    || (isFixed(element) && shareOf(element) < 0.9);
  return largest(everything(document).filter(each => each.clientWidth >= 0.35 * innerWidth && scrolls(each)
    && shareOf(each) >= 0.25 && Math.abs(boxOf(each).bottom - innerHeight) < 0.15 * innerHeight && isPainted(each)
    && !ancestors(each).some(scrolls) && !ancestry(each).some(isApart)));
};

/** @param {Edits} edits @param {boolean} bannersHidden */
const findPanel = (edits, bannersHidden) => {
  const { force, subject } = edits;
  const { body, documentElement: root } = document;
  const pageHeight = () => pageScroller().scrollHeight;

  // The commonest scroll lock fixes the body, shifted up by as much as the page was scrolled.
  for (const element of [root, body]) {
    if (element && isFixed(element)) force(element, { position: "absolute", top: "0px" });
  }

  /** @param {Element} element */
  const flowEnd = element => childElements(element).reduce((end, child) =>
    /static|relative/.test(getComputedStyle(child).position)
      ? Math.max(end, boxOf(child).bottom) : end, 0);
  // A panel with a scrollbar of its own making hides text. A picture that is cropped on purpose does not.
  /** @param {Element} element */
  const scrollsByScript = element => boxOf(element).bottom > 0.9 * innerHeight && everything(element).some(inner =>
    !inner.firstElementChild && boxOf(inner).top > innerHeight && inner.textContent.trim());
  /** @param {Element} element */
  const isLocked = element => {
    if (isViewport(element) || shareOf(element) < 0.5) return false;
    if ([element, ...ancestors(element)].some(scrolls)) return false;
    const clips = getComputedStyle(element).overflowY !== "visible", end = flowEnd(element);
    if (end + element.scrollTop < innerHeight * 1.1) return false;
    if (isFixed(element)) return end > pageHeight() + 1 || (clips && end > pageHeight() - innerHeight / 2);
    if (!clips || end + element.scrollTop < pageHeight() + innerHeight / 4) return false;
    return element === body || bannersHidden || scrollsByScript(element);
  };

  const mainOrLocked = () => {
    const main = mainPanel();
    if (main && !isFrame(main)) return main;
    const around = isShortPage() ? everything(document) : [...ancestry(elementAt(innerWidth / 2, innerHeight / 2))];
    return largest(around.filter(isPanelSized).filter(isLocked)) ?? main;
  };
  /** @param {Element} subject */
  const panelOf = subject => {
    const scrollsSideways = subject.scrollWidth > subject.clientWidth + 1 && !isViewport(subject)
      && /auto|scroll/.test(getComputedStyle(subject).overflowX);
    if (scrolls(subject) || scrollsSideways) return subject;
    const main = mainOrLocked();
    if (!main || main === subject) return main;
    const isTooTall = ancestors(subject).includes(main) && boxOf(subject).height > main.clientHeight;
    return isTooTall || ancestors(main).includes(subject) ? main : null;
  };

  const panel = edits.panel = subject ? panelOf(subject) : mainOrLocked() ?? virtualPane(edits) ?? listAtFoot();
  if (!panel) return null;
  if (isFrame(panel)) return "frame";
  return scrolls(panel) || panel === subject ? "scroller" : "locked";
};

/** @param {Element} element */
const placeOf = element => {
  const { x, y, width, height } = boxOf(element);
  return [tagOf(element), ...[x + scrollX, y + scrollY, width, height, element.scrollTop].map(Math.round)].join();
};
/** @type {WeakMap<Edits, string>} */
const places = new WeakMap();
// Notes where the unrolled panel is.
/** @param {Edits} edits */
const notePanel = edits => {
  if (edits.panel && hasBox(edits.panel)) places.set(edits, placeOf(edits.panel));
};
// A page may build its panel anew, as when it sees the viewport shrink for a capture (see shield.js). A scroller in
// the very same place takes over. Returns whether the panel has gone without one.
/** @param {Edits} edits */
const hasLostPanel = edits => {
  if (!edits.panel || hasBox(edits.panel)) return false;
  const successor = everything(document)
    .findLast(each => /auto|scroll/.test(getComputedStyle(each).overflowY) && placeOf(each) === places.get(edits));
  edits.panel = successor ?? edits.panel;
  return !successor;
};

module.exports = { findPanel, notePanel, hasLostPanel };
