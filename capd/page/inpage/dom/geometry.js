// Where elements are.

const overlap = (a, b) => {
  const left = Math.max(a.left, b.left), top = Math.max(a.top, b.top);
  const right = Math.min(a.right, b.right), bottom = Math.min(a.bottom, b.bottom);
  return new DOMRect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
};
const isEmpty = box => !(box.width > 0 && box.height > 0);
const viewport = () => new DOMRect(0, 0, innerWidth, innerHeight);
// How much of `area` an element covers, from 0 to 1.
const shareOf = (element, area = viewport()) => {
  const { width, height } = overlap(element.getBoundingClientRect(), area);
  return width * height / (area.width * area.height);
};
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
const isFixed = element => getComputedStyle(element).position === "fixed";
const isLifted = style => style.position === "absolute" || style.position === "fixed";
const holdsFixed = style => /paint|layout|content|strict/.test(style.contain) || /transform/.test(style.willChange)
  || ["transform", "translate", "scale", "rotate", "filter"].some(name => style[name] !== "none");

module.exports = {
  overlap, isEmpty, viewport, shareOf, scaleOf, paddingBox, isViewport, floats, isFixed, isLifted, holdsFixed,
};
