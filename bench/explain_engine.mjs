// Prints what DevTools' trace engine finds in a trace, in the shape of `capd explain --json`.
// node explain_engine.mjs PEERS TRACE
const [peers, path] = process.argv.splice(2);
const {analyzeTrace} = await import(`${peers}/node_modules/@paulirish/trace_engine/analyze-trace.mjs`);
const {parsedTrace, insights} = await analyzeTrace(path);

const {navigation, model} = [...insights.values()].findLast(set => set.navigation) ?? {};
const since = event => (event.ts - navigation.ts) / 1000;

function largestPaint({lcpMs, lcpEvent, lcpRequest, subparts}) {
  const ms = part => (subparts[part]?.range ?? 0) / 1000;
  return lcpEvent && {
    ms: lcpMs,
    element: lcpEvent.args.data.nodeName,
    url: lcpRequest?.args.data.redirects[0]?.url ?? lcpRequest?.args.data.url ?? null,
    parts: {ttfb: ms("ttfb"), loadDelay: ms("loadDelay"), loadTime: ms("loadDuration"), renderDelay: ms("renderDelay")},
  };
}

// The engine names no culprit, so take from its call tree the outermost script with the most time.
function scriptOf(task) {
  const shares = new Map();
  const visit = ({entry, children}) => {
    const called = ["EvaluateScript", "FunctionCall"].includes(entry.name) && entry.args.data?.url;
    const url = called || entry.callFrame?.url;
    if (url) shares.set(url, (shares.get(url) ?? 0) + entry.dur);
    else children.forEach(visit);
  };
  visit(parsedTrace.Renderer.entryToNode.get(task));
  const [url, time] = [...shares].sort((a, b) => b[1] - a[1])[0] ?? [];
  return time >= task.dur / 5 ? url : null;
}

const slowest = model.INPBreakdown.longestInteractionEvent;
console.log(JSON.stringify({
  lcp: largestPaint(model.LCPBreakdown) ?? null,
  shifts: parsedTrace.LayoutShifts.clusters.flatMap(cluster => cluster.events)
    .map(shift => ({ms: since(shift), score: shift.args.data.weighted_score_delta})),
  tasks: (parsedTrace.Warnings.perWarning.get("LONG_TASK") ?? [])
    .filter(task => parsedTrace.Meta.threadsInProcess.get(task.pid).get(task.tid).args.name === "CrRendererMain")
    .map(task => ({ms: since(task), duration: task.dur / 1000, url: scriptOf(task)})),
  blocking: model.RenderBlocking.renderBlockingRequests
    .map(request => ({url: request.args.data.url, duration: request.dur / 1000})),
  inp: slowest ? {
    ms: slowest.dur / 1000,
    parts: {
      inputDelay: slowest.inputDelay / 1000,
      processing: slowest.mainThreadHandling / 1000,
      presentationDelay: slowest.presentationDelay / 1000,
    },
  } : null,
}));
