// What text a page shows. `childrenOf` gives its order.
const { isSecretField, secretFields, showsDots } = require("./secret.js");
const { ancestry, childrenOf, roots } = require("./tree.js");
const { hasBox } = require("./visibility.js");

const tidy = words => String(words ?? "").replaceAll("\u200b", "").replace(/\s+/g, " ").trim();

// Whether the text that is directly in an element with this style can be read.
const showsText = style => style.visibility === "visible" && style.fontSize !== "0px" && !showsDots(style);
// Whether an element with this style has lines of its own.
const isBlock = style => !/^(inline|contents|ruby|math)/.test(style.display);
const keepsLines = style => style.whiteSpaceCollapse !== "collapse";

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

// All that `root` shows. `innerText` knows neither shadow roots, slots nor secret fields, so whatever holds one
// is put together from its parts.
const shownText = root => {
  const GAPS = ["", " ", "\t", "\n", "\n\n"];
  const [, ...shadows] = roots(root), secrets = secretFields().filter(field => field.isContentEditable);
  const special = [...secrets, ...shadows.flatMap(shadow => [shadow.host, ...shadow.querySelectorAll("slot")])];
  if (!special.length) return root.innerText;
  const composed = new Set(special.flatMap(element => [...ancestry(element)]));

  let result = "", gap = "";
  const separate = least => gap = GAPS[Math.max(GAPS.indexOf(gap), GAPS.indexOf(least))];
  const add = words => {
    if (!words) return;
    result += (result && !(gap === " " && /\s/.test(words[0] + result.at(-1))) ? gap : "") + words;
    gap = "";
  };
  const addCollapsed = data => {
    if (/^[ \t\n]/.test(data)) separate(" ");
    add(data.replace(/[ \t\n]+/g, " ").replace(/^ | $/g, ""));
    if (/[ \t\n]$/.test(data)) separate(" ");
  };
  const visit = element => {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !hasBox(element) || secrets.includes(element)) return;
    const around = element.localName === "p" ? "\n\n" : style.display === "table-cell" ? "\t"
      : isBlock(style) || element.localName === "br" ? "\n" : "";
    separate(around);
    if (composed.has(element) || !(element instanceof HTMLElement)) {
      for (const child of childrenOf(element)) {
        if (child.nodeType === Node.ELEMENT_NODE) visit(child);
        else if (child.nodeType === Node.TEXT_NODE && showsText(style)) (keepsLines(style) ? add : addCollapsed)(child.data);
      }
    } else add(element.innerText);
    separate(around);
  };
  visit(root);
  return result;
};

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
      const style = getComputedStyle(node);
      if (style.display === "none") return;
      if (isBlock(style)) endBlock();
      for (const child of node.childNodes) walk(child, keepsLines(style));
      if (isBlock(style)) endBlock();
    }
  };
  walk(root, false);
  endBlock();
  return lines.join("\n").replaceAll("\u00a0", " ").replace(/[\u200b\ufeff]/g, "");
};

module.exports = { tidy, showsText, isBlock, keepsLines, wordsIn, shownText, editedText };
