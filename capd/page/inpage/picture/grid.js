// Where things are painted, to the pixel.
const { paddingBox, scaleOf } = require("../dom/geometry.js");
const { boxOf, matches } = require("../dom/native.js");
const { ancestry } = require("../dom/tree.js");
const { isPainted, letThrough } = require("../dom/visibility.js");

// Chrome paints an edge at the nearest whole pixel of a grid, which a transform shifts or scales. A grid is, for
// each axis, the `origin` and `step` of its lines as they are measured, and how far they `drift` when painted.
/** @returns {Grid} */
const pageGrid = () => [scrollX, scrollY].map(scroll => ({ origin: -scroll, step: 1, drift: 0 }));
/** @param {number} edge @param {GridLine} line */
const snapEdge = (edge, { origin, step, drift }) => origin + Math.round((edge - origin) / step) * step + drift;
/** @param {DOMRect} box @param {Grid} grid */
const snapped = (box, grid) => {
  if (!grid) return box;
  const [left, right, top, bottom] =
    [box.left, box.right, box.top, box.bottom].map((edge, side) => snapEdge(edge, grid[side >> 1]));
  return new DOMRect(left, top, right - left, bottom - top);
};
// The grid of an element and its content, or null if it is not upright.
/** @param {Element} element @param {Style} style @param {Grid} outer @returns {Grid} */
const gridOf = (element, style, outer) => {
  if (!outer || element.ownerSVGElement || style.rotate !== "none") return null;
  if ((style.transform === "none" && style.scale === "none") || /^(inline|contents)$/.test(style.display)
    && !matches(element, "img, iframe, canvas, video")) return outer;
  const scale = style.scale === "none" ? "" : `scale(${style.scale.split(" ").slice(0, 2)})`;
  const { a, b, c, d, e, f, is2D } = new DOMMatrix(scale).multiply(new DOMMatrix(style.transform));
  if (!is2D || b || c || a <= 0 || d <= 0) return null;
  const box = boxOf(element), pivot = style.transformOrigin.split(" ").map(parseFloat);
  return [[box.x, a, e], [box.y, d, f]].map(([start, factor, shift], axis) => {
    const line = outer[axis], moved = line.step * (pivot[axis] * (1 - factor) + shift);
    if (a === 1 && d === 1) return { ...line, origin: line.origin + moved };
    return { origin: start, step: line.step * factor, drift: snapEdge(start - moved, line) - (start - moved) };
  });
};

// Where an <iframe> shows its document, at what scale, and the part of that which is not clipped.
/** @param {Element} owner */
const windowOf = owner => {
  const { x, y, width, height } = paddingBox(owner), style = getComputedStyle(owner), scale = scaleOf(owner);
  const [top, right, bottom, left] =
    [style.paddingTop, style.paddingRight, style.paddingBottom, style.paddingLeft].map(px => parseFloat(px) * scale);
  const grid = [...ancestry(owner)]
    .reduceRight((outer, each) => gridOf(each, getComputedStyle(each), outer), pageGrid());
  const box = snapped(new DOMRect(x + left, y + top, width - left - right, height - top - bottom), grid);
  const shown = isPainted(owner);
  return { x: box.x, y: box.y, scale, shown: (shown ? letThrough(owner, box) : new DOMRect()).toJSON() };
};

module.exports = { pageGrid, snapped, gridOf, windowOf };
