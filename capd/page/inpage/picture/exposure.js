// Getting a part of the page drawn, with nothing in front of it.
const { floats, overlap } = require("../dom/geometry.js");
const { scrolls } = require("../dom/panels.js");
const { ancestors, everything } = require("../dom/tree.js");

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

const hideWhatFloatsOver = ({ pin }, target, area) => {
  const GONE = { opacity: 0, clipPath: "inset(50%)" };  // both, since either may be `!important`
  const above = ancestors(target), family = new Set([target, ...above, ...everything(target)]);
  const scroller = above.find(scrolls);
  const inFront = (element, pseudo) => !(getComputedStyle(element, pseudo).zIndex < 0);
  for (const element of everything(document)) {
    if (family.has(element) || !inFront(element)) continue;
    // What is placed over a scrolling container floats as much as what is fixed.
    const overlies = scroller && getComputedStyle(element).position === "absolute" && !scroller.contains(element);
    if (!overlies && !floats(element)) continue;
    const shared = overlap(area, element.getBoundingClientRect());
    const stack = document.elementsFromPoint(shared.x + shared.width / 2, shared.y + shared.height / 2);
    if (!(stack.includes(target) && stack.indexOf(element) > stack.indexOf(target))) pin(element, GONE);
    if (element.matches(":modal")) pin(element, GONE, "::backdrop");
  }
  for (const element of above) {
    for (const pseudo of ["::before", "::after"]) {
      if (floats(element, pseudo) && inFront(element, pseudo)) pin(element, GONE, pseudo);
    }
  }
};

module.exports = { renderSkippedContent, hideWhatFloatsOver };
