// The field that an element stands for, with what the form operations need to know of it and do to it.
// Without `lookInside`, an element that can take the focus stands for itself.
const { nameInTrace } = require("./trace.js");
const { BOXES, CODE_EDITORS, CONTROLS, checkedState, nameOf, tagOf } = require("../dom/controls.js");
const { isInert } = require("../dom/layers.js");
const { isSecretField } = require("../dom/secret.js");
const { editedText, tidy } = require("../dom/text.js");
const { frame } = require("../dom/timing.js");
const { allIn, ancestry, focusedElement, holds } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const fieldOf = (element, lookInside) => {
  const LISTS = "[role=combobox], [role=listbox], [aria-haspopup=listbox]";
  const FIELDS = `input:not([type=hidden]), select, textarea, [contenteditable]:not([contenteditable=false])`;
  const PICKED = ["date", "time", "datetime-local", "month", "week", "range", "color"];

  const resolve = () => {
    const editor = element.closest(CODE_EDITORS);
    if (editor && element.localName !== "input") {
      return editor.querySelector(".cm-content, .native-edit-context") ?? editor.querySelector("textarea") ?? element;
    }
    if (element.localName === "select") return element.parentElement?.closest(LISTS) ?? element;
    if (element.matches(FIELDS)) return element;
    if (element.isContentEditable) return lookInside && element.closest("[contenteditable]") || element;
    const around = element.closest("label")?.control ?? element.closest(`${BOXES}, ${LISTS}`);
    if (around) return around;
    if (element.matches("html, body") || !lookInside && element.matches(`[tabindex], ${CONTROLS}`)) return element;
    const inside = [FIELDS, `${BOXES}, ${LISTS}`].map(css => allIn(element, css))
      .flatMap(all => [all, all.filter(isVisible)]).find(all => all.length === 1);
    return inside?.[0] ?? element;
  };
  const field = resolve(), codeEditor = field.localName === "input" ? null : field.closest(CODE_EDITORS);
  const surroundings = [...ancestry(field).take(5)].filter(each => each.querySelectorAll("[role=combobox]").length < 2);
  const kindOf = () => {
    if (codeEditor) return "code";
    if (field.matches(BOXES)) return field.matches("[type=radio], [role$=radio]") ? "radio" : "checkbox";
    if (field.isContentEditable) return "editor";
    if (field.matches("select, textarea")) return field.localName;
    if (!field.matches("input:not([type=button], [type=submit], [type=reset], [type=image])")) return "other";
    return field.type === "file" ? "file" : PICKED.includes(field.type) ? "picker" : "line";
  };
  const kind = kindOf();

  const announce = () => {
    field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
  // Editors read and write an event's own clipboard, so the user's is left alone.
  const clipboardEvent = (type, clipboardData) =>
    !field.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true, composed: true }));
  const sanitized = text => Object.assign(field.cloneNode(), { value: text }).value;
  const labelOfOption = option =>
    tidy(option.localName === "option" ? option.label : option.innerText || nameOf(option));
  const optionNamed = (options, name) => options.find(option => labelOfOption(option) === tidy(name))
    ?? options.find(option => (option.localName === "option" ? option.value : option.dataset.value) === name)
    ?? options.filter(option => labelOfOption(option).toLowerCase() === tidy(name).toLowerCase())
      .find((option, index, all) => all.length === 1);
  // A list that a script draws may hang anywhere in the document.
  const drawnOptions = () => {
    const id = field.getAttribute("aria-controls") ?? field.getAttribute("aria-owns");
    const own = [field, id && field.getRootNode().getElementById(id)].filter(Boolean);
    return [...own, document].map(root => allIn(root, "[role=option]").filter(isVisible)
      .filter(option => root !== document || !optionsOfOthers.has(option))).find(all => all.length) ?? [];
  };
  const optionsOfOthers = new Set(
    field.matches(LISTS) && field.ariaExpanded !== "true" ? allIn(document, "[role=option]").filter(isVisible) : []);
  let clickedOption;

  return {
    element: () => field,
    isConnected: () => field.isConnected,
    // In the order of the last fields of `Field`.
    describe: () => [
      kind, tagOf(field), field.matches(LISTS), isSecretField(field),
      /Mac|iP/.test(navigator.platform) ? "Meta" : "Control",
    ],

    // Focuses it with the caret at its end. Returns what prevents typing, if anything does.
    focus(mustTakeText) {
      const wasFocused = field.getRootNode().activeElement === field;
      if (field.matches(":disabled")) return "is disabled";
      if (mustTakeText && (field.readOnly || codeEditor && field.ariaReadOnly === "true")) return "is read-only";
      nameInTrace("focuses", field);
      field.focus();
      if (!mustTakeText) return null;
      if (!field.matches(":focus-within") && !field.isContentEditable && field.getRootNode().activeElement !== field) {
        return kind === "other" ? "takes no text" : "cannot take the focus; a dialog may lie over it";
      }
      if (wasFocused || codeEditor && !field.isContentEditable) return null;
      if (field.isContentEditable) {
        getSelection().selectAllChildren(field);
        getSelection().collapseToEnd();
      } else if (field.value) {
        // Unlike setSelectionRange, this also works in email and number fields.
        getSelection().modify("move", "forward", "documentboundary");
      }
      return null;
    },
    hasFocus: () => holds(codeEditor ?? field.closest("[contenteditable]") ?? field, focusedElement()),

    async text() {
      await frame();
      return field.isContentEditable ? editedText(field) : field.value ?? "";
    },
    // The value that the field would make of this text, or why it cannot hold it.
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
      const form = {
        date: "a date such as 2026-03-14", time: "a time such as 09:30", month: "a month such as 2026-03",
        "datetime-local": "a date and time such as 2026-03-14T09:30", week: "a week such as 2026-W11",
        color: "a colour such as #ff8800", number: "a number such as 1.5",
        range: `a number from ${field.min || 0} to ${field.max || 100}, in steps of ${field.step || 1}`,
      }[field.type] ?? "no spaces around its text";
      return fits ? { value } : { problem: `takes ${form}` };
    },
    selectText() { field.select(); },
    setValue(value) {
      field.value = value;
      announce();
    },
    // Returns whether the editor took it.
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
      const inInput = field.closest(".CodeMirror") ? field.value : "";
      const text = data.types.length ? data.getData("text/plain").replaceAll("\r\n", "\n") : inInput;
      return text === "\n" ? "" : text;
    },

    isChecked: () => checkedState(field) === "true",
    isClear: () => checkedState(field) === "false",

    selectedLabels: async () => (await frame(), [...field.selectedOptions].map(labelOfOption)),
    // In a <select>. Returns the `labels` that it chose, or else a `problem` or the name that is `missing`.
    choose(names) {
      if (field.matches(":disabled")) return { problem: "is disabled" };
      if (!field.multiple && names.length !== 1) return { problem: "takes exactly one option", final: true };
      const options = [...field.options], chosen = names.map(name => optionNamed(options, name));
      if (chosen.includes(undefined)) {
        return { missing: names[chosen.indexOf(undefined)], offered: options.map(labelOfOption) };
      }
      const disabled = chosen.find(option => option.matches(":disabled"));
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
    option: name => clickedOption = optionNamed(drawnOptions(), name),
    offers: name => !!optionNamed(drawnOptions(), name),
    optionLabel: () => labelOfOption(clickedOption),
    optionIsTicked: () => clickedOption.ariaSelected === "true"
      && !!clickedOption.closest("[aria-multiselectable=true]"),
    canBeSearched: () => focusedElement().matches("input:read-write"),
    shows(label) {
      if (clickedOption.isConnected && isVisible(clickedOption)) {
        return clickedOption.ariaSelected === "true" || clickedOption.ariaChecked === "true";
      }
      return tidy(field.value) === label || surroundings.some(each => each.isConnected
        && allIn(each, "*").concat(each).some(part => isVisible(part) && !part.closest("[role=option]")
          && [...part.childNodes].some(node => tidy(node.textContent) === label)));
    },
  };
};

module.exports = { fieldOf };
