// Starts the media that Chrome's autoplay policy held back. It must be called with a user's gesture.
const playHeldBack = () => {
  for (const media of document.querySelectorAll(":is(audio, video)[autoplay]")) {
    if (media.paused && !media.played.length) media.play().catch(() => {});
  }
};

module.exports = { playHeldBack };
