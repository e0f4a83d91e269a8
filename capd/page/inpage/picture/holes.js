// Finds where a page has laid out texts or images, and a picture may yet show nothing.
const { isEmpty, isFixed, isLifted, isViewport, overlap } = require("../dom/geometry.js");
const { boxOf, matches } = require("../dom/native.js");
const { pageScroller } = require("../dom/panels.js");
const { ancestors, ancestry, everything, holds, ownText, parentOf } = require("../dom/tree.js");
const { clipsOf, hasBox, isPainted, letThrough, unclipped } = require("../dom/visibility.js");
const { courseOf } = require("./course.js");

/** @typedef {{ element: Element, box: DOMRect }} Placed */

const SMALLEST_HOLE = 2000;  // square pixels
const LARGE = 1 / 3;  // of the screen's height
const MOST_TEXTS = 500;
const MOST_TEXTS_IN_FRAME = 50;

/** @param {Element} element */
const isBroken = element => element instanceof HTMLImageElement && !!element.currentSrc && element.complete
  && !element.naturalWidth;
/** @param {Element} element */
const isContent = element => !!ownText(element).trim()
  || (matches(element, "img, svg, video, canvas, iframe, textarea") && !isBroken(element));
/** @param {Element} element */
const hasContent = element => isContent(element) || everything(element).some(each => isContent(each) && hasBox(each));
/** @param {DOMRect} a @param {DOMRect} b */
const shareColumn = (a, b) => a.left < b.right - 1 && b.left < a.right - 1;
/** @param {DOMRect} a @param {DOMRect} b */
const meet = (a, b) => shareColumn(a, b) && a.top < b.bottom - 1 && b.top < a.bottom - 1;

// The place that the layout keeps for an element that does not show, if it is the outermost such.
/** @param {Element} element @param {Course} course @param {DOMRect} page */
const vacatedBy = (element, { panel }, page) => {
  const parent = hasBox(element) && ancestry(parentOf(element)).find(hasBox);
  if (!parent || !isPainted(parent)) return null;
  const style = getComputedStyle(element), isFaint = !isPainted(element) || +style.opacity < 0.05;
  if ((!isFaint && style.transform === "none") || isLifted(style) || element.ownerSVGElement) return null;
  const drawn = boxOf(element), { e: across, f: down } = new DOMMatrix(style.transform);
  if (drawn.width * drawn.height < SMALLEST_HOLE) return null;
  const place = new DOMRect(drawn.x - across, drawn.y - down, drawn.width, drawn.height);
  const { flow } = ancestors(element).filter(outer => !(panel && holds(outer, panel)))  // that is scrolled through
    .reduceRight((clips, outer) => clipsOf(outer, getComputedStyle(outer), clips)[1], unclipped(page));
  if (!isFaint && !isEmpty(overlap(drawn, flow))) return null;
  const box = overlap(place, flow);
  return box.width * box.height >= SMALLEST_HOLE ? box : null;
};

// Blocks in the flow of the page that are hidden or carried away, and in whose place nothing else is drawn. A closed
// menu or a tooltip has no such place, and that of another tab or slide is filled.
/** @param {Course} course @returns {{ holes: Placed[], drawn: Placed[] }} */
const survey = course => {
  const { scroller, floaterOf } = course, all = course.everything();
  const page = new DOMRect(...course.origin(), scroller.scrollWidth, scroller.scrollHeight);
  const vacant = all.flatMap(element => {
    const box = vacatedBy(element, course, page);
    const counts = box && !floaterOf(element)
      && !ancestry(element).some(each => matches(each, "[aria-hidden=true], [inert]"));
    return counts && hasContent(element) ? [{ element, box }] : [];
  });
  const drawn = (vacant.length ? all : []).filter(each => isPainted(each) && isContent(each))
    .map(element => ({ element, box: boxOf(element) }))
    .filter(({ element, box }) => !isEmpty(box) && +getComputedStyle(element).opacity >= 0.05 && !floaterOf(element));
  const holes = vacant.filter(hole => !drawn.some(({ element, box }) => meet(box, hole.box)
    && !holds(element, hole.element)));
  return { holes, drawn };
};
/** @param {Course} course */
const findHoles = course => survey(course).holes.map(({ element }) => element);

// Those that are tall, alone or with the ones that follow with nothing drawn between. What waits for the pointer
// on each of many cards is not.
/** @param {Course} course */
const largeHoles = course => {
  const { holes, drawn } = survey(course);
  /** @param {Element} outer */
  const isPopup = outer => isLifted(getComputedStyle(outer)) && boxOf(outer).width < innerWidth / 2;
  return holes.filter(({ element, box }) => {
    if (ancestors(element).some(isPopup)) return false;
    const beside = drawn.map(each => each.box).filter(other => shareColumn(other, box) && !meet(other, box));
    const top = beside.reduce((y, other) => other.top < box.top ? Math.max(y, other.bottom) : y, -Infinity);
    const bottom = beside.reduce((y, other) => other.top > box.top ? Math.min(y, other.top) : y, Infinity);
    const run = holes.map(each => each.box)
      .filter(other => shareColumn(other, box) && other.bottom > top && other.top < bottom);
    const height = Math.max(...run.map(each => each.bottom)) - Math.min(...run.map(each => each.top));
    return height >= LARGE * innerHeight && box.width >= innerWidth / 8;
  });
};

// The brightness of a colour in any notation, from 0 to 255, or null if it is mostly transparent.
/** @param {OffscreenCanvasRenderingContext2D} pixel @param {string} colour */
const brightnessOf = (pixel, colour) => {
  pixel.clearRect(0, 0, 1, 1);
  pixel.fillStyle = colour;
  pixel.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return alpha < 100 ? null : Math.round(0.299 * red + 0.587 * green + 0.114 * blue);
};

// A sample of the texts from `top` down that the document says are drawn.
/** @param {Edits} edits @param {Course} course @param {number} top @param {number} most */
const drawnTexts = ({ panel }, course, top, most) => {
  const all = course.everything(), range = new Range();
  const pixel = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }));
  const covers = all.filter(each => isFixed(each) && isPainted(each) && course.floaterOf(each)).map(boxOf);
  /** @param {Element} outer */
  const isScroller = outer => /auto|scroll/.test(getComputedStyle(outer).overflow) && !isViewport(outer)
    && !(panel && holds(outer, panel));
  const texts = all.filter(each => !each.firstElementChild && isPainted(each) && /[\p{L}\d]/u.test(each.textContent));
  return texts.filter((_, index) => index % Math.ceil(texts.length / most) === 0).flatMap(element => {
    range.selectNodeContents(element);
    const whole = range.getBoundingClientRect();
    if (whole.top < top || whole.height < 8 || whole.right > pageScroller().scrollWidth) return [];
    const box = letThrough(element, whole), style = getComputedStyle(element);
    const ink = brightnessOf(pixel, style.webkitTextFillColor);
    if (ink === null || box.width < whole.width / 2 || box.height < whole.height - 1) return [];
    if (course.floaterOf(element) || covers.some(cover => meet(cover, box))) return [];
    return [{ box: box.toJSON(), ink, inScroller: [element, ...ancestors(element)].some(isScroller) }];
  });
};

// Where the finished picture should have ink. Texts are of use only if its pixels will be looked at.
/** @param {Edits} edits @param {boolean} withTexts */
const expectedInk = (edits, withTexts) => {
  const course = courseOf(edits, null);
  const hidden = largeHoles(course).map(({ box }) => ({ box: box.toJSON() }));
  return withTexts ? [...hidden, ...drawnTexts(edits, course, innerHeight, MOST_TEXTS)] : hidden;
};
// The same for a frame. One of another origin is photographed on the screen instead.
/** @param {Edits} edits */
const expectedInkInFrame = edits => frameElement && document.documentElement
  ? drawnTexts(edits, courseOf(edits, null), 0, MOST_TEXTS_IN_FRAME) : [];

module.exports = { hasContent, findHoles, largeHoles, expectedInk, expectedInkInFrame };
