// The characters in the page's text that no font can draw, or in the viewport's text only.
const { overlap, viewport } = require("../dom/geometry.js");
const { roots } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");

/** @param {Edits | null} _ @param {boolean} viewportOnly */
const missingGlyphs = (_, viewportOnly) => {
  // Letters from Greek on, and emoji. An icon font that is missing is the page's fault, not the machine's.
  const EXOTIC = /(?![\0-\u036f])[\p{L}\p{Emoji_Presentation}]/gu;
  const MOST_TRIALS = 2000;
  const missing = new Set(), tried = new Set(), range = new Range();
  /** @type {OffscreenCanvasRenderingContext2D} */
  let pen;
  /** @param {string} character */
  const shapeOf = character => {
    const shape = pen.measureText(character);
    return String([shape.width, shape.actualBoundingBoxLeft, shape.actualBoundingBoxRight,
      shape.actualBoundingBoxAscent, shape.actualBoundingBoxDescent]);
  };
  /** @param {Node} text */
  const shows = text => {
    if (!text.parentElement || !isPainted(text.parentElement)) return false;
    range.selectNode(text);
    const drawn = range.getBoundingClientRect(), box = viewportOnly ? overlap(drawn, viewport()) : drawn;
    return box.width > 1 && box.height > 1;
  };

  for (const root of [...roots(document)]) {
    const top = root === document ? document.body : root;
    if (!top || !/[\u0370-\u1fff\u2300-\uffff]/.test(top.textContent ?? "")) continue;
    const texts = document.createTreeWalker(top, NodeFilter.SHOW_TEXT);
    for (let text; (text = texts.nextNode()) && tried.size < MOST_TRIALS;) {
      const characters = text.nodeValue?.match(EXOTIC);
      if (!characters || !text.parentElement || !shows(text)) continue;
      const { fontFamily, fontStyle, fontWeight } = getComputedStyle(text.parentElement);
      pen ??= /** @type {typeof pen} */ (new OffscreenCanvas(1, 1).getContext("2d"));
      pen.font = `${fontStyle} ${fontWeight} 100px ${fontFamily}`;
      const box = shapeOf("\u{10fffd}");  // which no font has
      for (const character of characters) {
        if (tried.has(character + fontFamily)) continue;
        tried.add(character + fontFamily);
        if (shapeOf(character) === box) missing.add(character);
      }
    }
  }
  return [...missing].map(character => character.codePointAt(0));
};

module.exports = { missingGlyphs };
