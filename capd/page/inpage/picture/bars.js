// A bar or a button at the foot of the screen would lie across the middle of a full page. If it covers something
// there, it is pictured where a reader has it at the page's end.
const { asksForConsent } = require("../dom/consent.js");
const { findCovers } = require("../dom/covers.js");
const { holdsFixed, isEmpty, isFixed, overlap, zIndexOf } = require("../dom/geometry.js");
const { DIALOGS } = require("../dom/layers.js");
const { boxOf, matches } = require("../dom/native.js");
const { pageScroller } = require("../dom/panels.js");
const { ancestors, ancestry, everything, holds } = require("../dom/tree.js");
const { isPainted, letThrough } = require("../dom/visibility.js");
const { inkOf } = require("./course.js");
const { lockedSize } = require("./extent.js");
const { MEDIA, ownTextBoxes } = require("./sheet.js");

const POPUPS = `${DIALOGS}, :popover-open, [role=menu], [role=listbox], [role=tooltip]`;

/** @param {Element} element */
const isAtFoot = element => {
  const { position, bottom } = getComputedStyle(element);
  if (position !== "fixed" && (position !== "sticky" || bottom === "auto")) return false;
  const ink = inkOf(element).filter(box => !isEmpty(box));
  if (!ink.length || ink.some(box => box.top < innerHeight / 2)) return false;
  if (position === "sticky") return Math.abs(boxOf(element).bottom + parseFloat(bottom) - innerHeight) < 50;
  const isAnchored = String(element.computedStyleMap().get("bottom")) !== "auto";
  return ink.some(box => box.bottom >= (isAnchored ? 0.7 * innerHeight : innerHeight - 1))
    && !ancestors(element).some(each => holdsFixed(getComputedStyle(each)));
};

// What floats at the foot of the screen, or is parked below it. Dialogs, menus and consent banners are no bars.
const findBars = () => {
  const found = everything(document).filter(isAtFoot);
  const covers = found.length ? findCovers(asksForConsent).map(cover => cover.element) : [];
  /** @param {Element} element */
  const isPopup = element => covers.includes(element) || (matches(element, POPUPS) && isPainted(element));
  return found.filter(bar => !found.some(outer => outer !== bar && holds(outer, bar))
    && ![...ancestry(bar), ...everything(bar)].some(isPopup));
};

/** @param {Element} bar */
const coversContent = bar => {
  const ink = inkOf(bar);
  /** @param {DOMRect} box */
  const isUnder = box => ink.map(own => overlap(own, box)).some(({ width, height }) => width > 1 && height > 1);
  /** @param {Element} element */
  const contentOf = element => matches(element, `${MEDIA}, svg, input, select, textarea, button`)
    || getComputedStyle(element).backgroundImage.includes("url(") ? [boxOf(element)] : ownTextBoxes(element);
  /** @param {Element} element */
  const isBackdrop = element => isFixed(element) && zIndexOf(element) < 0;
  return everything(document).some(each => isUnder(boxOf(each)) && isPainted(each) && !holds(bar, each)
    && (holds(each, bar) ? ownTextBoxes(each) : contentOf(each)).some(box => isUnder(letThrough(each, box)))
    && !ancestry(each).some(isBackdrop));
};

/** @param {Edits} edits */
const lowerBars = edits => {
  const distance = (lockedSize(edits)[1] ?? pageScroller().scrollHeight) - innerHeight;
  if (distance < 1) return;
  // Those of a sidebar or an unrolled panel have gone down with it.
  const bars = findBars()
    .filter(bar => !edits.sidebars.has(bar) && !(edits.panel && boxOf(bar).bottom > innerHeight + 1));
  for (const bar of bars.filter(coversContent)) {
    const transform = `translateY(${distance}px) ${getComputedStyle(bar).transform.replace("none", "")}`;
    if (isFixed(bar)) edits.pin(bar, { transform });
    else edits.force(bar, { bottom: `${-distance}px` });
  }
};

module.exports = { findBars, lowerBars };
