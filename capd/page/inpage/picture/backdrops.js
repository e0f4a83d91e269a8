// Makes backgrounds that are fixed to the viewport reach as far as the page does.
const { boxOf, matches } = require("../dom/native.js");
const { pageScroller } = require("../dom/panels.js");
const { everything } = require("../dom/tree.js");

// Returns whether anything is fixed or sticky, which spares a plain document a second walk.
/** @param {Edits} edits */
const stretchBackdrops = ({ force, pin }) => {
  const { scrollHeight } = pageScroller();
  /** @param {Style} style */
  const fillsScreen = style => parseFloat(style.height) >= innerHeight - 1
    && parseFloat(style.width) >= innerWidth - 20;
  /** @param {Style} style */
  const isBehind = style => style.position === "fixed" && Number(style.zIndex) < 0 && fillsScreen(style);
  const tall = { minHeight: `${scrollHeight}px` }, changes = [];
  let hasFloaters = false;
  for (const element of everything(document)) {
    const style = getComputedStyle(element), isPage = element === document.body || !element.parentElement;
    hasFloaters ||= /fixed|sticky/.test(style.position);
    if (style.backgroundAttachment.includes("fixed") && style.backgroundImage !== "none") {
      const backgroundAttachment = style.backgroundAttachment.replaceAll("fixed", "scroll");
      if (isPage || boxOf(element).bottom > innerHeight + 1) {
        changes.push(() => force(element, { backgroundAttachment }));
      }
    }
    // A canvas would be stretched, and its script told.
    if (isBehind(style) && !matches(element, "canvas, :has(canvas)")) changes.push(() => pin(element, tall));
    for (const pseudo of isPage ? ["::before", "::after"] : []) {
      if (isBehind(getComputedStyle(element, pseudo))) changes.push(() => pin(element, tall, pseudo));
    }
  }
  for (const change of changes) change();  // afterwards, so that styles are computed once
  return hasFloaters;
};

module.exports = { stretchBackdrops };
