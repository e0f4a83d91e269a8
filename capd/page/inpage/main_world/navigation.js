// Keeps a page from starting a navigation while capd's own is under way. Chrome lets one that follows a
// user's gesture, as `eval` counts, cancel ours.
const stay = () => {
  if (!navigator.userActivation.isActive) return;
  /** @param {NavigateEvent} event */
  const hold = event => event.destination.sameDocument || event.preventDefault();
  const letGo = () => navigation.removeEventListener("navigate", hold);
  navigation.addEventListener("navigate", hold);
  addEventListener("capd-release", letGo, { once: true });
  addEventListener("pagehide", letGo, { once: true });  // it may come back from the cache
};

// Tells whether the page follows a link with `download` within some time. Chrome has no event for that
// until the file begins to arrive.
/** @param {number} ms */
const followsDownloadLink = ms => new Promise(resolve => {
  const signal = AbortSignal.timeout(ms);
  signal.onabort = () => resolve(false);
  navigation.addEventListener("navigate", event => event.downloadRequest !== null && resolve(true), { signal });
});

const release = () => void dispatchEvent(new Event("capd-release"));

module.exports = { stay, followsDownloadLink, release };
