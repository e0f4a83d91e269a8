// The attribute capd="eN", which a snapshot gives to each control. A page that copies an element copies that too.
const { attribute } = require("./native.js");
const { allIn } = require("./tree.js");

/** @type {WeakMap<Element, string>} */
const marks = new WeakMap();

// An element keeps its mark. One that has none gets what `next` returns.
/** @param {Element} element @param {() => string} next */
const markOf = (element, next) => {
  const mark = marks.get(element) ?? next();
  marks.set(element, mark);
  if (attribute(element, "capd") !== mark) element.setAttribute("capd", mark);
  return mark;
};

const dropCopiedMarks = () => {
  for (const element of allIn(document, "[capd]")) {
    if (marks.get(element) !== attribute(element, "capd")) element.removeAttribute("capd");
  }
};

module.exports = { markOf, dropCopiedMarks };
