// What the document shows, as plain HTML for a Markdown converter. That has no hidden
// parts, no layout, and absolute URLs. It makes no wait, and changes nothing.
const { isLifted } = require("../dom/geometry.js");
const { isSecretField } = require("../dom/secret.js");
const { isBlock, keepsLines, showsText } = require("../dom/text.js");
const { childrenOf } = require("../dom/tree.js");
const { clipperOf, hasBox } = require("../dom/visibility.js");

const shownHtml = () => {
  const BLOCKS = /^(h[1-6]|ul|ol|li|blockquote|table|tr|td|th|caption)$/;
  const MARKS = { b: "strong", strong: "strong", i: "em", em: "em", s: "del", del: "del", code: "code", kbd: "code", samp: "code", tt: "code" };
  const NO_TEXT = /^(canvas|video|audio|object|embed|defs|symbol|clipPath|mask|pattern|progress|meter)$/;
  const NO_VALUE = /^(checkbox|radio|file|range|color|image)$/;
  const DEEPEST = 24;
  // What Markdown would obey within a line. The converter escapes either all punctuation or none, so these are
  // marked with noncharacters, which `capture/markdown.py` turns into backslashes.
  const ESCAPE = "\ufdd0", BACKSLASH = "\ufdd1";
  const SYNTAX = /\\(?![\p{L}\p{N} ])|`|<(?![ \d=])|&(?=#?\w+;)|(?<=^|\])\(|(?<! )\*|\*(?! )|~(?=~)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;

  // Through the prototypes, because a form's fields hide its own properties.
  const ofNode = (node, name) => Reflect.get(Node.prototype, name, node);
  const ask = (element, method, ...values) => Element.prototype[method].call(element, ...values);
  const attribute = (element, name) => ask(element, "getAttribute", name);
  const escaped = text => text.replace(/[&<>"]/g, character => `&#${character.charCodeAt(0)};`);

  const out = [];
  // Markdown has no link or emphasis around blocks, so these are opened anew for each run of text.
  let marks = [], opened = [];
  let blocks = [], preformatted = null, last = "";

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
  const separate = asBlock => {
    if (preformatted) return void (asBlock && !/(^|\n)$/.test(preformatted.at(-1) ?? "") && preformatted.push("\n"));
    gap = asBlock && !inOneLine() ? "paragraph" : gap || " ";
  };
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

  const markedSign = (sign, at) => {
    if (sign === "(" && !at && (gap || !last.endsWith("]"))) return sign;
    return ESCAPE + (sign === "\\" ? BACKSLASH : sign);
  };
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

  const absolute = (element, address) => {
    const url = address === null ? null : URL.parse(address, ofNode(element, "baseURI"));
    if (!url || /^(javascript|vbscript|data|blob|about):$/.test(url.protocol)) return null;
    url.username = url.password = "";
    return url.href;
  };
  const linkTo = url => ({ name: "a", attributes: ` href="${escaped(url)}"` });

  // A block below the fold that will fade in is part of the page.
  const fadesIn = (element, style) => !isLifted(style) && element.getBoundingClientRect().top >= innerHeight
    && (style.transitionDuration !== "0s" || style.animationName !== "none");
  const isHidden = (element, style) =>
    style.display !== "contents" && (!hasBox(element) || style.opacity === "0" && !fadesIn(element, style));
  const isLayout = table => /^(presentation|none)$/.test(attribute(table, "role"))
    || table.querySelector("table, h1, h2, h3, h4, h5, h6, pre, blockquote");

  const blockName = (element, name, inLayout) => {
    if (attribute(element, "role") === "heading") name = `h${/^[1-6]$/.exec(attribute(element, "aria-level")) ?? 2}`;
    if (!BLOCKS.test(name) || preformatted || inOneLine() || blocks.length >= DEEPEST) return null;
    if (/^(table|tr|td|th|caption)$/.test(name) && inLayout) return null;
    const parents = { li: /^[uo]l$/, tr: /^table$/, caption: /^table$/, td: /^tr$/, th: /^tr$/ }[name];
    return !parents || parents.test(blocks.at(-1)) ? name : null;
  };

  // Returns whether the element is one whose children are not what it shows.
  const addReplaced = (element, name) => {
    if (isSecretField(element)) return true;
    if (name === "br") lineBreak();
    else if (name === "hr" && !blocks.length && !preformatted) endRun(), out.push("<hr>");
    else if (name === "img") {
      const url = absolute(element, element.currentSrc || attribute(element, "src") || null), alt = element.alt.replace(/[\s<>[\]\\\ufdd0\ufdd1]+/g, " ");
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

  const withMark = (mark, add) => {
    const before = marks;
    if (mark && !marks.some(({ name }) => name === mark.name || (name === "code" && mark.name !== "a")))
      marks = mark.name === "a" ? [mark, ...marks] : [...marks, mark];
    add();
    marks = before;
  };

  const visit = (element, outerClipper, inLayout) => {
    const style = getComputedStyle(element), name = Reflect.get(Element.prototype, "localName", element);
    if (isHidden(element, style)) return;
    const clipper = clipperOf(element, style, outerClipper);
    if (name === "table") inLayout = isLayout(element);
    const isDrawn = !clipper && style.visibility === "visible";
    const isApart = isBlock(style) || style.display.startsWith("inline-");
    const block = !clipper && blockName(element, name, inLayout), startsCode = name === "pre" && !preformatted && !inOneLine();
    if (block || startsCode) endRun();
    else if (isApart) separate(isBlock(style));
    if (block) {
      const numbers = ["start", "colspan"].filter(each => /^\d{1,3}$/.test(attribute(element, each)));
      out.push(`<${block}${numbers.map(each => ` ${each}="${attribute(element, each)}"`).join("")}>`);
      blocks.push(block);
    } else if (startsCode) preformatted = [];

    const url = name === "a" && absolute(element, attribute(element, "href"));
    withMark(url ? linkTo(url) : Object.hasOwn(MARKS, name) && { name: MARKS[name] }, () => {
      if ((isDrawn ? addReplaced(element, name) : NO_TEXT.test(name)) || style.contentVisibility === "hidden") return;
      const isRead = isDrawn && showsText(style);
      for (const child of childrenOf(element)) {
        const type = ofNode(child, "nodeType");
        if (type === Node.ELEMENT_NODE) visit(child, clipper, inLayout);
        else if (type === Node.TEXT_NODE && isRead) addText(child.data, keepsLines(style));
      }
    });

    if (block) {
      endRun();
      blocks.pop();
      if (out.at(-1) === `<${block}>` && !/^t[dh]$/.test(block)) out.pop();
      else out.push(`</${block}>`);
    } else if (startsCode) {
      const classes = [element, element.querySelector("code")].map(each => each?.className).join(" ");
      const language = /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1], code = preformatted.join("");
      if (code.trim()) out.push(`<pre><code${language ? ` class="language-${language}"` : ""}>${escaped(code)}</code></pre>`);
      preformatted = null;
    } else if (isApart) separate(isBlock(style));
  };

  const visitDocument = shown => {
    const own = name => Reflect.get(Document.prototype, name, shown), root = own("body") ?? own("documentElement");
    if (root) visit(root, null, false);
  };

  visitDocument(document);
  endRun();
  return out.join("").toWellFormed();
};

module.exports = { shownHtml };
