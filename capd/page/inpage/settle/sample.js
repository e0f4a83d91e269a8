// One sample of a page, for `settling_rule.py`: what it shows, what has changed, and what is pending.
const { letScriptsRun } = require("../dom/timing.js");
const { listOnScreen } = require("./on_screen.js");
const { askPending, hasScript } = require("./pending.js");
const { signOfWaiting } = require("./signs.js");

let sinceLastSample;

const takeSample = async isFirst => {
  const CONTENT = "img, svg, canvas, video, audio, embed, object, iframe, frame, input, textarea, select,"
    + " meter, progress[value], [aria-valuenow]";
  const EVERYTHING = { subtree: true, childList: true, attributes: true, characterData: true };

  const isColoured = element => {
    const { backgroundImage, backgroundColor } = getComputedStyle(element);
    return backgroundImage !== "none" || !/^rgba\(.*, 0\)$|^rgb\(255, 255, 255\)$/.test(backgroundColor);
  };
  const isEmpty = ({ shown, textLength }, pending) => {
    const elements = [...shown.keys()], main = elements.find(each => each.matches("main, [role=main]"));
    if (textLength || elements.some(each => each.matches(CONTENT))) {
      const fillsMain = each => main.contains(each) && (each.shadowRoot || each !== main && isColoured(each));
      return main && !main.textContent.trim() && !main.querySelector(CONTENT) && !elements.some(fillsMain);
    }
    // Colours alone may be all that there is to a page, unless it has something with which to add more.
    return document.querySelector("script[src], script[type=module]") || pending?.hasTimeout
      || ![document.documentElement, document.body, ...elements].some(each => each && isColoured(each));
  };

  const addTasks = tasks => tasks.forEach(({ duration }) => last.longTaskMs += duration);
  // The observer leaves at the first change, so a page that is no longer sampled pays nothing.
  const last = sinceLastSample ??= {
    observer: new MutationObserver(() => {
      last.changed = true;
      last.observer.disconnect();
    }),
    tasks: new PerformanceObserver(list => addTasks(list.getEntries())),
  };
  const began = performance.now(), before = askPending(began), isScripted = hasScript(before);
  if (isFirst || !last.size) {
    Object.assign(last, { changed: false, requests: before?.requests, longTaskMs: 0, size: [] });
    last.tasks.observe({ type: "longtask" });
  }
  last.observer.observe(document, EVERYTHING);
  if (isScripted) await letScriptsRun();

  const pending = askPending(began), view = listOnScreen();
  for (const root of view.roots) last.observer.observe(root, EVERYTHING);
  const timings = view.roots.flatMap(root => root.getAnimations()).slice(0, 1000)
    .filter(each => each.playState === "running" && each.effect?.target)
    .filter(({ currentTime }) => typeof currentTime === "number")  // not those that follow the scrolling
    .map(({ effect, currentTime }) => ({ effect, currentTime, ...effect.getComputedTiming() }));
  const endless = timings.filter(({ endTime, duration }) => endTime === Infinity && duration <= 4000);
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
    animationMs: Math.min(1e9, ...timings.map(({ endTime, currentTime }) => endTime - currentTime)),
    timers: pending?.timers.slice(0, 100) ?? null,
    size: [view.shown.size, view.textLength, ...last.size],
  };
  Object.assign(last, { changed: false, requests: pending?.requests, longTaskMs: 0 });
  return result;
};

module.exports = { takeSample };
