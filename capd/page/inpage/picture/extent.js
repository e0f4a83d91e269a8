// How far a page reaches, where its viewport does not scroll. What flows on below a scroll lock is a part of the
// page. Boxes that transforms have carried off the screen, as the slides of a deck, are not.
const { isFixed, isLifted, isViewport } = require("../dom/geometry.js");
const { boxOf } = require("../dom/native.js");
const { pageScroller } = require("../dom/panels.js");
const { childElements } = require("../dom/tree.js");

const ACROSS = /** @type {const} */ ({ overflow: "overflowX", end: "right", shift: "e" });
const DOWN = /** @type {const} */ ({ overflow: "overflowY", end: "bottom", shift: "f" });
/** @typedef {typeof ACROSS | typeof DOWN} Axis */

/** @param {Axis} axis */
const isLocked = axis => [document.documentElement, document.body]
  .some(each => each && isViewport(each) && /hidden|clip/.test(getComputedStyle(each)[axis.overflow]));

/** @param {Style} style @param {Axis} axis */
const carriesOff = (style, axis) => {
  if (!isLifted(style) || style.transform === "none") return false;
  const matrix = new DOMMatrix(style.transform);
  return matrix[axis.shift] > 0 || matrix.a !== 1 || matrix.d !== 1;
};

// The page's length without what was carried off, or null if that makes no difference.
/** @param {Axis} axis @param {number} screen @param {number} scrolled */
const lengthAlong = (axis, screen, scrolled) => {
  if (!isLocked(axis)) return null;
  const ends = { laidOut: screen, carried: 0 };
  /** @param {Element} element @param {keyof ends} outer */
  const measure = (element, outer) => {
    if (isFixed(element)) return;
    const style = getComputedStyle(element), kind = carriesOff(style, axis) ? "carried" : outer;
    ends[kind] = Math.max(ends[kind], boxOf(element)[axis.end] + scrolled);
    if (style[axis.overflow] !== "visible" && !isViewport(element)) return;
    for (const child of childElements(element)) measure(child, kind);
  };
  measure(document.documentElement, "laidOut");
  if (ends.carried <= ends.laidOut + 1) return null;
  return ends.laidOut < 1.1 * screen ? screen : Math.ceil(ends.laidOut);
};

/** @param {Edits} edits */
const lockedSize = ({ panel }) => {
  if (panel || !document.documentElement) return [null, null];
  const { scrollWidth, scrollHeight } = pageScroller();
  const isWide = scrollWidth > innerWidth && getComputedStyle(document.body ?? pageScroller()).direction === "ltr";
  return [
    isWide ? lengthAlong(ACROSS, innerWidth, scrollX) : null,
    scrollHeight > innerHeight ? lengthAlong(DOWN, innerHeight, scrollY) : null,
  ];
};

const hasScrollLock = () => isLocked(DOWN);

module.exports = { hasScrollLock, lockedSize };
