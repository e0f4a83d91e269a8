// The attribute capd="eN", which a snapshot gives to each control. A page that copies an element copies that too.
const { attribute, closest, matches, tagOf } = require("./native.js");
const { allIn } = require("./tree.js");

const ROWS = "li, tr, [role=row], [role=listitem]";
const SHOW_A_VALUE = ":read-write, select, [role=combobox], [aria-haspopup]";
const NEIGHBOURS = 2;  // on each side

/** @type {WeakMap<Element, string>} */
const marks = new WeakMap();
/** @type {WeakMap<Element, string>} */
const listedAs = new WeakMap();

/** @param {Element | null} row */
const firstWordsOf = row => {
  const walker = row && document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker?.nextNode());) if (/\p{L}/u.test(node.nodeValue ?? "")) return node.nodeValue;
  return "";
};
// What tells it from its like: its words, and those of its row. A virtual list gives an element other ones.
/** @param {Element} element */
const identityOf = element => {
  const words = matches(element, SHOW_A_VALUE) ? "" : element.textContent;
  return [attribute(element, "aria-label"), words.length > 200 ? "" : words, firstWordsOf(closest(element, ROWS))]
    .join("\n");
};
// The nearest of its kind that match `css`, outside its own row.
/** @param {Element} element @param {string} css */
const neighboursOf = (element, css) => {
  const row = closest(element, ROWS) ?? element;
  const all = [...element.getRootNode().querySelectorAll(CSS.escape(tagOf(element)) + css)]
    .filter(each => each === element || !row.contains(each) && !each.contains(element));
  const index = all.indexOf(element);
  return all.slice(Math.max(0, index - NEIGHBOURS), index + NEIGHBOURS + 1).filter(each => each !== element);
};
// Whether it stands for something else than in the snapshot. A button that only changes its own words does not.
/** @param {Element} element */
const isRecycled = element => {
  /** @param {Element} each */
  const hasChanged = each => listedAs.has(each) && listedAs.get(each) !== identityOf(each);
  if (!hasChanged(element)) return false;
  const changed = neighboursOf(element, "[capd]").filter(hasChanged);
  return new Set([element, ...changed].map(identityOf)).size > NEIGHBOURS;
};
/** @param {Element} element */
const dropMark = element => {
  marks.delete(element);
  element.removeAttribute("capd");
};

// An element keeps its mark. One that has none gets what `next` returns.
/** @param {Element} element @param {() => string} next */
const markOf = (element, next) => {
  const mark = marks.get(element) ?? next();
  marks.set(element, mark);
  listedAs.set(element, identityOf(element));
  if (attribute(element, "capd") !== mark) element.setAttribute("capd", mark);
  return mark;
};

const dropCopiedMarks = () => {
  for (const element of allIn(document, "[capd]")) {
    if (marks.get(element) !== attribute(element, "capd")) element.removeAttribute("capd");
  }
};

module.exports = { markOf, dropMark, dropCopiedMarks, identityOf, neighboursOf, isRecycled };
