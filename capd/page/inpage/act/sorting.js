// Where a row stands among its like, while it is dragged onto another and afterwards.
const { boxOf, matches, tagOf } = require("../dom/native.js");
const { tidy } = require("../dom/strings.js");
const { ancestry, childElements, parentOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

// A row that is dropped on one of these goes into it.
const FOLDERS = "[role=treeitem], [aria-level], [aria-expanded]";
// The first for lists that number their rows.
/** @type {((row: Element) => string)[]} */
const NAMINGS = [row => tidy(row.textContent.replace(/\d/g, "")), row => tidy(row.textContent)];

// `held` is what is dragged, and its ancestors. Returns null unless that and `place` are in rows of one list.
/** @param {Element[]} held @param {Element} place */
const watchSorting = (held, place) => {
  const goal = ancestry(place).find(each => held.includes(parentOf(each) ?? each)), list = goal && parentOf(goal);
  const dragged = list && held[held.indexOf(list) - 1];
  if (!dragged || dragged === goal || tagOf(dragged) !== tagOf(goal) || matches(goal, FOLDERS)) return null;
  const rowsNow = () => childElements(list).filter(each => tagOf(each) === tagOf(goal) && isVisible(each));
  const rows = rowsNow(), from = rows.indexOf(dragged), to = rows.indexOf(goal), onward = Math.sign(to - from);
  if (from < 0 || to < 0) return null;
  // By its words, if those tell it apart, since a page may draw its rows anew.
  const nameOf = NAMINGS.find(naming => new Set(rows.map(naming)).size === rows.length);
  const names = nameOf ? rows.map(nameOf) : [], words = rows.map(NAMINGS[0]).sort().join();
  /** @param {number} index */
  const rowNow = index => rowsNow().find(each => nameOf ? nameOf(each) === names[index] : each === rows[index]);
  /** @param {Element} row @returns {Point} */
  const placeOf = row => {
    const box = boxOf(row), outer = boxOf(list);
    return [box.x - outer.x + list.scrollLeft, box.y - outer.y + list.scrollTop];
  };
  const places = rows.map(placeOf), length = list.scrollHeight;
  const size = Math.min(dragged.offsetWidth, dragged.offsetHeight, goal.offsetWidth, goal.offsetHeight);
  // The direction in which the row at `index` gives way.
  /** @param {number} index */
  const wayBack = index => {
    const [x, y] = [0, 1].map(axis => places[index - onward][axis] - places[index][axis]);
    return [x / Math.hypot(x, y), y / Math.hypot(x, y)];
  };
  /** @param {number} index */
  const hasGivenWay = index => {
    const row = rows[index] && rowNow(index);
    if (!row) return false;
    const [x, y] = placeOf(row), [across, down] = wayBack(index);
    return (x - places[index][0]) * across + (y - places[index][1]) * down > size / 3;
  };
  let hasSorted = false;
  return {
    // A step that brings the gap nearer to the goal, which is [0, 0] when it is there. Null if no gap shows.
    step() {
      if (Math.abs(list.scrollHeight - length) > size * 0.75 || !hasSorted && !hasGivenWay(from + onward)) return null;
      hasSorted = true;
      const way = !hasGivenWay(to) ? -1 : hasGivenWay(to + onward) ? 1 : 0;
      return wayBack(to).map(part => part * way * size / 4);
    },
    // The row's place and the one that it was to take, counted from 1, if the list was sorted wrongly.
    misplacement() {
      const now = rowsNow(), row = rowNow(from);
      if (!row || now.map(NAMINGS[0]).sort().join() !== words) return null;  // the drop did something else
      const index = now.indexOf(row);
      if (index !== from) return index === to ? null : [index + 1, to + 1];
      const isAsItWas = rows.every((_, at) => rowNow(at) === now[at]) && !hasGivenWay(from + onward);
      return hasSorted && nameOf && isAsItWas ? [index + 1, to + 1] : null;
    },
  };
};

module.exports = { watchSorting };
