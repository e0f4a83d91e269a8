// Chrome prints a WebGL canvas from its drawing buffer, which is wiped once it is on the screen.
// Such a canvas is printed from a picture of it instead.
const { boxOf } = require("../dom/native.js");
const { everything } = require("../dom/tree.js");
const { hasBox } = require("../dom/visibility.js");

/** @param {Edits} edits */
const webglCanvases = ({ pin }) => {
  /** @param {HTMLCanvasElement} canvas */
  const readsEmpty = canvas => {
    const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(32, 32).getContext("2d"));
    try {
      pen.drawImage(canvas, 0, 0, 32, 32);
      return pen.getImageData(0, 0, 32, 32).data.every((value, index) => !value || index % 4 === 3);
    } catch {
      return false;  // it holds an image of another origin, which WebGL does not allow
    }
  };
  const canvases = everything(document).filter(element => element instanceof HTMLCanvasElement
    && element.offsetWidth * element.offsetHeight > 400 && hasBox(element) && readsEmpty(element));

  return {
    boxes: () => canvases.map(canvas => boxOf(canvas).toJSON()),
    /** @param {number} index @param {string} url */
    async replace(index, url) {
      const { width, height } = getComputedStyle(canvases[index]);
      await Object.assign(new Image(), { src: url }).decode();
      pin(canvases[index], {
        width, height, backgroundImage: `url("${url}")`, backgroundSize: "100% 100%", backgroundOrigin: "border-box",
        objectFit: "none", objectPosition: "-100000px 0", printColorAdjust: "exact",
      });
    },
  };
};

module.exports = { webglCanvases };
