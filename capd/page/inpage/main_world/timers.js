// Runs in the page's own world, and notes the work that the page has put off: timers, frames, questions to
// workers and sockets, jobs that it gave the browser, and what waits for a visitor. Callbacks are passed on as they
// are, so stacks and traces still name the page's own code.

const install = () => {
  if (top !== self) return;
  const now = performance.now.bind(performance), { apply } = Reflect, { CustomEvent, Response } = self;
  const dispatch = dispatchEvent.bind(self);
  const { Map, Set, WeakSet } = self;  // a page may declare its own later, or its own `Math`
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

  const everAsked = new WeakSet(), neverAnswered = new Set();
  /** @param {EventTarget} partner */
  const asked = partner => {
    if (everAsked.has(partner)) return;
    everAsked.add(partner);
    neverAnswered.add(partner);
    for (const type of ["message", "error", "close"]) {
      partner.addEventListener(type, () => neverAnswered.delete(partner), { once: true });
    }
  };
  observe(WebSocket.prototype, "send", (_, all, socket) => asked(socket));
  observe(Worker.prototype, "terminate", (_, all, worker) => {
    askedWorkers.delete(worker);
    neverAnswered.delete(worker);
  });
  observe(Worker.prototype, "postMessage", (_, all, worker) => {
    asked(worker);
    if (askedWorkers.has(worker)) return;
    worker.addEventListener("message", () => askedWorkers.delete(worker), { once: true });
    askedWorkers.add(worker);
    worksUnseen = true;
  });

  // A job that has `words` is sure to end.
  /** @type {Set<{ words?: string, began: number }>} */
  const jobs = new Set();
  /** Returns what ends it. @param {string} [words] */
  const beginJob = words => {
    const job = { words, began: now() };
    jobs.add(job);
    return () => void jobs.delete(job);
  };
  /** @param {EventTarget} target @param {string[]} endings @param {string} [words] */
  const jobUntil = (target, endings, words) => {
    const end = beginJob(words);
    worksUnseen = true;
    for (const type of endings) target.addEventListener(type, end);
  };
  // The page gets the promise that follows, so a rejection that it does not handle is still reported.
  /** @param {any} owner @param {string} name @param {string} [words] */
  const observePromise = (owner, name, words) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (original, receiver, all) => apply(original, receiver, all).finally(beginJob(words)),
    });
  };
  observe(IDBFactory.prototype, "open", request => jobUntil(request, ["success", "error", "blocked"]));
  observe(IDBDatabase.prototype, "transaction", each => jobUntil(each, ["complete", "abort"], "using its database"));
  for (const name of ["compile", "instantiate", "compileStreaming", "instantiateStreaming"]) {
    observePromise(self.WebAssembly, name, "compiling WebAssembly");
  }
  observePromise(self.ServiceWorkerContainer?.prototype, "register");
  // Idle callbacks run in their order, and on a busy machine that may be long after the next frame.
  const whenIdle = requestIdleCallback.bind(self);
  observe(self, "requestIdleCallback", () => {
    requests++;
    whenIdle(beginJob());
  });

  // A body that is read in one piece is no stream, however long it pauses.
  /** @type {string[]} */
  const readWhole = [], readInParts = /** @type {string[]} */ ([]);
  /** @param {string[]} urls @returns {(result: unknown, all: unknown[], response: unknown) => void} */
  const listedIn = urls => (_, all, response) => {
    if (response instanceof Response && urls.push(response.url.slice(0, 2000)) > 50) urls.shift();
  };
  for (const name of ["json", "text", "arrayBuffer", "blob"]) observe(Response.prototype, name, listedIn(readWhole));
  const body = { ...Object.getOwnPropertyDescriptor(Response.prototype, "body") };
  observe(body, "get", listedIn(readInParts));
  Object.defineProperty(Response.prototype, "body", body);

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
    const longJob = [...jobs].find(({ words, began }) => words && at - began > 500)?.words ?? null;
    /** @type {Pending} */
    const detail = {
      requests, hasTimeout, hearsMouse, awaitsAnyInput, awaitsWorker: askedWorkers.size > 0, timers: [],
      worksUnseen: worksUnseen || jobs.size > 0,
      awaitsFirstAnswer: neverAnswered.size > 0, awaitsBrowser: jobs.size > 0, longJob, readWhole, readInParts,
    };
    soonest.forEach((due, delay) => detail.timers.push([delay, due - (firstUse.get(delay) ?? at)]));
    dispatch(new CustomEvent("capd-pending", { detail }));
  });
  // What is pending when somebody is about to act is the page's routine. Any other timer will be news.
  addEventListener("capd-act", () => {
    prune(now());
    firstUse.clear();
    for (const pending of [askedWorkers, neverAnswered, jobs]) pending.clear();
    timers.forEach(({ delay, repeats }, id) => repeats ? firstUse.set(delay, -1e9) : timers.delete(id));
  });
};

module.exports = { install };
