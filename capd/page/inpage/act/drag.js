// Tells whether a drag has done anything. While it lasts, pages change a great deal, and then put it all back.
const { boxOf, own } = require("../dom/native.js");
const { allIn, ancestry, parentOf } = require("../dom/tree.js");

// What a drop would change: the words of the page, and the element's markup and its place.
/** @param {Element} element */
const stateOf = element => {
  const { x, y, width, height } = boxOf(element);
  const [left, top] = ancestry(parentOf(element))
    .reduce(([across, down], each) => [across + each.scrollLeft, down + each.scrollTop], [x, y]);
  const markup = element.outerHTML.replace(/ (style|class|draggable|aria-[a-z]+|capd)="(|false)"/g, "");
  const values = allIn(document, "input").map(input => input.value);
  return JSON.stringify([[left, top, width, height].map(Math.round), markup, values, document.title,
    document.documentElement.innerText]);
};

// Watches one end of a drag: what is dragged, or where to.
/** @param {Element} element */
const watchDrag = element => {
  const before = stateOf(element), parent = own(element, "parentNode"), previous = own(element, "previousSibling");
  let wasDropped = false;
  const watching = new AbortController();
  addEventListener("drop", () => wasDropped = true, { capture: true, signal: watching.signal });
  return {
    hadEffect: () => wasDropped || element.outerHTML.includes("<canvas")  // which changes unseen
      || own(element, "parentNode") !== parent || own(element, "previousSibling") !== previous
      || stateOf(element) !== before,
    end: () => watching.abort(),
  };
};

module.exports = { watchDrag };
