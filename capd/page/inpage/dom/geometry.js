// Where elements are.
const { boxOf } = require("./native.js");

/** @param {DOMRect} a @param {DOMRect} b */
const overlap = (a, b) => {
  const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
  const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
};
/** @param {DOMRect} box */
const isEmpty = box => !(box.width > 0 && box.height > 0);
const viewport = () => new DOMRect(0, 0, innerWidth, innerHeight);
// How much of `area` an element covers, from 0 to 1.
/** @param {Element} element @param {DOMRect} [area] */
const shareOf = (element, area = viewport()) => {
  const { width, height } = overlap(boxOf(element), area);
  return width * height / (area.width * area.height);
};
// An offset is rounded, so a drawn length that is within a pixel of it is not scaled.
/** @param {number} drawn @param {number} offset */
const ratioOf = (drawn, offset) => !offset || Math.abs(drawn - offset) < 1 ? 1 : drawn / offset;
/** @param {Element} element */
const scaleOf = element => ratioOf(boxOf(element).width, element.offsetWidth);
/** @param {Element} element */
const paddingBox = element => {
  const { x, y, height } = boxOf(element);
  const across = scaleOf(element), down = ratioOf(height, element.offsetHeight);
  const { clientLeft, clientTop, clientWidth, clientHeight } = element;
  return new DOMRect(x + clientLeft * across, y + clientTop * down, clientWidth * across, clientHeight * down);
};
/** @param {Element} element */
const isViewport = element => element === document.documentElement
  || (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");
/** @param {Element} element @param {string} [pseudo] */
const floats = (element, pseudo) => /fixed|sticky/.test(getComputedStyle(element, pseudo).position);
// As a frozen column or an editor's gutter does, which moves up and down with its rows.
/** @param {Element} element */
const sticksOnlySideways = element => {
  const { position, top, bottom } = getComputedStyle(element);
  return position === "sticky" && top === "auto" && bottom === "auto";
};
/** @param {Element} element */
const isFixed = element => getComputedStyle(element).position === "fixed";
/** @param {Style} style */
const isLifted = style => style.position === "absolute" || style.position === "fixed";
/** @param {Style} style */
const holdsFixed = style => /paint|layout|content|strict/.test(style.contain) || /transform/.test(style.willChange)
  || [style.transform, style.translate, style.scale, style.rotate, style.filter].some(value => value !== "none");
// NaN for `auto`.
/** @param {Element} element @param {string} [pseudo] */
const zIndexOf = (element, pseudo) => Number(getComputedStyle(element, pseudo).zIndex);

module.exports = {
  overlap, isEmpty, viewport, shareOf, scaleOf, paddingBox, isViewport, floats, isFixed, isLifted, holdsFixed,
  sticksOnlySideways, zIndexOf,
};
