// Watches what a page changes while it is scrolled.
const { isElement, own } = require("../dom/native.js");
const { frame, pause } = require("../dom/timing.js");
const { roots } = require("../dom/tree.js");

const QUIET_MS = 130;  // longer than a throttled scroll handler waits
const LONGEST_ENTRANCE_MS = 2200;

/** @param {Edits} edits */
const watchChanges = ({ undos }) => {
  /** @type {Map<Element, number>} */
  const changedAt = new Map();
  /** @type {Set<Element>} */
  const restless = new Set();
  /** @type {Map<Element, boolean>} */
  let news = new Map();

  const watcher = new MutationObserver(changes => changes.forEach(({ target, removedNodes }) => {
    const element = isElement(target) ? target : own(target, "parentElement") ?? Reflect.get(target, "host");
    if (!element || restless.has(element)) return;
    news.set(element, news.get(element) || removedNodes.length > 0);
    changedAt.set(element, performance.now());
  }));
  const watched = [...roots(document)];
  for (const root of watched) {
    watcher.observe(root, { subtree: true, attributes: true, childList: true, characterData: true });
  }
  undos.push(() => watcher.disconnect());
  const animations = () => watched.flatMap(root => root.getAnimations());
  const known = new WeakSet(animations());

  return {
    animations, restless,

    // The elements that have changed or begun to move since the last call, and whether each has lost children.
    take() {
      for (const animation of animations()) {
        const { target } = /** @type {Effect} */ (animation.effect);
        if (!known.has(animation) && animation.playState !== "paused" && target && !news.has(target)) {
          news.set(target, false);
        }
        known.add(animation);
      }
      const taken = news;
      news = new Map();
      return taken;
    },

    // Waits until scripts have stopped changing the page. What never stops is not waited for a second time.
    async rest(onlyIfChanged = false) {
      if (onlyIfChanged && !changedAt.size) return;
      const began = performance.now();
      let quietFrom = began;
      const changing = () => [...changedAt].filter(([, time]) => time > quietFrom);
      do {
        await pause(QUIET_MS / 4);
        quietFrom = performance.now() - QUIET_MS;
        // On a busy machine, a script that moves in every frame may not have had one meanwhile.
        if (quietFrom >= began && !changing().length) await frame();
      } while (changing().length ? performance.now() - began < LONGEST_ENTRANCE_MS : quietFrom < began);
      for (const [element] of changing()) restless.add(element);
      changedAt.clear();
    },
  };
};

module.exports = { watchChanges };
