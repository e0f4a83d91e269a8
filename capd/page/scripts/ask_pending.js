// Asks `pending.js`, in the page's own world, what is still to come. Null if it is not there.
const askPending = since => {
  let answer = null;
  addEventListener("capd-pending", event => answer = event.detail, { once: true });
  dispatchEvent(new CustomEvent("capd-pending?", { detail: since }));
  return answer;
};
const hasScript = pending => Boolean(
  pending?.timers.length || document.querySelector("script:not([type*=json]), [onload], iframe, frame"));
// With a frame, observers learn what is on screen, and the tasks that were queued run.
const letScriptsRun = async () => {
  await frame();
  globalThis.capdView = String([scrollX, scrollY, innerWidth, innerHeight]);  // spares `ready.js` a frame
};
