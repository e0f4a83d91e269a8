// The first element that matches CSS or `text=…`, also inside shadow roots. `state` says how it must be:
// "attached"; "visible"; "usable", which is also a hidden box or file input that has a visible label;
// or "field", which is that too or one in a switch, and prefers a field that has the text as its name.
const { CONTROLS, nameOf, roleOf } = require("../dom/controls.js");
const { MODALS } = require("../dom/layers.js");
const { Refusal } = require("../dom/refusal.js");
const { tidy } = require("../dom/text.js");
const { allIn, focusedElement, roots } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const find = (selector, state) => {
  const isForAction = state === "usable" || state === "field";
  const isDrawnByAnother = input => input.matches("[type=checkbox], [type=radio], [type=file]") && (
    [...input.labels ?? []].some(isVisible)
    || state === "field" && input.parentElement?.matches(":not(form, body)") && isVisible(input.parentElement)
      && getComputedStyle(input.parentElement.firstElementChild).cursor === "pointer");
  const fits = element => state === "attached" || isVisible(element) || isForAction && isDrawnByAnother(element);
  if (!selector.startsWith("text=")) {
    try {
      new DocumentFragment().querySelector(selector);
    } catch {
      throw new Refusal("is not valid CSS, and does not begin with `text=`");
    }
    for (const root of roots(document)) {
      for (const element of root.querySelectorAll(selector)) if (fits(element)) return element;
    }
    return null;
  }

  const quoted = /^text=(["'])(.*)\1$/s.exec(selector);
  const wanted = tidy(quoted ? quoted[2] : selector.slice(5));
  const isWanted = text => quoted ? text === wanted : text.toLowerCase() === wanted.toLowerCase();
  const textOf = element => tidy(element.matches("input:is([type=submit], [type=button], [type=reset])")
    ? element.value : element.textContent);
  const hasText = element => !element.matches("script, style, noscript, head, head *")
    && textOf(element).toLowerCase().includes(wanted.toLowerCase());
  const innermost = allIn(document, "*")
    .filter(element => hasText(element) && ![...element.children].some(hasText) && fits(element))
    .filter(element => !element.querySelector("script, style")
      || element.innerText?.toLowerCase().includes(wanted.toLowerCase()));
  const named = () => allIn(document, CONTROLS)
    .filter(element => fits(element) && [nameOf(element), nameOf(element).replace(/\s*[:*]+$/, "")].some(isWanted));
  let best = state === "field" ? named().filter(element => !/^(link|button|tab|option)$/.test(roleOf(element))) : [];
  if (!best.length) best = innermost.filter(element => isWanted(textOf(element)));
  if (!best.length && !quoted) best = innermost;
  if (!best.length && isForAction) best = named();  // such as an icon, by the name that a snapshot gives it
  const inDialog = best.filter(element => element.closest(MODALS));
  if (inDialog.length) best = inDialog;
  // A heading often has the same words as the button under it.
  return best.find(element => element.closest("a, button, input, label, summary, [role=button]")) ?? best[0] ?? null;
};

// The element in this document that gets the keys, if one does.
const focused = () => {
  const element = focusedElement();
  return element?.matches("iframe, frame") || window !== top && !document.hasFocus() ? null : element;
};

module.exports = { find, focused };
