// Notices when a page marks a field as wrong, and when the browser refuses to submit a form.
const { nameOf } = require("../dom/controls.js");
const { attribute, matches } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { excerpt, tidy } = require("../dom/strings.js");
const { allIn, ancestry, focusedElement } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const MOST_FIELDS = 20;
const LONGEST_MESSAGE = 200;
// As in `is-invalid`, but not in `no-error`, nor in a style for later such as `invalid:border-error`.
const WRONG = /^([\w-]*[-_])?(?<!\b(no|not|hide|without)[-_])(invalid|errors?|fail|failed)$/i;

// What the page has against a field's value: it says so to assistive technology, or by a class on it or its wrappers.
/** @param {Element} field */
const objectionTo = field => {
  const wrappers = [...ancestry(field).take(5)].filter(each => !matches(each, "form, body, html")
    && allIn(each, "input, select, textarea").every(other => other === field || !isVisible(other)));
  const marked = wrappers.findLast(each =>
    each.ariaInvalid === "true" || [...each.classList].some(name => WRONG.test(name)));
  if (!marked) return null;
  const ids = attribute(field, "aria-errormessage") ?? attribute(field, "aria-describedby") ?? "";
  const described = ids.split(/\s+/).flatMap(id => field.getRootNode().getElementById(id) ?? []).filter(isVisible);
  const words = (described.length ? described : marked === field ? [] : [marked]).map(each => each.innerText);
  const message = isSecretField(field) ? "" : excerpt(tidy(words.join(" ")), LONGEST_MESSAGE);
  return { name: nameOf(field), message: message || "the page marks this value as invalid" };
};

// Watches the forms of `element`'s document, and of its shadow root. A refusal's bubble is no part of the page.
/** @param {Element} element */
const watchForms = element => {
  const watching = new AbortController();
  /** @type {Map<Element, Event>} */
  const invalid = new Map();
  for (const root of [window, element.getRootNode()]) {
    root.addEventListener("invalid", event => invalid.set(/** @type {Element} */ (event.target), event),
      { capture: true, signal: watching.signal });
  }
  let wasEdited = false;  // the input was then no attempt to submit
  addEventListener("input", () => wasEdited = true, { capture: true, signal: watching.signal });
  return {
    // A script that only asks `checkValidity` causes the same events. But a refusal also focuses one of the fields,
    // unless they are hidden, or the page wants to tell of it in its own way.
    refused() {
      const fields = /** @type {Control[]} */ ([...invalid.keys()]);
      const isRefusal = fields.some(field => field === focusedElement() || invalid.get(field)?.defaultPrevented)
        || !fields.some(isVisible);
      return fields.slice(0, isRefusal && !wasEdited ? MOST_FIELDS : 0)
        .map(field => ({ name: nameOf(field), message: field.validationMessage }));
    },
    end: () => watching.abort(),
  };
};

module.exports = { objectionTo, watchForms };
