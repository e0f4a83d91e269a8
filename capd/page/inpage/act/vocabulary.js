// Selectors that do match something visible here, from which to suggest one.
const { CONTROLS, nameOf } = require("../dom/controls.js");
const { attribute, matches, own } = require("../dom/native.js");
const { tidy } = require("../dom/strings.js");
const { allIn } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const vocabulary = () => {
  const selectors = new Set();
  for (const element of allIn(document, "body *, :host *")) {
    if (selectors.size > 5000) break;
    if (!isVisible(element)) continue;
    const id = attribute(element, "id");
    if (id) selectors.add(`#${CSS.escape(id)}`);
    for (const name of element.classList) selectors.add(`.${CSS.escape(name)}`);
    for (const name of ["name", "data-testid"]) {
      if (element.hasAttribute(name)) selectors.add(`[${name}=${JSON.stringify(attribute(element, name))}]`);
    }
    const words = matches(element, CONTROLS) ? nameOf(element)
      : own(element, "children").length ? "" : tidy(element.textContent);
    if (words) selectors.add(`text=${words}`);
  }
  return [...selectors].filter(selector => selector.length <= 80);
};

module.exports = { vocabulary };
