// Starts the media that Chrome's autoplay policy held back. It must be called with a user's gesture.
const playHeldBack = () => {
  for (const media of [...document.querySelectorAll("audio"), ...document.querySelectorAll("video")]) {
    if (media.autoplay && media.paused && !media.played.length) media.play().catch(() => {});
  }
};

module.exports = { playHeldBack };
