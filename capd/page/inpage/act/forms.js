// Notices when the browser refuses to submit a form. It only shows a bubble, which is no part of the page.
const { nameOf } = require("../dom/controls.js");
const { focusedElement } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const MOST_FIELDS = 20;

// Watches the forms of `element`'s document, and of its shadow root.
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

module.exports = { watchForms };
