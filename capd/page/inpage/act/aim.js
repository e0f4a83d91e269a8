// A point in this frame's viewport that hits the element, or words for what is in the way.
// With `inner`, the element is an <iframe>, and `inner` is the point within it.
const { nameInTrace } = require("./trace.js");
const { CONTROLS, tagOf } = require("../dom/controls.js");
const { secretFields } = require("../dom/secret.js");
const { tidy } = require("../dom/text.js");
const { frame } = require("../dom/timing.js");
const { ancestry, elementAt, holds, parentOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const aim = async (element, inner, mustBeEnabled) => {
  const cover = (target, [x, y]) => {
    const hit = elementAt(x, y);
    if (!hit) return "is outside the viewport";
    if (holds(target, hit) || hit.closest("label")?.control === element) return null;
    // A hit on slotted text is reported as that text's parent, and what a closed root's slot shows has no slot.
    const slotted = [...target.querySelectorAll("slot")].flatMap(slot => slot.assignedNodes({ flatten: true }));
    if (slotted.some(node => holds(node, hit) || node instanceof Text && node.parentNode === hit)) return null;
    return `is covered by ${tagOf(hit)}`;
  };
  const onScreen = ([x, y]) => window === top ? [x - visualViewport.offsetLeft, y - visualViewport.offsetTop] : [x, y];

  if (inner) {
    const box = element.getBoundingClientRect(), style = getComputedStyle(element);
    const scale = box.width / element.offsetWidth;
    const point = [
      box.left + (element.clientLeft + parseFloat(style.paddingLeft) + inner[0]) * scale,
      box.top + (element.clientTop + parseFloat(style.paddingTop) + inner[1]) * scale,
    ];
    return cover(element, point) ?? onScreen(point);
  }

  // The middle first.
  const pointsOn = target => {
    const boxes = [...target.getClientRects()].filter(box => box.width && box.height);
    const between = (low, high, limit, part) => Math.max(low, 0) * (1 - part) + Math.min(high, limit) * part;
    const parts = [0.5, 0.25, 0.75, 0.04, 0.96];
    return (boxes.length ? boxes : [target.getBoundingClientRect()]).slice(0, 3).flatMap(box =>
      parts.flatMap(down => parts.map(across =>
        [between(box.left, box.right, innerWidth, across), between(box.top, box.bottom, innerHeight, down)])));
  };
  // A card or a label that takes clicks is not clicked through a button or a link in it.
  const takesItsOwnClicks = target => target.matches("label, [capd]") || getComputedStyle(target).cursor === "pointer"
    && tidy(target.textContent) !== tidy(target.querySelector(CONTROLS)?.textContent);
  const hitsAnother = (target, point) => {
    const control = elementAt(...point).closest(CONTROLS);
    return control && control !== element && control !== target && target.contains(control);
  };
  const pointOn = target => {
    const isFree = point => !cover(target, point);
    target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    if (!isFree(pointsOn(target)[0])) target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const points = pointsOn(target);
    return takesItsOwnClicks(target) && points.find(point => isFree(point) && !hitsAnother(target, point))
      || points.find(isFree);
  };
  // A restyled box or list is drawn by its label, or by a small wrapper that holds nothing else.
  const standIns = () => !element.matches("[type=checkbox], [type=radio], [type=file], input[role=combobox]") ? [] : [
    ...[...element.labels ?? []].filter(label => isVisible(label) && element.role !== "combobox"),
    ...ancestry(parentOf(element)).take(3).filter(wrapper =>
      wrapper.offsetHeight < 80 && wrapper.querySelectorAll(CONTROLS).length <= 1),
  ];

  secretFields();  // now, since the click may be the one that reveals them
  if (mustBeEnabled && element.closest(":is(button, input, select, textarea):disabled")) return "is disabled";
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
