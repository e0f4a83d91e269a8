// Tells whether the page follows a link with `download` within some time. Chrome has no event for that
// until the file begins to arrive.
ms => new Promise(resolve => {
  const signal = AbortSignal.timeout(ms);
  signal.onabort = () => resolve(false);
  navigation.addEventListener("navigate", event => event.downloadRequest !== null && resolve(true), { signal });
})
