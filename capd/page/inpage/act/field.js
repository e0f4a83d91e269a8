// The field that an element stands for, with what the form operations need to know of it and do to it.
// Without `lookInside`, an element that can take the focus stands for itself.
const { nameInTrace } = require("./trace.js");
const { BOXES, CODE_EDITORS, CONTROLS, checkedState, nameOf, startTagOf } = require("../dom/controls.js");
const { isInert } = require("../dom/layers.js");
const { attribute, closest, matches, tagOf } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { editedText, tidy } = require("../dom/text.js");
const { frame } = require("../dom/timing.js");
const { allIn, ancestry, focusedElement, holds } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

/** @param {Element} element @param {boolean} lookInside */
const fieldOf = (element, lookInside) => {
  const LISTS = "[role=combobox], [role=listbox], [aria-haspopup=listbox]";
  const FIELDS = `input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false])`;
  const PICKED = ["date", "time", "datetime-local", "month", "week", "range", "color"];

  const resolve = () => {
    const editor = closest(element, CODE_EDITORS);
    if (editor && tagOf(element) !== "input") {
      return editor.querySelector(".cm-content, .native-edit-context") ?? editor.querySelector("textarea") ?? element;
    }
    if (tagOf(element) === "select") return closest(element, LISTS) ?? element;
    if (matches(element, FIELDS)) return element;
    if (element.isContentEditable) return lookInside && closest(element, "[contenteditable]") || element;
    const around = closest(element, "label")?.control ?? closest(element, `${BOXES}, ${LISTS}`);
    if (around) return around;
    if (matches(element, "html, body") || !lookInside && matches(element, `[tabindex], ${CONTROLS}`)) return element;
    const inside = [FIELDS, `${BOXES}, ${LISTS}`].map(css => allIn(element, css))
      .flatMap(all => [all, all.filter(isVisible)]).find(all => all.length === 1);
    return inside?.[0] ?? element;
  };
  const field = /** @type {Control} */ (resolve());
  const codeEditor = tagOf(field) === "input" ? null : closest(field, CODE_EDITORS);
  const surroundings = [...ancestry(field).take(5)].filter(each => each.querySelectorAll("[role=combobox]").length < 2);
  const kindOf = () => {
    if (codeEditor) return "code";
    if (matches(field, BOXES)) return matches(field, "[type=radio], [role$=radio]") ? "radio" : "checkbox";
    if (field.isContentEditable) return "editor";
    if (matches(field, "select, textarea")) return tagOf(field);
    if (!matches(field, "input:not([type=button], [type=submit], [type=reset], [type=image])")) return "other";
    return field.type === "file" ? "file" : PICKED.includes(field.type) ? "picker" : "line";
  };
  const kind = kindOf();

  const announce = () => {
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
  // Editors read and write an event's own clipboard, so the user's is left alone.
  /** @param {string} type @param {DataTransfer} clipboardData */
  const clipboardEvent = (type, clipboardData) =>
    !field.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  /** @param {string} text */
  const sanitized = text => Object.assign(field.cloneNode(), { value: text }).value;
  /** @param {Element} option */
  const labelOfOption = option =>
    tidy(tagOf(option) === "option" ? option.label : option.innerText || nameOf(option));
  /** @param {Element[]} options @param {string} name */
  const optionNamed = (options, name) => options.find(option => labelOfOption(option) === tidy(name))
    ?? options.find(option => (tagOf(option) === "option" ? option.value : option.dataset.value) === name)
    ?? options.filter(option => labelOfOption(option).toLowerCase() === tidy(name).toLowerCase())
      .find((option, index, all) => all.length === 1);
  // A list that a script draws may hang anywhere in the document.
  const drawnOptions = () => {
    const id = attribute(field, "aria-controls") ?? attribute(field, "aria-owns");
    const list = id ? field.getRootNode().getElementById(id) : null;
    return [field, list ?? field, document].map(root => allIn(root, "[role=option]").filter(isVisible)
      .filter(option => root !== document || !optionsOfOthers.has(option))).find(all => all.length) ?? [];
  };
  const optionsOfOthers = new Set(
    matches(field, LISTS) && field.ariaExpanded !== "true" ? allIn(document, "[role=option]").filter(isVisible) : []);
  /** @type {Element} */
  let clickedOption;

  return {
    element: () => field,
    isConnected: () => field.isConnected,
    // In the order of the last fields of `Field`.
    describe: () => [
      kind, startTagOf(field), matches(field, LISTS), isSecretField(field),
      /Mac|iP/.test(navigator.platform) ? "Meta" : "Control",
    ],

    // Focuses it with the caret at its end. Returns what prevents typing, if anything does.
    /** @param {boolean} mustTakeText */
    focus(mustTakeText) {
      const wasFocused = field.getRootNode().activeElement === field;
      if (matches(field, ":disabled")) return "is disabled";
      if (mustTakeText && (field.readOnly || codeEditor && field.ariaReadOnly === "true")) return "is read-only";
      nameInTrace("focuses", field);
      field.focus();
      if (!mustTakeText) return null;
      if (!matches(field, ":focus-within") && !field.isContentEditable && field.getRootNode().activeElement !== field) {
        return kind === "other" ? "takes no text" : "cannot take the focus; a dialog may lie over it";
      }
      if (wasFocused || codeEditor && !field.isContentEditable) return null;
      if (field.isContentEditable) {
        getSelection()?.selectAllChildren(field);
        getSelection()?.collapseToEnd();
      } else if (field.value) {
        // Unlike setSelectionRange, this also works in email and number fields.
        getSelection()?.modify("move", "forward", "documentboundary");
      }
      return null;
    },
    hasFocus: () => holds(codeEditor ?? closest(field, "[contenteditable]") ?? field, focusedElement()),

    async text() {
      await frame();
      return field.isContentEditable ? editedText(field) : field.value ?? "";
    },
    // The value that the field would make of this text, or why it cannot hold it.
    /** @param {string} text */
    check(text) {
      if (["line", "textarea"].includes(kind) && field.maxLength >= 0 && text.length > field.maxLength) {
        return { problem: `takes at most ${field.maxLength} characters` };
      }
      if (kind === "line" && text.includes("\n")) return { problem: "takes one line" };
      if (kind !== "line" && kind !== "picker") return { value: text };
      const value = sanitized(text);
      const fits = field.type === "range" ? text.trim() && +value === +text
        : field.type === "color" ? value === text.toLowerCase()
        : kind === "picker" ? value || !text : value === text;
      /** @type {Record<string, string>} */
      const forms = {
        date: "a date such as 2026-03-14", time: "a time such as 09:30", month: "a month such as 2026-03",
        "datetime-local": "a date and time such as 2026-03-14T09:30", week: "a week such as 2026-W11",
        color: "a colour such as #ff8800", number: "a number such as 1.5",
        range: `a number from ${field.min || 0} to ${field.max || 100}, in steps of ${field.step || 1}`,
      };
      return fits ? { value } : { problem: `takes ${forms[field.type] ?? "no spaces around its text"}` };
    },
    selectText() { field.select(); },
    /** @param {string} value */
    setValue(value) {
      field.value = value;
      announce();
    },
    // Returns whether the editor took it.
    /** @param {string} text */
    async paste(text) {
      await frame();  // it hears of a new selection a moment late
      const data = new DataTransfer();
      data.setData("text/plain", text);
      return clipboardEvent("paste", data);
    },
    async copy() {
      await frame();
      const data = new DataTransfer();
      clipboardEvent("copy", data);
      if (!data.types.length && !codeEditor) return null;
      // CodeMirror 5 puts the text in its hidden input instead. With nothing to select, some copy an empty line.
      const inInput = closest(field, ".CodeMirror") ? field.value : "";
      const text = data.types.length ? data.getData("text/plain").replaceAll("\r\n", "\n") : inInput;
      return text === "\n" ? "" : text;
    },

    isChecked: () => checkedState(field) === "true",
    isClear: () => checkedState(field) === "false",

    selectedLabels: async () => (await frame(), [...field.selectedOptions].map(labelOfOption)),
    // In a <select>. Returns the `labels` that it chose, or else a `problem` or the name that is `missing`.
    /** @param {string[]} names */
    choose(names) {
      if (matches(field, ":disabled")) return { problem: "is disabled" };
      if (!field.multiple && names.length !== 1) return { problem: "takes exactly one option", final: true };
      const options = [...field.options], chosen = names.map(name => optionNamed(options, name));
      if (chosen.includes(undefined)) {
        return { missing: names[chosen.indexOf(undefined)], offered: options.map(labelOfOption) };
      }
      const disabled = chosen.find(option => option && matches(option, ":disabled"));
      if (disabled) return { problem: "has that option disabled", final: true };
      if (isInert(field)) return { problem: "is behind a dialog" };
      field.focus();
      for (const option of options) option.selected = chosen.includes(option);
      const labels = [...field.selectedOptions].map(labelOfOption);
      announce();
      return { labels };
    },

    // In a list that a script draws.
    isExpanded: () => field.ariaExpanded === "true",
    isOpen: () => field.ariaExpanded === "true" || field.role === "listbox",
    optionLabels: () => drawnOptions().map(labelOfOption),
    /** @param {string} name */
    option(name) {
      const option = optionNamed(drawnOptions(), name);
      clickedOption = option ?? clickedOption;
      return option;
    },
    /** @param {string} name */
    offers: name => !!optionNamed(drawnOptions(), name),
    optionLabel: () => labelOfOption(clickedOption),
    optionIsTicked: () => clickedOption.ariaSelected === "true"
      && !!closest(clickedOption, "[aria-multiselectable=true]"),
    canBeSearched: () => matches(focusedElement() ?? field, "input:read-write"),
    /** @param {string} label */
    shows(label) {
      if (clickedOption.isConnected && isVisible(clickedOption)) {
        return clickedOption.ariaSelected === "true" || clickedOption.ariaChecked === "true";
      }
      return tidy(field.value) === label || surroundings.some(each => each.isConnected
        && allIn(each, "*").concat(each).some(part => isVisible(part) && !closest(part, "[role=option]")
          && [...part.childNodes].some(node => tidy(node.textContent) === label)));
    },
  };
};

module.exports = { fieldOf };
