// One sample of a page, for `settling_rule.py`: what it shows, what has changed, and what is pending.
const { matches } = require("../dom/native.js");
const { letScriptsRun } = require("../dom/timing.js");
const { listOnScreen } = require("./on_screen.js");
const { askPending, hasScript } = require("./pending.js");
const { signOfWaiting } = require("./signs.js");

/**
 * @type {{ observer: MutationObserver, tasks: PerformanceObserver, changed: boolean, requests?: number,
 *   longTaskMs: number, size: number[] } | undefined}
 */
let sinceLastSample;

// Nothing for an animation that stands still, or that follows the scrolling.
/** @param {Animation} animation */
const timingOf = animation => {
  const { playState, currentTime } = animation, effect = /** @type {Effect | null} */ (animation.effect);
  if (playState !== "running" || !effect?.target || typeof currentTime !== "number") return [];
  const { endTime, duration } = effect.getComputedTiming();
  return [{ effect, leftMs: Number(endTime) - currentTime, turnMs: Number(duration) }];
};

/** @param {boolean} isFirst */
const takeSample = async isFirst => {
  const CONTENT = "img, svg, canvas, video, audio, embed, object, iframe, frame, input, textarea, select,"
    + " meter, progress[value], [aria-valuenow]";
  const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

  /** @param {Element} element */
  const isColoured = element => {
    const { backgroundImage, backgroundColor } = getComputedStyle(element);
    return backgroundImage !== "none" || !/^rgba\(.*, 0\)$|^rgb\(255, 255, 255\)$/.test(backgroundColor);
  };
  /** @param {OnScreen} onScreen @param {Pending | null} pending */
  const isEmpty = ({ shown, textLength }, pending) => {
    const elements = [...shown.keys()], main = elements.find(each => matches(each, "main, [role=main]"));
    if (textLength || elements.some(each => matches(each, CONTENT))) {
      if (!main) return false;
      /** @param {Element} each */
      const fillsMain = each => main.contains(each) && (each.shadowRoot || each !== main && isColoured(each));
      return !main.textContent.trim() && !main.querySelector(CONTENT) && !elements.some(fillsMain);
    }
    // Colours alone may be all that there is to a page, unless it has something with which to add more.
    return document.querySelector("script[src], script[type=module]") || pending?.hasTimeout
      || ![document.documentElement, document.body, ...elements].some(each => each && isColoured(each));
  };

  /** @param {PerformanceEntryList} tasks */
  const addTasks = tasks => tasks.forEach(({ duration }) => last.longTaskMs += duration);
  // The observer leaves at the first change, so a page that is no longer sampled pays nothing.
  const isNew = !sinceLastSample;
  /** @type {NonNullable<typeof sinceLastSample>} */
  const last = sinceLastSample ??= {
    changed: false, longTaskMs: 0, size: [],
    observer: new MutationObserver(() => {
      last.changed = true;
      last.observer.disconnect();
    }),
    tasks: new PerformanceObserver(list => addTasks(list.getEntries())),
  };
  const began = performance.now(), before = askPending(began), isScripted = hasScript(before);
  if (isFirst || isNew) {
    Object.assign(last, { changed: false, requests: before?.requests, longTaskMs: 0, size: [] });
    last.tasks.observe({ type: "longtask" });
  }
  last.observer.observe(document, EVERYTHING);
  if (isScripted) await letScriptsRun();

  const pending = askPending(began), view = listOnScreen();
  for (const root of view.roots) last.observer.observe(root, EVERYTHING);
  const timings = view.roots.flatMap(root => root.getAnimations()).slice(0, 1000).flatMap(timingOf);
  const endless = timings.filter(({ leftMs, turnMs }) => leftMs === Infinity && turnMs <= 4000);
  // Counting a whole document is slow, so it waits until the page has been seen to change.
  if (last.changed) {
    last.size = [document.getElementsByTagName("*").length, document.body?.textContent.length ?? 0];
  }

  addTasks(last.tasks.takeRecords());
  const result = {
    sign: signOfWaiting(view, endless.slice(0, 100)),
    empty: Boolean(isScripted && isEmpty(view, pending)),
    changed: last.changed,
    drew: pending?.requests !== last.requests,
    longTaskMs: last.longTaskMs,
    awaitsWorker: Boolean(pending?.awaitsWorker),
    animationMs: Math.min(1e9, ...timings.map(({ leftMs }) => leftMs)),
    timers: pending?.timers.slice(0, 100) ?? null,
    size: [view.shown.size, view.textLength, ...last.size],
  };
  Object.assign(last, { changed: false, requests: pending?.requests, longTaskMs: 0 });
  return result;
};

module.exports = { takeSample };
