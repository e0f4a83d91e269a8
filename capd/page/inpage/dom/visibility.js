// Whether an element can be seen, and how much of it is clipped away.
const { holdsFixed, isEmpty, isLifted, isViewport, overlap, paddingBox } = require("./geometry.js");
const { ancestors } = require("./tree.js");

// It takes up room.
const hasBox = element => Element.prototype.checkVisibility.call(element);
// It takes input too, though it may be transparent, as a restyled checkbox is.
const isVisible = element => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
// It leaves pixels too.
const isPainted = element =>
  Element.prototype.checkVisibility.call(element, { visibilityProperty: true, opacityProperty: true });

// What an element's `clip` and `clip-path` leave of `area`. They are how text is kept for screen readers.
const ownClip = (element, style, area) => {
  if (/^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return new DOMRect();
  if (style.clip === "auto" || !isLifted(style)) return area;
  const box = element.getBoundingClientRect();
  const [top, right, bottom, left] = style.clip.slice("rect(".length).split(/,? /)
    .map((edge, side) => edge.startsWith("auto") ? [0, box.width, box.height, 0][side] : parseFloat(edge));
  return overlap(area, new DOMRect(box.x + left, box.y + top, Math.max(0, right - left), Math.max(0, bottom - top)));
};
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

const unclipped = area => ({ flow: area, absolute: area, fixed: area, topLayer: area });
const areaFor = ({ position, overlay }, clips) =>
  overlay === "auto" ? clips.topLayer : position === "absolute" || position === "fixed" ? clips[position] : clips.flow;
// Returns the area that an element may draw in, and those that it leaves to its children, by their `position`.
const clipsOf = (element, style, outer) => {
  if (style.display === "contents") return [outer.flow, outer];
  if (style.overlay === "auto") outer = unclipped(outer.topLayer);
  const given = areaFor(style, outer), area = ownClip(element, style, given);
  const flow = inside(element, style, area), holdsAll = area !== given || holdsFixed(style);
  const absolute = holdsAll || style.position !== "static" ? flow : outer.absolute;
  return [area, { flow, absolute, fixed: holdsAll ? flow : outer.fixed, topLayer: outer.topLayer }];
};
// The part of `area` that an element's scrolling or clipping ancestors let through.
const letThrough = (element, area) => areaFor(getComputedStyle(element), ancestors(element)
  .reduceRight((outer, each) => clipsOf(each, getComputedStyle(each), outer)[1], unclipped(area)));

// Whether it is placed where no scrolling brings it on the screen.
const isMovedAway = (element, style, box) => {
  const { innerWidth, innerHeight, scrollX, scrollY } = element.ownerDocument.defaultView ?? window;
  if (style.position === "fixed") {
    return !isEmpty(box) && isEmpty(overlap(box, new DOMRect(0, 0, innerWidth, innerHeight)));
  }
  const left = parseFloat(style.left), top = parseFloat(style.top);
  const isAside = (left < 0 || style.transform !== "none") && box.right + scrollX <= 0;
  return Math.min(left, top) <= -999 || !isEmpty(box) && (isAside || top < 0 && box.bottom + scrollY <= 0);
};
// The element or ancestor that keeps this one out of sight for good: a box that clips everything, or one that
// is moved off the screen. `outer` is the answer for its parent.
const clipperOf = (element, style, outer) => {
  const escapes = style.position === "fixed"
    || style.position === "absolute" && outer && getComputedStyle(outer).position === "static";
  if (outer && !escapes) return outer;
  if (/^(inline|contents)$/.test(style.display) || element.matches("html, body")) return null;
  if (!isLifted(style) && style.overflow === "visible") return null;
  const box = element.getBoundingClientRect(), { width, height } = ownClip(element, style, box);
  const clips = overflow => overflow !== "visible" || width !== box.width || height !== box.height;
  const isCollapsed = width <= 1 && clips(style.overflowX) || height <= 1 && clips(style.overflowY);
  const isGone = isLifted(style) && isMovedAway(element, style, box);
  return isCollapsed || isGone ? element : null;
};

const hasColour = ({ backgroundColor, backgroundImage, backdropFilter }) =>
  !/(^rgba\(.*,|\/) 0\)$/.test(backgroundColor) || backgroundImage !== "none" || backdropFilter !== "none";
const fills = (element, style) => hasColour(style)
  || /^(img|video|canvas|iframe|embed|object)$/.test(element.localName);

module.exports = { hasBox, isVisible, isPainted, unclipped, clipsOf, letThrough, clipperOf, hasColour, fills };
