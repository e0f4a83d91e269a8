// Where a scroller has content. An editor's workspace is a large sheet, of which little may be used.
const { floats, isFixed } = require("../dom/geometry.js");
const { boxOf, isText, matches, tagOf } = require("../dom/native.js");
const { childrenOf, everything, ownText } = require("../dom/tree.js");
const { fills, hasBox } = require("../dom/visibility.js");
const { hasInk } = require("./course.js");

const MEDIA = "img, image, canvas, video, iframe, embed, object";
const THICKEST_RULE = 3;
const MARGIN_PX = 20;

// It reaches far past the screen both ways, however much of it has been unrolled.
/** @param {Element} scroller */
const isWorkspace = ({ scrollWidth, clientWidth, scrollHeight, clientHeight }) =>
  scrollWidth > 1.5 * clientWidth && scrollHeight > 1.5 * Math.min(clientHeight, innerHeight);

// A workspace's paper, and the lines that it is ruled with.
/** @param {Element} element @param {Element} scroller */
const isGround = (element, { scrollWidth, scrollHeight }) => {
  const { width, height } = boxOf(element), isWide = width > 0.9 * scrollWidth, isTall = height > 0.9 * scrollHeight;
  return (isWide || isTall) && (isWide || width <= THICKEST_RULE) && (isTall || height <= THICKEST_RULE)
    && !matches(element, MEDIA) && !ownText(element).trim();
};

/** @param {Element} element */
const draws = element => {
  if (hasInk(element) || (element.ownerSVGElement && matches(element, "use, image"))) return true;
  const style = getComputedStyle(element), mayBeClosed = !element.firstElementChild && tagOf(element).includes("-");
  return element instanceof SVGGeometryElement || mayBeClosed || fills(element, style) || style.borderWidth !== "0px";
};

// All that is drawn in a scroller, but for its ground.
/** @param {Element} scroller */
const marksIn = scroller => {
  const hasGround = isWorkspace(scroller);
  return everything(scroller)
    .filter(each => hasBox(each) && !isFixed(each) && !(hasGround && isGround(each, scroller)) && draws(each));
};

const range = new Range();
// The lines of the text that is directly in an element.
/** @param {Element} element */
const ownTextBoxes = element => [...childrenOf(element)].filter(node => isText(node) && node.data.trim())
  .flatMap(node => {
    range.selectNode(node);
    return [...range.getClientRects()];
  });
// Text may overflow its element, or have none with a box.
/** @param {Element} scroller */
const textBoxes = scroller => [scroller, ...everything(scroller)].flatMap(ownTextBoxes);

// Returns a function that gives the top and the bottom of what is used, or null if no screenful would be spared.
// It is asked again as the scroller grows.
/** @param {Element} scroller */
const usedStretchOf = scroller => {
  const hasGround = isWorkspace(scroller), screenful = scroller.clientHeight;
  return () => {
    const marks = marksIn(scroller), origin = boxOf(scroller).top - scroller.scrollTop;
    // One that stays on the screen may be drawn anew for each place.
    if (marks.some(each => tagOf(each) === "canvas" && floats(each))) return null;
    const boxes = [...marks.map(boxOf), ...textBoxes(scroller)].filter(box => box.width || box.height);
    if (!boxes.length) return null;  // what it scrolls is not for us to see, as in a field
    const first = boxes.reduce((first, box) => Math.min(first, box.top - origin), Infinity);
    const last = boxes.reduce((last, box) => Math.max(last, box.bottom - origin), 0);
    const top = hasGround && first > screenful ? Math.floor(first - MARGIN_PX) : 0;
    const bottom = scroller.scrollHeight - last > 1.1 * screenful ? last + MARGIN_PX : scroller.scrollHeight;
    return top || bottom < scroller.scrollHeight ? { top, bottom } : null;
  };
};

module.exports = { MEDIA, isWorkspace, marksIn, ownTextBoxes, usedStretchOf };
