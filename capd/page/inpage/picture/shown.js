// A block that shows only while it is on the screen is given the clearest look that it had there. That is all
// that paper and text can have, since they cannot take the screen's pixels.
const { shareOf } = require("../dom/geometry.js");
const { attribute, boxOf, tagOf } = require("../dom/native.js");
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

// What a block has in common with the others that wait to be shown as it does.
/** @param {Element} element */
const kindOf = element => `${tagOf(element)} ${attribute(element, "class")?.trim()
  || `in ${attribute(parentOf(element) ?? element, "class")}`}`;

// Follows those of the elements that are faint now, from afar. Their looks only ever get clearer.
/** @param {Edits} edits @param {Iterable<Element>} elements */
const followFaint = ({ pin }, elements) => {
  const faint = [...elements].map(element => ({ element, clarity: clarityOf(element), look: {} }))
    .filter(({ clarity }) => clarity < 1);
  const hidden = new Map(faint.filter(each => each.clarity < 0.05).map(({ element }) => [element, kindOf(element)]));
  /** @type {Map<string | undefined, Keyframe>} */
  const looksOfKinds = new Map();
  return {
    /** @param {(element: Element) => boolean} isOnScreen */
    noteLooks(isOnScreen) {
      for (const each of faint.filter(({ element, clarity }) => isOnScreen(element) && clarityOf(element) > clarity)) {
        const { opacity, visibility, transform, translate, scale, filter, clipPath } = getComputedStyle(each.element);
        each.clarity = clarityOf(each.element);
        each.look = { opacity, visibility, transform, translate, scale, filter, clipPath };
        if (each.clarity === 1 && hidden.has(each.element) && new DOMMatrix(transform).isIdentity) {
          looksOfKinds.set(hidden.get(each.element), each.look);
        }
      }
    },
    // Blocks that come one after the other are not all waited for. Returns those of which none alike has come.
    /** @param {Element[]} holes */
    showAlike: holes => holes.filter(element => {
      const look = looksOfKinds.get(hidden.get(element) ?? kindOf(element));
      if (look) pin(element, look);
      return !look;
    }),
    /** @param {(element: Element) => boolean} [keepsPlace] */
    keepShown(keepsPlace) {
      for (const { element, clarity, look } of faint) {
        if (clarityOf(element) >= clarity || liesOnItsLike(element)) continue;
        pin(element, keepsPlace?.(element) ? { ...look, transform: getComputedStyle(element).transform } : look);
      }
    },
  };
};

module.exports = { followFaint };
