// Tells whether a drag has done anything. While it lasts, pages change a great deal, and then put it all back.
const { boxOf, own } = require("../dom/native.js");
const { tidy } = require("../dom/text.js");
const { allIn, ancestry, parentOf } = require("../dom/tree.js");

// Without what a page announces only to screen readers, as it does of a drag that fails too.
const pageText = () => allIn(document, "[aria-live]").filter(region => region.offsetWidth <= 1)
  .reduce((text, region) => text.replace(tidy(region.textContent), ""), tidy(document.documentElement.innerText));

// What a drop would change. What was dragged is left with new styles and classes in any case.
/** @param {Element} element @param {boolean} isDragged */
const stateOf = (element, isDragged) => {
  const { x, y, width, height } = boxOf(element);
  const [left, top] = ancestry(parentOf(element))
    .reduce(([across, down], each) => [across + each.scrollLeft, down + each.scrollTop], [x, y]);
  const markup = isDragged ? "" : element.outerHTML.replace(/ (style|class)=""/g, "");
  const values = allIn(document, "input").map(input => input.value);
  return JSON.stringify([[left, top, width, height].map(Math.round), markup, values, document.title, tidy(pageText())]);
};

// Watches one end of a drag: what is dragged, or where to.
/** @param {Element} element @param {boolean} isDragged */
const watchDrag = (element, isDragged) => {
  const before = stateOf(element, isDragged);
  const parent = own(element, "parentNode"), previous = own(element, "previousElementSibling");
  const watching = new AbortController(), { signal } = watching;
  let wasDropped = false;
  addEventListener("drop", event => wasDropped = !isDragged && event.composedPath().includes(element),
    { capture: true, signal });
  // Some pages take every drop at the very top, only so that a file does not replace them.
  let wasWelcome = true;
  addEventListener("dragover", () => wasWelcome = true, { capture: true, signal });
  document.documentElement.addEventListener("dragover", event => wasWelcome = event.defaultPrevented, { signal });
  return {
    hadEffect: () => wasDropped && wasWelcome || element.outerHTML.includes("<canvas")  // which changes unseen
      || own(element, "parentNode") !== parent || own(element, "previousElementSibling") !== previous
      || stateOf(element, isDragged) !== before,
    end: () => watching.abort(),
  };
};

module.exports = { watchDrag };
