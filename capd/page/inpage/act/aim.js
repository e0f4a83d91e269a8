// Where the mouse must be to reach an element.
const { nameInTrace } = require("./trace.js");
const { BOXES, CODE_EDITORS, CONTROLS, descriptionOf, isField, isPutAway } = require("../dom/controls.js");
const { dropMark, identityOf, neighboursOf } = require("../dom/marks.js");
const { boxOf, closest, isElement, labelsOf, matches } = require("../dom/native.js");
const { secretFields } = require("../dom/secret.js");
const { tidy } = require("../dom/strings.js");
const { frame, pause } = require("../dom/timing.js");
const { allIn, ancestry, childrenOf, elementAt, holds, parentOf, shadowOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

/** @typedef {"middle" | "words" | number[]} Grip Where to press; or the size of the cell that it goes to. */

const CELLS = "td, [role=gridcell]";
const OPENERS = "input:is([role=combobox], [aria-haspopup], [role=combobox] *):not([type=checkbox], [type=radio])";
const ITEMS = "li, tr, [role=row], [role=treeitem], [role=option], [role^=menuitem]";
const SLACK = 8;  // px
const SNAP_MS = 400;  // a wheel or a carousel acts on a scroll only when no other has followed for a while
const RESTING_FRAMES = 30;
const RECYCLED = "came to stand for something else, as the page reused it; take a new snapshot";

// For each element, what was last aimed at: itself or a stand-in, and what lay at the point.
/** @type {WeakMap<Element, { target: Element, hit: Element, isSame?: () => boolean }>} */
const aims = new WeakMap();

/** @param {Element} target @param {Element} hit */
const reaches = (target, hit) => {
  if (holds(target, hit) || closest(hit, "label")?.control === target) return true;
  // A hit on slotted text is reported as that text's parent, and what a closed root's slot shows has no slot.
  const slotted = [...target.querySelectorAll("slot")].flatMap(slot => slot.assignedNodes({ flatten: true }));
  return slotted.some(node => isElement(node) ? holds(node, hit) : node.parentNode === hit);
};
/** @param {Element} target @param {Point} point */
const isReachedAt = (target, point) => {
  const hit = elementAt(...point);
  return !!hit && reaches(target, hit);
};
// Words for what keeps a point from reaching `target`, if anything does.
/** @param {Element} target @param {Point} point */
const obstacleAt = (target, point) => {
  const hit = elementAt(...point);
  return !hit ? "is outside the viewport" : reaches(target, hit) ? null : `is covered by ${descriptionOf(hit)}`;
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
// The middle of each piece of its text. A box may be far wider than its words, and take no press beside them.
/** @param {Node} node @returns {Point[]} */
const pointsOnWords = node => {
  if (isElement(node)) return [...childrenOf(node)].flatMap(pointsOnWords);
  const range = new Range();
  range.selectNodeContents(node);
  return [...tidy(node.textContent) ? range.getClientRects() : []].filter(box => box.width > 1)
    .map(box => [box.x + box.width / 2, box.y + box.height / 2]);
};
// A control takes a press anywhere, and in an editor one beside the words puts the caret after them.
/** @param {Element} element @param {boolean} isNamedByWords */
const isPressedOnWords = (element, isNamedByWords) =>
  !matches(element, CONTROLS) && !element.isContentEditable && !closest(element, CODE_EDITORS)
  && (isNamedByWords || !!shadowOf(element) && !!tidy(element.textContent) && allIn(element, CONTROLS).length === 1);

// A point of a widget's wrapper that is on none of its small parts, such as the cross of a tag.
/** @param {Element} element @param {Element} wrapper @param {Point} point */
const isBare = (element, wrapper, point) => {
  const hit = elementAt(...point), outer = boxOf(wrapper);
  if (!hit || holds(hit, element)) return !!hit;
  const { width, height } = boxOf(hit);
  return width > outer.width / 2 && width <= outer.width + SLACK && height <= outer.height + SLACK
    && !ancestry(hit).some(each => matches(each, CONTROLS) && !holds(each, element));
};
/** @param {Element} element @param {Element} wrapper */
const neighboursIn = (element, wrapper) => allIn(wrapper, CONTROLS)
  .filter(each => each !== element && (!isField(each) || isVisible(each) && !isPutAway(each)));

/** @param {Element} target */
const scrollsAround = target => [...ancestry(target)].map(each => `${each.scrollLeft} ${each.scrollTop}`);
/** @param {Element} element */
const snaps = element => getComputedStyle(element).scrollSnapType !== "none";
// Scrolls to it if need be, and waits until that has come to rest. Returns whether anything has scrolled.
/** @param {Element} target */
const bringIntoView = async target => {
  const isFree = () => isReachedAt(target, pointsOn(target)[0]), box = boxOf(target);
  if (box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth && isFree()) return false;
  const before = scrollsAround(target);
  target.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  if (!isFree()) target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const after = scrollsAround(target), scrolled = [...ancestry(target)].filter((_, at) => before[at] !== after[at]);
  if (!scrolled.length) return false;
  if (scrolled.some(snaps)) await pause(SNAP_MS);
  for (let frames = 0, last = ""; frames < RESTING_FRAMES && last !== String(scrollsAround(target)); frames++) {
    last = String(scrollsAround(target));
    await frame();
  }
  return true;
};

/** @param {Element} element @param {Element} target @param {Grip} grip */
const freePointOn = (element, target, grip) => {
  /** @param {Point} point */
  const isFree = point => isReachedAt(target, point);
  const points = pointsOn(target), control = controlOf(element);
  if (target === element && Array.isArray(grip)) points.unshift(...pointsOnFirstCell(element, grip));
  else if (target === element && isPressedOnWords(element, grip === "words")) points.unshift(...pointsOnWords(element));
  else if (target === itemUnder(element)) return pointsOn(element)[0];
  if (target !== control && holds(target, control) && matches(control, OPENERS)) {
    const bare = points.find(point => isFree(point) && isBare(control, target, point));
    if (bare || neighboursIn(control, target).length) return bare;
  }
  return takesItsOwnClicks(target)
    && points.find(point => isFree(point) && !innerControl(element, target, elementAt(...point)))
    || points.find(isFree);
};
// What spans several cells of this size is taken by its first, so that it begins where it is dropped.
/** @param {Element} element @param {number[]} cell @returns {Point[]} */
const pointsOnFirstCell = (element, [width, height]) => {
  const box = boxOf(element), way = Math.min(box.width, width) / 2;
  const x = getComputedStyle(element).direction === "rtl" ? box.right - way : box.left + way;
  return element.querySelector(CELLS) ? [] : [[x, box.top + Math.min(box.height, height) / 2]];
};

// A label or a placeholder that floats over its field lets a press through to that.
/** @param {Element} element */
const controlOf = element => !matches(element, CONTROLS) && getComputedStyle(element).pointerEvents === "none"
  && (closest(element, "label")?.control ?? closest(element, "[role=combobox]")) || element;
// The item of a tree or a list that takes the presses on its box, which is only drawn.
/** @param {Element} box */
const itemUnder = box => {
  const hit = matches(box, BOXES) && getComputedStyle(box).pointerEvents === "none" && elementAt(...pointsOn(box)[0]);
  return hit && holds(hit, box) && ancestry(hit).some(each => matches(each, ITEMS)) ? hit : null;
};
// A component that takes the presses for the one control in its shadow root.
/** @param {Element} element */
const hostFor = element => {
  const control = getComputedStyle(element).pointerEvents === "none"
    && ancestry(element).find(each => matches(each, CONTROLS));
  const host = control && !matches(control, ":disabled, [aria-disabled=true]") && control.getRootNode().host;
  return host && allIn(host, CONTROLS).length === 1 && host.offsetHeight <= control.offsetHeight + 2 * SLACK
    ? host : null;
};
// A restyled box or list is drawn by its label, or by a small wrapper that holds nothing else.
// That of a list may have buttons too, to open it or to remove a tag, if it is what a press on the list reaches.
/** @param {Element} element @returns {Element[]} */
const standInsOf = element => {
  const control = controlOf(element), isList = matches(element, OPENERS);
  if (control !== element) return [control, ...standInsOf(control)];
  if (!isList && !matches(element, "[type=checkbox], [type=radio], [type=file]")) return [];
  /** @param {Element} wrapper */
  const isOwn = wrapper => {
    const others = neighboursIn(element, wrapper);
    if (matches(wrapper, "html, body") || wrapper.offsetHeight >= (isList && others.length ? 200 : 80)) return false;
    return !others.length || isList && !others.some(isField) && isReachedAt(wrapper, pointsOn(element)[0]);
  };
  const labels = labelsOf(element).filter(label => isVisible(label) && element.role !== "combobox");
  const item = itemUnder(element);
  return [...labels, ...item ? [item] : [], ...ancestry(parentOf(element)).take(3).filter(isOwn)];
};
/** @param {Element} element */
function* targetsFor(element) {
  if (isVisible(element)) yield element;
  yield* standInsOf(element).filter(isVisible);  // only now that it has been scrolled to
  const host = hostFor(element);
  if (host) yield host;
}

// A point in this frame's viewport that hits the element, or words for what is in the way.
/** @param {Element} element @param {boolean} mustBeEnabled @param {Grip} grip */
const aim = async (element, mustBeEnabled, grip) => {
  secretFields();  // now, since the click may be the one that reveals them
  if (mustBeEnabled && closest(controlOf(element), ":is(button, input, select, textarea):disabled")) {
    return "is disabled";
  }
  const identity = identityOf(element), neighbours = neighboursOf(element, "");
  const around = neighbours.map(identityOf);
  // Words that change alone, as a countdown's do, or a button's under the mouse, leave it what it was.
  const isSame = () => identityOf(element) === identity || !neighbours.length
    || neighbours.filter((each, at) => identityOf(each) !== around[at]).length < Math.min(2, neighbours.length);
  for (const target of targetsFor(element)) {
    if (await bringIntoView(target) && identityOf(element) !== identity) {
      dropMark(element);
      return RECYCLED;
    }
    const point = freePointOn(element, target, grip), hit = point && elementAt(...point);
    if (!point || !hit) continue;
    aims.set(element, { target, hit, isSame });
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
  const identity = identityOf(element), before = String(scrollsAround(element));
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const hasScrolled = String(scrollsAround(element)) !== before;
  await frame();
  if (hasScrolled && identityOf(element) !== identity) return RECYCLED;
  return isVisible(element) ? onScreen(pointsOn(element)[0]) : "has gone";
};

// Whether a press on `hit` does what the last aim at `element` was to do.
/** @param {Element} element @param {Element} hit */
const isAimedAt = (element, hit) => {
  const { target, hit: meant } = aims.get(element) ?? { target: element, hit };
  const control = innerControl(element, target, hit);
  return reaches(target, hit) && control === innerControl(element, target, meant);
};
// Whether it still stands for what it did at the last aim. If not, its number must not find it for the next.
/** @param {Element} element */
const isStillMeant = element => {
  if (aims.get(element)?.isSame?.() ?? true) return true;
  dropMark(element);
  return false;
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

module.exports = {
  CELLS, onScreen, pointsOn, aim, aimThrough, middleOf, isAimedAt, isStillMeant, isAimedAtFrame, isUnder, staysUnder,
};
