// Makes a sidebar that scrolls by itself as tall as its entries, and the page with it, up to a point.
const { isEmpty, isFixed, isLifted, overlap, shareOf } = require("../dom/geometry.js");
const { boxOf, matches } = require("../dom/native.js");
const { hiddenHeight, isShortPage, isVirtual, longestGap, pageScroller, scrolls } = require("../dom/panels.js");
const { allIn, ancestors, ancestry, everything, holds, ownText } = require("../dom/tree.js");
const { isPainted, letThrough } = require("../dom/visibility.js");
const { findBars } = require("./bars.js");
const { courseOf, hasInk, hearingAt } = require("./course.js");
const { makeEdits } = require("./edits.js");

// The frame has the head and the foot too. A pane is a column of an application.
/** @typedef {{ scroller: Element, frame: Element, isPane: boolean }} Sidebar */

const FOOT_PX = 100;
const LONGEST_LIST_PX = 20_000;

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

/** @param {Edits} edits @param {Element} element */
const isBesidePanel = ({ panel }, element) => !!panel && !holds(panel, element) && !holds(element, panel)
  && overlap(boxOf(element), boxOf(panel)).width <= 1;
// Anywhere that a reader can scroll down to.
/** @param {Element} scroller */
const isInSight = scroller => {
  const shown = letThrough(scroller, boxOf(scroller));
  return isPainted(scroller) && !isEmpty(shown) && shown.right > 1 && shown.left < innerWidth - 1
    && (shareOf(scroller) > 0 || !ancestry(scroller).some(isFixed));
};

// The sidebar that an element is the scroller of, if that hides entries. It is a narrow column that floats or is
// nearly as tall as the screen, or any such pane beside the main panel.
/** @param {Edits} edits @param {Element} scroller @returns {Sidebar | null} */
const sidebarAt = (edits, scroller) => {
  if (scroller === edits.panel) return null;
  if (scroller.clientHeight < 0.25 * innerHeight || hiddenHeight(scroller) <= 1) return null;
  /** @param {Element} element */
  const isColumn = element => element.clientWidth > 0 && (isNarrow(element) || isBesidePanel(edits, element));
  if (!isColumn(scroller) || !hidesEntries(scroller) || !isInSight(scroller)) return null;
  const floater = courseOf(edits, null).floaterOf(scroller);
  const isPane = edits.panel ? !holds(edits.panel, scroller) : isShortPage();
  if (!scrolls(scroller) && !(isNarrow(scroller) && (floater || isPane))) return null;  // cropped on purpose
  if (floater && isColumn(floater)) {
    const least = isFixed(floater) || !scrolls(scroller) ? 0.75 : 0.5;
    return boxOf(floater).height >= least * innerHeight ? { scroller, frame: floater, isPane: false } : null;
  }
  // In a document, a tall column may hold small scrollers among other things.
  const frame = [...ancestry(scroller)]
    .findLast(each => isColumn(each) && (isPane || each.clientHeight < 1.5 * scroller.clientHeight)) ?? scroller;
  return boxOf(frame).height >= 0.75 * innerHeight ? { scroller, frame, isPane } : null;
};
/** @param {Edits} edits */
const findSidebars = edits => everything(document).filter(each => each.clientHeight >= 0.25 * innerHeight)
  .flatMap(each => sidebarAt(edits, each) ?? []);

/** @param {Sidebar} sidebar */
const isNavigation = ({ scroller, isPane }) => !isPane || [...ancestry(scroller), ...everything(scroller)]
  .some(each => matches(each, "nav, aside, [role=navigation]"));
// A pane that draws only the rows on the screen must be toured, so it can stand in for a main panel.
/** @param {Edits} edits */
const virtualPane = edits => (isShortPage() ? findSidebars(edits) : []).filter(each => !isNavigation(each))
  .map(({ scroller }) => scroller).find(scroller => scrolls(scroller) && isVirtual(scroller, drawnIn(scroller)));

// Navigation may double a page, or make it three screens tall. Past that, the page would be lost beside it.
// Any other pane is content, and may be the application's subject.
/** @param {Sidebar} sidebar @param {number} pageHeight */
const isTooLong = (sidebar, pageHeight) => {
  const tallest = Math.max(2 * pageHeight, isNavigation(sidebar) ? 3 * innerHeight : LONGEST_LIST_PX);
  return boxOf(sidebar.frame).bottom + scrollY + hiddenHeight(sidebar.scroller) > tallest;
};

// How much taller the window would have to be for an application's sidebars, if its panel needs `extra`.
/** @param {Edits} edits @param {number} extra */
const roomForSidebars = (edits, extra) => {
  const sidebars = findSidebars(edits);
  for (const { scroller } of sidebars) {
    if (isVirtual(scroller, drawnIn(scroller))) edits.virtualSidebars.set(scroller, scroller.scrollHeight);
  }
  const fitting = sidebars.filter(sidebar => !isTooLong(sidebar, pageScroller().scrollHeight + extra));
  // Only the panel is toured.
  for (const { scroller } of fitting) {
    for (const image of allIn(scroller, "img[loading=lazy]")) edits.lend(image, "loading", "eager");
  }
  return Math.max(0, ...fitting.map(({ scroller }) => hiddenHeight(scroller)));
};
// A virtual list may not fill the room that it was given.
/** @param {Edits} edits @param {Element} scroller */
const lacksRows = ({ virtualSidebars }, scroller) => {
  const height = virtualSidebars.get(scroller);
  if (!height) return false;
  const { top } = boxOf(scroller);
  return longestGap(drawnIn(scroller), top, top + Math.min(height, scroller.scrollHeight)) > innerHeight;
};

// Returns what it has changed, if the entries now show and cover nothing.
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
  const feet = everything(document).filter(each => isFoot(each)
    && (isFixed(each) || (isLifted(getComputedStyle(each)) && !holds(frame, each))))
    .filter((inner, _, all) => !all.some(outer => outer !== inner && holds(outer, inner)));
  // These will go to the page's foot if they cover an entry, and need room there.
  const bars = findBars().filter(bar => !feet.includes(bar));
  const isBelow = bars.map(boxOf)
    .some(bar => bar.top >= box.bottom - 1 && bar.left < box.right && bar.right > box.left);
  const pageEnd = end + (isBelow ? Math.max(0, innerHeight - box.bottom) : 0);
  // What the sidebar lies in must reach as far down as it will, and so pushes a footer down.
  const root = document.documentElement, isPageShort = pageEnd > pageScroller().scrollHeight - scrollY;
  const holders = (isFixed(frame) ? [] : ancestors(frame)).filter(each => each !== root && each.clientHeight);
  const shortBy = holders.length ? end - boxOf(holders[0]).bottom : 0;
  if (!mayGrow && (isPageShort || shortBy > 1)) return null;
  const around = holders.filter(each => shortBy > 0 && boxOf(each).bottom >= box.bottom - 1
    && boxOf(each).bottom <= Math.max(innerHeight + 1, boxOf(holders[0]).bottom)).map(each => taller(each, shortBy));

  const feetTops = new Map(feet.map(foot => [foot, boxOf(foot).top]));
  keepScroll(scroller);
  [...ancestry(scroller)].filter(each => holds(frame, each)).map(each => taller(each, extra)).forEach(grow);
  around.forEach(grow);
  if (pageEnd > pageScroller().scrollHeight - scrollY) grow({ element: root, height: Math.ceil(pageEnd + scrollY) });
  for (const [foot, top] of feetTops) {
    const transform = getComputedStyle(foot).transform.replace("none", "");
    pin(foot, { transform: `translateY(${top + extra - boxOf(foot).top}px) ${transform}` });
  }

  const room = new DOMRect(box.x + 1, box.bottom, box.width - 2, extra);
  /** @param {Element} element */
  const isInTheWay = element => !isEmpty(overlap(boxOf(element), room)) && hasInk(element) && isPainted(element)
    && ![frame, ...feet, ...bars].some(own => holds(own, element)) && !isEmpty(letThrough(element, boxOf(element)))
    && !(element.clientHeight >= box.height && !ownText(element).trim() && isFixed(element));  // a backdrop
  const isClipped = letThrough(scroller, boxOf(scroller)).height < boxOf(scroller).height - 1;
  const isClear = !isClipped && boxOf(frame).top >= box.top - 1 && !everything(document).some(isInTheWay);
  return isClear ? [frame, ...feet] : null;
};

// The page `mayGrow` only before the screen is photographed, since that moves its footer.
/** @param {Edits} edits @param {boolean} mayGrow */
const extendSidebars = (edits, mayGrow) => {
  const sidebars = edits.isOver() ? [] : findSidebars(edits), pageHeight = pageScroller().scrollHeight;
  if (!sidebars.length) return;
  edits.jump(0, 0);
  const others = new Set(document.getAnimations());
  for (const sidebar of sidebars) {
    if (isTooLong(sidebar, pageHeight) || isVirtual(sidebar.scroller, drawnIn(sidebar.scroller))) continue;
    const trial = makeEdits();
    edits.undos.push(() => trial.undo());
    const parts = extend(trial, sidebar, mayGrow);
    if (parts) parts.forEach(part => edits.sidebars.add(part));
    else trial.undo();
  }
  edits.sidebarPins = new Set(document.getAnimations().filter(each => !others.has(each)));  // no reason for a tour
};

module.exports = { isInSight, sidebarAt, virtualPane, lacksRows, roomForSidebars, extendSidebars };
