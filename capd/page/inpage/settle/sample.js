// One sample of a page, for `settling_rule.py`: what it shows, what has changed, and what is pending.
const { isElement, matches } = require("../dom/native.js");
const { letScriptsRun } = require("../dom/timing.js");
const { findChanges, findPlaying, forgetLook, recentlyChanged } = require("./changes.js");
const { listOnScreen } = require("./on_screen.js");
const { askBeforeFrame, askPending, hasScript } = require("./pending.js");
const { signOfWaiting } = require("./signs.js");
const { awaitsVisitor } = require("./visitor.js");

const MOST_TOUCHED = 100, UNSAMPLED_MS = 2000;

/**
 * @type {{ observer: MutationObserver, tasks: PerformanceObserver, touched: Map<Element, boolean>, at: number,
 *   requests?: number, longTaskMs: number, size: number[] } | undefined}
 */
let sinceLastSample;

// An animation that follows the scrolling has no end.
/** @param {Animation} animation */
const msLeftOf = ({ effect, currentTime }) =>
  typeof currentTime === "number" ? Number(effect?.getComputedTiming().endTime) - currentTime : Infinity;

/** The element that a mutation touched, and whether its text is new. @param {MutationRecord} record */
const touchOf = ({ type, target, oldValue, removedNodes, addedNodes }) => {
  const element = isElement(target) ? target : target.parentElement ?? document.documentElement;
  if (type === "characterData") return { element, hasNewText: oldValue !== target.nodeValue };
  /** @param {NodeList} nodes */
  const textOf = nodes => nodes.values().take(20).map(node => node.textContent).toArray().join("");
  const isReplaced = removedNodes.length > 0 && addedNodes.length > 0;
  return { element, hasNewText: isReplaced && textOf(removedNodes) !== textOf(addedNodes) };
};

/** @param {boolean} isFirst */
const takeSample = async isFirst => {
  const CONTENT = "img, svg, canvas, video, audio, embed, object, iframe, frame, input, textarea, select,"
    + " meter, progress[value], [aria-valuenow]";
  const EVERYTHING = { subtree: true, childList: true, attributes: true, characterDataOldValue: true };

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
  // The observer leaves when it has seen enough, so a page that is no longer sampled pays nothing.
  /** @param {MutationRecord[]} records */
  const addTouches = records => {
    for (const { element, hasNewText } of records.slice(0, MOST_TOUCHED).map(touchOf)) {
      if (element) last.touched.set(element, hasNewText || Boolean(last.touched.get(element)));
    }
    if (last.touched.size >= MOST_TOUCHED || performance.now() - last.at > UNSAMPLED_MS) last.observer.disconnect();
  };
  const isNew = !sinceLastSample;
  /** @type {NonNullable<typeof sinceLastSample>} */
  const last = sinceLastSample ??= {
    touched: new Map(), at: 0, longTaskMs: 0, size: [],
    observer: new MutationObserver(addTouches),
    tasks: new PerformanceObserver(list => addTasks(list.getEntries())),
  };
  const began = performance.now(), before = askBeforeFrame(), isScripted = hasScript(before);
  if (isFirst || isNew) {
    Object.assign(last, { touched: new Map(), requests: before?.requests, longTaskMs: 0, size: [] });
    last.tasks.observe({ type: "longtask" });
    forgetLook();
  }
  last.at = began;
  last.observer.observe(document, EVERYTHING);
  if (isScripted) await letScriptsRun();

  const pending = askPending(began), view = listOnScreen();
  for (const root of view.roots) last.observer.observe(root, EVERYTHING);
  const { touched } = last;
  // Counting a whole document is slow, so it waits until the page has been seen to change.
  if (touched.size) {
    last.size = [document.getElementsByTagName("*").length, document.body?.textContent.length ?? 0];
  }

  addTasks(last.tasks.takeRecords());
  const result = {
    sign: signOfWaiting(view, recentlyChanged()),
    empty: Boolean(isScripted && isEmpty(view, pending)),
    changed: touched.size > 0,
    drew: pending?.requests !== last.requests,
    longTaskMs: last.longTaskMs,
    awaitsWorker: Boolean(pending?.awaitsWorker),
    awaitsFirstAnswer: Boolean(pending?.awaitsFirstAnswer),
    awaitsBrowser: Boolean(pending?.awaitsBrowser),
    longJob: pending?.longJob ?? null,
    readWhole: pending?.readWhole ?? [],
    readInParts: pending?.readInParts ?? [],
    animationMs: Math.min(1e9, ...view.animations.map(msLeftOf)),
    timers: pending?.timers.slice(0, 100) ?? null,
    size: [view.shown.size, view.textLength, ...last.size],
    playing: findPlaying(view),
    hasForeignFrame: view.hasForeignFrame,
    awaitsVisitor: awaitsVisitor(pending),
  };
  Object.assign(last, { touched: new Map(), requests: pending?.requests, longTaskMs: 0 });
  // A page that settles at its first sample is spared the cost of remembering its look.
  const mayChange = !isFirst || result.changed || result.drew || result.timers?.length;
  return { ...result, changes: mayChange ? await findChanges(view, touched) : {} };
};

module.exports = { takeSample };
