// Stands before all of a page's listeners, so that a press which has missed its element reaches no other.
// It is installed at the start of every document, and so imports nothing.

const EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];

/** @type {((event: PointerEvent) => boolean) | null} */
let admits = null;

/** @param {Event} event */
const screenEvent = event => {
  if (!event.isTrusted || !admits || admits(/** @type {PointerEvent} */ (event))) return;
  event.stopImmediatePropagation();
  event.preventDefault();
};
const lift = () => void (admits = null);

const install = () => {
  for (const type of EVENTS) addEventListener(type, screenEvent, true);
  addEventListener("pagehide", lift);  // it may come back from the cache
};

// Lets through only what `rule` admits. Returns false in a document that runs no listeners, as a sandboxed one.
/** @param {(event: PointerEvent) => boolean} rule */
const admitOnly = rule => {
  install();  // again, since `document.open` drops every listener
  admits = rule;
  addEventListener("capd-listening?", event => event.preventDefault(), { once: true });
  return !dispatchEvent(new Event("capd-listening?", { cancelable: true }));
};

const gate = () => ({ shut: () => admitOnly(() => false), end: lift });

module.exports = { install, admitOnly, lift, gate };
