// The first element that matches CSS or `text=…`, also inside shadow roots. `state` says how it must be:
// "attached"; "visible"; "usable", which is also a hidden box or file input that has a visible label;
// or "field", which is that too or one in a switch, and prefers a field that has the text as its name.
const { CONTROLS, isPutAway, nameOf, roleOf } = require("../dom/controls.js");
const { MODALS } = require("../dom/layers.js");
const { dropCopiedMarks, isRecycled } = require("../dom/marks.js");
const { closest, labelsOf, matches, own } = require("../dom/native.js");
const { isFrame } = require("../dom/panels.js");
const { Refusal } = require("../dom/refusal.js");
const { tidy } = require("../dom/strings.js");
const { wordsIn } = require("../dom/text.js");
const { allIn, focusedElement, ownText, roots } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");
const { hintOf } = require("../read/states.js");

/** @param {string} selector @param {string} state */
const find = (selector, state) => {
  const isForAction = state === "usable" || state === "field";
  /** @param {Element} input */
  const isDrawnByAnother = input => matches(input, "[type=checkbox], [type=radio], [type=file]") && (
    [...labelsOf(input)].some(isVisible)
    || state === "field" && input.parentElement && matches(input, ":not(form, body) > *")
      && isVisible(input.parentElement)
      && getComputedStyle(input.parentElement.firstElementChild ?? input).cursor === "pointer");
  /** @param {Element} element */
  const fits = element => state === "attached" || isVisible(element) || isForAction && isDrawnByAnother(element);
  if (!selector.startsWith("text=")) {
    try {
      new DocumentFragment().querySelector(selector);
    } catch {
      throw new Refusal("is not valid CSS, and does not begin with `text=`");
    }
    if (selector.includes("[capd")) dropCopiedMarks();
    let putAway = null;
    for (const root of roots(document)) {
      for (const element of root.querySelectorAll(selector)) {
        if (!fits(element) || selector.startsWith("[capd=") && isRecycled(element)) continue;
        if (!isForAction || !isPutAway(element)) return element;
        putAway ??= element;
      }
    }
    return putAway;
  }

  const quoted = /^text=(["'])(.*)\1$/s.exec(selector);
  const wanted = tidy(quoted ? quoted[2] : selector.slice(5));
  /** @param {string} text */
  const isWanted = text => quoted ? text === wanted : text.toLowerCase() === wanted.toLowerCase();
  /** @param {Element} element */
  const textOf = element => tidy(matches(element, "input:is([type=submit], [type=button], [type=reset])")
    ? element.value : element.textContent);
  /** @param {Element} element */
  const hasText = element => !matches(element, "script, style, noscript, head, head *")
    && textOf(element).toLowerCase().includes(wanted.toLowerCase());
  const innermost = allIn(document, "*")
    .filter(element => hasText(element) && ![...own(element, "children")].some(hasText) && fits(element))
    .filter(element => !element.querySelector("script, style")
      || element.innerText?.toLowerCase().includes(wanted.toLowerCase()));
  const named = () => allIn(document, CONTROLS)
    .filter(element => fits(element) && [nameOf(element), nameOf(element).replace(/\s*[:*]+$/, "")].some(isWanted));
  let best = state === "field" ? named().filter(element => !/^(link|button|tab|option)$/.test(roleOf(element))) : [];
  if (!best.length) best = innermost.filter(element => isWanted(textOf(element)));
  if (!best.length) {  // as a snapshot shows it: without an icon, or what is hidden
    best = innermost.filter(element =>
      [ownText(element), wordsIn(element, each => each.ariaHidden === "true", true)].map(tidy).some(isWanted));
  }
  if (!best.length && !quoted) best = innermost;
  if (!best.length && isForAction) best = named();  // such as an icon, by the name that a snapshot gives it
  if (!best.length && isForAction) {
    best = allIn(document, `${CONTROLS}, [capd]`).filter(each => fits(each) && !textOf(each) && isWanted(hintOf(each)));
  }
  if (!best.length && isForAction) {  // such as a day, which shows only its number
    best = allIn(document, ":is(td, [role$=cell], [capd])[aria-label]")
      .filter(each => fits(each) && isWanted(tidy(each.ariaLabel)));
  }
  if (!best.every(isPutAway)) best = best.filter(element => !isPutAway(element));
  const inDialog = best.filter(element => closest(element, MODALS));
  if (inDialog.length) best = inDialog;
  // A heading often has the same words as the button under it.
  return best.find(element => closest(element, "a, button, input, label, summary, [role=button]")) ?? best[0] ?? null;
};

// The element in this document that gets the keys, if one does.
const focused = () => {
  const element = focusedElement();
  return element && isFrame(element) || window !== top && !document.hasFocus() ? null : element;
};

module.exports = { find, focused };
