// Scrolls through a page or its panel: quickly, for the content that waits to be on the screen, and then slowly,
// wherever the page may look otherwise on the screen than it does from afar.
const { floats, isFixed, overlap, shareOf } = require("../dom/geometry.js");
const { boxOf, tagOf } = require("../dom/native.js");
const { gapsBetween, listThatDroppedRows } = require("../dom/panels.js");
const { frame, pause } = require("../dom/timing.js");
const { ancestors, ancestry, elementAt, holds } = require("../dom/tree.js");
const { hasBox, isPainted, letThrough } = require("../dom/visibility.js");
const { askPending } = require("../settle/pending.js");
const { holdAtRest, isAppearing } = require("./animations.js");
const { stretchBackdrops } = require("./backdrops.js");
const { watchChanges } = require("./reactions.js");
const { courseOf, hasInk, hearsScroll, isForeign } = require("./course.js");
const { renderSkippedContent } = require("./exposure.js");
const { findHoles } = require("./holes.js");
const { followFaint } = require("./shown.js");

// Why a place gets a second visit, from the weakest reason to the strongest.
const REASONS = /** @type {const} */ ([
  "passed",  // something changed there, perhaps for good: it is worth a wait only if it changes again
  "restyled",  // it may look otherwise with no change of its own, as a canvas may
  "blank",  // nothing shows there yet
  "undone",  // the page has taken something back there
  "foreign",  // a frame of another origin
]);
/** @typedef {typeof REASONS[number]} Reason */
/** @typedef {[top: number, bottom: number, reason: Reason]} Doubt */
const FRUITLESS_VISITS = 3;
const SMALLEST_STAGE = 0.3;
const LOADER_MS = 400;
const LONGEST_DELAY_MS = 2000;  // of a block's entrance

// The delays of the page's pending timers, up to `longest`.
/** @param {number} longest */
const pendingDelays = longest => (askPending(performance.now())?.timers ?? [])
  .map(([delay]) => delay).filter(delay => delay <= longest);

/** @param {Element} element */
const isFaded = element => +getComputedStyle(element).opacity < 0.05;

// Some loaders act only once the scrolling has paused.
/** @param {HTMLImageElement} image */
const awaitsSource = image => (!image.currentSrc || image.currentSrc.startsWith("data:")) && image.complete
  && Object.keys(image.dataset).some(name => /src|lazy|original/i.test(name)) && hasBox(image);

// Blocks that hold their place in the page, but do not show. Some appear only for a slow reader.
/** @param {Course} course */
const fadedBlocks = ({ everything, view }) => everything().filter(element => isFaded(element)
  && element.offsetWidth * element.offsetHeight > 2000 && /static|relative/.test(getComputedStyle(element).position)
  && overlap(letThrough(element, view()), view()).width > 0);

// The stretches of the viewport's plane, longer than the screen, in which nothing is drawn.
/** @param {Course} course */
const blankStretches = ({ everything, origin, scroller, view }) =>
  gapsBetween(everything().filter(hasInk), origin()[1], origin()[1] + scroller.scrollHeight)
    .filter(({ start, end }) => end - start > view().height);

/** @param {Edits} edits @param {boolean} inPanel */
const planTour = (edits, inPanel) => {
  const course = courseOf(edits, inPanel && edits.panel || null);
  const { panel, scroller, view, position, moveTo, onScreen, floaterOf } = course;
  for (const each of panel ? [panel, ...ancestors(panel), window] : [window]) edits.keepScroll(each);
  panel?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  renderSkippedContent(edits);
  const changes = watchChanges(edits);
  const firstTexts = new Map(course.everything().filter(each => floats(each)).map(each => [each, each.textContent]));
  /** @type {Tour} */
  const tour = edits.tour = { course, reacting: new Set(), stages: new Map(), firstTexts, rest: changes.rest };
  const { reacting, stages } = tour;
  let isSideways = false;  // whether the page is wider than the screen

  // What the page has changed, and the places at which that was on the screen.
  /** @type {Map<Element, { places: number[], isUndone: boolean, isRebuilt: boolean }>} */
  const reactions = new Map();
  // Returns the content on the screen that has changed since the last call.
  const noteChanges = (isAtHome = false) => {
    const area = view(), seen = [];
    for (const [element, lostChildren] of changes.take()) {
      const earlier = reactions.get(element), places = earlier?.places ?? [];
      const isUndone = isAtHome || (!!earlier && (lostChildren || earlier.isUndone));
      reactions.set(element, { places, isUndone, isRebuilt: lostChildren || !!earlier?.isRebuilt });
      const { top, bottom } = boxOf(element);  // it may have been moved aside
      if (isAtHome || bottom <= area.top || top >= area.bottom) continue;
      places.push(position());
      seen.push(element);
    }
    return seen;
  };

  // Once a few waits have brought no image, only a timer is reason for another.
  let vainWaits = 0, hasLoader = false;
  /** @param {number} y @param {number} x */
  const stopAt = async (y, x) => {
    moveTo(y, x);
    await frame();
    const awaited = [...document.images].filter(image => awaitsSource(image) && onScreen(image));
    if (!awaited.length) return;
    const mayCome = () => hasLoader || vainWaits < FRUITLESS_VISITS || pendingDelays(LOADER_MS).length;
    for (let ms = 0; ms < LOADER_MS && awaited.some(awaitsSource) && mayCome(); ms += 25) await pause(25);
    if (awaited.every(awaitsSource)) vainWaits++;
    else hasLoader = true;
  };
  const columns = () => {
    const forward = getComputedStyle(scroller).direction === "rtl" ? -1 : 1;
    const count = panel ? 1 : Math.ceil(scroller.scrollWidth / innerWidth - 0.25);
    isSideways = count > 1;
    return Array.from({ length: Math.max(1, count) }, (_, column) => forward * column * innerWidth);
  };
  /** @param {(element: Element) => boolean} isWanted */
  const finishEntrances = isWanted => changes.animations().filter(isAppearing)
    .filter(({ effect }) => effect.target && isWanted(effect.target)).forEach(each => holdAtRest(edits, each));

  /** @param {Element} element */
  const placeOf = element => boxOf(element).top - course.origin()[1];
  /** @type {import("../dom/panels.js").Sighting[]} */
  const sightings = [];
  const sight = () => {
    const { x, y, width, height } = view();
    const hits = [0.02, 0.5].map(across => elementAt(x + width * across, y + height / 2));
    for (const element of hits) {
      if (!element || floaterOf(element)) continue;
      sightings.push({ element, family: [...ancestry(element)], place: placeOf(element) });
    }
  };

  /** @type {Element[]} */
  let faded = [];
  /** @type {Element[]} */
  let canvases = [];
  /** @type {Element[]} */
  let holes = [];
  /** @param {Element} element @param {Reason} reason @returns {Doubt} */
  const doubtAbout = (element, reason) => [placeOf(element), placeOf(element) + boxOf(element).height, reason];
  // A bar, or a table of contents, is pictured as it is on the first screen.
  /** @param {Element} element */
  const isFurniture = element => {
    const floater = floaterOf(element);
    if (!floater) return false;
    const stuck = new DOMRect(0, boxOf(floater).top, innerWidth, innerHeight);  // only its start may show yet
    return isFixed(floater) || (onScreen(floater) && shareOf(floater, stuck) < SMALLEST_STAGE);
  };
  // As a sidebar that became fixed on the way, and marks each section in turn.
  /** @param {Element} element */
  const isInSmallFloater = element => {
    const floater = floaterOf(element);
    return !!floater && isFixed(floater) && shareOf(floater) < SMALLEST_STAGE;
  };
  /** @returns {Generator<Doubt>} */
  function* changedPlaces() {
    const { height } = view();
    for (const { timeline, effect } of changes.animations()) {
      const { target } = /** @type {Effect} */ (effect);
      if (!target || timeline instanceof DocumentTimeline) continue;
      reactions.set(target, { places: [], isUndone: true, isRebuilt: false });
    }
    for (const [changed, { places, isUndone, isRebuilt }] of reactions) {
      const element = ancestry(changed).find(hasBox);
      if (!element || changes.restless.has(changed) || document.head?.contains(changed)) continue;
      if ((panel && !holds(panel, element)) || isFurniture(element)) continue;
      reacting.add(element);
      const isWrapper = boxOf(element).height > 3 * height && !isRebuilt;
      const reason = !isUndone ? "passed" : isWrapper ? "restyled" : "undone";
      yield doubtAbout(element, reason);
      for (const y of places) yield [y + height / 2, y + height / 2 + 1, reason];
    }
  }
  /** @returns {Generator<Doubt>} */
  function* emptyPlaces() {
    faded = fadedBlocks(course).filter(each => !isFurniture(each));
    holes = findHoles(course).filter(each => !isPainted(each));
    for (const element of new Set([...faded, ...hearsScroll(scroller) ? holes : []])) {
      reacting.add(element);
      yield doubtAbout(element, "blank");
    }
    if (!hearsScroll(scroller)) return;
    const start = course.origin()[1];
    for (const gap of blankStretches(course)) yield [gap.start - start, gap.end - start, "blank"];
    canvases = course.everything().filter(each => tagOf(each) === "canvas" && hasBox(each) && !isFurniture(each));
    for (const element of canvases) yield doubtAbout(element, "restyled");
  }
  /** @param {boolean} evenOnScreen @returns {Generator<Doubt>} */
  function* foreignFrames(evenOnScreen) {
    for (const element of panel ? [] : course.everything().filter(isForeign)) {
      const { top, bottom } = letThrough(element, boxOf(element));
      const isOnScreen = top >= 0 && bottom <= innerHeight && !isSideways;
      if (floaterOf(element) || bottom - top < 2 || (isOnScreen && !evenOnScreen)) continue;
      yield [top + scrollY, bottom + scrollY, "foreign"];
    }
  }

  // Much that is faded waits for the pointer, and much that is blank is meant to be. If the first few such places
  // show nothing new, the others will not.
  let fruitless = 0, hasBorneFruit = false;
  let faint = followFaint(edits, []);
  /** @type {() => Promise<void>} */
  let goHome;

  const routine = new Set(pendingDelays(LONGEST_DELAY_MS));
  let mayBeDelayed = true;
  // A pause is no rest while the screen has a hole, and a timer runs that the scrolling may have started.
  const awaitDelayed = async () => {
    const awaited = holes.filter(each => !isPainted(each) && onScreen(each)), began = performance.now();
    const isDue = () => pendingDelays(LONGEST_DELAY_MS).some(delay => hasBorneFruit || !routine.has(delay));
    if (!mayBeDelayed || !awaited.length || !isDue()) return false;
    while (!awaited.some(isPainted) && isDue() && mayBeDelayed) {
      await pause(25);
      mayBeDelayed = performance.now() - began < LONGEST_DELAY_MS;
    }
    await changes.rest(true);
    return awaited.some(isPainted);
  };
  const fillHoles = () => {
    finishEntrances(() => true);
    faint.noteLooks(onScreen);
    holes = faint.showAlike(holes.filter(each => !isPainted(each)));
  };

  return {
    // Returns the height of a screenful, and that of the page.
    begin: () => [view().height || scroller.clientHeight, scroller.scrollHeight],

    // Shows the screenful at `y`, from side to side. Returns the page's height.
    /** @param {number} y */
    async visit(y) {
      const home = scrollX;
      for (const x of columns()) await stopAt(y, x);
      noteChanges();
      moveTo(y, home);
      return scroller.scrollHeight;
    },

    // Goes to where the picture is taken from.
    /** @param {number | null} x @param {number} y */
    async goHome(x, y) {
      const left = x ?? scrollX;
      goHome = async () => {
        moveTo(y, left);
        await frame();
        await changes.rest(!reactions.size);
        noteChanges(true);
        finishEntrances(element => !onScreen(element));
      };
      renderSkippedContent(edits);
      await goHome();
    },

    // The places from `top` to `bottom` that need a slow visit. Their screenfuls overlap.
    /** @param {number} top @param {number} bottom @param {boolean} framesOnly @param {boolean} allFrames */
    stops(top, bottom, framesOnly, allFrames) {
      const { height } = view(), last = Math.max(0, scroller.scrollHeight - scroller.clientHeight), lefts = columns();
      const stretches = !height ? []
        : [...framesOnly ? [] : [...changedPlaces(), ...emptyPlaces()], ...foreignFrames(allFrames)];
      // Rows that are drawn or not look alike anywhere on the screen. What fades is best seen near its middle.
      const rebuilt = [...reacting].filter(each => reactions.get(each)?.isRebuilt);
      const isGradual = faded.length || (panel ? !rebuilt.length : rebuilt.length < reacting.size);
      const step = Math.ceil(height * (isGradual ? 0.5 : 0.8)), margin = (height - step) / 2 - 1;
      /** @type {[y: number, x: number, reason: Reason][]} */
      const stops = [];
      for (let y = Math.min(top, last); stretches.length; y = Math.min(y + step, last)) {
        const isLast = y >= Math.min(last, bottom - height);
        const from = y <= top + step ? y : y + margin, to = y + height - (isLast ? 0 : margin);
        const reasons = stretches.filter(([start, end]) => start < to && end > from).map(stretch => stretch[2]);
        const reason = REASONS.findLast(each => reasons.includes(each));
        if (reason) for (const x of lefts) stops.push([y, x, reason]);
        if (isLast) break;
      }
      if (!stops.length) return stops;
      faint = followFaint(edits, reacting);
      for (const element of course.everything().filter(isFixed)) stages.set(element, null);
      if (!panel && !edits.subject) stretchBackdrops(edits);
      return stops;
    },

    // Shows a place until it is at rest. Returns whether there is anything to see there.
    /** @param {number} y @param {number} x @param {Reason} reason */
    async linger(y, x, reason) {
      const known = new Set(reactions.keys()), holesAtFirst = holes.length;
      await stopAt(y, x);
      const isInVain = () => reason === "blank" && !hasBorneFruit && !canvases.some(each => onScreen(each));
      const isGivenUp = isInVain() && fruitless >= FRUITLESS_VISITS;
      const changed = noteChanges();
      if (reason === "passed" || isGivenUp) {
        await frame();
        changed.push(...noteChanges());
        if (!changed.some(each => reacting.has(each) && !isInSmallFloater(each))) return false;
      }
      await changes.rest(reason === "restyled" || reason === "foreign");
      do fillHoles();
      while (await awaitDelayed());
      changed.push(...noteChanges());
      hasBorneFruit ||= faded.some(each => !isFaded(each)) || holes.length < holesAtFirst
        || changed.some(each => !known.has(each) && !floaterOf(each));
      if (isInVain()) fruitless++;
      fillHoles();
      sight();
      return !isInVain() || changed.some(each => reacting.has(each) || !floaterOf(each));
    },

    // Returns whether what was not visited slowly is likely to be missing.
    async end() {
      await goHome();
      faint.keepShown();
      if (hasBorneFruit) faint.showAlike(findHoles(course));
      edits.virtualList = listThatDroppedRows(scroller, sightings, view().height, hasInk) ?? edits.virtualList;
      return !!edits.virtualList || (hasBorneFruit && faded.some(isFaded));
    },
  };
};

module.exports = { SMALLEST_STAGE, planTour, awaitsSource, fadedBlocks, blankStretches };
