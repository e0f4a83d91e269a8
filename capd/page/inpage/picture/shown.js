// A block that shows only while it is on the screen is given the clearest look that it had there. That is all
// that paper and text can have, since they cannot take the screen's pixels.
const { shareOf } = require("../dom/geometry.js");
const { boxOf, tagOf } = require("../dom/native.js");
const { childElements, parentOf } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");

/** @param {Element} element */
const clarityOf = element => {
  const { visibility, opacity } = getComputedStyle(element);
  return visibility === "visible" ? Number(opacity) : 0;
};

// As one slide of several does.
/** @param {Element} element */
const liesOnItsLike = element => childElements(parentOf(element) ?? element).some(other => other !== element
  && tagOf(other) === tagOf(element) && shareOf(other, boxOf(element)) > 0.8 && shareOf(element, boxOf(other)) > 0.8
  && other.classList[0] === element.classList[0] && isPainted(other));

// Follows those of the elements that are faint now, from afar. Their looks only ever get clearer.
/** @param {Edits} edits @param {Iterable<Element>} elements */
const followFaint = ({ pin }, elements) => {
  const faint = [...elements].map(element => ({ element, clarity: clarityOf(element), look: {} }))
    .filter(({ clarity }) => clarity < 1);
  return {
    /** @param {(element: Element) => boolean} isOnScreen */
    noteLooks(isOnScreen) {
      for (const each of faint.filter(({ element, clarity }) => isOnScreen(element) && clarityOf(element) > clarity)) {
        const { opacity, visibility, transform, translate, scale, filter, clipPath } = getComputedStyle(each.element);
        each.clarity = clarityOf(each.element);
        each.look = { opacity, visibility, transform, translate, scale, filter, clipPath };
      }
    },
    keepShown() {
      for (const { element, clarity, look } of faint) {
        if (clarityOf(element) < clarity && !liesOnItsLike(element)) pin(element, look);
      }
    },
  };
};

module.exports = { followFaint };
