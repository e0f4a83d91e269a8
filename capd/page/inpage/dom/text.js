// What text a page shows. `childrenOf` gives its order.
const { attribute, isElement, isText, matches, tagOf } = require("./native.js");
const { isSecretField, secretFields, showsDots } = require("./secret.js");
const { ancestry, childrenOf, shadowRootsIn } = require("./tree.js");
const { hasBox } = require("./visibility.js");

/** @param {unknown} words */
const tidy = words => String(words ?? "").replaceAll("\u200b", "").replace(/\s+/g, " ").trim();

// Whether the text that is directly in an element with this style can be read.
/** @param {Style} style */
const showsText = style => style.visibility === "visible" && style.fontSize !== "0px" && !showsDots(style);
// Whether an element with this style has lines of its own.
/** @param {Style} style */
const isBlock = style => !/^(inline|contents|ruby|math)/.test(style.display);
/** @param {Style} style */
const keepsLines = style => style.whiteSpaceCollapse !== "collapse";

// Its words, without those of the elements in it that `skips` picks. With `seen`, not its own label for them.
/** @param {Element} root @param {((element: Element) => boolean) | null} [skips] @param {boolean} [seen] */
const wordsIn = (root, skips, seen) => {
  /** @param {Node} node @returns {string} */
  const wordsOf = node => {
    if (isText(node)) return node.data;
    if (!isElement(node) || matches(node, "style, script") || isSecretField(node)) return "";
    if (node !== root && skips?.(node)) return "";
    const { display } = getComputedStyle(node);
    if (display === "none" && tagOf(node) !== "title") return "";
    const label = seen && node === root ? null : attribute(node, "aria-label");
    const words = label ?? attribute(node, "alt") ?? [...childrenOf(node)].map(wordsOf).join("");
    return display === "inline" && tagOf(node) !== "br" ? words : ` ${words} `;
  };
  return wordsOf(root);
};

// All that `root` shows. `innerText` knows neither shadow roots, slots nor secret fields, so whatever holds one
// is put together from its parts.
/** @param {Element} root */
const shownText = root => {
  const GAPS = ["", " ", "\t", "\n", "\n\n"];
  const shadows = [...shadowRootsIn(root)], secrets = secretFields().filter(field => field.isContentEditable);
  const special = [...secrets, ...shadows.flatMap(shadow => [shadow.host, ...shadow.querySelectorAll("slot")])];
  if (!special.length) return root.innerText;
  const composed = new Set(special.flatMap(element => [...ancestry(element)]));

  let result = "", gap = "";
  /** @param {string} least */
  const separate = least => gap = GAPS[Math.max(GAPS.indexOf(gap), GAPS.indexOf(least))];
  /** @param {string} words */
  const add = words => {
    if (!words) return;
    result += (result && !(gap === " " && /\s/.test(words[0] + result.at(-1))) ? gap : "") + words;
    gap = "";
  };
  /** @param {string} data */
  const addCollapsed = data => {
    if (/^[ \t\n]/.test(data)) separate(" ");
    add(data.replace(/[ \t\n]+/g, " ").replace(/^ | $/g, ""));
    if (/[ \t\n]$/.test(data)) separate(" ");
  };
  /** @param {Element} element */
  const visit = element => {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !hasBox(element) || secrets.includes(element)) return;
    const around = tagOf(element) === "p" ? "\n\n" : style.display === "table-cell" ? "\t"
      : isBlock(style) || tagOf(element) === "br" ? "\n" : "";
    separate(around);
    if (composed.has(element) || !(element instanceof HTMLElement)) {
      for (const child of childrenOf(element)) {
        if (isElement(child)) visit(child);
        else if (isText(child) && showsText(style)) (keepsLines(style) ? add : addCollapsed)(child.data);
      }
    } else add(element.innerText);
    separate(around);
  };
  visit(root);
  return result;
};

// An editable element's text, line by line. `innerText` counts an empty line twice, and a paragraph's margin.
/** @param {Element} root */
const editedText = root => {
  /** @type {string[]} */
  const lines = [];
  /** @type {string | null} */
  let line = null;
  const endBlock = () => { if (line !== null) lines.push(line); line = null; };
  const endLine = () => { lines.push(line ?? ""); line = null; };
  /** @param {Node} node @param {boolean} keepsSpaces */
  const walk = (node, keepsSpaces) => {
    if (isText(node)) {
      const data = keepsSpaces ? node.data : node.data.replace(/[ \n]+/g, " ");
      if (!keepsSpaces && data === " " && line === null) return;
      data.split("\n").forEach((part, index) => {
        if (index) endLine();
        if (part) line = (line ?? "") + part;
      });
    } else if (isElement(node) && tagOf(node) === "br") endLine();
    else if (isElement(node) && node.ariaHidden !== "true") {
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
