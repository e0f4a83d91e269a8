// What is painted over what, from the styles alone. A hit test reaches only the viewport, misses
// whatever lets the pointer through, and takes as long as the page is large.
const { holdsFixed, overlap, viewport } = require("../dom/geometry.js");
const { hasColour } = require("../dom/visibility.js");

// Each node gets a place. Its `order` is a path of (z-index, position) pairs through the stacking contexts.
/** @param {DOMRect} region */
const makeStack = region => {
  const CELL = 128, IN_FLOW = -0.5;  // between the negative z-indexes and zero
  /** @type {Map<number, Cover[]>} */
  const cells = new Map();
  let count = 0;
  /** @param {number} x @param {number} y */
  const cellOf = (x, y) => Math.floor(y / CELL) * 1e5 + Math.floor(x / CELL);
  /** @param {number[]} a @param {number[]} b */
  const isAbove = (a, b) => {
    const step = a.findIndex((each, index) => each !== b[index]);
    return step >= 0 && (step >= b.length || a[step] > b[step]);
  };
  /** @param {Place} outer */
  const inFlow = outer => ({ ...outer, order: [...outer.layer, IN_FLOW, ++count], first: count, last: count });

  /** @param {DOMRect} box @param {Place} place */
  const addCover = (box, place) => {
    if (!place.layer.length) return;  // the page's own flow lies under every layer that matters
    for (let y = Math.floor(box.top / CELL) * CELL; y < box.bottom; y += CELL) {
      for (let x = Math.floor(box.left / CELL) * CELL; x < box.right; x += CELL) {
        const covers = cells.get(cellOf(x, y));
        if (covers) covers.push({ box, place });
        else cells.set(cellOf(x, y), [{ box, place }]);
      }
    }
  };
  /** @param {Style} style @param {number[]} order */
  const addBackdrop = (style, order) => {
    if (!hasColour(style) || style.display === "none" || style.opacity === "0" || style.visibility !== "visible") {
      return;
    }
    addCover(overlap(viewport(), region), { context: [], order, layer: order, first: 0, last: 0 });
  };

  return {
    ground: { context: [], layer: [], order: [], first: 0, last: 0 },
    addCover,
    placeText: inFlow,

    /** @param {Element} element @param {Style} style @param {Place} outer @param {Style | undefined} outerStyle */
    enter(element, style, outer, outerStyle) {
      const isOnTop = style.overlay === "auto", isPositioned = style.position !== "static";
      const hasIndex = style.zIndex !== "auto" && (isPositioned || /flex|grid/.test(outerStyle?.display ?? ""));
      const isContext = isOnTop || hasIndex || /fixed|sticky/.test(style.position) || Number(style.opacity) < 1
        || style.isolation === "isolate" || style.clipPath !== "none" || holdsFixed(style);
      let place = inFlow(outer);
      if ((isContext || isPositioned) && style.display !== "contents" && element.parentNode !== document) {
        const order = isOnTop ? [Infinity, count] : [...outer.context, hasIndex ? Number(style.zIndex) : 0, count];
        place = { ...place, order, layer: order, context: isContext ? order : outer.context };
      }
      if (isOnTop) addBackdrop(getComputedStyle(element, "::backdrop"), [Infinity, count - 0.5]);
      const mayDim = style.position === "fixed" || outerStyle?.position === "fixed" || element === document.body;
      for (const pseudo of mayDim ? ["::before", "::after"] : []) {
        const drawn = getComputedStyle(element, pseudo);
        if (drawn.content === "none" || drawn.position !== "fixed" || !(parseFloat(drawn.height) >= innerHeight - 1)) {
          continue;
        }
        addBackdrop(drawn, [...place.context, Number(drawn.zIndex) || 0, count + 0.5]);
      }
      return place;
    },
    /** @param {Place} place */
    leave: place => place.last = count,

    // Whether something that is neither in a node nor around it is painted over it at a point.
    /** @param {Place} place @param {number} x @param {number} y */
    isCovered: (place, x, y) => (cells.get(cellOf(x, y)) ?? []).some(({ box, place: other }) =>
      x >= box.left && x < box.right && y >= box.top && y < box.bottom && other.layer !== place.layer
      && (other.first > place.last || other.last < place.first) && isAbove(other.order, place.order)),
  };
};

module.exports = { makeStack };
