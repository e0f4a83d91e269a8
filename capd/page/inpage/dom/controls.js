// What counts as a control, and what it is called.
const { tidy, wordsIn } = require("./text.js");
const { isVisible } = require("./visibility.js");

const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable]:not([contenteditable=false]),
  ${["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
    "option", "treeitem", "combobox", "textbox", "searchbox", "slider", "spinbutton",
  ].map(role => `[role=${role}]`).join(", ")}`;
// These draw their own text, and only the lines that are on screen.
const CODE_EDITORS = ".cm-editor, .CodeMirror, .monaco-editor, .ace_editor";
const BOXES = "[type=checkbox], [type=radio], [role=checkbox], [role=switch], [role=radio],"
  + " [role^=menuitem][aria-checked]";

const tagOf = element => `<${element.localName}${element.id ? ` id="${element.id}"` : ""}>`;

const isField = element => element.matches("input, select, textarea") || element.isContentEditable;
const roleOf = element => element.getAttribute("role")
  ?? { a: "link", button: "button", summary: "button", select: "select", textarea: "textbox" }[element.localName]
  ?? (element.localName === "input"
    ? { text: "textbox", submit: "button", reset: "button", image: "button" }[element.type] ?? element.type
    : element.isContentEditable ? "textbox" : "clickable");
// The name that other elements or its attributes give it.
const labelOf = element => [
  tidy(element.getAttribute("aria-labelledby")).split(" ")
    .map(id => id && element.getRootNode().getElementById(id)?.textContent).join(" "),
  element.getAttribute("aria-label"),
  element.type === "range" && element.closest("[role=group]")?.ariaLabel || "",  // its own label is often its scale
  [...element.labels ?? []].map(label => wordsIn(label, each => each === element)).join(" "),
].map(tidy).find(Boolean) ?? "";
const nameOf = element => labelOf(element) || ([
  isField(element)
    ? roleOf(element) === "button" && (element.alt || element.value || element.type) || ""
    : wordsIn(element),
  ...["placeholder", "title", "name"].map(name => element.getAttribute(name)),
].map(tidy).find(Boolean) ?? "");

// Whether a box or a switch is on: "true", "false" or "mixed". A script that works a switch says so, and may
// leave its input as it was. Otherwise the input knows, which a drawn box may hold.
const checkedState = control => {
  const NATIVE = "input:is([type=checkbox], [type=radio])";
  const said = control.getAttribute("aria-checked"), isNative = control.matches(NATIVE);
  if (said && (!isNative || control.matches("[role=switch]"))) return said.toLowerCase();
  if (isNative) return control.indeterminate ? "mixed" : String(control.checked);
  const inner = control.firstElementChild && control.querySelector(NATIVE);
  return inner && (control.matches(BOXES) || !isVisible(inner)) ? checkedState(inner) : "false";
};

module.exports = { CONTROLS, CODE_EDITORS, BOXES, tagOf, isField, roleOf, labelOf, nameOf, checkedState };
