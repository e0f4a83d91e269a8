// A point in this frame's viewport that hits the element, or words for what is in the way.
// With `inner`, the element is an <iframe>, and `inner` is the point within it.
const { nameInTrace } = require("./trace.js");
const { CONTROLS, startTagOf } = require("../dom/controls.js");
const { boxOf, closest, isElement, labelsOf, matches } = require("../dom/native.js");
const { secretFields } = require("../dom/secret.js");
const { tidy } = require("../dom/text.js");
const { frame } = require("../dom/timing.js");
const { ancestry, elementAt, holds, parentOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

/** @param {Element} element @param {Point | null} inner @param {boolean} mustBeEnabled */
const aim = async (element, inner, mustBeEnabled) => {
  /** @param {Element} target @param {Point} point */
  const cover = (target, [x, y]) => {
    const hit = elementAt(x, y);
    if (!hit) return "is outside the viewport";
    if (holds(target, hit) || closest(hit, "label")?.control === element) return null;
    // A hit on slotted text is reported as that text's parent, and what a closed root's slot shows has no slot.
    const slotted = [...target.querySelectorAll("slot")].flatMap(slot => slot.assignedNodes({ flatten: true }));
    if (slotted.some(node => isElement(node) ? holds(node, hit) : node.parentNode === hit)) return null;
    return `is covered by ${startTagOf(hit)}`;
  };
  /** @param {Point} point @returns {Point} */
  const onScreen = ([x, y]) =>
    window === top && visualViewport ? [x - visualViewport.offsetLeft, y - visualViewport.offsetTop] : [x, y];

  if (inner) {
    const box = boxOf(element), style = getComputedStyle(element);
    const scale = box.width / element.offsetWidth;
    /** @type {Point} */
    const point = [
      box.left + (element.clientLeft + parseFloat(style.paddingLeft) + inner[0]) * scale,
      box.top + (element.clientTop + parseFloat(style.paddingTop) + inner[1]) * scale,
    ];
    return cover(element, point) ?? onScreen(point);
  }

  // The middle first.
  /** @param {Element} target @returns {Point[]} */
  const pointsOn = target => {
    const boxes = [...target.getClientRects()].filter(box => box.width && box.height);
    /** @param {number} low @param {number} high @param {number} limit @param {number} part */
    const between = (low, high, limit, part) => Math.max(low, 0) * (1 - part) + Math.min(high, limit) * part;
    const parts = [0.5, 0.25, 0.75, 0.04, 0.96];
    return (boxes.length ? boxes : [boxOf(target)]).slice(0, 3).flatMap(box =>
      parts.flatMap(down => parts.map(/** @returns {Point} */ across =>
        [between(box.left, box.right, innerWidth, across), between(box.top, box.bottom, innerHeight, down)])));
  };
  // A card or a label that takes clicks is not clicked through a button or a link in it.
  /** @param {Element} target */
  const takesItsOwnClicks = target => matches(target, "label, [capd]") || getComputedStyle(target).cursor === "pointer"
    && tidy(target.textContent) !== tidy(target.querySelector(CONTROLS)?.textContent);
  /** @param {Element} target @param {Point} point */
  const hitsAnother = (target, point) => {
    const hit = elementAt(...point), control = hit && closest(hit, CONTROLS);
    return control && control !== element && control !== target && holds(target, control);
  };
  /** @param {Element} target */
  const pointOn = target => {
    /** @param {Point} point */
    const isFree = point => !cover(target, point);
    target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    if (!isFree(pointsOn(target)[0])) target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const points = pointsOn(target);
    return takesItsOwnClicks(target) && points.find(point => isFree(point) && !hitsAnother(target, point))
      || points.find(isFree);
  };
  // A restyled box or list is drawn by its label, or by a small wrapper that holds nothing else.
  const standIns = () => !matches(element, "[type=checkbox], [type=radio], [type=file], input[role=combobox]") ? [] : [
    ...[...labelsOf(element)].filter(label => isVisible(label) && element.role !== "combobox"),
    ...ancestry(parentOf(element)).take(3).filter(wrapper =>
      wrapper.offsetHeight < 80 && wrapper.querySelectorAll(CONTROLS).length <= 1),
  ];

  secretFields();  // now, since the click may be the one that reveals them
  if (mustBeEnabled && closest(element, ":is(button, input, select, textarea):disabled")) return "is disabled";
  for (const target of [element, ...standIns()].filter(isVisible)) {
    const point = pointOn(target);
    if (!point) continue;
    await frame();
    if (!element.isConnected) return "was removed";
    if (mustBeEnabled) nameInTrace("clicks", target);
    // It may pulse or drift, so long as the point stays on it.
    return cover(target, point) ?? onScreen(point);
  }
  await frame();
  return cover(element, pointsOn(element)[0]) ?? "is moving";
};

module.exports = { aim };
