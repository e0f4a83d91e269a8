// What counts as a control, and what it is called.
const { attribute, closest, labelsOf, matches, own, tagOf } = require("./native.js");
const { excerpt, tidy } = require("./strings.js");
const { generatedText, shownText, wordsIn } = require("./text.js");
const { ancestry, parentOf } = require("./tree.js");
const { clipperOf, isPainted, isVisible } = require("./visibility.js");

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
// For one that the user has not named, such as a cover: with its classes and its first words, or those around it.
/** @param {Element} element */
const descriptionOf = element => {
  if (own(element, "id")) return startTagOf(element);
  const classes = [...element.classList].slice(0, 3).join(" ").slice(0, 80);
  const words = ancestry(element).take(3).filter(each => !matches(each, "html, body"))
    .map(each => tidy(shownText(each))).find(Boolean);
  const tag = `<${tagOf(element)}${classes && ` class="${classes}"`}>`;
  return words ? `${tag}, at the words ${JSON.stringify(excerpt(words, 40))}` : tag;
};

/** @param {Element} element */
const isField = element => matches(element, "input, select, textarea") || element.isContentEditable;
/** @param {Element} element */
const roleOf = element => attribute(element, "role") ?? TAG_ROLES[tagOf(element)]
  ?? (tagOf(element) === "input" && element.type ? INPUT_ROLES[element.type] ?? element.type
    : element.isContentEditable ? "textbox" : "clickable");

const TEXT_FIELDS = "textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=file], [type=range])";
// The element or ancestor that clips it away, or has moved it off the screen.
/** @param {Element} element */
const clipperAround = element => [...ancestry(element)]
  .reduceRight((outer, each) => clipperOf(each, getComputedStyle(each), outer), /** @type {Element | null} */ (null));
// A field that the page keeps for later, or for itself, as a grid does its closed editor: the Tab key passes it by, and
// it is not drawn. One that is only transparent itself is often the real control, over what draws its text.
/** @param {Element} field */
const isPutAway = field => {
  if (!matches(field, `:is(${TEXT_FIELDS})[tabindex^="-"]`) || closest(field, CODE_EDITORS)) return false;
  return ancestry(parentOf(field)).some(each => getComputedStyle(each).opacity === "0")
    || field.ariaHidden === "true" && !isPainted(field) || !!clipperAround(field);
};

// A label may have its words twice: for screen readers, and as the name of its icon.
/** @param {Element} label @param {Element} control */
const wordsOfLabel = (label, control) => {
  const words = tidy(wordsIn(label, each => each === control));
  const icon = tidy(label.querySelector("[aria-label]")?.ariaLabel);
  return words === `${icon} ${icon}` ? icon : words;
};
// The name that other elements or its attributes give it.
/** @param {Element} element */
const labelOf = element => [
  tidy(attribute(element, "aria-labelledby")).split(" ")
    .map(id => id && element.getRootNode().getElementById(id)?.textContent).join(" "),
  attribute(element, "aria-label"),
  element.type === "range" && closest(element, "[role=group]")?.ariaLabel || "",  // its own label is often its scale
  [...new Set(labelsOf(element).map(label => wordsOfLabel(label, element)))].join(" "),
].map(tidy).find(Boolean) ?? "";
// A label that is tied to nothing, and shares a wrapper with this box alone.
/** @param {Element} box */
const labelBeside = box => {
  if (!matches(box, "input:is([type=checkbox], [type=radio])")) return null;
  const others = [...box.parentElement?.querySelectorAll("label, input:not([type=hidden]), select, textarea") ?? []]
    .filter(each => each !== box);
  return others.length === 1 && tagOf(others[0]) === "label" && !others[0].control ? others[0] : null;
};
/** @param {Element} element */
const nameOf = element => labelOf(element) || tidy(labelBeside(element)?.innerText) || ([
  isField(element)
    ? roleOf(element) === "button" && (element.alt || element.value || element.type) || ""
    : wordsIn(element),
  ...["placeholder", "aria-placeholder", "data-placeholder", "title", "name"].map(name => attribute(element, name)),
].map(tidy).find(Boolean) ?? generatedText(element));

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

module.exports = {
  CONTROLS, CODE_EDITORS, BOXES, startTagOf, descriptionOf, isField, clipperAround, isPutAway, roleOf, labelOf, nameOf,
  labelBeside, checkedState,
};
