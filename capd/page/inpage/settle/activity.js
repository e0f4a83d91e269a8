// When the document last had a long task, a larger paint or its load event, in ms from its start.

/** @type {PerformanceObserver | undefined} */
let observer;
let busyUntil = 0;

const activity = () => {
  /** @param {PerformanceEntryList} entries */
  const note = entries => entries.forEach(entry => {
    busyUntil = Math.max(busyUntil, entry.startTime + entry.duration);
  });
  if (!observer) {
    observer = new PerformanceObserver(list => note(list.getEntries()));
    for (const type of ["longtask", "paint", "largest-contentful-paint"]) {
      observer.observe({ type, buffered: true });
    }
  }
  note(observer.takeRecords());
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd ?? 0;
  return {
    now: performance.now(),
    wallTime: Date.now() / 1000,
    busyUntil: Math.max(busyUntil, loadedAt),
    painted: performance.getEntriesByName("first-contentful-paint").length > 0,
  };
};

module.exports = { activity };
