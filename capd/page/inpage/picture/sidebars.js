// Makes a sidebar that scrolls by itself as tall as its entries, and the page with it, up to a point.
const { isEmpty, isFixed, overlap, shareOf } = require("../dom/geometry.js");
const { boxOf, closest } = require("../dom/native.js");
const { hiddenHeight, isShortPage, isVirtual, pageScroller, scrolls } = require("../dom/panels.js");
const { ancestors, ancestry, everything, holds, ownText } = require("../dom/tree.js");
const { isPainted, letThrough } = require("../dom/visibility.js");
const { courseOf, hasInk, hearingAt } = require("./course.js");
const { makeEdits } = require("./edits.js");

/** @typedef {{ scroller: Element, frame: Element }} Sidebar The frame has the head and the foot too. */

const FOOT_PX = 100;

/** @param {Element} element */
const isNarrow = element => element.clientWidth < 0.35 * innerWidth;
/** @param {Element} scroller */
const drawnIn = scroller => everything(scroller).filter(each => hasInk(each) && isPainted(each));
/** @param {Element} scroller */
const hidesEntries = scroller => {
  const isByWheel = () => getComputedStyle(scroller).overflowY === "hidden" && !!hearingAt(scroller)?.wheel;
  if (hiddenHeight(scroller) <= 1 || !(scrolls(scroller) || isByWheel())) return false;
  const { top, bottom } = boxOf(scroller), drawn = drawnIn(scroller);
  return drawn.map(boxOf).some(box => box.bottom > bottom + 1 || box.top < top - 1) || isVirtual(scroller, drawn);
};

// The sidebar that an element is the scroller of, if that hides entries. It floats, or is a column of an application.
/** @param {Edits} edits @param {Element} scroller @returns {Sidebar | null} */
const sidebarAt = (edits, scroller) => {
  if (scroller.clientHeight < 0.25 * innerHeight || !isNarrow(scroller) || !hidesEntries(scroller)) return null;
  if (!isPainted(scroller) || !shareOf(scroller) || isEmpty(letThrough(scroller, boxOf(scroller)))) return null;
  const floater = courseOf(edits, null).floaterOf(scroller);
  if (floater && isNarrow(floater)) {
    return boxOf(floater).height >= 0.75 * innerHeight ? { scroller, frame: floater } : null;
  }
  if (edits.panel ? holds(edits.panel, scroller) : !isShortPage()) return null;
  const frame = [...ancestry(scroller)].findLast(each => each.clientWidth && isNarrow(each)) ?? scroller;
  return boxOf(frame).height >= 0.8 * innerHeight ? { scroller, frame } : null;
};
/** @param {Edits} edits */
const findSidebars = edits => everything(document).filter(each => each.clientHeight >= 0.25 * innerHeight)
  .flatMap(each => sidebarAt(edits, each) ?? []);

// A sidebar may double a page, or make it three screens tall. Past that, the page would be lost beside it.
/** @param {number} height */
const tallestFor = height => Math.max(2 * height, 3 * innerHeight);
/** @param {Sidebar} sidebar @param {number} pageHeight */
const isTooLong = ({ scroller, frame }, pageHeight) =>
  boxOf(frame).bottom + scrollY + hiddenHeight(scroller) > tallestFor(pageHeight);

// So long a list of links is the index of a site, and no part of this page.
/** @param {Sidebar} sidebar */
const isIndexOfSite = sidebar => {
  const texts = everything(sidebar.scroller).filter(each => ownText(each).trim() && isPainted(each));
  const links = texts.filter(each => closest(each, "a[href]"));
  return links.length > 0.75 * texts.length && isTooLong(sidebar, pageScroller().scrollHeight);
};

// How much taller the window would have to be for an application's sidebars, if its panel needs `extra`.
/** @param {Edits} edits @param {number} extra */
const roomForSidebars = (edits, extra) => Math.max(0, ...findSidebars(edits)
  .filter(sidebar => !isTooLong(sidebar, pageScroller().scrollHeight + extra))
  .map(({ scroller }) => hiddenHeight(scroller)));

// Returns whether the entries now show, and cover nothing.
/** @param {Edits} edits @param {Sidebar} sidebar @param {boolean} mayGrow */
const extend = ({ force, keepScroll, pin }, { scroller, frame }, mayGrow) => {
  const extra = hiddenHeight(scroller), box = boxOf(frame), end = box.bottom + extra;
  /** @param {Element} element @param {number} by */
  const taller = (element, by) => ({ element, height: Math.ceil(parseFloat(getComputedStyle(element).height) + by) });
  /** @param {{ element: Element, height: number }} change */
  const grow = ({ element, height }) => height && force(element, { minHeight: `${height}px` });
  /** @param {Element} element */
  const isFoot = element => {
    const { left, right, top, bottom } = boxOf(element);
    return left >= box.left - 1 && right <= box.right + 1 && top > box.bottom - FOOT_PX && bottom <= box.bottom + 1;
  };
  const feet = everything(document).filter(each => isFoot(each) && isFixed(each));
  // What the sidebar lies in must reach as far down as it will, and so pushes a footer down.
  const root = document.documentElement, isPageShort = end > pageScroller().scrollHeight - scrollY;
  const holders = (isFixed(frame) ? [] : ancestors(frame)).filter(each => each !== root && each.clientHeight);
  const shortBy = holders.length ? end - boxOf(holders[0]).bottom : 0;
  if (!mayGrow && (isPageShort || shortBy > 1)) return false;
  const around = holders.filter(each => shortBy > 0 && boxOf(each).bottom >= box.bottom - 1
    && boxOf(each).bottom <= Math.max(innerHeight + 1, boxOf(holders[0]).bottom)).map(each => taller(each, shortBy));

  keepScroll(scroller);
  [...ancestry(scroller)].filter(each => holds(frame, each)).map(each => taller(each, extra)).forEach(grow);
  around.forEach(grow);
  if (end > pageScroller().scrollHeight - scrollY) grow({ element: root, height: Math.ceil(end + scrollY) });
  for (const foot of feet.filter(isFoot)) pin(foot, { translate: `0 ${extra}px` });

  const room = new DOMRect(box.x + 1, box.bottom, box.width - 2, extra);
  /** @param {Element} element */
  const isInTheWay = element => !isEmpty(overlap(boxOf(element), room)) && hasInk(element) && isPainted(element)
    && ![frame, ...feet].some(own => holds(own, element)) && !isEmpty(letThrough(element, boxOf(element)))
    && !(element.clientHeight >= box.height && !ownText(element).trim() && isFixed(element));  // a backdrop
  const isClipped = letThrough(scroller, boxOf(scroller)).height < boxOf(scroller).height - 1;
  return !isClipped && boxOf(frame).top >= box.top - 1 && !everything(document).some(isInTheWay);
};

// The page `mayGrow` only before the screen is photographed, since that moves its footer.
/** @param {Edits} edits @param {boolean} mayGrow */
const extendSidebars = (edits, mayGrow) => {
  const sidebars = edits.isOver() ? [] : findSidebars(edits), pageHeight = pageScroller().scrollHeight;
  if (sidebars.length) edits.jump(0, 0);
  for (const sidebar of sidebars) {
    if (isTooLong(sidebar, pageHeight) || isVirtual(sidebar.scroller, drawnIn(sidebar.scroller))) continue;
    const trial = makeEdits();
    edits.undos.push(() => trial.undo());
    if (!extend(trial, sidebar, mayGrow)) trial.undo();
  }
};

module.exports = { sidebarAt, isIndexOfSite, roomForSidebars, extendSidebars };
