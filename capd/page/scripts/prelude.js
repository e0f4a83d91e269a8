// What every script here may use. A sandboxed page runs no callbacks, but its animations still finish.
const animation = ms => {
  const timer = new Animation(new KeyframeEffect(null, null, ms));
  timer.play();
  return timer;
};
// Waits for `ms`, or until `sooner` calls back. An animation makes Chrome draw frames, so it is ended too.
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
// A trace gives an input's target only by its number, so leave its name there, spelled as Chrome spells them.
const nameInTrace = (verb, element) => console.timeStamp(`capd ${verb} ${element.nodeName}` + ["id", "class"]
  .filter(name => element.getAttribute(name)).map(name => ` ${name}='${element.getAttribute(name)}'`).join(""));
