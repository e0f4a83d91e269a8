// Tells whether a drag has done anything. While it lasts, pages change a great deal, and then put it all back.
const { onScreen, pointsOn } = require("./aim.js");
const { startTagOf } = require("../dom/controls.js");
const { boxOf, own } = require("../dom/native.js");
const { tidy } = require("../dom/text.js");
const { allIn, ancestry, everything, holds, parentOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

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

// What would take a drop in the stead of `place`. That is not what the drag itself brings up or carries along.
/** @param {Element} place */
const watchCovers = place => {
  const boxes = new Map(everything(document).filter(isVisible).map(each => [each, boxOf(each)]));
  /** @param {Element} element @returns {Point} */
  const shiftOf = element => {
    const now = boxOf(element), before = boxes.get(element);
    return before ? [now.x - before.x, now.y - before.y] : [NaN, NaN];
  };
  // On the screen, or on the page, which may have scrolled.
  /** @param {Element} element */
  const hasStayed = element => {
    const [across, down] = shiftOf(element);
    return [[0, 0], shiftOf(place)].some(([x, y]) => Math.hypot(across - x, down - y) < 1);
  };
  /** @param {Point} point */
  const coverAt = point => {
    const stack = place.isConnected ? /** @type {Document} */ (place.getRootNode()).elementsFromPoint(...point) : [];
    const above = stack.slice(0, Math.max(0, stack.findIndex(each => holds(place, each))));
    return above.find(each => !holds(each, place) && hasStayed(each));
  };
  return {
    /** @param {Point} point */
    coverAt([x, y]) {
      const [left, top] = onScreen([0, 0]), cover = coverAt([x - left, y - top]);
      return cover ? startTagOf(cover) : null;
    },
    freePoint: () => pointsOn(place).filter(point => !coverAt(point)).map(onScreen).at(0) ?? null,
  };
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
    ...isDragged ? {} : watchCovers(element),
    hadEffect: () => wasDropped && wasWelcome || element.outerHTML.includes("<canvas")  // which changes unseen
      || own(element, "parentNode") !== parent || own(element, "previousElementSibling") !== previous
      || stateOf(element, isDragged) !== before,
    end: () => watching.abort(),
  };
};

module.exports = { watchDrag };
