// What a tour scrolls through: the page, or its panel.
const { floats, overlap, sticksOnlySideways, viewport } = require("../dom/geometry.js");
const { boxOf, matches } = require("../dom/native.js");
const { pageScroller } = require("../dom/panels.js");
const { letScriptsRun } = require("../dom/timing.js");
const { allIn, ancestry, childElements, elementAt, everything, holds, ownText, roots } = require("../dom/tree.js");
const { fills, hasBox, isPainted, letThrough } = require("../dom/visibility.js");
const { askPending, hasScript } = require("../settle/pending.js");
const { renderSkippedContent } = require("./exposure.js");
const { hasScrollLock } = require("./extent.js");

/** @param {Edits} edits @param {Element | null} panel */
const courseOf = (edits, panel) => {
  const view = () => panel ? overlap(boxOf(panel), viewport()) : viewport();
  const position = () => panel ? panel.scrollTop : scrollY;
  const content = edits.subject ?? edits.panel;
  return {
    panel, view, position,
    scroller: panel ?? pageScroller(),
    everything: () => everything(panel ?? document),
    /** @param {number} top @param {number} [left] */
    moveTo: (top, left) => panel ? edits.jump(top, undefined, panel) : edits.jump(top, left),
    // Where the start of the content is in the viewport.
    /** @returns {Point} */
    origin: () => panel ? [boxOf(panel).x - panel.scrollLeft, boxOf(panel).y - panel.scrollTop] : [-scrollX, -scrollY],
    /** @param {Element} element @param {DOMRect} [area] */
    onScreen(element, area = view()) {
      const box = boxOf(element);
      return box.bottom > area.top && box.top < area.bottom && box.right > area.left && box.left < area.right;
    },
    // The outermost fixed or sticky thing that an element is part of, unless that holds the content itself.
    /** @param {Element} element */
    floaterOf: element => [...ancestry(element)]
      .findLast(each => floats(each) && !sticksOnlySideways(each) && !(content && holds(each, content))) ?? null,
  };
};

/** @param {Element} element */
const hasInk = element => !!ownText(element).trim()
  || matches(element, "svg, input, select, textarea")
  || (!element.firstElementChild && fills(element, getComputedStyle(element)));

// The boxes in which something is drawn. A wrapper may be as large as the screen, and hold one small button.
/** @param {Element} element @returns {DOMRect[]} */
const inkOf = element => {
  if (!isPainted(element)) return childElements(element).flatMap(inkOf);
  const isDrawn = fills(element, getComputedStyle(element)) || hasInk(element);
  return isDrawn ? [letThrough(element, boxOf(element))] : childElements(element).flatMap(inkOf);
};

// Chrome draws a frame of another origin only while it is on the screen.
/** @param {Element} element @returns {boolean} */
const isForeign = element => matches(element, "iframe, object, embed") && hasBox(element)
  && (!element.contentDocument || everything(element.contentDocument).some(isForeign));

// What the page listens to at an element. Null in a frame of another process, where that is not noted.
/** @param {Element} element @returns {Hearing | null} */
const hearingAt = element => {
  let answer = null;
  addEventListener("capd-hears", event => answer = event.detail, { once: true });
  element.dispatchEvent(new Event("capd-hears?", { composed: true }));
  return answer;
};
/** @param {Element} scroller */
const hearsScroll = scroller => hearingAt(scroller)?.scroll ?? true;

// Whether nothing in the page, and no script of it, can depend on what is on the screen.
// Such a page is put at its top, if it should `goToTop`.
/** @param {Edits} edits @param {boolean} goToTop */
const ignoresScrolling = async (edits, goToTop) => {
  const began = performance.now(), before = askPending(began);
  if (!before || before.timers.length || !document.documentElement || hearsScroll(pageScroller())) return false;
  if (hasScrollLock() && hearingAt(elementAt(innerWidth / 2, innerHeight / 2) ?? pageScroller())?.wheel) return false;
  const waits = allIn(document, "iframe, frame, object, embed, video, audio, img[loading=lazy]");
  const animations = roots(document).flatMap(root => root.getAnimations());
  if (waits.some(each => !each.complete) || animations.some(each => !edits.sidebarPins?.has(each))) return false;
  renderSkippedContent(edits);
  if (goToTop) edits.jump(0, 0);
  if (hasScript(before)) await letScriptsRun();
  return askPending(began)?.requests === before.requests;
};

module.exports = { courseOf, hasInk, inkOf, isForeign, hearingAt, hearsScroll, ignoresScrolling };
