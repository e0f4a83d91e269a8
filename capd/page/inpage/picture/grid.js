// Where things are painted, to the pixel.
const { paddingBox, scaleOf } = require("../dom/geometry.js");
const { ancestry } = require("../dom/tree.js");
const { isPainted, letThrough } = require("../dom/visibility.js");

// Chrome paints an edge at the nearest whole pixel of a grid, which a transform shifts or scales. A grid is, for
// each axis, the `origin` and `step` of its lines as they are measured, and how far they `drift` when painted.
const pageGrid = () => [scrollX, scrollY].map(scroll => ({ origin: -scroll, step: 1, drift: 0 }));
const snapEdge = (edge, { origin, step, drift }) => origin + Math.round((edge - origin) / step) * step + drift;
const snapped = (box, grid) => {
  if (!grid) return box;
  const [left, right, top, bottom] =
    [box.left, box.right, box.top, box.bottom].map((edge, side) => snapEdge(edge, grid[side >> 1]));
  return new DOMRect(left, top, right - left, bottom - top);
};
// The grid of an element and its content, or null if it is not upright.
const gridOf = (element, style, outer) => {
  if (!outer || element.ownerSVGElement || style.rotate !== "none") return null;
  if ((style.transform === "none" && style.scale === "none") || /^(inline|contents)$/.test(style.display)
    && !element.matches("img, iframe, canvas, video")) return outer;
  const scale = style.scale === "none" ? "" : `scale(${style.scale.split(" ").slice(0, 2)})`;
  const { a, b, c, d, e, f, is2D } = new DOMMatrix(scale).multiply(new DOMMatrix(style.transform));
  if (!is2D || b || c || a <= 0 || d <= 0) return null;
  const box = element.getBoundingClientRect(), pivot = style.transformOrigin.split(" ").map(parseFloat);
  return [[box.x, a, e], [box.y, d, f]].map(([start, factor, shift], axis) => {
    const line = outer[axis], moved = line.step * (pivot[axis] * (1 - factor) + shift);
    if (a === 1 && d === 1) return { ...line, origin: line.origin + moved };
    return { origin: start, step: line.step * factor, drift: snapEdge(start - moved, line) - (start - moved) };
  });
};

// Where an <iframe> shows its document, at what scale, and the part of that which is not clipped.
const windowOf = owner => {
  const { x, y, width, height } = paddingBox(owner), style = getComputedStyle(owner), scale = scaleOf(owner);
  const [top, right, bottom, left] =
    ["Top", "Right", "Bottom", "Left"].map(side => parseFloat(style[`padding${side}`]) * scale);
  const grid = [...ancestry(owner)]
    .reduceRight((outer, each) => gridOf(each, getComputedStyle(each), outer), pageGrid());
  const box = snapped(new DOMRect(x + left, y + top, width - left - right, height - top - bottom), grid);
  const shown = isPainted(owner);
  return { x: box.x, y: box.y, scale, shown: (shown ? letThrough(owner, box) : new DOMRect()).toJSON() };
};

module.exports = { pageGrid, snapped, gridOf, windowOf };
