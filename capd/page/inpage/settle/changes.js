// Finds where a page looks different from one sample to the next. Changes in one place make a numbered region,
// so that `motion.py` can tell which regions keep changing, and a picture can say where they are.
const { isEmpty, isFixed, overlap, paddingBox, shareOf } = require("../dom/geometry.js");
const { boxOf, own, tagOf } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");
const { ancestry, parentOf } = require("../dom/tree.js");
const { hasBox, isPainted, letThrough } = require("../dom/visibility.js");
const { marksOfCanvases, marksOfElements } = require("./painted.js");
const { askPending } = require("./pending.js");

const MOST_REGIONS = 200, RECENT_MS = 1300, MARGIN = 2, MOST_OFF_SCREEN = 200, MOST_WITHIN = 30;
const EVERYWHERE = new DOMRect(-1e7, -1e7, 2e7, 2e7);

// A region's `box` is measured from its `anchor`, which stood still, since a picture may scroll or unroll the page.
/** @typedef {{ anchor: Element, box: DOMRect, element: Element, changedAt: number }} Region */
/** @type {Map<number, Region>} */
const regions = new Map();
let nextNumber = 0, sampledAt = 0;
/**
 * @type {{ marks: ScreenMark[], canvases: ScreenMark[], shown: Map<Element, DOMRect>,
 *   offScreen: Map<Element, DOMRect>, animations: Animation[], scroll: string } | undefined}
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
 * @param {Map<Element, DOMRect | null>} boxes Where things were before, or null for what may be new.
 */
const describe = (came, went, animations, boxes) => {
  // A picture shows CSS animations at rest, so they are no change. A transition is how a script moves things.
  const isAnimated = isMovedBy(animations.filter(animation => !(animation instanceof CSSTransition)));
  const isEased = isMovedBy(animations);
  /** @param {ScreenMark[]} marks */
  const inkOf = marks => marks.reduce((sum, mark) => isEased(mark) ? sum : sum + mark.ink, 0);
  // For what is off the screen and not followed, that is taken for granted.
  /** @param {Element} element */
  const stoodStill = element => {
    const [then, now] = [boxes.get(element), boxOf(element)];
    if (then) return then.x === now.x && then.y === now.y;
    return !boxes.has(element) && !element.ownerSVGElement && !shareOf(element);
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

// A canvas or a video changes with no mutation, so it is looked for.
/** @param {OnScreen} onScreen @param {string} css */
const beyondScreen = ({ shown, roots }, css) => roots.flatMap(root => [...root.querySelectorAll(css)]).slice(0, 100)
  .filter(element => !shown.has(element) && isPainted(element));

// What a mutation touches may be a bare wrapper, whose look is that of its content.
/** @param {Map<Element, boolean>} touched @param {Map<Element, DOMRect>} shown */
const withContent = (touched, shown) => {
  /** @type {Map<Element, boolean>} */
  const found = new Map();
  for (const [target, hasNewText] of touched) {
    const element = target.ownerSVGElement ?? target;
    if (shown.has(element) || shareOf(element)) continue;
    for (const each of [element, ...element.querySelectorAll(":not(svg *)").values().take(MOST_WITHIN)]) {
      found.set(each, hasNewText || Boolean(found.get(each)));
    }
  }
  return found;
};

/**
 * Returns the regions that have changed since the last call, those among them in which a number changed, and how many
 * pixels' worth of ink the page has gained. Off the screen, only canvases and the `touched` elements are followed: each
 * of those has whether its text is new.
 * @param {OnScreen} onScreen @param {Map<Element, boolean>} touched
 */
const findChanges = async (onScreen, touched) => {
  const { shown, animations } = onScreen, reached = withContent(touched, shown);
  const before = previous, scroll = String([scrollX, scrollY, innerWidth, innerHeight]);
  const offScreen = new Map([...new Set([...reached.keys(), ...before?.offScreen.keys() ?? []])]
    .filter(element => !shown.has(element) && isPainted(element)).slice(0, MOST_OFF_SCREEN)
    .map(element => [element, boxOf(element)]));
  const isAsBefore = before && !touched.size && !before.animations.length && before.scroll === scroll;
  const elements = [...shown.keys()].slice(0, 3000);
  const marks = isAsBefore ? before.marks : marksOfElements([...elements, ...offScreen.keys()]);
  const canvases = await marksOfCanvases([...elements, ...beyondScreen(onScreen, "canvas")]);
  const now = previous = { marks, canvases, shown, offScreen, animations, scroll };
  sampledAt = performance.now();
  if (before?.scroll !== scroll) return {};

  // To begin or to stop following something is no change of it.
  const begun = new Set(offScreen.keys().filter(element => !before.offScreen.has(element)));
  const dropped = new Set(before.offScreen.keys().filter(element => !offScreen.has(element) && isPainted(element)));
  /** @param {ScreenMark} mark */
  const isNews = ({ element, text }) => {
    const followed = element.ownerSVGElement ?? element;
    return !dropped.has(followed) && (!begun.has(followed) || Boolean(text && reached.get(element)));
  };
  const [old, current] = [before, now].map(each => [...each.marks, ...each.canvases]);
  const came = without(current, old).filter(isNews), went = without(old, current).filter(isNews);
  if (!came.length && !went.length) return {};
  /** @type {Map<Element, DOMRect | null>} */
  const boxes = new Map([...before.shown, ...before.offScreen]);
  for (const element of begun) if (!touched.has(element)) boxes.set(element, null);
  return describe(came, went, [...before.animations, ...animations], boxes);
};

const forgetLook = () => void (previous = undefined);

const recentlyChanged = () => regions.values()
  .filter(region => region.changedAt > performance.now() - RECENT_MS).map(region => region.element).toArray();

/** @param {Element} element */
const isPlaying = element => tagOf(element) === "video" && !(/** @type {HTMLVideoElement} */ (element)).paused;
/** The regions of the videos that are playing. @param {OnScreen} onScreen */
const findPlaying = onScreen => [...onScreen.shown.keys(), ...beyondScreen(onScreen, "video")].filter(isPlaying)
  .map(video => regionFor(video, boxOf(video), video, placesOfRegions()));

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
