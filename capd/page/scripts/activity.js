// When the document last had a long task, a larger paint or its load event, in ms from its start.
() => {
  const note = entries => entries.forEach(entry => {
    self.busyUntil = Math.max(self.busyUntil, entry.startTime + entry.duration);
  });
  if (!self.activityObserver) {
    self.busyUntil = 0;
    self.activityObserver = new PerformanceObserver(list => note(list.getEntries()));
    for (const type of ["longtask", "paint", "largest-contentful-paint"]) {
      self.activityObserver.observe({ type, buffered: true });
    }
  }
  note(self.activityObserver.takeRecords());
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd ?? 0;
  return {
    now: performance.now(),
    wallTime: Date.now() / 1000,
    busyUntil: Math.max(self.busyUntil, loadedAt),
    painted: performance.getEntriesByName("first-contentful-paint").length > 0,
  };
}
