// Where elements are, and how much of them shows.
const { ancestors, ancestry } = require("./tree.js");

const overlap = (a, b) => {
  const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
  const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
};
const viewport = () => new DOMRect(0, 0, innerWidth, innerHeight);
// An offset is rounded, so a drawn length that is within a pixel of it is not scaled.
const ratioOf = (drawn, offset) => !offset || Math.abs(drawn - offset) < 1 ? 1 : drawn / offset;
const scaleOf = element => ratioOf(element.getBoundingClientRect().width, element.offsetWidth);
const paddingBox = element => {
  const { x, y, height } = element.getBoundingClientRect();
  const across = scaleOf(element), down = ratioOf(height, element.offsetHeight);
  const { clientLeft, clientTop, clientWidth, clientHeight } = element;
  return new DOMRect(x + clientLeft * across, y + clientTop * down, clientWidth * across, clientHeight * down);
};
const isViewport = element => element === document.documentElement
  || (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");
const floats = (element, pseudo) => /fixed|sticky/.test(getComputedStyle(element, pseudo).position);
const holdsFixed = style => /paint|layout|content|strict/.test(style.contain) || /transform/.test(style.willChange)
  || ["transform", "translate", "scale", "rotate", "filter"].some(name => style[name] !== "none");
// The part of `area` that an element's own `overflow` leaves to its content.
const inside = (element, style, area) => {
  const contained = /paint|content|strict/.test(style.contain);
  if (style.overflow === "visible" && !contained) return area;
  if (isViewport(element) || /^(contents|table-row)/.test(style.display)) return area;
  if (style.display === "inline" && element.localName !== "svg") return area;
  const box = element instanceof SVGElement ? element.getBoundingClientRect() : paddingBox(element);
  if (style.overflowX === "visible" && !contained) Object.assign(box, { x: area.x, width: area.width });
  if (style.overflowY === "visible" && !contained) Object.assign(box, { y: area.y, height: area.height });
  return overlap(area, box);
};
// The part of `area` that an element's scrolling or clipping ancestors let through.
const letThrough = (element, area) => {
  let { position } = getComputedStyle(element), child = element;
  for (const ancestor of ancestors(element)) {
    if (child.matches(":modal, :popover-open")) break;  // the top layer is outside them all
    child = ancestor;
    const style = getComputedStyle(ancestor);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && !holdsFixed(style)) continue;
    position = style.position;
    area = inside(ancestor, style, area);
  }
  return area;
};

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
  const shown = owner.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return { x: box.x, y: box.y, scale, shown: (shown ? letThrough(owner, box) : new DOMRect()).toJSON() };
};

module.exports = {
  overlap, viewport, isViewport, floats, holdsFixed, inside, letThrough, pageGrid, snapped, gridOf, windowOf,
};
