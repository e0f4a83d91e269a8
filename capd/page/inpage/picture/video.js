// Whether a blank page that keeps changing gets this many frames within `ms`.

/** @param {number} frames @param {number} ms */
const getsFrames = (frames, ms) => new Promise(resolve => {
  const change = () => {
    document.documentElement.style.background = frames % 2 ? "black" : "";
    if (frames--) requestAnimationFrame(change);
    else resolve(true);
  };
  change();
  setTimeout(resolve, ms, false);
});

// The recorder may pass over an animation's last frame, so it is offered more that look the same.
const repaint = () => void document.documentElement?.animate({ opacity: [0.999, 0.9999] }, 250);

// The recorder counts each track from its own first sample, so sound that starts late would play early.
const startAudioService = () => void new AudioContext().close();

module.exports = { getsFrames, repaint, startAudioService };
