// Whether a blank page that keeps changing gets this many frames within `ms`.
(frames, ms) => new Promise(resolve => {
  const change = () => {
    document.documentElement.style.background = frames % 2 ? "black" : "";
    if (frames--) requestAnimationFrame(change);
    else resolve(true);
  };
  change();
  setTimeout(resolve, ms, false);
})
