// What a snapshot says of a control besides its role and its name.
const { checkedState, isField, labelOf, roleOf } = require("../dom/controls.js");
const { attribute, boxOf, matches, tagOf } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { excerpt, tidy } = require("../dom/strings.js");
const { editedText } = require("../dom/text.js");

const MOST = { name: 200, value: 1000, lines: 20000 };  // characters

/** @param {string} words @param {number} [length] */
const short = (words, length = MOST.name) => excerpt(words, length);
/** @param {Iterable<HTMLOptionElement>} options */
const optionLabels = options => [...options].map(option => tidy(option.label)).join(" | ");

// Read once, since an index may have tens of thousands of links.
const here = { base: document.baseURI, origin: location.origin, path: location.pathname + location.search };
// Where a link leads, as briefly as is clear.
/** @param {Element | null} link */
const targetOf = link => {
  const href = link && attribute(link, "href") || "", url = URL.parse(href, here.base);
  if (!url || /^#?$/.test(href) || url.protocol === "javascript:") return "";
  if (url.origin !== here.origin || url.origin === "null") return url.href;
  const path = url.pathname + url.search;
  return url.hash && path === here.path ? url.hash : path + url.hash;
};

/** @param {Control} control */
const valueOf = control => {
  if (isSecretField(control)) return (control.value ?? control.textContent) && "•••";
  if (control.type === "file") return [...control.files ?? []].map(file => file.name).join(" | ");
  if (tagOf(control) === "select") return optionLabels(control.selectedOptions);
  if (control.isContentEditable) return editedText(control);
  if (isField(control)) return /^(button|checkbox|radio|switch)$/.test(roleOf(control)) ? "" : control.value;
  const shown = control.role === "combobox" && labelOf(control) ? tidy(control.innerText) : "";
  return control.ariaValueText ?? control.ariaValueNow ?? shown;
};

// A control with no words is known by its tooltip, the class that draws its icon, or the value that it stands for.
/** @param {Element} control */
const hintOf = control => {
  const titled = control.querySelector("[title]"), title = tidy(titled && attribute(titled, "title"));
  const classes = [control, ...control.querySelectorAll("i, span, svg")].flatMap(each => [...each.classList]);
  const icon = classes.map(name => /^(?:fa|bi|mdi|icon|glyphicon|lucide)-(?!fw$|solid$|regular$)(.+)/.exec(name));
  return title || (icon.find(Boolean)?.[1].concat(" icon") ?? tidy(attribute(control, "data-value")));
};

// `seen` are the words on it, which its name need not repeat.
/** @param {Control} control @param {{ name: string, value: string, seen?: string }} shown */
const statesOf = (control, { name, value, seen }) => {
  const states = [];
  /** @param {string} state */
  const is = state => attribute(control, `aria-${state}`) === "true";
  const target = targetOf(matches(control, "a[href]") ? control : control.querySelector(":scope[role] > a[href]"));
  if (seen && seen.length > 1 && seen !== value && !name.toLowerCase().includes(seen.toLowerCase())) {
    states.push(`text: ${seen}`);
  }
  if (target && target !== name) states.push(`to: ${short(target)}`);
  if (value && (isField(control) || value !== name)) states.push(`value: ${short(value, MOST.value)}`);
  if (tagOf(control) === "select") {
    const labels = optionLabels(control.options);
    const count = labels.length > MOST.value ? ` ${control.options.length} in all` : "";
    states.push(`options: ${short(labels, MOST.value)}${count}`);
  }
  if (checkedState(control) === "true") states.push("checked");
  if (is("selected") || is("pressed")) states.push("selected");
  if (is("expanded") || matches(control, "details[open] > summary")) states.push("expanded");
  if (matches(control, ":disabled") || is("disabled")) states.push("disabled");
  if (matches(control, ":user-invalid")) states.push(`invalid: ${short(control.validationMessage)}`);
  else if (is("invalid")) states.push("invalid");
  return states.length ? ` (${states.join("; ")})` : "";
};

// The lines that an editor with a hidden input has drawn, and whether it has more.
/** @param {Element} editor */
const drawnCode = editor => {
  /** @param {Element} line */
  const top = line => boxOf(line).top;
  const drawn = [...editor.querySelectorAll(".view-line, .ace_line, .CodeMirror-code .CodeMirror-line")];
  const drawnHeight = drawn.reduce((sum, line) => sum + line.offsetHeight, 0);
  const content = editor.querySelector(".view-lines, .ace_scrollbar-v > *, .CodeMirror-sizer");
  return {
    lines: drawn.sort((a, b) => top(a) - top(b)).map(editedText),
    hasMore: !!content && content.offsetHeight > drawnHeight + editor.offsetHeight,
  };
};

module.exports = { MOST, short, valueOf, hintOf, statesOf, drawnCode };
