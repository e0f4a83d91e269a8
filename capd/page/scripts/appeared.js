// Gives what is still appearing `ms` to finish.
async (stage, ms) => {
  const appearing = document.getAnimations().filter(animation => animation.playState === "running"
    && animation.timeline === document.timeline && animation.effect.getComputedTiming().endTime <= 3000);
  await pause(ms, end => Promise.allSettled(appearing.map(animation => animation.finished)).then(end));
}
