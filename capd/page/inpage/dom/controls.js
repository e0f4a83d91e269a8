// What counts as a control, and what it is called.
const { isSecretField } = require("./secret.js");
const { childrenOf } = require("./tree.js");
const { isVisible } = require("./visibility.js");

const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable]:not([contenteditable=false]),
  ${["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
    "option", "treeitem", "combobox", "textbox", "searchbox", "slider", "spinbutton",
  ].map(role => `[role=${role}]`).join(", ")}`;
// These draw their own text, and only the lines that are on screen.
const CODE_EDITORS = ".cm-editor, .CodeMirror, .monaco-editor, .ace_editor";
const BOXES = "[type=checkbox], [type=radio], [role=checkbox], [role=switch], [role=radio],"
  + " [role^=menuitem][aria-checked]";
const MODALS = "dialog:modal, [aria-modal=true]";

const tidy = words => String(words ?? "").replaceAll("\u200b", "").replace(/\s+/g, " ").trim();
const tagOf = element => `<${element.localName}${element.id ? ` id="${element.id}"` : ""}>`;

const isField = element => element.matches("input, select, textarea") || element.isContentEditable;
const roleOf = element => element.getAttribute("role")
  ?? { a: "link", button: "button", summary: "button", select: "select", textarea: "textbox" }[element.localName]
  ?? (element.localName === "input"
    ? { text: "textbox", submit: "button", reset: "button", image: "button" }[element.type] ?? element.type
    : element.isContentEditable ? "textbox" : "clickable");
// Its words, without those of the elements in it that `skips` picks. With `seen`, not its own label for them.
const wordsIn = (root, skips, seen) => {
  const wordsOf = node => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node.matches("style, script") || isSecretField(node)) return "";
    if (node !== root && skips?.(node)) return "";
    const { display } = getComputedStyle(node);
    if (display === "none" && node.localName !== "title") return "";
    const label = seen && node === root ? null : node.getAttribute("aria-label");
    const words = label ?? node.getAttribute("alt") ?? [...childrenOf(node)].map(wordsOf).join("");
    return display === "inline" && node.localName !== "br" ? words : ` ${words} `;
  };
  return wordsOf(root);
};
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

// An editable element's text, line by line. `innerText` counts an empty line twice, and a paragraph's margin.
const editedText = root => {
  const lines = [];
  let line = null;
  const endBlock = () => { if (line !== null) lines.push(line); line = null; };
  const endLine = () => { lines.push(line ?? ""); line = null; };
  const walk = (node, keepsSpaces) => {
    if (node.nodeType === Node.TEXT_NODE) {
      const data = keepsSpaces ? node.data : node.data.replace(/[ \n]+/g, " ");
      if (!keepsSpaces && data === " " && line === null) return;
      data.split("\n").forEach((part, index) => {
        if (index) endLine();
        if (part) line = (line ?? "") + part;
      });
    } else if (node.localName === "br") endLine();
    else if (node.nodeType === Node.ELEMENT_NODE && node.ariaHidden !== "true") {
      const { display, whiteSpaceCollapse } = getComputedStyle(node), isBlock = !/^(inline|contents)/.test(display);
      if (display === "none") return;
      if (isBlock) endBlock();
      for (const child of node.childNodes) walk(child, whiteSpaceCollapse !== "collapse");
      if (isBlock) endBlock();
    }
  };
  walk(root, false);
  endBlock();
  return lines.join("\n").replaceAll("\u00a0", " ").replace(/[\u200b\ufeff]/g, "");
};

// Whether a box or a switch is on: "true", "false" or "mixed". One that a script draws says so, or holds the input.
const checkedState = control => {
  const NATIVE = "input:is([type=checkbox], [type=radio])";
  if (control.matches(NATIVE)) return control.indeterminate ? "mixed" : String(control.checked);
  if (control.ariaChecked) return control.ariaChecked.toLowerCase();
  const inner = control.firstElementChild && control.querySelector(NATIVE);
  return inner && (control.matches(BOXES) || !isVisible(inner)) ? checkedState(inner) : "false";
};

module.exports = {
  CONTROLS, CODE_EDITORS, BOXES, MODALS, tidy, tagOf, isField, roleOf, wordsIn, labelOf, nameOf, editedText,
  checkedState,
};
