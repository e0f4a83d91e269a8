// Keeps the matches of some selectors from being drawn, wherever they move. Returns the boxes to paint over,
// and which selectors matched. A later call only measures.
const { roots } = require("../dom/tree.js");
const { letThrough } = require("../dom/visibility.js");

const mask = (edits, selectors) => {
  const { adopt, undos } = edits;
  const everywhere = [...roots(document)];
  const matches = selectors.map(selector => everywhere.flatMap(root => [...root.querySelectorAll(selector)]));
  if (!edits.masked) {
    const all = `:is(${selectors.join()}), :is(${selectors.join()}) *`;
    adopt(`${all} { transition: none !important }`, everywhere);
    undos.push(() => void document.documentElement.getBoundingClientRect());  // back at once, with no transition
    adopt(`${all} { opacity: 0 !important; -webkit-text-fill-color: transparent !important }`, everywhere);
  }
  edits.masked = new Set(matches.flat());

  const boxesOf = element => {
    const own = [...element.getClientRects()].filter(box => box.width && box.height);
    if (own.length) return own;
    const content = new Range();  // of an element that has no box, or only floats
    content.selectNodeContents(element);
    return [...content.getClientRects()];
  };
  const boxes = [...edits.masked].filter(element => getComputedStyle(element).visibility === "visible")
    .flatMap(element => boxesOf(element).map(box => letThrough(element, box).toJSON()));
  return { boxes, matched: matches.map(found => found.length > 0) };
};

module.exports = { mask };
