// Checks each press as it lands. The page gets those that reach the element, and nothing after one that does not.
const { isAimedAt, isStillMeant, isUnder } = require("./aim.js");
const { watchForms } = require("./forms.js");
const { admitOnly, lift } = require("./gate.js");
const { CONTROLS } = require("../dom/controls.js");
const { closest, isElement, matches, own, tagOf } = require("../dom/native.js");
const { ancestry, elementAt, holds, shadowOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

// Seen from the window, an event's path ends at the host of a closed root.
/** @param {MouseEvent} event */
const targetOf = event => {
  const first = /** @type {Node} */ (event.composedPath()[0]);
  const outer = isElement(first) ? first : document.documentElement;
  const inner = shadowOf(outer)?.mode === "closed" ? elementAt(event.clientX, event.clientY) : null;
  return inner && holds(outer, inner) ? inner : outer;
};

// It may have a root that capd cannot see. To capture the pointer would take the click away from the parts in there.
/** @param {Element} element */
const mayHideParts = element => matches(element, "input, select, textarea, video, audio")
  || tagOf(element).includes("-") || matches(element, "div, span, p") && !own(element, "firstChild");

// With `isDrag`, the button is released elsewhere.
/** @param {Element} element @param {number} count @param {boolean} isDrag */
const guardPress = (element, count, isDrag) => {
  const forms = watchForms(element);
  let landed = 0, hasStrayed = false, pressed = element;
  /** @type {Event | undefined} */
  let latest;

  // A page that removes the element while it handles the press has answered it. At another time, it was only redrawing.
  let wasAnswered = false;
  const removals = new MutationObserver(() => wasAnswered ||= !!latest?.eventPhase && !element.isConnected);
  for (const each of ancestry(element)) removals.observe(own(each, "parentNode") ?? each, { childList: true });

  /** @param {PointerEvent} event */
  const takesPress = event => {
    const hit = targetOf(event), isRedrawn = wasAnswered && hit.textContent === pressed.textContent;
    if (!isAimedAt(element, hit) && !isRedrawn || !landed && !isStillMeant(element)) return false;
    pressed = hit;
    landed++;
    // The release and the click then go there too, even if the page shifts in between.
    if (!isDrag && !mayHideParts(hit)) hit.setPointerCapture(event.pointerId);
    return true;
  };
  /** @param {PointerEvent} event */
  const takesRelease = event => {
    const hit = targetOf(event);
    if (pressed.hasPointerCapture(event.pointerId) || hit === pressed || isAimedAt(element, hit)) return true;
    if (isUnder(element, [event.clientX, event.clientY])) return true;  // the press has brought up what covers it
    if (wasAnswered || element.isConnected && !isVisible(element)) return !closest(hit, CONTROLS);
    landed--;
    return false;
  };
  /** @param {PointerEvent} event */
  const admits = event => {
    latest = event;
    if (hasStrayed) return false;
    if (event.type === "pointerdown") hasStrayed = !takesPress(event);
    else if (event.type === "pointerup" || event.type === "contextmenu") hasStrayed = !!landed && !takesRelease(event);
    return !hasStrayed;
  };
  let isListening = false;

  return {
    // Not before the caller holds this guard: one that timed out meanwhile could never end it.
    begin: () => isListening = admitOnly(admits),
    // How many of the presses have landed, and the fields for which the browser then refused a form.
    outcome: () => [isListening ? landed : count, matches(element, ":read-write, select") ? [] : forms.refused()],
    end() {
      lift();
      removals.disconnect();
      forms.end();
    },
  };
};

module.exports = { guardPress };
