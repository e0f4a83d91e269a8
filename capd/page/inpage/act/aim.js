// Where the mouse must be to reach an element.
const { nameInTrace } = require("./trace.js");
const { CONTROLS, startTagOf } = require("../dom/controls.js");
const { boxOf, closest, isElement, labelsOf, matches } = require("../dom/native.js");
const { secretFields } = require("../dom/secret.js");
const { tidy } = require("../dom/text.js");
const { frame } = require("../dom/timing.js");
const { ancestry, elementAt, holds, parentOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

// For each element, what was last aimed at: itself or a stand-in, and what lay at the point.
/** @type {WeakMap<Element, { target: Element, hit: Element }>} */
const aims = new WeakMap();

/** @param {Element} target @param {Element} hit */
const reaches = (target, hit) => {
  if (holds(target, hit) || closest(hit, "label")?.control === target) return true;
  // A hit on slotted text is reported as that text's parent, and what a closed root's slot shows has no slot.
  const slotted = [...target.querySelectorAll("slot")].flatMap(slot => slot.assignedNodes({ flatten: true }));
  return slotted.some(node => isElement(node) ? holds(node, hit) : node.parentNode === hit);
};
// Words for what keeps a point from reaching `target`, if anything does.
/** @param {Element} target @param {Point} point */
const obstacleAt = (target, point) => {
  const hit = elementAt(...point);
  return !hit ? "is outside the viewport" : reaches(target, hit) ? null : `is covered by ${startTagOf(hit)}`;
};
// The button or link within `target` that would take a press on `hit`.
/** @param {Element} element @param {Element} target @param {Element | null} hit */
const innerControl = (element, target, hit) => {
  const control = hit && closest(hit, CONTROLS);
  return control && control !== element && control !== target && holds(target, control) ? control : null;
};

/** @param {Point} point @returns {Point} */
const onScreen = ([x, y]) =>
  window === top && visualViewport ? [x - visualViewport.offsetLeft, y - visualViewport.offsetTop] : [x, y];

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
/** @param {Element} element @param {Element} target */
const freePointOn = (element, target) => {
  /** @param {Point} point */
  const isFree = point => !obstacleAt(target, point);
  target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  if (!isFree(pointsOn(target)[0])) target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const points = pointsOn(target);
  return takesItsOwnClicks(target)
    && points.find(point => isFree(point) && !innerControl(element, target, elementAt(...point)))
    || points.find(isFree);
};
// A restyled box or list is drawn by its label, or by a small wrapper that holds nothing else.
/** @param {Element} element */
const standInsOf = element => !matches(element, "[type=checkbox], [type=radio], [type=file], input[role=combobox]")
  ? [] : [
    ...[...labelsOf(element)].filter(label => isVisible(label) && element.role !== "combobox"),
    ...ancestry(parentOf(element)).take(3).filter(wrapper =>
      wrapper.offsetHeight < 80 && wrapper.querySelectorAll(CONTROLS).length <= 1),
  ];

// A point in this frame's viewport that hits the element, or words for what is in the way.
/** @param {Element} element @param {boolean} mustBeEnabled */
const aim = async (element, mustBeEnabled) => {
  secretFields();  // now, since the click may be the one that reveals them
  if (mustBeEnabled && closest(element, ":is(button, input, select, textarea):disabled")) return "is disabled";
  for (const target of [element, ...standInsOf(element)].filter(isVisible)) {
    const point = freePointOn(element, target), hit = point && elementAt(...point);
    if (!point || !hit) continue;
    aims.set(element, { target, hit });
    await frame();  // Chrome routes input by what it last drew
    if (!element.isConnected) return "was removed";
    if (mustBeEnabled) nameInTrace("clicks", target);
    return onScreen(point);
  }
  await frame();
  return element.isConnected ? obstacleAt(element, pointsOn(element)[0]) ?? "is moving" : "was removed";
};

// The same for a point within an <iframe>. With `evenIfCovered`, it only converts the point.
/** @param {Element} owner @param {Point} inner @param {boolean} evenIfCovered */
const aimThrough = (owner, inner, evenIfCovered) => {
  const box = boxOf(owner), style = getComputedStyle(owner);
  const scale = box.width / owner.offsetWidth;
  /** @type {Point} */
  const point = [
    box.left + (owner.clientLeft + parseFloat(style.paddingLeft) + inner[0]) * scale,
    box.top + (owner.clientTop + parseFloat(style.paddingTop) + inner[1]) * scale,
  ];
  return !evenIfCovered && obstacleAt(owner, point) || onScreen(point);
};

// Its middle, whatever covers it, as what is being dragged does.
/** @param {Element} element */
const middleOf = async element => {
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  await frame();
  return isVisible(element) ? onScreen(pointsOn(element)[0]) : "has gone";
};

// Whether a press on `hit` does what the last aim at `element` was to do.
/** @param {Element} element @param {Element} hit */
const isAimedAt = (element, hit) => {
  const { target, hit: meant } = aims.get(element) ?? { target: element, hit };
  const control = innerControl(element, target, hit);
  return reaches(target, hit) && control === innerControl(element, target, meant);
};
// A press there goes to another document, which is then what was asked for.
/** @param {Element} element */
const isAimedAtFrame = element => matches(aims.get(element)?.hit ?? element, "iframe, frame, embed, object");

// Whether the point is in its box, or its stand-in's, whatever covers that.
/** @param {Element} element @param {Point} point */
const isUnder = (element, [x, y]) => {
  const target = aims.get(element)?.target ?? element;
  return isVisible(target) && [...target.getClientRects()]
    .some(box => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
};

// Whether the mouse has stayed on it, now that the page has answered its coming.
/** @param {Element} element @param {Point} point */
const staysUnder = async (element, point) => {
  await frame();
  const [left, top] = onScreen([0, 0]);
  return isUnder(element, [point[0] - left, point[1] - top]);
};

module.exports = { onScreen, pointsOn, aim, aimThrough, middleOf, isAimedAt, isAimedAtFrame, isUnder, staysUnder };
