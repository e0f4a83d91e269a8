// What counts as a control, and what it is called.
const { attribute, closest, labelsOf, matches, own, tagOf } = require("./native.js");
const { tidy, wordsIn } = require("./text.js");
const { isVisible } = require("./visibility.js");

const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable]:not([contenteditable=false]),
  ${["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
    "option", "treeitem", "combobox", "textbox", "searchbox", "slider", "spinbutton",
  ].map(role => `[role=${role}]`).join(", ")}`;
// These draw their own text, and only the lines that are on screen.
const CODE_EDITORS = ".cm-editor, .CodeMirror, .monaco-editor, .ace_editor";
/** @type {Record<string, string | undefined>} */
const TAG_ROLES = { a: "link", button: "button", summary: "button", select: "select", textarea: "textbox" };
/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = { text: "textbox", submit: "button", reset: "button", image: "button" };
const BOXES = "[type=checkbox], [type=radio], [role=checkbox], [role=switch], [role=radio],"
  + " [role^=menuitem][aria-checked]";

/** @param {Element} element */
const startTagOf = element => `<${tagOf(element)}${own(element, "id") ? ` id="${own(element, "id")}"` : ""}>`;

/** @param {Element} element */
const isField = element => matches(element, "input, select, textarea") || element.isContentEditable;
/** @param {Element} element */
const roleOf = element => attribute(element, "role") ?? TAG_ROLES[tagOf(element)]
  ?? (tagOf(element) === "input" && element.type ? INPUT_ROLES[element.type] ?? element.type
    : element.isContentEditable ? "textbox" : "clickable");
// The name that other elements or its attributes give it.
/** @param {Element} element */
const labelOf = element => [
  tidy(attribute(element, "aria-labelledby")).split(" ")
    .map(id => id && element.getRootNode().getElementById(id)?.textContent).join(" "),
  attribute(element, "aria-label"),
  element.type === "range" && closest(element, "[role=group]")?.ariaLabel || "",  // its own label is often its scale
  [...labelsOf(element)].map(label => wordsIn(label, each => each === element)).join(" "),
].map(tidy).find(Boolean) ?? "";
/** @param {Element} element */
const nameOf = element => labelOf(element) || ([
  isField(element)
    ? roleOf(element) === "button" && (element.alt || element.value || element.type) || ""
    : wordsIn(element),
  ...["placeholder", "title", "name"].map(name => attribute(element, name)),
].map(tidy).find(Boolean) ?? "");

// Whether a box or a switch is on: "true", "false" or "mixed". A script that works a switch says so, and may
// leave its input as it was. Otherwise the input knows, which a drawn box may hold.
/** @param {Element} control @returns {string} */
const checkedState = control => {
  const NATIVE = "input:is([type=checkbox], [type=radio])";
  const said = attribute(control, "aria-checked"), isNative = matches(control, NATIVE);
  if (said && (!isNative || matches(control, "[role=switch]"))) return said.toLowerCase();
  if (isNative) return control.indeterminate ? "mixed" : String(control.checked);
  const inner = control.firstElementChild && control.querySelector(NATIVE);
  return inner && (matches(control, BOXES) || !isVisible(inner)) ? checkedState(inner) : "false";
};

module.exports = { CONTROLS, CODE_EDITORS, BOXES, startTagOf, isField, roleOf, labelOf, nameOf, checkedState };
