// Makes `edits.panel` as tall as its content, and the page as it would be in a window that much taller.
// The viewport stays, and with it every media query and `vh` length.
const { holdsFixed, isFixed, isViewport } = require("../dom/geometry.js");
const { boxOf, matches, tagOf } = require("../dom/native.js");
const { hiddenHeight, longestGap, pageScroller, scrolls } = require("../dom/panels.js");
const { frame, pause } = require("../dom/timing.js");
const { ancestors, childElements, everything, parentOf } = require("../dom/tree.js");
const { hasInk } = require("./course.js");
const { usedStretchOf } = require("./sheet.js");
const { roomForSidebars } = require("./sidebars.js");

const FILLING_MS = 1000;

/** @param {Edits} edits */
const planUnrolling = edits => {
  const { force, keepScroll, pin } = edits;
  const root = document.documentElement, panel = edits.panel ?? root;
  /** @param {number} length */
  const px = length => `${Math.ceil(length)}px`;
  /** @param {Element} element @param {"width" | "height"} side */
  const sizeOf = (element, side) => parseFloat(getComputedStyle(element)[side]);

  // Returns a function that gives back their size to those of the elements that have changed it.
  /** @param {Element[]} elements @param {"Width" | "Height"} [side] */
  const holdSizes = (elements, side = "Height") => {
    const name = side === "Height" ? "height" : "width";
    const sizes = elements.map(element => ({ element, size: getComputedStyle(element)[name] }));
    return () => sizes.filter(({ element, size }) => getComputedStyle(element)[name] !== size)
      .forEach(({ element, size }) => pin(element, { [`min${side}`]: size, [`max${side}`]: size }));
  };
  /** @param {Element} element @param {number} x @param {number} y */
  const moveTo = (element, x, y) => {
    const box = boxOf(element);
    if (Math.abs(box.x - x) + Math.abs(box.y - y) < 1) return;
    const transform =
      `translate(${x - box.x}px, ${y - box.y}px) ${getComputedStyle(element).transform.replace("none", "")}`;
    pin(element, { transform });
  };
  // The panel, and those of its ancestors that hold it in.
  const enclosing = () => {
    const chain = [panel, ...ancestors(panel)].filter(element => element !== root), end = chain.findIndex(isFixed);
    return chain.slice(0, end < 0 ? undefined : end + 1).filter(element => element === panel
      || (sizeOf(element, "height") && (boxOf(element).bottom >= boxOf(panel).bottom - 1 || scrolls(element))));
  };
  // The boxes around the panel: bars, sidebars and what floats.
  const neighbours = () => {
    const chain = new Set([panel, ...ancestors(panel)]);
    /** @param {Element} element @returns {Element[]} */
    const drawn = element => boxOf(element).height ? [element] : childElements(element).flatMap(drawn);
    const siblings = ancestors(panel).flatMap(childElements).filter(element => !chain.has(element)).flatMap(drawn);
    /** @param {Element} element */
    const isHeld = element => ancestors(element).some(each => !chain.has(each) && holdsFixed(getComputedStyle(each)));
    const fixed = everything(document).filter(element => !chain.has(element) && isFixed(element) && !isHeld(element));
    return [...new Set([...siblings, ...fixed])].filter(element => boxOf(element).height);
  };
  // So that the window can scroll to the panel's end. Any positioned ancestor would take it over.
  /** @param {Element} element */
  const letScrollAlong = element => {
    const isFree = ancestors(element).every(each => getComputedStyle(each).position === "static");
    if (isFixed(element) && isFree && !matches(element, ":modal, :popover-open")) {
      force(element, { position: "absolute" });
    }
  };

  /** @param {number} extra */
  const growBy = extra => {
    const pageHeight = pageScroller().scrollHeight, old = boxOf(panel);
    const around = neighbours().map(element => ({ element, box: boxOf(element), height: sizeOf(element, "height") }));
    const restore = holdSizes(childElements(panel));
    let total = 0;
    const chain = enclosing().map(element => {
      total += element === panel ? extra : scrolls(element) ? hiddenHeight(element) : 0;
      return { element, box: boxOf(element), height: sizeOf(element, "height") + total };
    });
    const outermost = chain[chain.length - 1].element;
    const movesWithWindow = isFixed(outermost) && !scrolls(panel) && tagOf(panel) !== "iframe";
    for (const { element, height } of chain) force(element, { minHeight: px(height) });
    if (!movesWithWindow) letScrollAlong(outermost);
    restore();
    // One that is centred, or anchored at the bottom, has grown upwards.
    for (const { element, box } of chain.toReversed()) {
      if (boxOf(element).top < box.top - 1) moveTo(element, box.x, box.y);
    }

    for (const { element, box, height } of edits.subject === panel ? [] : around) {
      const isBeside = box.right <= old.left + 1 || box.left >= old.right - 1;
      const isBelow = box.top >= old.bottom - 1
        || (box.top > old.top + old.height / 2 && box.bottom > old.bottom - 100);
      if (isBelow && Math.abs(boxOf(element).top - box.top) < 1) moveTo(element, box.x, box.y + extra);
      const reachesDown = box.height >= 0.75 * old.height && Math.abs(box.bottom - old.bottom) < 100;
      if (isBeside && reachesDown && boxOf(element).height < box.height + 1) {
        force(element, { minHeight: px(height + extra) });
      }
    }
    const end = Math.max(boxOf(outermost).bottom + scrollY, edits.subject === panel ? 0 : innerHeight + extra);
    if (end > pageHeight + 1) force(root, { minHeight: px(end) });
  };

  const widen = () => {
    const extra = panel.scrollWidth - panel.clientWidth;
    if (extra <= 1 || !/auto|scroll/.test(getComputedStyle(panel).overflowX)) return;
    const restore = holdSizes(childElements(panel), "Width");
    force(panel, { minWidth: px(sizeOf(panel, "width") + extra) });
    restore();
    for (const element of ancestors(panel)) {
      if (!isViewport(element) && getComputedStyle(element).overflowX !== "visible") {
        force(element, { overflowX: "visible", overflowY: "visible" });
      }
    }
  };

  const rewind = () => {
    for (const element of [window, panel, ...ancestors(panel)]) {
      keepScroll(element);
      element.scrollTo({ top: 0, behavior: "instant" });
    }
  };
  // An editor lets its last line scroll to the top. That room is no content, and it grows with the panel.
  let scrollsPastEnd = false;
  const contentHeight = () => {
    const end = everything(panel).filter(hasInk).map(boxOf)
      .reduce((end, box) => Math.max(end, box.height && box.bottom), 0);
    const inked = end - boxOf(panel).top + panel.scrollTop, spare = (panel.scrollHeight - inked) / panel.clientHeight;
    scrollsPastEnd ||= end > 0 && spare > 0.7 && spare < 1.1;
    return scrollsPastEnd ? Math.min(inked + 20, panel.scrollHeight) : panel.scrollHeight;
  };
  // A virtual list may fill the room that it is given, or may not.
  /** @param {Element} list */
  const hasGap = list => {
    const bottom = Math.min(boxOf(list).bottom, boxOf(edits.panel ?? list).bottom);
    return longestGap(everything(list).filter(hasInk), boxOf(list).top, bottom) > innerHeight * 1.1;
  };
  let held = { restore() {}, viewportHeight: 0 };

  return {
    // `room` is the most that the panel may measure. `content` is the height of a frame's document.
    // Returns why some of the content still does not show, if it does not. The rows of a virtual list need not, if
    // it `isPhotographed`.
    /** @param {number} room @param {number | null} [content] */
    async grow(room, content, isPhotographed = false) {
      const list = edits.virtualList;
      rewind();
      if (edits.subject === panel) widen();
      // Where the page answers the scrolling, what is blank from afar may not be so on the screen.
      const usedStretch = list || content || edits.tour?.reacting.size ? () => null : usedStretchOf(panel);
      const missing = () => {
        const height = content ?? (list && hasGap(list) ? panel.scrollHeight : contentHeight()), used = usedStretch();
        return Math.min(height, used?.bottom ?? height) - (used?.top ?? 0) - panel.clientHeight;
      };
      const forSidebars = edits.subject || content ? 0 : roomForSidebars(edits, missing());
      edits.virtualList = null;
      if (list) room = Math.min(room, 20_000);  // rows without end cost more than pixels do
      // What the first round brings to light may take room of its own.
      for (let round = 0; round === 0 || (round < 3 && missing() > 1 && panel.clientHeight < room); round++) {
        growBy(Math.max(0, Math.min(Math.max(missing(), round ? 0 : forSidebars), room - panel.clientHeight)));
        edits.jump(usedStretch()?.top ?? 0, undefined, panel);
        panel.dispatchEvent(new Event("scroll"));  // so that it draws what has come into view
        await frame();
        await edits.tour?.rest(true);
        const isFilling = () => list && !round && !isPhotographed && hasGap(list);
        for (let ms = 0; ms < FILLING_MS && isFilling(); ms += 100) await pause(100);
        await edits.tour?.rest(true);
      }
      if (list && !isPhotographed && hasGap(list)) return "virtual";
      return missing() > 1 && getComputedStyle(panel).overflowY !== "visible" ? "tall" : null;
    },

    // Paper has another width, so there the panel must find its own height.
    flow() {
      rewind();
      for (const element of [panel, ...ancestors(panel)]) {
        const { position, display } = getComputedStyle(element);
        if (/absolute|fixed/.test(position)) force(element, { position: "absolute", bottom: "auto" });
        if (getComputedStyle(element).contain !== "none") edits.restyle(element, "contain", "none");
        force(element, { height: "auto", maxHeight: "none", overflowX: "visible", overflowY: "visible" });
        const isColumn = getComputedStyle(parentOf(element) ?? root).flexDirection === "column";
        if (isColumn && display !== "contents") force(element, { flexBasis: "auto" });
      }
      return edits.virtualList ? "virtual" : null;
    },

    // For a frame's document, whose viewport is about to grow: `vh` lengths must not grow with it.
    holdHeights() {
      held = { restore: holdSizes(everything(document)), viewportHeight: innerHeight };
      keepScroll(window);
      edits.jump(0);
      return pageScroller().scrollHeight;
    },
    async restoreHeights() {
      // Another process is told late.
      for (let frames = 0; frames < 5 && innerHeight === held.viewportHeight; frames++) await frame();
      held.restore();
      await frame();
      return edits.virtualList && hasGap(edits.virtualList) ? "virtual" : null;
    },
  };
};

const fitsViewport = () => pageScroller().scrollHeight <= innerHeight + 1;
/** @param {Edits} edits */
const hasVirtualList = edits => !!edits.virtualList;

module.exports = { planUnrolling, fitsViewport, hasVirtualList };
