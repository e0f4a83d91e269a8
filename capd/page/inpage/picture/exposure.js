// Getting a part of the page drawn, with nothing in front of it.
const { floats, overlap, zIndexOf } = require("../dom/geometry.js");
const { boxOf, matches } = require("../dom/native.js");
const { scrolls } = require("../dom/panels.js");
const { ancestors, everything } = require("../dom/tree.js");

const GONE = { opacity: 0, clipPath: "inset(50%)" };  // both, since either may be `!important`

/** @param {Edits} edits */
const renderSkippedContent = ({ restyle }) => {
  const documents = [document];
  for (const each of documents) {
    for (const element of everything(each)) {
      if (element.contentDocument) documents.push(element.contentDocument);
      if (getComputedStyle(element).contentVisibility !== "auto") continue;
      restyle(element, "content-visibility", "visible");
      restyle(element, "contain", "content");
    }
  }
};

/** @param {Edits} edits @param {Element} target @param {DOMRect} area */
const hideWhatFloatsOver = ({ pin }, target, area) => {
  const above = ancestors(target), family = new Set([target, ...above, ...everything(target)]);
  const scroller = above.find(scrolls);
  /** @param {Element} element @param {string} [pseudo] */
  const inFront = (element, pseudo) => !(zIndexOf(element, pseudo) < 0);
  for (const element of everything(document)) {
    if (family.has(element) || !inFront(element)) continue;
    // What is placed over a scrolling container floats as much as what is fixed.
    const overlies = scroller && getComputedStyle(element).position === "absolute" && !scroller.contains(element);
    if (!overlies && !floats(element)) continue;
    const shared = overlap(area, boxOf(element));
    const stack = document.elementsFromPoint(shared.x + shared.width / 2, shared.y + shared.height / 2);
    if (!(stack.includes(target) && stack.indexOf(element) > stack.indexOf(target))) pin(element, GONE);
    if (matches(element, ":modal")) pin(element, GONE, "::backdrop");
  }
  for (const element of above) {
    for (const pseudo of ["::before", "::after"]) {
      if (floats(element, pseudo) && inFront(element, pseudo)) pin(element, GONE, pseudo);
    }
  }
};

module.exports = { GONE, renderSkippedContent, hideWhatFloatsOver };
