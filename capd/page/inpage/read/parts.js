// Reads what a document shows, for both Markdown and text. It makes no wait, and changes nothing.
const { isEmpty, isLifted, overlap, viewport } = require("../dom/geometry.js");
const { attribute, boxOf, isElement, isText, matches, own, tagOf } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { isTable, rowsOf } = require("../dom/tables.js");
const { isBlock, keepsLines, showsText } = require("../dom/text.js");
const { childrenOf } = require("../dom/tree.js");
const { clipperOf, hasBox } = require("../dom/visibility.js");
const { isLineNumber, isListing, languageOf } = require("./code.js");
const { formulas } = require("./formulas.js");
const { tableOf } = require("./spans.js");
const { asText } = require("./text.js");

/** @typedef {{ style: Style | null, clipper: Element | null, inCode: boolean }} Around What its ancestors decided. */

const BLOCKS = /^(h[1-6]|ul|ol|li|blockquote)$/;
/** @type {Map<string, string>} */
const MARKS = new Map(Object.entries({ b: "strong", strong: "strong", i: "em", em: "em", s: "del", del: "del",
  code: "code", kbd: "code", samp: "code", tt: "code" }));
const NO_TEXT = /^(canvas|video|audio|defs|symbol|clipPath|mask|pattern|progress|meter)$/;
const NO_VALUE = /^(checkbox|radio|file|range|color|image)$/;
/** @type {Around} */
const OUTERMOST = { style: null, clipper: null, inCode: false };

/** @param {Element} element @param {string | null} address */
const absolute = (element, address) => {
  const url = address === null ? null : URL.parse(address, own(element, "baseURI"));
  if (!url || /^(javascript|vbscript|data|blob|about):$/.test(url.protocol)) return null;
  url.username = url.password = "";
  return url.href;
};
/** @param {string} text @returns {TextPart} */
const words = (text, keepsLines = false) => ({ kind: "text", text, keepsLines });
/** @param {Part[]} parts @param {Gap} gap @returns {GroupPart} */
const group = (parts, gap) => ({ kind: "group", parts, gap, marks: [] });
/** @param {Element} element */
const isOffScreen = element => isEmpty(overlap(boxOf(element), viewport()));

// A block that holds its place off the screen will fade in, and is part of the page.
/** @param {Element} element @param {Style} style */
const fadesIn = (element, style) => !isLifted(style) && isOffScreen(element) && (style.transitionDuration !== "0s"
  || style.animationName !== "none" || element.offsetWidth * element.offsetHeight > 2000);
/** @param {Element} element @param {Style} style */
const isHidden = (element, style) =>
  style.display !== "contents" && (!hasBox(element) || style.opacity === "0" && !fadesIn(element, style));

// Whether it is a superscript or a subscript, by its tag or by its look.
/** @param {Element} element @param {Style} style @param {Style | null} outer */
const scriptOf = (element, style, outer) => {
  const tag = tagOf(element), { verticalAlign } = style;
  if (tag === "sup" || tag === "sub") return tag;
  if (verticalAlign === "baseline" && style.position !== "relative" || !outer || isBlock(style)) return null;
  if (verticalAlign === "super" || verticalAlign === "sub") return verticalAlign.slice(0, 3);
  if (parseFloat(style.fontSize) > 0.85 * parseFloat(outer.fontSize) || element.textContent.length > 4) return null;
  const rise = /top/.test(verticalAlign) ? 1 : parseFloat(verticalAlign) || -parseFloat(style.top);
  return rise > 0 ? "sup" : rise < 0 ? "sub" : null;
};
/** @param {Element} element @param {Style} style @param {Style | null} outer @returns {TextMark[]} */
const marksOf = (element, style, outer) => {
  const url = tagOf(element) === "a" && absolute(element, attribute(element, "href"));
  const names = [style.textDecorationLine.includes("line-through") && "del", scriptOf(element, style, outer),
    MARKS.get(tagOf(element))];
  return [...url ? [{ name: "a", url }] : [], ...names.flatMap(name => name ? [{ name }] : [])];
};
/** @param {Element} element @param {Style} style @param {Around} around @returns {Gap} */
const gapAround = (element, style, { style: outer, inCode }) => {
  if (style.display === "inline") return "";
  const isInRow = style.display === "table-cell" || !!outer?.display.endsWith("flex") && outer.flexDirection === "row";
  if (inCode) return isBlock(style) && !isInRow ? "\n" : "";
  if (isBlock(style)) return tagOf(element) === "p" ? "\n\n" : "\n";
  // An inline block with no room around it may be one letter of a word.
  const hasRoom = [style.paddingLeft, style.paddingRight, style.marginLeft, style.marginRight].some(parseFloat);
  return hasRoom || element.textContent.trim().length !== 1 && style.display.startsWith("inline-") ? " " : "";
};
/** @param {Element} element */
const blockOf = element => {
  if (attribute(element, "role") === "heading") return `h${/^[1-6]$/.exec(attribute(element, "aria-level") ?? "") ?? 2}`;
  return BLOCKS.test(tagOf(element)) ? tagOf(element) : undefined;
};
// A first row of plain cells is a head if it looks like one.
/** @param {import("../dom/tables.js").Row} row */
const isBold = row => row.cells.every(({ element }) => {
  const inner = element.firstElementChild, text = element.textContent.trim();
  return !text || +getComputedStyle(inner?.textContent.trim() === text ? inner : element).fontWeight >= 600;
});

// A block of a listing that has no text is an empty line if it is as tall as one. Beside or over lines, it is a gutter.
/** @param {Element} element @param {Style} style @param {GroupPart} read @returns {Part[]} */
const inListing = (element, style, read) => {
  if (!isBlock(style) || element.textContent) return [read];
  if (!read.gap || isLifted(style)) return [];
  return [element.offsetHeight > 8 && !asText(read.parts) ? group([{ kind: "break" }], "\n") : read];
};
/** @param {Part[]} parts @returns {boolean} */
const hasContent = parts => parts.some(part =>
  part.kind === "group" ? hasContent(part.parts) : part.kind === "text" ? !!part.text.trim() : part.kind !== "break");

// `gathered` has all rows of the lists and tables that draw only a few at a time.
/** @param {Scope} scope @param {Map<Element, ReadRow[]>} [gathered] */
const makeReader = (scope, gathered = new Map()) => {
  const texs = formulas(scope);
  /** @type {Element[]} */
  const frames = [];
  /** @type {Element[]} */
  const drawn = [];  // each element that has text or a picture
  /** @type {Element[]} */
  const scrollers = [];
  /** @type {Element[]} */
  const awaited = [];  // the images that get their source only once they are on the screen
  const inTables = new Set();
  /** @type {{ table: TablePart, drawn: number } | null} */
  let loneHead = null;

  /** @param {Control} image @returns {Part[]} */
  const readImage = image => {
    const url = absolute(image, image.currentSrc || attribute(image, "src") || null);
    const hasOtherSource = Object.keys(image.dataset).some(name => /src|lazy|original/i.test(name));
    if (!url && hasOtherSource && boxOf(image).top >= innerHeight) awaited.push(image);
    return url && image.width <= 1 && image.complete ? [] : [{ kind: "image", url, alt: image.alt }];
  };
  // Returns null unless it is an element whose children are not what it shows.
  /** @param {Control} element @returns {Part[] | null} */
  const readReplaced = element => {
    const tex = texs.get(element);
    if (tex !== undefined) return tex ? [{ kind: "formula", tex }] : [];
    if (isSecretField(element)) return [];
    switch (tagOf(element)) {
      case "br": return [{ kind: "break" }];
      case "hr": return [{ kind: "rule" }];
      case "img": return readImage(element);
      case "input": return [words(NO_VALUE.test(element.type) ? "" : element.value || element.placeholder)];
      case "textarea": return [words(element.value || element.placeholder, true)];
      case "select": return [words([...element.selectedOptions].map(option => option.label).join(", "))];
      case "iframe": case "frame": case "object": case "embed":
        if (tagOf(element) === "object" && element.innerText?.trim()) return null;  // it shows that instead
        if (element.clientWidth <= 1 || element.clientHeight <= 1) return [];
        return [{ kind: "frame", number: frames.push(element) - 1 }];
      default: return NO_TEXT.test(tagOf(element)) ? [] : null;
    }
  };

  /** @param {Element} element @param {Around & { style: Style }} within @returns {Part[]} */
  const readChildren = (element, within) => {
    const { style, clipper } = within, isRead = !clipper && showsText(style);
    /** @type {Part[]} */
    const parts = [];
    for (const child of childrenOf(element)) {
      if (isElement(child) && !inTables.has(child)) parts.push(...read(child, within));
      if (!isText(child) || !isRead) continue;
      parts.push({ ...words(child.data, keepsLines(style)), transform: style.textTransform });
      if (drawn.at(-1) !== element && child.data.trim()) drawn.push(element);
    }
    return parts;
  };

  /** @param {import("../dom/tables.js").Row} row @returns {ReadRow} */
  const readRow = ({ cells, isHead, elements: [{ parentElement: section }] }) =>
    ({ isHead, section, cells: cells.map(({ element, ...place }) => ({ parts: read(element), ...place })) });

  // What else is in it, such as a caption, comes first.
  /** @param {Element} element @param {Around & { style: Style }} within @returns {Part[]} */
  const readTable = (element, within) => {
    const head = loneHead?.drawn === drawn.length ? loneHead : null;
    const shown = rowsOf(element).filter(row => !inTables.has(row.cells[0].element));  // an outer table has those
    for (const row of shown) for (const cell of row.cells) inTables.add(cell.element);
    const others = readChildren(element, within), live = shown.map(readRow);
    // Rows with nothing in them hold the room of those that are not drawn, or the widths of a head.
    const rows = (gathered.get(element) ?? live).filter(row => row.cells.some(cell => hasContent(cell.parts)));
    if (!rows.length) return others;
    const table = tableOf(rows), width = (table.head ?? table.rows[0]).length;
    // A head that stays in view while the rows scroll is often a table of its own.
    if (head && !table.head && head.table.head?.length === width) {
      Object.assign(head.table, { rows: table.rows });
      return others;
    }
    if (!table.head && shown.length && isBold(shown[0])) table.head = table.rows.shift() ?? null;
    loneHead = table.rows.length ? null : { table, drawn: drawn.length };
    return [...others, table];
  };

  /** @param {Element} element @param {Style} style @param {Around} around @returns {Part[]} */
  const readContent = (element, style, around) => {
    const clipper = clipperOf(element, style, around.clipper), within = { style, clipper, inCode: around.inCode };
    const isDrawn = !clipper && style.visibility === "visible";
    if (!isDrawn && (NO_TEXT.test(tagOf(element)) || texs.has(element))) return [];
    const replaced = isDrawn ? readReplaced(/** @type {Control} */ (element)) : null;
    if (replaced && tagOf(element) !== "br" || isDrawn && tagOf(element) === "svg") drawn.push(element);
    if (replaced || style.contentVisibility === "hidden") return replaced ?? [];
    if (isDrawn && /auto|scroll/.test(style.overflow)) scrollers.push(element);
    if (!around.inCode && isListing(element, style)) {
      const code = asText(readChildren(element, { ...within, inCode: true }));
      return code.trim() ? [{ kind: "code", code, language: languageOf(element) }] : [];
    }
    if (!clipper && !around.inCode && isTable(element)) return readTable(element, within);
    const live = readChildren(element, within);
    return gathered.get(element)?.flatMap(row => row.cells.map(cell => group(cell.parts, "\n"))) ?? live;
  };

  /** @param {Element} element @param {Around} around @returns {Part[]} */
  const read = (element, around = OUTERMOST) => {
    const style = getComputedStyle(element);
    if (isHidden(element, style) || isLineNumber(element, style, around.inCode)) return [];
    const parts = readContent(element, style, around), gap = gapAround(element, style, around);
    if (around.inCode) return inListing(element, style, group(parts, gap));
    const marks = parts.length ? marksOf(element, style, around.style) : [];
    const start = matches(element, "ol[start]") ? /^\d{1,9}$/.exec(attribute(element, "start") ?? "")?.[0] : undefined;
    const isScript = marks.some(mark => /^su[pb]$/.test(mark.name));
    return [{ kind: "group", parts, gap: isScript && gap === " " ? "" : gap, marks, block: blockOf(element), start }];
  };

  return { read, readRow, frames, drawn, scrollers, awaited };
};

module.exports = { absolute, hasContent, makeReader };
