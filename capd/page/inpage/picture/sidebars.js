// Makes a fixed or sticky sidebar that scrolls by itself as tall as its entries, where the page has room for them.
const { isEmpty, isFixed, overlap, shareOf } = require("../dom/geometry.js");
const { boxOf } = require("../dom/native.js");
const { hiddenHeight, pageScroller, scrolls } = require("../dom/panels.js");
const { ancestry, everything, holds, parentOf } = require("../dom/tree.js");
const { isPainted, letThrough } = require("../dom/visibility.js");
const { courseOf, hasInk, hearingAt } = require("./course.js");

const FOOT_PX = 100;

/** @param {Element} element */
const isSidebarSized = element => element.clientHeight >= 0.5 * innerHeight && element.clientWidth < 0.35 * innerWidth;
/** @param {Element} element */
const hidesEntries = element => scrolls(element)
  || (hiddenHeight(element) > 1 && getComputedStyle(element).overflowY === "hidden" && !!hearingAt(element)?.wheel);

/** @param {Edits} edits @param {Element} scroller @param {Element} sidebar */
const extend = ({ force, keepScroll, pin }, scroller, sidebar) => {
  const extra = hiddenHeight(scroller), box = boxOf(sidebar);
  const holder = isFixed(sidebar) ? null : parentOf(sidebar);
  if (box.bottom + extra > (holder ? boxOf(holder).bottom : pageScroller().scrollHeight - scrollY)) return;
  const room = new DOMRect(box.x + 1, box.bottom, box.width - 2, extra);
  /** @param {Element} element */
  const isInTheWay = element => !isEmpty(overlap(boxOf(element), room)) && !holds(sidebar, element)
    && hasInk(element) && isPainted(element) && !isEmpty(letThrough(element, boxOf(element)));
  if (everything(document).some(isInTheWay)) return;

  /** @param {Element} element */
  const isFoot = element => {
    const { left, right, top, bottom } = boxOf(element);
    return left >= box.left - 1 && right <= box.right + 1 && top > box.bottom - FOOT_PX && bottom <= box.bottom + 1;
  };
  const feet = everything(document).filter(each => isFoot(each) && isFixed(each));
  const chain = [...ancestry(scroller)].filter(each => holds(sidebar, each))
    .map(element => ({ element, height: parseFloat(getComputedStyle(element).height) + extra }));
  keepScroll(scroller);
  for (const { element, height } of chain) force(element, { minHeight: `${Math.ceil(height)}px` });
  for (const foot of feet.filter(isFoot)) pin(foot, { translate: `0 ${extra}px` });
};

/** @param {Edits} edits */
const extendSidebars = edits => {
  const { floaterOf } = courseOf(edits, null);
  for (const scroller of everything(document).filter(isSidebarSized)) {
    const sidebar = hidesEntries(scroller) && isPainted(scroller) && shareOf(scroller) && floaterOf(scroller);
    if (sidebar && isSidebarSized(sidebar) && boxOf(sidebar).height >= 0.75 * innerHeight) {
      extend(edits, scroller, sidebar);
    }
  }
};

module.exports = { extendSidebars };
