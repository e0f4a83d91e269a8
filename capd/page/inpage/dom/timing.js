// Waiting for time and for frames. A sandboxed page runs no callbacks, but its animations still finish.

/** @param {number} ms */
const animation = ms => {
  const timer = new Animation(new KeyframeEffect(null, null, ms));
  timer.play();
  return timer;
};
// Waits for `ms`, or until `sooner` calls back. An animation makes Chrome draw frames, so it is ended too.
/** @param {number} ms @param {(end: () => void) => unknown} [sooner] @returns {Promise<void>} */
const pause = (ms, sooner) => new Promise(resolve => {
  const end = () => {
    clearTimeout(timeout);
    timer.finish();
  };
  const timer = animation(ms), timeout = setTimeout(end, ms);
  timer.finished.then(() => resolve());
  sooner?.(end);
});
// Just after the next frame, when observers have been told. A hidden document gets no frames.
const frame = () => pause(250, end => {
  requestAnimationFrame(() => scheduler.postTask(end, { priority: "background" }));
  if (origin === "null") animation(50).finished.then(end);  // probably sandboxed
});
// By then, what the page has done so far is on the screen.
const nextFrames = async () => {
  await frame();
  await frame();
};

let framedView = "";
const currentView = () => String([scrollX, scrollY, innerWidth, innerHeight]);
// With a frame, observers learn what is on screen, and the tasks that were queued run.
const letScriptsRun = async () => {
  await frame();
  framedView = currentView();
};
const observersKnowView = () => framedView === currentView();

module.exports = { pause, frame, nextFrames, letScriptsRun, observersKnowView };
