// Keeps a page from starting a navigation while capd's own is under way. Chrome lets one that follows a
// user's gesture, as `eval` counts, cancel ours.
() => {
  if (!navigator.userActivation.isActive) return;
  const hold = event => event.destination.sameDocument || event.preventDefault();
  const release = () => navigation.removeEventListener("navigate", hold);
  navigation.addEventListener("navigate", hold);
  addEventListener("capd-release", release, { once: true });
  addEventListener("pagehide", release, { once: true });  // it may come back from the cache
}
