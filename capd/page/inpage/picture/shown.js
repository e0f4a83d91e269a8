// Paper and text cannot take the screen's pixels. For them, a block that the page has hidden again is given the
// clearest look that it had on the screen.
const { isEmpty, isLifted, overlap } = require("../dom/geometry.js");
const { boxOf } = require("../dom/native.js");
const { childElements, parentOf } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");

/** @param {Style} style */
const clarityOf = style => style.visibility === "visible" ? Number(style.opacity) : 0;

// As one slide of several does.
/** @param {Element} element */
const liesOnAnother = element => isLifted(getComputedStyle(element)) && childElements(parentOf(element) ?? element)
  .some(other => other !== element && isPainted(other) && !isEmpty(overlap(boxOf(other), boxOf(element))));

// Returns a function that notes how some elements look now.
/** @param {Edits} edits */
const noteLooks = ({ keepShown, pin }) => {
  /** @type {Map<Element, { clarity: number, look: Keyframe }>} */
  const clearest = new Map();
  keepShown.push(() => {
    for (const [element, { clarity, look }] of clearest) {
      if (clarityOf(getComputedStyle(element)) < clarity && !liesOnAnother(element)) pin(element, look);
    }
  });
  /** @param {Element[]} elements */
  return elements => {
    for (const element of elements) {
      const style = getComputedStyle(element), clarity = clarityOf(style);
      if (clarity <= (clearest.get(element)?.clarity ?? 0)) continue;
      const { opacity, visibility, transform, translate, scale, filter, clipPath } = style;
      clearest.set(element, { clarity, look: { opacity, visibility, transform, translate, scale, filter, clipPath } });
    }
  };
};

/** @param {Edits} edits */
const keepShown = edits => edits.keepShown.splice(0).forEach(keep => keep());

module.exports = { noteLooks, keepShown };
