// The marks that a page leaves on the screen: its texts, its filled boxes and shapes, and its canvases.
// Two marks with one `key` look the same, even if the page has replaced the element.
const { attribute, boxOf, isText, own, tagOf } = require("../dom/native.js");
const { pause } = require("../dom/timing.js");
const { fills, isPainted } = require("../dom/visibility.js");

const THUMBNAIL = 48;

/** @param {Element} element @param {DOMRect} box @param {string} look @param {number} strength @returns {ScreenMark} */
const markOf = (element, box, look, strength) => ({
  element, box, ink: box.width * box.height * strength,
  key: `${[box.x, box.y, box.width, box.height].map(length => length.toFixed(1))} ${look}`,
});

/** @param {Element} element @param {number} opacity @returns {Generator<ScreenMark>} */
function* marksOf(element, opacity) {
  const style = getComputedStyle(element), range = new Range();
  if (element.ownerSVGElement) {
    const shape = attribute(element, "d") ?? attribute(element, "points");
    // A line is drawn by shifting a dash along it.
    const undrawn = Math.min(1, Math.abs(parseFloat(style.strokeDashoffset)) / parseFloat(style.strokeDasharray)) || 0;
    const look = `${opacity} ${style.fill} ${style.strokeDashoffset} ${shape}`;
    yield markOf(element, boxOf(element), look, opacity * (1 - undrawn));
  } else if (fills(element, style) || parseFloat(style.borderTopWidth)) {
    const { backgroundColor, backgroundImage, backgroundPosition, transform } = style;
    const look = [opacity, backgroundColor, backgroundImage.slice(-200), backgroundPosition, transform];
    yield markOf(element, boxOf(element), `${look} ${element.currentSrc?.slice(-200)}`, opacity);
  }
  for (const node of own(element, "childNodes").values().take(50)) {
    if (!isText(node) || !node.data.trim()) continue;
    range.selectNode(node);
    const text = node.data.slice(0, 500);
    yield { ...markOf(element, range.getBoundingClientRect(), `${opacity} ${style.color} ${text}`, opacity), text };
  }
}

/** @param {Element[]} elements Parents come before their children. */
const marksOfElements = elements => {
  /** @type {Map<Element | null, number>} */
  const opacities = new Map();
  /** @param {Element} element */
  const shapesOf = element => tagOf(element) !== "svg" ? []
    : element.querySelectorAll(":not(g, defs *)").values().take(300).filter(isPainted).toArray();
  return elements.flatMap(element => [element, ...shapesOf(element)]).flatMap(element => {
    const opacity = Number(getComputedStyle(element).opacity) * (opacities.get(own(element, "parentElement")) ?? 1);
    opacities.set(element, opacity);
    return [...marksOf(element, opacity)];
  });
};

/** @param {HTMLCanvasElement} canvas @returns {ScreenMark[]} */
const markOfCanvas = canvas => {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(THUMBNAIL, THUMBNAIL).getContext("2d", { willReadFrequently: true }));
  let pixels, hash = 0, strength = 0;
  try {
    pen.imageSmoothingQuality = "medium";
    pen.drawImage(canvas, 0, 0, THUMBNAIL, THUMBNAIL);
    pixels = pen.getImageData(0, 0, THUMBNAIL, THUMBNAIL).data;
  } catch {
    return [];  // it has no pixels, or holds an image of another origin
  }
  for (let at = 0; at < pixels.length; at += 4) {
    const weight = pixels[at + 3] * (255 + pixels[at] + 2 * pixels[at + 1] + 4 * pixels[at + 2]);
    hash = (Math.imul(hash, 31) + weight) | 0;
    strength += weight / (255 * 255 * 4 * THUMBNAIL ** 2);
  }
  return [markOf(canvas, boxOf(canvas), String(hash), strength)];
};

// A WebGL canvas can be read only in the frame in which it is drawn.
/** @param {Element[]} elements */
const marksOfCanvases = async elements => {
  const canvases = /** @type {HTMLCanvasElement[]} */ (elements.filter(each => tagOf(each) === "canvas").slice(0, 12));
  /** @type {ScreenMark[]} */
  let marks = [];
  if (!canvases.length) return marks;
  await pause(250, end => requestAnimationFrame(() => {
    marks = canvases.flatMap(markOfCanvas);
    end();
  }));
  return marks;
};

module.exports = { marksOfElements, marksOfCanvases };
