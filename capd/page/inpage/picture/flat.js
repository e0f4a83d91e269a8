// Whether a page is cheap to draw and to send in one piece: it has few large layers, and little but text.
const { floats } = require("../dom/geometry.js");
const { allIn, everything } = require("../dom/tree.js");

const MOST_LARGE_LAYERS = 1;  // besides the page's own. Small ones add up to no more than that does.
const MOST_IMAGE_PIXELS = 5_000_000;

/** @param {Element} element */
const mayBeLayer = element => {
  const { willChange, transform, backfaceVisibility, backdropFilter } = getComputedStyle(element);
  return willChange !== "auto" || transform !== "none" || backfaceVisibility === "hidden" || backdropFilter !== "none"
    || floats(element) || element.scrollHeight > element.clientHeight + innerHeight;
};

const isFlat = () => {
  const layers = everything(document.body ?? document)
    .filter(each => each.offsetHeight > innerHeight && mayBeLayer(each));
  const pixels = allIn(document, "img, canvas").reduce((sum, each) => sum + each.offsetWidth * each.offsetHeight, 0);
  return layers.length <= MOST_LARGE_LAYERS && pixels * devicePixelRatio ** 2 <= MOST_IMAGE_PIXELS;
};

module.exports = { isFlat };
