// Hides consent banners and their backdrops as they appear, and lifts the scroll lock. It clicks nothing.
const { asksForConsent } = require("../dom/consent.js");
const { findCovers } = require("../dom/covers.js");
const { attribute, matches, own, tagOf } = require("../dom/native.js");
const { excerpt, tidy } = require("../dom/strings.js");
const { childElements, everything, parentOf } = require("../dom/tree.js");
const { hasBox } = require("../dom/visibility.js");
const { makeEdits } = require("./edits.js");
const { upkeep } = require("./upkeep.js");

/** @type {Edits | undefined} */
let previous;
/** @type {{ element: string, text: string }[]} */
let hidden = [];

/** @param {Element} banner */
const describe = banner => ({
  element: `${tagOf(banner)}${own(banner, "id") && `#${own(banner, "id")}`}`.slice(0, 100),
  text: excerpt(tidy(banner.innerText || attribute(banner, "title")), 200).toWellFormed(),
});
const hiddenBanners = () => (upkeep.uncover(), hidden);

/** @param {boolean} on */
const install = on => {
  previous?.undo();
  hidden = [];
  if (!on || window !== top) return;
  const edits = previous = makeEdits(), { lend, restyle, undos } = edits;
  let timer = 0;

  // A banner's wrappers take no room, and often draw its backdrop.
  /** @param {Element} element @returns {Element} */
  const outermost = element => {
    const parent = parentOf(element);
    const isWrapper = parent && parent !== document.body && parent !== document.documentElement
      && (!parent.offsetHeight || getComputedStyle(parent).position === "fixed")
      && (parent.innerText ?? "").trim().length <= (element.innerText ?? "").trim().length + 40
      && !childElements(parent).some(child => child !== element && child.offsetHeight && child.firstElementChild);
    return isWrapper ? outermost(parent) : element;
  };
  /** @param {Element} element */
  const hide = element => {
    // A modal dialog keeps the page inert, and closing it would answer it. Put back in its place, it is not modal.
    for (const dialog of [element, ...everything(element)].filter(each => matches(each, ":modal"))) {
      dialog.parentNode?.insertBefore(dialog, dialog.nextSibling);
    }
    restyle(element, "display", "none");
  };
  const unlock = () => {
    for (const element of [document.documentElement, document.body]) {
      const style = getComputedStyle(element), isRoot = element !== document.body;
      if (style.position === "fixed") restyle(element, "position", "static");
      if (/hidden|clip/.test(style.overflowY)) restyle(element, "overflow", isRoot ? "auto" : "visible");
      if (style.pointerEvents === "none") restyle(element, "pointer-events", "auto");
    }
    for (const element of [document.body, ...childElements(document.body)]) {
      if (own(element, "inert") && element.offsetHeight) lend(element, "inert", null);
      if (element.offsetHeight > innerHeight / 2 && element.ariaHidden === "true") lend(element, "aria-hidden", null);
      if (element.offsetHeight && /blur/.test(getComputedStyle(element).filter)) restyle(element, "filter", "none");
    }
  };

  const sweep = () => {
    const covers = findCovers(asksForConsent);
    /** @param {string} kind */
    const of = kind => covers.filter(cover => cover.kind === kind).map(cover => cover.element);
    for (const banner of of("banner")) {
      if (hidden.length < 20) hidden.push(describe(banner));
      hide(outermost(banner));
    }
    const ownDialog = of("dialog").some(dialog => hasBox(dialog));
    if (hidden.length && !ownDialog) {
      of("backdrop").forEach(hide);
      unlock();
    }
    watcher.takeRecords();
  };
  const sweepSoon = () => timer ||= setTimeout(() => (timer = 0, sweep()), 100);
  const watcher = new MutationObserver(sweepSoon);
  watcher.observe(document, { subtree: true, childList: true, attributeFilter: ["class", "style", "open", "hidden"] });
  const listening = new AbortController();
  for (const name of ["transitionend", "animationend"]) addEventListener(name, sweepSoon, { signal: listening.signal });
  addEventListener("load", sweep, { signal: listening.signal });
  undos.push(() => {
    watcher.disconnect();
    listening.abort();
    clearTimeout(timer);
    upkeep.uncover = () => {};
  });
  upkeep.uncover = sweep;
  sweep();
};

module.exports = { install, hiddenBanners };
