// Asks `main_world/timers.js`, in the page's own world, what is still to come. Null if it is not there.

/** @param {number} since @returns {Pending | null} */
const askPending = since => {
  let answer = null;
  addEventListener("capd-pending", event => answer = event.detail, { once: true });
  dispatchEvent(new CustomEvent("capd-pending?", { detail: since }));
  return answer;
};
// Before a frame has passed, a timer that is due may not have run, and it may be the only sign of a script.
const askBeforeFrame = () => askPending(0);
/** @param {Pending | null} pending */
const hasScript = pending => Boolean(
  pending?.timers.length || document.querySelector("script:not([type*=json]), [onload], iframe, frame"));
// What is pending by now is the page's routine.
const announceInput = () => void dispatchEvent(new Event("capd-act"));

module.exports = { askPending, askBeforeFrame, hasScript, announceInput };
