// Writes what a document shows as plain HTML for a Markdown converter.
const { frameSlot, unmarked } = require("./text.js");

const DEEPEST = 24;
// What Markdown would obey within a line. The converter escapes either all punctuation or none, so these are
// marked with noncharacters, which `capture/markdown.py` turns into backslashes.
const ESCAPE = "\ufdd0", BACKSLASH = "\ufdd1";
const SYNTAX = /\\(?![\p{L}\p{N} ])|`|<(?![ \d=])|&(?=#?\w+;)|(?<=^|\])[(:]|(?<! )\*|\*(?! )|~(?=~)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
// Markdown has only HTML for a superscript, so its angle brackets pass the converter in the same way.
const LESS = "\ufdd2", GREATER = "\ufdd3";

/** @param {string} text */
const escaped = text => text.replace(/[&<>"]/g, character => `&#${character.charCodeAt(0)};`);
/** @param {TextMark} mark @param {"" | "/"} slash */
const tagFor = ({ name, url }, slash) => {
  if (name === "sup" || name === "sub") return `${LESS}${slash}${name}${GREATER}`;
  return `<${slash}${name}${url && !slash ? ` href="${escaped(url)}"` : ""}>`;
};

/** @param {Part[]} parts */
const asPlainHtml = parts => {
  /** @type {string[]} */
  const out = [];
  // Markdown has no link or emphasis around blocks, so these are opened anew for each run of text.
  /** @type {TextMark[]} */
  let marks = [];
  let opened = marks;
  /** @type {string[]} */
  const blocks = [];
  let last = "", firstOfLine = "";

  /** @param {TextMark[]} wanted */
  const setMarks = wanted => {
    let same = 0;
    while (same < opened.length && opened[same] === wanted[same]) same++;
    for (const mark of opened.slice(same).reverse()) out.push(tagFor(mark, "/"));
    for (const mark of wanted.slice(same)) out.push(tagFor(mark, ""));
    opened = wanted;
  };
  const inOneLine = () => blocks.some(name => /^(h\d|td|th)$/.test(name));

  let gap = ""; // what stands between the last text and the next: nothing, a space, or a paragraph's end
  let inParagraph = false;
  const endRun = () => {
    setMarks([]);
    if (inParagraph) out.push("</p>");
    inParagraph = false;
    gap = last = "";
  };
  /** @param {boolean} asBlock */
  const separate = asBlock => gap = asBlock && !inOneLine() ? "paragraph" : gap || " ";
  const startsLine = () => !last || gap === "paragraph";
  /** @param {string} html */
  const inline = html => {
    if (startsLine()) firstOfLine = html;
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

  /** @param {string} sign @param {number} at @param {string} words */
  const markedSign = (sign, at, words) => {
    if ("(:".includes(sign) && !at && (gap || !last.endsWith("]"))) return sign;
    if (sign === ":" && !(startsLine() ? words : firstOfLine).startsWith("[")) return sign;  // it defines no link
    return ESCAPE + (sign === "\\" ? BACKSLASH : sign);
  };
  /** @param {string} text @param {boolean} [byLine] */
  const addText = (text, byLine) => (byLine ? unmarked(text).split("\n") : [unmarked(text)]).forEach((line, number) => {
    if (number) lineBreak();
    if (/^\s/.test(line)) separate(false);
    let words = line.replace(/\s+/g, " ").trim();
    if (!marks.some(mark => mark.name === "code")) words = words.replace(SYNTAX, markedSign);
    if (words) inline(escaped(words));
    if (/\s$/.test(line)) separate(false);
  });
  const lineBreak = () => {
    if (last === "<br>" || gap === "paragraph" || inOneLine()) separate(true);
    else if (last) {
      setMarks([]);
      out.push(last = "<br>");
    }
  };

  /** @param {TextMark[]} added @param {() => void} add */
  const withMarks = (added, add) => {
    const before = marks;
    for (const mark of added) {
      if (marks.some(({ name }) => name === mark.name || (name === "code" && mark.name !== "a"))) continue;
      marks = mark.name === "a" ? [mark, ...marks] : [...marks, mark];
    }
    add();
    marks = before;
  };
  /** @param {string} name @param {() => void} add */
  const inBlock = (name, add, attributes = "") => {
    endRun();
    const size = out.push(`<${name}${attributes}>`);
    blocks.push(name);
    add();
    endRun();
    blocks.pop();
    if (out.length === size && !/^t[dh]$/.test(name)) out.pop();
    else out.push(`</${name}>`);
  };
  /** @param {string} html */
  const addBlock = html => {
    endRun();
    out.push(html);
  };

  /** @param {GroupPart} group */
  const addGroup = ({ parts, gap, marks, block, start }) => {
    const add = () => withMarks(marks, () => parts.forEach(write));
    const fits = !inOneLine() && blocks.length < DEEPEST && (block !== "li" || /^[uo]l$/.test(blocks.at(-1) ?? ""));
    if (block && fits) return inBlock(block, add, start ? ` start="${start}"` : "");
    if (gap) separate(gap !== " ");
    add();
    if (gap) separate(gap !== " ");
  };
  // Every table of Markdown has a head, which is left empty rather than given a row of data.
  /** @param {TablePart} table */
  const addTable = ({ head, rows }) => {
    /** @param {Part[][]} row @param {string} name */
    const addRow = (row, name) => inBlock("tr", () => row.forEach(cell => inBlock(name, () => cell.forEach(write))));
    if (inOneLine()) {
      for (const parts of [head ?? [], ...rows].flat()) addGroup({ kind: "group", parts, gap: " ", marks: [] });
      return;
    }
    inBlock("table", () => {
      addRow(head ?? rows[0].map(() => []), "th");
      for (const row of rows) addRow(row, "td");
    });
  };
  /** @param {string | null} url @param {string} alt */
  const addImage = (url, alt) => {
    alt = unmarked(alt).replace(/[\s<>[\]\\]+/g, " ");
    return url ? inline(`<img src="${escaped(url)}" alt="${escaped(alt)}">`) : addText(alt);
  };
  /** @param {string} code @param {string} language */
  const addCode = (code, language) => inOneLine() ? withMarks([{ name: "code" }], () => addText(code))
    : addBlock(`<pre><code${language ? ` class="language-${language}"` : ""}>${escaped(code)}</code></pre>`);
  // A reader that knows no formulas must find no tag or link in one.
  /** @param {string} tex */
  const addFormula = tex =>
    inline(escaped(`$${unmarked(tex).replace(/<(?! )|\](?=\()/g, "$& ").replaceAll("\\", BACKSLASH)}$`));

  /** @param {Part} part @returns {unknown} */
  const write = part => {
    switch (part.kind) {
      case "text": return addText(part.text, part.keepsLines);
      case "group": return addGroup(part);
      case "table": return addTable(part);
      case "break": return lineBreak();
      case "rule": return blocks.length || addBlock("<hr>");
      case "image": return addImage(part.url, part.alt);
      case "formula": return addFormula(part.tex);
      case "code": return addCode(part.code, part.language);
      case "frame": return addBlock(frameSlot(part.number));
    }
  };

  parts.forEach(write);
  endRun();
  return out.join("");
};

module.exports = { asPlainHtml };
