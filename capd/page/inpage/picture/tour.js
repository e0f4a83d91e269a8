// Scrolls through a page or its panel for the content that waits to be on screen, and keeps that content as it
// looked there.
const { floats, overlap, viewport } = require("../dom/geometry.js");
const { attribute } = require("../dom/native.js");
const { pageScroller } = require("../dom/panels.js");
const { frame, pause } = require("../dom/timing.js");
const { ancestors, elementAt, everything, roots } = require("../dom/tree.js");
const { hasBox, letThrough } = require("../dom/visibility.js");
const { holdAtRest, isAppearing } = require("./animations.js");
const { renderSkippedContent } = require("./exposure.js");

/** @typedef {{ element: Element }} Block */
/** @typedef {{ changed(): unknown[], keep(): unknown, appeared?: boolean }} Appearance */

/** @param {Edits} edits @param {boolean} inPanel */
const planTour = (edits, inPanel) => {
  const { undos, jump, pin, lend } = edits;
  const QUIET_MS = 130;  // longer than a throttled scroll handler waits
  const LONGEST_ENTRANCE_MS = 2200;
  const panel = inPanel ? edits.panel : null;
  const page = panel ?? pageScroller();
  const view = () => panel ? overlap(panel.getBoundingClientRect(), viewport()) : viewport();
  const position = () => panel ? panel.scrollTop : scrollY;
  /** @param {number} top @param {number} [left] */
  const moveTo = (top, left) => panel ? panel.scrollTo({ top, behavior: "instant" }) : jump(top, left);
  /** @param {Element} element */
  const onScreen = element => {
    const box = element.getBoundingClientRect(), { top, right, bottom, left } = view();
    return box.bottom > top && box.top < bottom && box.right > left && box.left < right;
  };
  edits.keepScroll(panel ?? window);

  // What the page changes while it is scrolled.
  const touched = new Map(), changedAt = new Map(), restless = new Set();
  const watcher = new MutationObserver(changes => changes.forEach(({ target, attributeName }) => {
    if (attributeName) touched.set(target, (touched.get(target) ?? new Set()).add(attributeName));
    if (!restless.has(target)) changedAt.set(target, performance.now());
  }));
  const watched = [...roots(document)];
  for (const root of watched) {
    watcher.observe(root, { subtree: true, attributes: true, childList: true, characterData: true });
  }
  undos.push(() => watcher.disconnect());
  const animations = () => watched.flatMap(root => root.getAnimations());

  // Waits until scripts have stopped changing the page. What never stops is not waited for a second time.
  const rest = async (onlyIfChanged = false) => {
    if (onlyIfChanged && !changedAt.size) return;
    const began = performance.now();
    const changing = () => [...changedAt].filter(([, time]) => performance.now() - time < QUIET_MS);
    do await pause(QUIET_MS / 4);
    while (performance.now() - began < (changing().length ? LONGEST_ENTRANCE_MS : QUIET_MS));
    for (const [target] of changing()) restless.add(target);
    changedAt.clear();
  };
  const appearing = () => animations().filter(isAppearing);

  // Scripts and scroll-driven animations may take back what they showed, so each thing's appearance is noted
  // when it is nearest the middle of the screen.
  const appearances = new Map();
  /** @type {<T>(thing: T, element: Element, appearanceOf: (thing: T) => Appearance) => void} */
  const note = (thing, element, appearanceOf) => {
    const box = element.getBoundingClientRect(), { top, bottom } = view();
    const distance = Math.abs(box.top + box.bottom - top - bottom);
    if (onScreen(element) && !(distance > appearances.get(thing)?.distance + 1)) {
      appearances.set(thing, { element, distance, y: position(), ...appearanceOf(thing) });
    }
  };
  /** @param {Effect} effect */
  const appearanceOfAnimation = effect => {
    const { target, pseudoElement } = effect, computed = getComputedStyle(target, pseudoElement);
    const names = effect.getKeyframes().flatMap(Object.keys).filter(name => name in computed && name !== "offset");
    const style = Object.fromEntries(names.map(name => [name, Reflect.get(computed, name)]));
    const keep = () => {
      pin(target, style, pseudoElement);
      edits.detach(effect);  // or the compositor goes on playing it
    };
    return { changed: () => [], keep };
  };
  /** @param {Element} element */
  const appearanceOfElement = element => {
    const shown = new Map([...touched.get(element)].map(name => [name, attribute(element, name)]));
    const changed = () => [...shown].filter(([name, value]) => attribute(element, name) !== value);
    return { changed, keep: () => changed().forEach(([name, value]) => lend(element, name, value)) };
  };
  /** @param {Block} block */
  const appearanceOfBlock = ({ element }) => {
    const { opacity, visibility, transform, translate, scale, filter, clipPath } = getComputedStyle(element);
    const keep = () => pin(element, { opacity, visibility, transform, translate, scale, filter, clipPath });
    return { appeared: +opacity > 0, changed: () => [], keep: () => +opacity > 0 && isFaded(element) && keep() };
  };

  // Blocks that hold their place in the page, but do not show. Some appear only for a slow reader.
  /** @param {Element} element */
  const isFaded = element => +getComputedStyle(element).opacity < 0.05;
  const fadedBlocks = () => everything(panel ?? document).filter(element => isFaded(element)
    && element.offsetWidth * element.offsetHeight > 2000 && !onScreen(element)
    && /static|relative/.test(getComputedStyle(element).position)
    && overlap(letThrough(element, view()), view()).width > 0);
  /** @type {Block[]} */
  let blocks = [];

  // A virtual list shows itself by taking away the rows that were seen.
  /** @type {Map<number, Block & { family: Element[], place: number }>} */
  const sightings = new Map();
  /** @param {Element} element */
  const placeOf = element => element.getBoundingClientRect().top + position();
  const sight = () => {
    const { x, y, width, height } = view(), element = elementAt(x + width / 2, y + height / 2);
    if (!element) return;
    const family = [element, ...ancestors(element)];
    if (family.slice(0, panel ? family.indexOf(panel) : undefined).some(each => floats(each))) return;
    sightings.set(position(), { element, family, place: placeOf(element) });
  };
  /** @param {Block & { place: number }} sighting */
  const isLost = ({ element, place }) => !element.isConnected || Math.abs(placeOf(element) - place) > view().height;
  const lostPlaces = () => [...sightings].filter(([y, sighting]) => y >= view().height && isLost(sighting))
    .map(([y]) => y);

  // Some loaders act only once the scrolling has paused.
  /** @param {HTMLImageElement} image */
  const awaitsSource = image => (!image.currentSrc || image.currentSrc.startsWith("data:")) && image.complete
    && Object.keys(image.dataset).some(name => /src|lazy|original/i.test(name))
    && hasBox(image) && onScreen(image);

  /** @param {number} y @param {number} x @param {boolean} slowly */
  const stopAt = async (y, x, slowly) => {
    moveTo(y, x);
    await frame();
    for (let ms = 0; ms < 400 && [...document.images].some(awaitsSource); ms += 25) await pause(25);
    if (slowly) {
      await rest();
      for (const animation of appearing()) holdAtRest(edits, animation);
      for (const block of blocks) note(block, block.element, appearanceOfBlock);
    }
    for (const element of touched.keys()) if (!floats(element)) note(element, element, appearanceOfElement);
    for (const { timeline, effect } of animations()) {
      if (timeline?.subject) note(/** @type {Effect} */ (effect), timeline.subject, appearanceOfAnimation);
    }
    if (changedAt.size || touched.size || slowly) sight();
  };

  // Much that is faded waits for the pointer. If the first few do not appear, the others will not.
  const unexplained = new Set();
  let tries = 0;
  /** @param {number} y */
  const worthASecondVisit = y =>
    !unexplained.has(y) || ++tries <= 3 || blocks.some(block => appearances.get(block)?.appeared);

  // Shows the screenful at `y`, from side to side. Returns the page's height.
  /** @param {number} y */
  const visit = async (y, slowly = false) => {
    if (slowly && !worthASecondVisit(y)) return page.scrollHeight;
    const forward = getComputedStyle(page).direction === "rtl" ? -1 : 1, home = scrollX;
    const width = panel ? 0 : page.scrollWidth - innerWidth / 4;
    for (let x = 0; x === 0 || x < width; x += innerWidth) await stopAt(y, forward * x, slowly);
    moveTo(y, home);
    return page.scrollHeight;
  };

  const away = () => [...appearances.values()].filter(({ element }) => !onScreen(element));
  /** @type {() => Promise<void>} */
  let goHome;

  edits.tour = { rest };
  return {
    visit,

    // Returns the height of a screenful, and that of the page.
    begin() {
      renderSkippedContent(edits);
      return [panel?.clientHeight ?? innerHeight, page.scrollHeight];
    },

    // Goes to where the picture is taken from. Returns the places that need a second, slower visit: what has
    // changed there since may have been hidden, or may have finished loading.
    /** @param {number | null} x @param {number} y */
    async goHome(x, y) {
      goHome = async () => {
        moveTo(y, x ?? scrollX);
        await frame();
        if (touched.size || changedAt.size) await rest();
        for (const animation of appearing()) {
          if (animation.effect.target && !onScreen(animation.effect.target)) holdAtRest(edits, animation);
        }
      };
      renderSkippedContent(edits);
      await goHome();
      blocks = fadedBlocks().map(element => ({ element }));
      const step = view().height / 2, middle = view().top + step;
      /** @param {Block} block */
      const centred = ({ element }) =>
        Math.round((placeOf(element) + Math.min(element.offsetHeight / 2, step) - middle) / step) * step;
      const lost = lostPlaces();
      if (lost.length > 1) {
        const place = lost[lost.length >> 1];
        await visit(place, true);
        const seen = sightings.get(position());
        await goHome();
        if (seen && isLost(seen)) {
          edits.virtualList = seen.family.find(each => each.isConnected && each.offsetHeight > 1.5 * view().height)
            ?? page;
          return [];
        }
      }
      const changed = away().filter(noted => noted.changed().length && !restless.has(noted.element));
      const places = new Set(changed.map(noted => noted.y));
      for (const y of blocks.map(centred)) if (!places.has(y)) unexplained.add(y);
      return [...places, ...unexplained].sort((a, b) => a - b);
    },

    /** @param {boolean} wandered */
    async end(wandered) {
      if (wandered) await goHome();
      for (const { keep, element } of away()) if (!edits.virtualList?.contains(element)) keep();
    },
  };
};

module.exports = { planTour };
