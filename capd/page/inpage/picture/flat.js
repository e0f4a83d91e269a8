// Whether Chrome will draw the page in few layers. Each takes the memory of the area that it covers.
const { floats } = require("../dom/geometry.js");
const { everything } = require("../dom/tree.js");

const MOST_LAYERS = 1;

/** @param {Element} element */
const mayBeLayer = element => {
  const { willChange, transform, backfaceVisibility, backdropFilter } = getComputedStyle(element);
  return willChange !== "auto" || transform !== "none" || backfaceVisibility === "hidden" || backdropFilter !== "none"
    || floats(element) || element.scrollHeight > element.clientHeight + innerHeight;
};

// Small ones add up to no more than the page itself.
const isFlat = () => everything(document.body ?? document)
  .filter(element => element.offsetHeight > innerHeight && mayBeLayer(element)).length <= MOST_LAYERS;

module.exports = { isFlat };
