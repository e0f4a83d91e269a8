// What every script here may use. A sandboxed page runs no callbacks, but its animations still finish.
const animated = ms => {
  const timer = new Animation(new KeyframeEffect(null, null, ms));
  timer.play();
  return timer.finished;
};
const pause = ms => Promise.race([new Promise(resolve => setTimeout(resolve, ms)), animated(ms)]).then(() => {});
// Just after the next frame, when observers have been told. A hidden document gets no frames.
const frame = () => new Promise(resolve => {
  requestAnimationFrame(() => scheduler.postTask(resolve, { priority: "background" }));
  pause(250).then(resolve);
  if (origin === "null") animated(50).then(() => resolve());  // probably sandboxed
});
// A trace gives an input's target only by its number, so leave its name there, spelled as Chrome spells them.
const nameInTrace = (verb, element) => console.timeStamp(`capd ${verb} ${element.nodeName}` + ["id", "class"]
  .filter(name => element.getAttribute(name)).map(name => ` ${name}='${element.getAttribute(name)}'`).join(""));
