// What text a page shows. `childrenOf` gives its order.
const { attribute, isElement, isText, matches, tagOf } = require("./native.js");
const { isSecretField, showsDots } = require("./secret.js");
const { tidy } = require("./strings.js");
const { childrenOf } = require("./tree.js");
const { hasBox } = require("./visibility.js");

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

// The words that a style sheet puts before and after its content. An icon's glyph is none.
/** @param {Element} element */
const generatedText = element => tidy(["::before", "::after"]
  .map(pseudo => /^"([^"\\]*)"$/.exec(getComputedStyle(element, pseudo).content)?.[1] ?? "")
  .filter(words => /[\p{L}\p{N}]{2}/u.test(words)).join(" "));
// Whether its text is a word that a font draws as an icon.
/** @param {Element} element */
const isLigature = element => /^\s*[a-z\d_]+\s*$/.test(element.textContent)
  && /^[^,]*(icon|symbols)/i.test(getComputedStyle(element).fontFamily);

// The words that `element` shows outside its fields. `read/parts.js` also reads what their layout means.
/** @param {Element} element @returns {string} */
const shownText = element => {
  const style = getComputedStyle(element);
  if (style.display !== "contents" && !hasBox(element) || matches(element, "textarea") || isSecretField(element)) {
    return "";
  }
  const words = [...childrenOf(element)]
    .map(node => isElement(node) ? shownText(node) : isText(node) && showsText(style) ? node.data : "").join("");
  return isBlock(style) || tagOf(element) === "br" ? ` ${words} ` : words;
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

module.exports = { showsText, isBlock, keepsLines, wordsIn, generatedText, isLigature, shownText, editedText };
