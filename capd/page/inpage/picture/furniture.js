// What is fixed or sticky on the first screen is pictured as it was before any scrolling: a header that has shrunk
// since, a table of contents that marks another entry, a figure in another colour.
const { floats, isEmpty, overlap, viewport } = require("../dom/geometry.js");
const { attribute, boxOf, matches } = require("../dom/native.js");
const { everything, ownText } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");
const { withoutTransition } = require("./attributes.js");
const { courseOf, hearsScroll } = require("./course.js");
const { makeEdits } = require("./edits.js");

const STATES = ["class", "aria-current"];

/** @param {Element} floater */
const partsOf = floater => [floater, ...everything(floater)];
// A floater that has gained texts or images was waiting for them, and is left as it is.
/** @param {Element} floater */
const countShown = floater => partsOf(floater)
  .filter(each => (ownText(each).trim() || (matches(each, "img") && each.currentSrc)) && isPainted(each)).length;
/** @param {Element} floater */
const markupOf = floater => [document.documentElement, document.body, ...partsOf(floater)]
  .map(each => each && [...STATES, "style", "src"].map(name => attribute(each, name))) + floater.textContent;

/** @param {Edits} edits */
const noteFurniture = edits => {
  const course = courseOf(edits, null);
  /** @param {Element} element */
  const isFloater = element => edits.sidebars.has(element)
    || (floats(element) && course.floaterOf(element) === element && course.onScreen(element));
  const canReact = !scrollX && !scrollY && hearsScroll(course.scroller);
  const pieces = (canReact ? course.everything().filter(isFloater) : []).map(element => ({
    element,
    box: boxOf(element),
    shown: countShown(element),
    markup: markupOf(element),
    states: partsOf(element).flatMap(part => STATES.map(name => ({ part, name, value: attribute(part, name) }))),
  }));

  return {
    elements: pieces.map(({ element }) => element),

    // Classes can be given back, which also mends the layout, what is below the first screen, and paper.
    restore() {
      for (const { element, states } of edits.isOver() ? [] : pieces) {
        const changed = states.filter(({ part, name, value }) => attribute(part, name) !== value);
        if (!changed.length) continue;
        const shown = countShown(element), trial = makeEdits();
        const undo = () => withoutTransition(element, () => trial.undo(), true);
        edits.undos.push(undo);
        const lendAll = () => changed.forEach(({ part, name, value }) => trial.lend(part, name, value));
        withoutTransition(element, lendAll, true);
        if (countShown(element) < shown) undo();
      }
    },

    // Those that may still look otherwise, and that a photograph of the first screen has in one piece.
    changed: () => pieces.filter(({ element, box, shown, markup }) => {
      const now = boxOf(element), hasCanvas = partsOf(element).some(part => matches(part, "canvas"));
      const isWhole = [box, now].every(each => overlap(each, viewport()).height >= each.height - 1);
      const keepsPlace = getComputedStyle(element).position === "fixed" || Math.abs(now.bottom - box.bottom) < 1;
      return (hasCanvas || markupOf(element) !== markup) && isWhole && keepsPlace && !isEmpty(box)
        && countShown(element) <= shown;
    }).map(({ element }) => element),
  };
};

// Returns whether there is any.
/** @param {Edits} edits */
const watchFurniture = edits => (edits.furniture = noteFurniture(edits)).elements.length > 0;

/** @param {Edits} edits */
const restoreFurniture = edits => edits.furniture?.restore();

module.exports = { noteFurniture, watchFurniture, restoreFurniture };
