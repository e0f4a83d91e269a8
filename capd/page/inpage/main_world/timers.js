// Runs in the page's own world, and notes the work that the page has put off: timers, frames, questions to
// workers, and what waits for a visitor. Callbacks are passed on as they are, so stacks and traces still name the
// page's own code.

const install = () => {
  if (top !== self) return;
  const now = performance.now.bind(performance), { apply } = Reflect, { CustomEvent } = self;
  const dispatch = dispatchEvent.bind(self);
  const { Map, Set } = self;  // a page may declare its own later, or its own `Math`
  /** @param {number} ms */
  const wholeMs = ms => ms > 0 ? ms + 0.5 - (ms + 0.5) % 1 || 0 : 0;
  const timers = new Map(), firstUse = new Map(), askedWorkers = new Set();
  let requests = 0, pruneAt = 1000, worksUnseen = false, hearsMouse = false, awaitsAnyInput = false;

  /** @param {any} owner @param {string} name @param {(result: any, all: any[], receiver: any) => unknown} note */
  const observe = (owner, name, note) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, receiver, all) {
        const result = apply(original, receiver, all);
        note(result, all, receiver);
        return result;
      },
    });
  };
  /** @param {number} since */
  const prune = since => timers.forEach(({ repeats, due }, id) => {
    if (!repeats && due < since) timers.delete(id);
  });
  /** @param {boolean} repeats @returns {(id: number, all: any[]) => void} */
  const started = repeats => (id, all) => {
    const delay = typeof all[1] === "object" ? 0 : wholeMs(+all[1]), at = now();
    if (timers.size > pruneAt) {
      prune(at);
      firstUse.clear();
      pruneAt = 1000 + 2 * timers.size;
    }
    if (!firstUse.has(delay)) firstUse.set(delay, at);
    timers.set(id, { delay, due: at + delay, repeats });
  };
  /** @param {unknown} _ @param {any[]} all */
  const cleared = (_, all) => {
    const timer = timers.get(all[0]);
    if (timer && (timer.repeats || timer.due > now())) firstUse.delete(timer.delay);  // as a debounce does
    timers.delete(all[0]);
  };
  observe(self, "setTimeout", started(false));
  observe(self, "setInterval", started(true));
  observe(self, "clearTimeout", cleared);
  observe(self, "clearInterval", cleared);
  observe(self, "requestAnimationFrame", () => requests++);
  observe(self, "requestIdleCallback", () => requests++);
  observe(Worker.prototype, "postMessage", (_, all, worker) => {
    if (askedWorkers.has(worker)) return;
    worker.addEventListener("message", () => askedWorkers.delete(worker), { once: true });
    askedWorkers.add(worker);
    worksUnseen = true;
  });
  observe(IDBFactory.prototype, "open", () => worksUnseen = true);

  // A page that asks for the mouse and for other kinds of input in one breath waits for any sign of life.
  const MOUSE = /\b(mouse|pointer)(move|over|enter)\b/, OTHER_INPUTS = [/\bkey/, /\btouch/, /wheel|scroll/];
  /** @type {string[]} */
  let lastHeard = [];
  observe(EventTarget.prototype, "addEventListener", (_, [type, , options], target) => {
    const isPageWide = !target || target === self || target === document || target === document.body
      || target === document.documentElement;
    if (!isPageWide || typeof type !== "string") return;
    lastHeard = [...lastHeard.slice(-7), type];
    const types = lastHeard.join(" ");
    if (!MOUSE.test(types)) return;
    hearsMouse = true;
    awaitsAnyInput ||= OTHER_INPUTS.filter(kind => kind.test(types)).length > 1 || MOUSE.test(type) && !!options?.once;
  });

  // A timer that fell due after `since` may not have run yet.
  addEventListener("capd-pending?", ({ detail: since }) => {
    prune(since);
    const at = now(), soonest = new Map();
    let hasTimeout = false;  // one that is neither an interval nor a link in a chain
    timers.forEach(({ delay, due, repeats }) => {
      hasTimeout ||= !repeats && due - firstUse.get(delay) < 2 * delay;
      if (repeats && due < at) due = at + (delay ? delay - (at - due) % delay : 0);
      if (!(soonest.get(delay) < due)) soonest.set(delay, due);
    });
    /** @type {Pending} */
    const detail = {
      requests, worksUnseen, hasTimeout, hearsMouse, awaitsAnyInput, awaitsWorker: askedWorkers.size > 0, timers: [],
    };
    soonest.forEach((due, delay) => detail.timers.push([delay, due - (firstUse.get(delay) ?? at)]));
    dispatch(new CustomEvent("capd-pending", { detail }));
  });
  // What is pending when somebody is about to act is the page's routine. Any other timer will be news.
  addEventListener("capd-act", () => {
    prune(now());
    firstUse.clear();
    askedWorkers.clear();
    timers.forEach(({ delay, repeats }, id) => repeats ? firstUse.set(delay, -1e9) : timers.delete(id));
  });
};

module.exports = { install };
