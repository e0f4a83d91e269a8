// Tells whether a drag has done anything. While it lasts, pages change a great deal, and then put it all back.
const { CELLS, isUnder, onScreen, pointsOn } = require("./aim.js");
const { find } = require("./find.js");
const { watchSorting } = require("./sorting.js");
const { descriptionOf } = require("../dom/controls.js");
const { isLifted } = require("../dom/geometry.js");
const { attribute, boxOf, closest, own, tagOf } = require("../dom/native.js");
const { tidy } = require("../dom/strings.js");
const { allIn, ancestry, elementAt, everything, holds, parentOf } = require("../dom/tree.js");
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

// What was last taken hold of in this document, and its ancestors, from which the drag may remove it.
/** @type {Element[]} */
let held = [];

// How far the middle of a row lies below that of its handle `place`, when the handle of another row is held.
// A list sorts by the middles of its rows. It is 0 if that would lead off the handle.
/** @param {Element} place */
const wayToRowMiddle = place => {
  const row = ancestry(place).find(each => held.includes(parentOf(each) ?? each));
  const other = row && held[held.indexOf(parentOf(row) ?? row) - 1];
  if (!row || !other || tagOf(row) !== tagOf(other) || tagOf(place) !== tagOf(held[0])) return 0;
  const outer = boxOf(row), inner = boxOf(place);
  const way = outer.y + outer.height / 2 - (inner.y + inner.height / 2);
  return Math.abs(way) < inner.height * 0.4 ? way : 0;
};

const LARGEST_CELL = 400;  // px: a larger one lays out the page

// Words that head a cell, as a day's number does from its corner, stand for the cell. An item in it does not.
/** @param {Element} place */
const placeMeantBy = place => {
  const cell = closest(place, CELLS), [item] = held;
  if (!cell || Math.max(cell.offsetWidth, cell.offsetHeight) > LARGEST_CELL || held.includes(cell)) return place;
  const isItem = holds(cell, closest(place, "[draggable=true]"))
    || item && tagOf(item) === tagOf(place) && attribute(item, "class") === attribute(place, "class");
  return !isItem && tidy(cell.innerText).startsWith(tidy(place.innerText)) ? cell : place;
};
/** @param {Element} place */
const sizeOfCell = place => {
  const cell = closest(place, CELLS);
  return cell && [cell.offsetWidth, cell.offsetHeight];
};

const EDGE = 0.15;  // of the viewport's height

// Near the screen's edge, a page scrolls by itself during a drag. So two ends that are close go to the middle first.
/** @param {Element} place @param {string} sourceSelector */
const keepOffEdges = (place, sourceSelector) => {
  const source = find(sourceSelector, "visible");
  if (!source) return;
  const boxes = [source, place].map(boxOf);
  const from = Math.min(...boxes.map(box => box.top)), to = Math.max(...boxes.map(box => box.bottom));
  if (to - from > innerHeight / 2 || from > innerHeight * EDGE && to < innerHeight * (1 - EDGE)) return;
  scrollBy({ top: (from + to - innerHeight) / 2, behavior: "instant" });
};

// A point was read off the screen as it was, and reaching for what is dragged may scroll that.
/** @param {Point} point */
const pinPoint = point => {
  const element = elementAt(...inViewport(point)) ?? document.documentElement;
  const scrolled = [...ancestry(element)].map(each => ({ each, left: each.scrollLeft, top: each.scrollTop }));
  return {
    element: () => element,
    scrollBack() { for (const { each, left, top } of scrolled) each.scrollTo({ left, top, behavior: "instant" }); },
  };
};

/** @param {Point} point @returns {Point} */
const inViewport = ([x, y]) => {
  const [left, top] = onScreen([0, 0]);
  return [x - left, y - top];
};

// What would take a drop in the stead of `place`. A cover is nothing that the drag brings up or carries along.
/** @param {Element} place */
const watchPlace = place => {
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
    coverAt(point) {
      const cover = coverAt(inViewport(point));
      return cover ? descriptionOf(cover) : null;
    },
    // Whether its row has moved aside for a placeholder, which is now at the point.
    /** @param {Point} point */
    hasMadeRoom: point => ancestry(place)
      .flatMap(row => [own(row, "previousElementSibling") ?? [], own(row, "nextElementSibling") ?? []].flat())
      .some(each => !boxes.has(each) && !isLifted(getComputedStyle(each)) && isUnder(each, inViewport(point))),
    freePoint: () => pointsOn(place).filter(point => !coverAt(point)).map(onScreen).at(0) ?? null,
  };
};

// Watches one end of a drag: what is dragged, or where to.
/** @param {Element} element @param {boolean} isDragged */
const watchDrag = (element, isDragged) => {
  if (isDragged) held = [...ancestry(element)];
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
  const sorting = isDragged ? null : watchSorting(held, element);
  return {
    ...isDragged ? {} : watchPlace(element),
    stepToGap: () => sorting?.step() ?? null,
    misplacement: () => sorting?.misplacement() ?? null,
    hadEffect: () => wasDropped && wasWelcome || element.outerHTML.includes("<canvas")  // which changes unseen
      || own(element, "parentNode") !== parent || own(element, "previousElementSibling") !== previous
      || stateOf(element, isDragged) !== before,
    end() {
      watching.abort();
      held = [];
    },
  };
};

module.exports = { watchDrag, wayToRowMiddle, placeMeantBy, sizeOfCell, keepOffEdges, pinPoint };
