// A library: where elements are, and how much of them shows.
// Uses tree.js.
const overlap = (a, b) => {
  const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
  const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
};
const viewport = () => new DOMRect(0, 0, innerWidth, innerHeight);
const scaleOf = element => element.getBoundingClientRect().width / element.offsetWidth || 1;
const paddingBox = element => {
  const { x, y, height } = element.getBoundingClientRect();
  const across = scaleOf(element), down = height / element.offsetHeight || 1;
  const { clientLeft, clientTop, clientWidth, clientHeight } = element;
  return new DOMRect(x + clientLeft * across, y + clientTop * down, clientWidth * across, clientHeight * down);
};
const isViewport = element => element === document.documentElement
  || (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");
const floats = (element, pseudo) => /fixed|sticky/.test(getComputedStyle(element, pseudo).position);
const holdsFixed = style => /paint|layout|content|strict/.test(style.contain) || /transform/.test(style.willChange)
  || [style.transform, style.translate, style.scale, style.rotate, style.filter].some(value => value !== "none");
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

// Where an <iframe> shows its document, at what scale, and the part of that which is not clipped.
const windowOf = owner => {
  const { x, y, width, height } = paddingBox(owner), style = getComputedStyle(owner), scale = scaleOf(owner);
  const [top, right, bottom, left] =
    ["Top", "Right", "Bottom", "Left"].map(side => parseFloat(style[`padding${side}`]) * scale);
  const box = new DOMRect(x + left, y + top, width - left - right, height - top - bottom);
  const shown = owner.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return { x: box.x, y: box.y, scale, shown: (shown ? letThrough(owner, box) : new DOMRect()).toJSON() };
};
