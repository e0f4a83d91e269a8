// Finds where a page looks different from one sample to the next. Changes in one place make a numbered region,
// so that `motion.py` can tell which regions keep changing, and a picture can say where they are.
const { isEmpty, isFixed, overlap, paddingBox, shareOf } = require("../dom/geometry.js");
const { boxOf, own, tagOf } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");
const { ancestry, parentOf } = require("../dom/tree.js");
const { hasBox, isPainted, letThrough } = require("../dom/visibility.js");
const { marksOfCanvases, marksOfElements } = require("./painted.js");
const { askPending } = require("./pending.js");

const MOST_REGIONS = 200, RECENT_MS = 1300, MARGIN = 2;
const EVERYWHERE = new DOMRect(-1e7, -1e7, 2e7, 2e7);

// A region's `box` is measured from its `anchor`, which stood still, since a picture may scroll or unroll the page.
/** @typedef {{ anchor: Element, box: DOMRect, element: Element, changedAt: number }} Region */
/** @type {Map<number, Region>} */
const regions = new Map();
let nextNumber = 0, sampledAt = 0;
/**
 * @type {{ marks: ScreenMark[], canvases: ScreenMark[], shown: Map<Element, DOMRect>, offScreen: Set<Element>,
 *   animations: Animation[], scroll: string } | undefined}
 */
let previous;

/** @param {DOMRect} box @param {number} x @param {number} y */
const shifted = (box, x, y) => new DOMRect(box.x + x, box.y + y, box.width, box.height);
/** @param {DOMRect} box @param {number} by */
const grown = (box, by) => new DOMRect(box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by);
/** @param {DOMRect} a @param {DOMRect} b */
const around = (a, b) => {
  const left = Math.min(a.left, b.left), top = Math.min(a.top, b.top);
  return new DOMRect(left, top, Math.max(a.right, b.right) - left, Math.max(a.bottom, b.bottom) - top);
};
/** @param {DOMRect} box */
const areaOf = box => box.width * box.height;
/** @param {Region} region */
const placeOf = ({ anchor, box }) => shifted(box, boxOf(anchor).x, boxOf(anchor).y);

// A clock is not joined to the panel that once appeared around it.
/** @param {DOMRect} a @param {DOMRect} b */
const belongTogether = (a, b) => !isEmpty(overlap(grown(a, MARGIN), b))
  && Math.max(areaOf(a), areaOf(b)) < 20 * Math.min(areaOf(a), areaOf(b));

/** @param {Element} element @param {DOMRect} box @param {Element} anchor @param {Map<number, DOMRect>} places */
const regionFor = (element, box, anchor, places) => {
  const [number, place] = places.entries().find(([, each]) => belongTogether(each, box)) ?? [nextNumber++, box];
  const joined = around(place, box), { x, y } = boxOf(anchor);
  places.set(number, joined);
  regions.delete(number);  // the longest unchanged is first in line to be forgotten
  regions.set(number, { anchor, box: shifted(joined, -x, -y), element, changedAt: performance.now() });
  if (regions.size > MOST_REGIONS) regions.delete(regions.keys().next().value ?? 0);
  return number;
};
const placesOfRegions = () => new Map(regions.entries()
  .filter(([, region]) => hasBox(region.anchor)).map(([number, region]) => [number, placeOf(region)]));

/** @param {ScreenMark[]} marks @param {ScreenMark[]} others */
const without = (marks, others) => {
  const keys = new Set(others.map(mark => mark.key));
  return marks.filter(mark => !keys.has(mark.key));
};
/** @param {Animation[]} animations @returns {(mark: ScreenMark) => boolean} */
const isMovedBy = animations => {
  const effects = animations.map(animation => /** @type {Effect} */ (animation.effect));
  const targets = new Set(effects.filter(effect => !effect.pseudoElement).map(effect => effect.target));
  return ({ element }) => targets.size > 0 && ancestry(element).some(each => targets.has(each));
};
/** @param {ScreenMark} mark */
const wordingOf = mark => mark.text?.replace(/\d+/g, "0");

/**
 * @param {ScreenMark[]} came @param {ScreenMark[]} went @param {Animation[]} animations
 * @param {Map<Element, DOMRect>} shown What was on the screen before.
 */
const describe = (came, went, animations, shown) => {
  // A picture shows CSS animations at rest, so they are no change. A transition is how a script moves things.
  const isAnimated = isMovedBy(animations.filter(animation => !(animation instanceof CSSTransition)));
  const isEased = isMovedBy(animations);
  /** @param {ScreenMark[]} marks */
  const inkOf = marks => marks.reduce((sum, mark) => isEased(mark) ? sum : sum + mark.ink, 0);
  // Off the screen that is not known, and is taken for granted.
  /** @param {Element} element */
  const stoodStill = element => {
    const [then, now] = [shown.get(element), boxOf(element)];
    return then ? then.x === now.x && then.y === now.y : !shareOf(element);
  };
  const oldTexts = new Map(went.map(({ element, text }) => [element, text]));
  // What only gets new text will stay. Anything else may be a slide, which is gone by the time of the picture.
  /** @param {ScreenMark} mark */
  const anchorFor = ({ element, text }) => {
    const stays = isFixed(element) || !shareOf(element) || (oldTexts.get(element) ?? text) !== text;
    const outer = ancestry(stays ? element : parentOf(element));
    return outer.find(each => hasBox(each) && stoodStill(each)) ?? element.ownerDocument.documentElement;
  };

  const places = placesOfRegions(), changed = new Set(), counted = new Set();
  const oldWordings = new Set(went.map(wordingOf));
  for (const mark of [...went.slice(0, 150), ...came.slice(0, 150)].filter(each => !isAnimated(each))) {
    const { element } = mark, box = hasBox(element) ? overlap(mark.box, letThrough(element, EVERYWHERE)) : mark.box;
    if (isEmpty(box)) continue;
    const number = regionFor(element, box, anchorFor(mark), places);
    changed.add(number);
    if (came.includes(mark) && /\d/.test(mark.text ?? "") && oldWordings.has(wordingOf(mark))) counted.add(number);
  }
  return { changed: [...changed], counted: [...counted], ink: inkOf(came) - inkOf(went) };
};

/**
 * Returns the regions that have changed since the last call, those among them in which a number changed, and how many
 * pixels' worth of ink the page has gained. Off the screen, only the `touched` elements are followed: each has whether
 * its text is new.
 * @param {OnScreen} onScreen @param {Map<Element, boolean>} touched
 */
const findChanges = async ({ shown, animations }, touched) => {
  const before = previous, scroll = String([scrollX, scrollY, innerWidth, innerHeight]);
  const offScreen = new Set([...before?.offScreen ?? [], ...touched.keys()]
    .filter(element => !shown.has(element) && !element.ownerSVGElement && isPainted(element)).slice(0, 100));
  const isAsBefore = before && !touched.size && !before.animations.length && before.scroll === scroll;
  const elements = [...shown.keys()].slice(0, 3000);
  const marks = isAsBefore ? before.marks : marksOfElements([...elements, ...offScreen]);
  const now = previous = { marks, canvases: await marksOfCanvases(elements), shown, offScreen, animations, scroll };
  sampledAt = performance.now();
  if (before?.scroll !== scroll) return {};

  /** @param {ScreenMark} mark */
  const isNews = ({ element, text }) =>
    !offScreen.has(element) || before.offScreen.has(element) || Boolean(text && touched.get(element));
  const [old, current] = [before, now].map(each => [...each.marks, ...each.canvases]);
  const came = without(current, old).filter(isNews), went = without(old, current);
  return came.length || went.length ? describe(came, went, [...before.animations, ...animations], before.shown) : {};
};

const forgetLook = () => void (previous = undefined);

const recentlyChanged = () => regions.values()
  .filter(region => region.changedAt > performance.now() - RECENT_MS).map(region => region.element).toArray();

/** @param {Element} element */
const isPlaying = element => tagOf(element) === "video" && !(/** @type {HTMLVideoElement} */ (element)).paused;
/** The regions of the videos that are playing. @param {OnScreen} onScreen */
const findPlaying = ({ shown }) => [...shown].filter(([element]) => isPlaying(element))
  .map(([video, box]) => regionFor(video, box, video, placesOfRegions()));

// With no short timer and no frames, what moved a while ago has come to its end.
const canStillMove = async () => {
  const before = askPending(performance.now());
  const isRecent = performance.now() - sampledAt < RECENT_MS;
  if (isRecent || !before || before.timers.some(([delay]) => delay < RECENT_MS)) return true;
  await frame();
  return askPending(performance.now())?.requests !== before.requests;
};
/** @param {DOMRect} box @param {Element} element */
const inMainFrame = (box, element) => {
  for (let owner; (owner = own(element, "ownerDocument").defaultView?.frameElement); element = owner) {
    const opening = paddingBox(owner);
    box = overlap(shifted(box, opening.x, opening.y), opening);
  }
  return box;
};
/** Where these regions are now, if they may still change. @param {number[]} numbers @param {boolean} hearsFromServer */
const boxesOfRegions = async (numbers, hearsFromServer) => {
  const isLive = hearsFromServer || await canStillMove();
  return numbers.flatMap(number => regions.get(number) ?? [])
    .filter(({ anchor, element }) => hasBox(anchor) && (tagOf(element) === "video" ? isPlaying(element) : isLive))
    .map(region => inMainFrame(grown(placeOf(region), MARGIN), region.anchor).toJSON());
};

module.exports = { findChanges, forgetLook, recentlyChanged, findPlaying, boxesOfRegions };
