// What the document shows, as plain HTML for a Markdown converter. That has no hidden
// parts, no layout, and absolute URLs. It makes no wait, and changes nothing.
const { isLifted } = require("../dom/geometry.js");
const { attribute, boxOf, isElement, isText, own, tagOf } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { isBlock, keepsLines, showsText } = require("../dom/text.js");
const { childrenOf } = require("../dom/tree.js");
const { clipperOf, hasBox } = require("../dom/visibility.js");

/** @typedef {{ name: string, attributes?: string }} Mark */

const shownHtml = () => {
  const BLOCKS = /^(h[1-6]|ul|ol|li|blockquote|table|tr|td|th|caption)$/;
  /** @type {Record<string, string>} */
  const MARKS = { b: "strong", strong: "strong", i: "em", em: "em", s: "del", del: "del",
    code: "code", kbd: "code", samp: "code", tt: "code" };
  const NO_TEXT = /^(canvas|video|audio|object|embed|defs|symbol|clipPath|mask|pattern|progress|meter)$/;
  const NO_VALUE = /^(checkbox|radio|file|range|color|image)$/;
  const DEEPEST = 24;
  // What Markdown would obey within a line. The converter escapes either all punctuation or none, so these are
  // marked with noncharacters, which `capture/markdown.py` turns into backslashes.
  const ESCAPE = "\ufdd0", BACKSLASH = "\ufdd1";
  const SYNTAX = /\\(?![\p{L}\p{N} ])|`|<(?![ \d=])|&(?=#?\w+;)|(?<=^|\])\(|(?<! )\*|\*(?! )|~(?=~)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

  /** @param {string} text */
  const escaped = text => text.replace(/[&<>"]/g, character => `&#${character.charCodeAt(0)};`);

  /** @type {string[]} */
  const out = [];
  // Markdown has no link or emphasis around blocks, so these are opened anew for each run of text.
  /** @type {Mark[]} */
  let marks = [];
  let opened = marks;
  /** @type {string[]} */
  const blocks = [];
  /** @type {string[] | null} */
  let preformatted = null;
  let last = "";

  /** @param {Mark[]} wanted */
  const setMarks = wanted => {
    let same = 0;
    while (same < opened.length && opened[same] === wanted[same]) same++;
    for (const mark of opened.slice(same).reverse()) out.push(`</${mark.name}>`);
    for (const mark of wanted.slice(same)) out.push(`<${mark.name}${mark.attributes ?? ""}>`);
    opened = wanted;
  };
  const inOneLine = () => blocks.some(name => /^(h\d|td|th|caption)$/.test(name));

  let gap = ""; // what stands between the last text and the next: nothing, a space, or a paragraph's end
  let inParagraph = false;
  const endRun = () => {
    setMarks([]);
    if (inParagraph) out.push("</p>");
    inParagraph = false;
    gap = last = "";
  };
  /** @param {boolean} asBlock */
  const separate = asBlock => {
    if (preformatted) return void (asBlock && !/(^|\n)$/.test(preformatted.at(-1) ?? "") && preformatted.push("\n"));
    gap = asBlock && !inOneLine() ? "paragraph" : gap || " ";
  };
  /** @param {string} html */
  const inline = html => {
    if (gap === "paragraph" && last) {
      endRun();
      inParagraph = Boolean(out.push("<p>"));
    } else if (!last && !blocks.length) inParagraph = Boolean(out.push("<p>"));
    else if (gap && last) {
      setMarks(opened.filter((mark, at) => mark === marks[at]));
      out.push(" ");
    }
    setMarks(marks);
    out.push(last = html);
    gap = "";
  };

  /** @param {string} sign @param {number} at */
  const markedSign = (sign, at) => {
    if (sign === "(" && !at && (gap || !last.endsWith("]"))) return sign;
    return ESCAPE + (sign === "\\" ? BACKSLASH : sign);
  };
  /** @param {string} text @param {boolean} [byLine] */
  const addText = (text, byLine) => {
    text = text.replace(/[\0\ufdd0\ufdd1]/g, "");
    if (preformatted) return void preformatted.push(text);
    (byLine ? text.split("\n") : [text]).forEach((line, number) => {
      if (number) lineBreak();
      if (/^\s/.test(line)) separate(false);
      let words = line.replace(/\s+/g, " ").trim();
      if (!marks.some(mark => mark.name === "code")) words = words.replace(SYNTAX, markedSign);
      if (words) inline(escaped(words));
      if (/\s$/.test(line)) separate(false);
    });
  };
  const lineBreak = () => {
    if (preformatted) preformatted.push("\n");
    else if (last === "<br>" || gap === "paragraph" || inOneLine()) separate(true);
    else if (last) {
      setMarks([]);
      out.push(last = "<br>");
    }
  };

  /** @param {Element} element @param {string | null} address */
  const absolute = (element, address) => {
    const url = address === null ? null : URL.parse(address, own(element, "baseURI"));
    if (!url || /^(javascript|vbscript|data|blob|about):$/.test(url.protocol)) return null;
    url.username = url.password = "";
    return url.href;
  };
  /** @param {string} url */
  const linkTo = url => ({ name: "a", attributes: ` href="${escaped(url)}"` });

  // A block below the fold that will fade in is part of the page.
  /** @param {Element} element @param {Style} style */
  const fadesIn = (element, style) => !isLifted(style) && boxOf(element).top >= innerHeight
    && (style.transitionDuration !== "0s" || style.animationName !== "none");
  /** @param {Element} element @param {Style} style */
  const isHidden = (element, style) =>
    style.display !== "contents" && (!hasBox(element) || style.opacity === "0" && !fadesIn(element, style));
  /** @param {Element} table */
  const isLayout = table => /^(presentation|none)$/.test(attribute(table, "role") ?? "")
    || !!table.querySelector("table, h1, h2, h3, h4, h5, h6, pre, blockquote");

  /** @param {Element} element @param {string} name @param {boolean} inLayout */
  const blockName = (element, name, inLayout) => {
    if (attribute(element, "role") === "heading") name = `h${/^[1-6]$/.exec(attribute(element, "aria-level") ?? "") ?? 2}`;
    if (!BLOCKS.test(name) || preformatted || inOneLine() || blocks.length >= DEEPEST) return null;
    if (/^(table|tr|td|th|caption)$/.test(name) && inLayout) return null;
    const parents = { li: /^[uo]l$/, tr: /^table$/, caption: /^table$/, td: /^tr$/, th: /^tr$/ }[name];
    return !parents || parents.test(blocks.at(-1) ?? "") ? name : null;
  };

  // Returns whether the element is one whose children are not what it shows.
  /** @param {Control} element @param {string} name */
  const addReplaced = (element, name) => {
    if (isSecretField(element)) return true;
    if (name === "br") lineBreak();
    else if (name === "hr" && !blocks.length && !preformatted) {
      endRun();
      out.push("<hr>");
    } else if (name === "img") {
      const url = absolute(element, element.currentSrc || attribute(element, "src") || null);
      const alt = element.alt.replace(/[\s<>[\]\\\ufdd0\ufdd1]+/g, " ");
      if (!url || preformatted) addText(alt);
      else if (element.width > 1 || !element.complete) inline(`<img src="${escaped(url)}" alt="${escaped(alt)}">`);
    } else if (name === "input") addText(NO_VALUE.test(element.type) ? "" : element.value || element.placeholder);
    else if (name === "textarea") addText(element.value || element.placeholder, true);
    else if (name === "select") addText([...element.selectedOptions].map(option => option.label).join(", "));
    else if (name === "iframe" || name === "frame") {
      if (element.clientWidth <= 1 || element.clientHeight <= 1) return true;
      const url = absolute(element, attribute(element, "src"));
      separate(true);
      if (element.contentDocument) visitDocument(element.contentDocument);
      else if (url) withMark(linkTo(url), () => addText(element.title || "Embedded page"));
      separate(true);
    } else return NO_TEXT.test(name);
    return true;
  };

  /** @param {Mark | null} mark @param {() => void} add */
  const withMark = (mark, add) => {
    const before = marks;
    if (mark && !marks.some(({ name }) => name === mark.name || (name === "code" && mark.name !== "a")))
      marks = mark.name === "a" ? [mark, ...marks] : [...marks, mark];
    add();
    marks = before;
  };

  /** @param {Element} element @param {Element | null} outerClipper @param {boolean} inLayout */
  const visit = (element, outerClipper, inLayout) => {
    const style = getComputedStyle(element), name = tagOf(element);
    if (isHidden(element, style)) return;
    const clipper = clipperOf(element, style, outerClipper);
    if (name === "table") inLayout = isLayout(element);
    const isDrawn = !clipper && style.visibility === "visible";
    const isApart = isBlock(style) || style.display.startsWith("inline-");
    const block = !clipper && blockName(element, name, inLayout);
    const startsCode = name === "pre" && !preformatted && !inOneLine();
    if (block || startsCode) endRun();
    else if (isApart) separate(isBlock(style));
    if (block) {
      const numbers = ["start", "colspan"].filter(each => /^\d{1,3}$/.test(attribute(element, each) ?? ""));
      out.push(`<${block}${numbers.map(each => ` ${each}="${attribute(element, each)}"`).join("")}>`);
      blocks.push(block);
    } else if (startsCode) preformatted = [];

    const url = name === "a" && absolute(element, attribute(element, "href"));
    withMark(url ? linkTo(url) : Object.hasOwn(MARKS, name) ? { name: MARKS[name] } : null, () => {
      const isReplaced = isDrawn ? addReplaced(/** @type {Control} */ (element), name) : NO_TEXT.test(name);
      if (isReplaced || style.contentVisibility === "hidden") return;
      const isRead = isDrawn && showsText(style);
      for (const child of childrenOf(element)) {
        if (isElement(child)) visit(child, clipper, inLayout);
        else if (isText(child) && isRead) addText(child.data, keepsLines(style));
      }
    });

    if (block) {
      endRun();
      blocks.pop();
      if (out.at(-1) === `<${block}>` && !/^t[dh]$/.test(block)) out.pop();
      else out.push(`</${block}>`);
    } else if (startsCode) {
      const classes = [element, element.querySelector("code")].map(each => each?.className).join(" ");
      const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1], code = preformatted?.join("") ?? "";
      if (code.trim())
        out.push(`<pre><code${language ? ` class="language-${language}"` : ""}>${escaped(code)}</code></pre>`);
      preformatted = null;
    } else if (isApart) separate(isBlock(style));
  };

  /** @param {Document} shown */
  const visitDocument = shown => {
    const root = own(shown, "body") ?? own(shown, "documentElement");
    if (root) visit(root, null, false);
  };

  visitDocument(document);
  endRun();
  return out.join("").toWellFormed();
};

module.exports = { shownHtml };
