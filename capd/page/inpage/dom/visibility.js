// Whether an element can be seen, and how much of it is clipped away.
const { holdsFixed, isEmpty, isLifted, isViewport, overlap, paddingBox } = require("./geometry.js");
const { boxOf, matches, tagOf } = require("./native.js");
const { ancestors } = require("./tree.js");

// It takes up room.
/** @param {Element} element */
const hasBox = element => Element.prototype.checkVisibility.call(element);
// It takes input too, though it may be transparent, as a restyled checkbox is.
/** @param {Element} element */
const isVisible = element => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
// It leaves pixels too.
/** @param {Element} element */
const isPainted = element =>
  Element.prototype.checkVisibility.call(element, { visibilityProperty: true, opacityProperty: true });

// What an element's `clip` and `clip-path` leave of `area`. They are how text is kept for screen readers.
/** @param {Element} element @param {Style} style @param {DOMRect} area */
const ownClip = (element, style, area) => {
  if (/^(inset\((50|100)%|circle\(0)/.test(style.clipPath)) return new DOMRect();
  if (style.clip === "auto" || !isLifted(style)) return area;
  const box = boxOf(element);
  const [top, right, bottom, left] = style.clip.slice("rect(".length).split(/,? /)
    .map((edge, side) => edge.startsWith("auto") ? [0, box.width, box.height, 0][side] : parseFloat(edge));
  return overlap(area, new DOMRect(box.x + left, box.y + top, Math.max(0, right - left), Math.max(0, bottom - top)));
};
// The part of `area` that an element's own `overflow` leaves to its content.
/** @param {Element} element @param {Style} style @param {DOMRect} area */
const inside = (element, style, area) => {
  const contained = /paint|content|strict/.test(style.contain);
  if (style.overflow === "visible" && !contained) return area;
  if (isViewport(element) || /^(contents|table-row)/.test(style.display)) return area;
  if (style.display === "inline" && tagOf(element) !== "svg") return area;
  const box = element instanceof SVGElement ? boxOf(element) : paddingBox(element);
  if (style.overflowX === "visible" && !contained) Object.assign(box, { x: area.x, width: area.width });
  if (style.overflowY === "visible" && !contained) Object.assign(box, { y: area.y, height: area.height });
  return overlap(area, box);
};

/** @param {DOMRect} area */
const unclipped = area => ({ flow: area, absolute: area, fixed: area, topLayer: area });
/** @param {Style} style @param {Clips} clips */
const areaFor = ({ position, overlay }, clips) =>
  overlay === "auto" ? clips.topLayer : position === "absolute" || position === "fixed" ? clips[position] : clips.flow;
// Returns the area that an element may draw in, and those that it leaves to its children, by their `position`.
/** @param {Element} element @param {Style} style @param {Clips} outer @returns {[DOMRect, Clips]} */
const clipsOf = (element, style, outer) => {
  if (style.display === "contents") return [outer.flow, outer];
  if (style.overlay === "auto") outer = unclipped(outer.topLayer);
  const given = areaFor(style, outer), area = ownClip(element, style, given);
  const flow = inside(element, style, area), holdsAll = area !== given || holdsFixed(style);
  const absolute = holdsAll || style.position !== "static" ? flow : outer.absolute;
  return [area, { flow, absolute, fixed: holdsAll ? flow : outer.fixed, topLayer: outer.topLayer }];
};
// The part of `area` that an element's scrolling or clipping ancestors let through.
/** @param {Element} element @param {DOMRect} area */
const letThrough = (element, area) => areaFor(getComputedStyle(element), ancestors(element)
  .reduceRight((outer, each) => clipsOf(each, getComputedStyle(each), outer)[1], unclipped(area)));

// Whether it is placed where no scrolling brings it on the screen.
/** @param {Element} element @param {Style} style @param {DOMRect} box */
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
/** @param {Element} element @param {Style} style @param {Element | null} outer */
const clipperOf = (element, style, outer) => {
  const escapes = style.position === "fixed"
    || style.position === "absolute" && outer && getComputedStyle(outer).position === "static";
  if (outer && !escapes) return outer;
  if (/^(inline|contents)$/.test(style.display) || matches(element, "html, body")) return null;
  if (!isLifted(style) && style.overflow === "visible") return null;
  const box = boxOf(element), { width, height } = ownClip(element, style, box);
  /** @param {string} overflow */
  const clips = overflow => overflow !== "visible" || width !== box.width || height !== box.height;
  const isCollapsed = width <= 1 && clips(style.overflowX) || height <= 1 && clips(style.overflowY);
  const isGone = isLifted(style) && isMovedAway(element, style, box);
  return isCollapsed || isGone ? element : null;
};

/** @param {Style} style */
const hasColour = ({ backgroundColor, backgroundImage, backdropFilter }) =>
  !/(^rgba\(.*,|\/) 0\)$/.test(backgroundColor) || backgroundImage !== "none" || backdropFilter !== "none";
/** @param {Element} element @param {Style} style */
const fills = (element, style) => hasColour(style)
  || /^(img|video|canvas|iframe|embed|object)$/.test(tagOf(element));

module.exports = { hasBox, isVisible, isPainted, unclipped, clipsOf, letThrough, clipperOf, hasColour, fills };
