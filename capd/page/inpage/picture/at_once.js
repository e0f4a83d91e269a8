// Spares a plain page the steps that prepare and inspect a picture of the viewport.
const { findCovers } = require("../dom/covers.js");
const { matches } = require("../dom/native.js");
const { focusedElement, roots } = require("../dom/tree.js");
const { missingGlyphs } = require("./glyphs.js");
const { SHOWS_CARET, SVG_ANIMATIONS } = require("./motion.js");
const { imagesArrive } = require("./ready.js");
const { upkeep } = require("./upkeep.js");
const { titleAndType } = require("../read/facts.js");

// The title and the type of a page that is fit for its picture as it is, with nothing to note. Otherwise null.
const titleIfReady = async () => {
  if (!await imagesArrive(0) || document.fonts.status !== "loaded") return null;
  const moves = roots(document).some(root => root.getAnimations().length || root.querySelector(SVG_ANIMATIONS));
  const focused = focusedElement(), hasCaret = focused && matches(focused, SHOWS_CARET);
  upkeep.uncover();
  // Whatever it says, so that the words for consent need not be sent.
  const mayBeCovered = findCovers(() => true).length > 0;
  return moves || hasCaret || mayBeCovered || missingGlyphs(null, true).length ? null : titleAndType();
};

module.exports = { titleIfReady };
