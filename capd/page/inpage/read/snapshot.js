// What is rendered under `root`, as lines. A control gets the attribute capd="eN", which makes its selector.
// A number among the lines stands for the content of that `frame`. `cut` says that some is not drawn.
const { CODE_EDITORS, CONTROLS, isField, isPutAway, labelOf, nameOf, roleOf } = require("../dom/controls.js");
const { markOf } = require("../dom/marks.js");
const { attribute, boxOf, isElement, isText, matches, own, tagOf } = require("../dom/native.js");
const { overlays } = require("../dom/overlays.js");
const { hiddenHeight, isFrame, isVirtual, pageScroller, scrolls } = require("../dom/panels.js");
const { GRIDS, rowsOf } = require("../dom/tables.js");
const { tidy } = require("../dom/strings.js");
const { isBlock, isLigature, showsText, wordsIn } = require("../dom/text.js");
const { allIn, childrenOf, focusedElement, parentOf, shadowOf } = require("../dom/tree.js");
const { clipperOf, hasColour, isVisible, letThrough } = require("../dom/visibility.js");
const { MOST, drawnCode, hintOf, short, statesOf, valueOf } = require("./states.js");

/**
 * @typedef {import("../dom/tables.js").Row} Row
 * @typedef {{ element: Element, drawn: Element[] }} Panel
 * @typedef {object} Around What an element's ancestors have decided.
 * @property {boolean} named The words here are in the name of a control already.
 * @property {string} [control] The name of a control that only wraps another.
 * @property {boolean} usable Nothing blocks the controls here.
 * @property {Element | null} clipper The ancestor that keeps all this out of sight.
 * @property {Panel} panel The scroller that it is in.
 * @property {Row[]} [rows] Those of the grid that it is in, if they are still to be written.
 * @property {boolean} [inCell] It is in a grid's cell, so it stays on that row's line.
 */

/** @param {Element} root @param {number} next @param {number} room @param {string} behindHeading */
const snapshot = (root, next, room, behindHeading) => {
  const RESTYLED = "input:is([type=checkbox], [type=radio], [type=file])";
  const PICTURES = "img, svg, canvas, video, iframe, input, textarea, select";
  /** @type {(string | number | null)[]} */
  const lines = [];
  /** @type {Element[]} */
  const frames = [];
  /** @type {Map<Element, Row>} */
  const gridRows = new Map();
  const offered = new Set();
  /** @type {(Panel & { line: number })[]} */
  const panels = [];  // each scroller, with what is drawn in it, and the place of its last line
  let text = "", verbatim = false, prefix = "", cut = false;
  /** @type {string | null} */
  let lastField = null;

  // Writing lines

  /** @param {string} line */
  const add = line => {
    lines.push(line);
    room -= line.length;
    lastField = null;
  };
  /** @param {string[]} code */
  const addCode = code => ["```", ...code, "```"].forEach(add);
  /** @param {string} why */
  const cutLine = why => {
    cut = true;
    return `… cut: ${why}`;
  };
  /** @param {string} caption */
  const bare = caption => caption.replace(/^- |\s*[:*]+$/g, "");
  /** @param {unknown} line @param {string | null} name */
  const isCaption = (line, name) => typeof line === "string" && !!name && bare(line) === bare(name);
  const flush = () => {
    const line = verbatim ? text.trimEnd() : tidy(text).replace(/^(\| ?)+|( ?\|)+$/g, "");
    if (line && !isCaption(line, lastField)) add(prefix + line);
    if (line) prefix = "";
    text = "";
    verbatim = false;
  };
  /** @param {string} data @param {Style} style */
  const addText = (data, { whiteSpaceCollapse }) => {
    const keepsSpaces = /^(preserve|break-spaces)$/.test(whiteSpaceCollapse);
    (whiteSpaceCollapse === "collapse" ? [data] : data.split("\n")).forEach((part, index, all) => {
      if (index > 1 && keepsSpaces && !all[index - 1] && lines.at(-1)) add("");
      if (index) flush();
      if (keepsSpaces && part && !verbatim) text = text.trimStart().replace(/^\| /, "");
      verbatim ||= keepsSpaces && !!part;
      text += keepsSpaces ? part : part.replace(/\s+/g, " ");
    });
  };
  /** @param {Element} element */
  const selectorOf = element => {
    offered.add(element);
    return `[capd=${markOf(element, () => `e${next++}`)}]`;
  };
  /** @param {string} kind @param {string} name */
  const titled = (kind, name) => name ? `${kind}: ${short(name)}` : kind;
  /** @param {Element} control @param {string} name @param {string} [seen] */
  const offer = (control, name, seen) => {
    flush();
    if (isField(control) && isCaption(lines.at(-1), name)) lines.pop();
    const value = valueOf(/** @type {Control} */ (control)) ?? "";
    const hasLines = isField(control) && value.includes("\n");
    const hasRole = !/^(presentation|none|clickable)$/.test(roleOf(control));
    const role = hasRole ? roleOf(control) : isGrip(control, getComputedStyle(control)) ? "draggable" : "clickable";
    const states = statesOf(/** @type {Control} */ (control), { name, value: hasLines ? "" : value, seen });
    add(`${prefix.startsWith("#") ? prefix : ""}${selectorOf(control)} ${titled(role, name)}${states}`);
    if (hasLines) addCode(short(value, MOST.lines).split("\n"));
    if (control.querySelector(".cm-gap")) add(cutLine("the editor draws only the lines near the screen"));
    prefix = "";
    lastField = isField(control) ? name : null;
  };

  // Visiting one kind of element

  /** @param {Element} element */
  const isControl = element => matches(element, CONTROLS);
  // Returns `around` for the control's children, or null if they are not to be visited.
  /** @param {Element} element @param {Around} around */
  const visitControl = (element, around) => {
    if (offered.has(element)) return null;
    if (isField(element)) {
      if (!isPutAway(element) || element === focusedElement()) offer(element, nameOf(element));
      return null;
    }
    const inner = element.firstElementChild || shadowOf(element) ? allIn(element, CONTROLS).filter(isVisible) : [];
    const ownWords = tidy(wordsIn(element, each => isControl(each) || isLigature(each), true))
      || tidy(wordsIn(element, isControl, true));
    const words = ownWords || tidy(wordsIn(element, null, true)), isLong = words.length > MOST.name;
    // A wrapper is left to the control in it, unless it has a role of its own to tell.
    if (inner.length && !ownWords && (!isControl(element) || inner.some(isField) || inner.length > 1)) return around;
    if (inner.length === 1 && isField(inner[0]) && /box$/.test(attribute(element, "role") ?? "")) return around;
    if (element.role === "combobox" && inner.some(each => matches(each, "input[role=combobox]"))) return around;
    const label = labelOf(element);
    const isIcon = [element, ...own(element, "children")]
      .some(each => isLigature(each) && tidy(each.textContent) === words);
    const name = label || (isLong ? "" : words || nameOf(element) || inner.map(nameOf)[0] || hintOf(element));
    const repeats = around.control !== undefined && (name === around.control || !words && !label);
    const seen = isLong || !label || isIcon ? "" : inner.length ? ownWords : tidy(element.innerText);
    if (!repeats) offer(element, name, seen);
    return { ...around, named: !isLong, control: inner.length === 1 && !ownWords ? name : undefined };
  };
  /** @param {HTMLIFrameElement} frame @param {Around} around */
  const visitFrame = (frame, around) => {
    if (!frame.offsetWidth || !frame.offsetHeight) return;
    flush();
    add(tidy(`frame: ${short(frame.title || frame.name || frame.src)}`));
    if (around.usable) lines.push(frames.push(frame) - 1);
  };
  /** @param {Element} drawing */
  const visitDrawing = drawing => {
    if (drawing.offsetWidth < 200 || drawing.offsetHeight < 100) return;
    flush();
    add(titled(tagOf(drawing), labelOf(drawing) || "only a screenshot shows it"));
    for (const table of drawing.querySelectorAll("table")) {  // a grid that is drawn keeps its text here
      for (const row of table.rows) add([...row.cells].map(cell => tidy(cell.textContent)).join(" | "));
      if (Number(table.ariaRowCount) > table.rows.length) add(cutLine(`this grid has ${table.ariaRowCount} rows`));
    }
  };
  /** @param {Element} editor */
  const visitCodeEditor = editor => {
    const code = drawnCode(editor);
    flush();
    add(`${selectorOf(editor)} textbox: code editor`);
    addCode(code.lines);
    if (code.hasMore) add(cutLine("the editor draws only the lines near the screen"));
  };
  /** @param {Element} element @param {Style} style @param {Around} around */
  const visitChildren = (element, style, around) => {
    for (const child of childrenOf(element)) visit(child, style, around);
  };
  /** @param {Element} element @param {Style} style @param {Around} around */
  const visitPanel = (element, style, around) => {
    const panel = { element, drawn: [] }, end = hiddenHeight(element);
    flush();
    const position = `(scrolls; at ${Math.round(element.scrollTop)} of ${end} px)`;
    add(`${selectorOf(element)} ${titled("panel", labelOf(element))} ${position}`);
    around.panel.drawn.push(element);
    visitChildren(element, style, { ...around, panel });
    endPanel(panel);
  };
  // A grid's first row in the document stands for all of its head, or all of its body, in the order shown.
  /** @param {Row} first @param {Around} around */
  const visitRows = (first, around) => {
    const rows = around.rows ?? [], alike = rows.filter(row => row.isHead === first.isHead);
    rows.splice(0, rows.length, ...rows.filter(row => row.isHead !== first.isHead));
    for (const { elements: [element], cells } of alike) {
      const style = getComputedStyle(element), isOffered = around.usable && looksClickable(element, style, null);
      flush();
      if (isOffered) add(`${selectorOf(element)} row`);
      for (const cell of cells) {
        text += " | ";
        visit(cell.element, style, { ...around, inCell: true });
      }
      flush();
    }
  };
  /** @param {Panel} panel */
  const endPanel = panel => {
    flush();
    panels.push({ ...panel, line: lines.push(null) - 1 });
  };

  // The walk

  /** @param {Element} element @param {Style} style @param {Style | null} parentStyle */
  const looksClickable = (element, style, parentStyle) => !matches(element, "html, body, label:has(input)")
    && (style.cursor === "pointer" && parentStyle?.cursor !== "pointer" || element.hasAttribute("onclick"));
  /** @param {Element} element @param {Style} style */
  const isGrip = (element, style) => /^(move|grab)$/.test(style.cursor) || attribute(element, "draggable") === "true";
  // Not a board or a map that pans, whose parts are to be listed.
  /** @param {Element} element @param {Style} style @param {Style | null} parentStyle */
  const looksDraggable = (element, style, parentStyle) => isGrip(element, style)
    && (style.cursor !== parentStyle?.cursor || element.hasAttribute("draggable")) && element.offsetHeight < 200
    && allIn(element, "*").every(each => !matches(each, `${CONTROLS}, [draggable=true], canvas, iframe, td`)
      && getComputedStyle(each).cursor !== "pointer");
  // An input that something else draws is itself shrunk to a dot, or sits in one.
  /** @param {Element} element @param {Style} style @param {Element | null} clipper */
  const isShrunk = (element, style, clipper) => !!clipper && style.visibility === "visible"
    && matches(element, `${RESTYLED}, [type=range], input[role=combobox]`)
    && (clipper === element || clipper === element.parentElement && clipper.offsetWidth * clipper.offsetHeight === 1);
  // A slide or a month that a widget keeps ready beside the one that it shows.
  /** @param {Element} element */
  const isInTheWings = element => attribute(element, "aria-hidden") === "true" && element.offsetWidth >= 100
    && letThrough(element, boxOf(element)).width < 2;
  // Returns `around` for the element's children, or null if they are not to be visited.
  /**
   * @param {Element} element
   * @param {Style} style
   * @param {Style | null} parentStyle
   * @param {Around} around
   * @param {boolean} visible
   */
  const visitOwn = (element, style, parentStyle, around, visible) => {
    const field = visible && around.usable && tagOf(element) === "label" && element.control;
    if (field && (matches(field, RESTYLED) || isVisible(field) && field.ariaHidden !== "true")) {
      if (matches(field, RESTYLED)) visitControl(field, around);
      return { ...around, named: true };
    }
    const takesInput = visible
      ? isControl(element)
        || !around.named && (looksClickable(element, style, parentStyle) || looksDraggable(element, style, parentStyle))
      : isShrunk(element, style, around.clipper);
    if (takesInput && around.usable) return visitControl(element, around);
    if (visible && !around.named && tagOf(element) === "img" && tidy(element.alt)) {
      text += ` image: ${short(tidy(element.alt))} `;
    }
    return matches(element, "input, select, textarea") ? null : around;
  };
  /** @param {Node} node @param {Style | null} parentStyle @param {Around} around */
  const visit = (node, parentStyle, around) => {
    if (isText(node)) {
      if (around.clipper || !parentStyle || !showsText(parentStyle)) return;
      const parent = node.parentElement ?? parentOf(node);
      if (parent && node.data.trim()) around.panel.drawn.push(parent);
      if (!around.named) addText(node.data, parentStyle);
      return;
    }
    if (!isElement(node) || room < 0 || parentStyle && dialogs.includes(node)) return;
    const style = getComputedStyle(node), tag = tagOf(node);
    if (style.display === "none" || style.contentVisibility === "hidden") return;
    if (matches(node, "script, style, noscript, audio, svg :is(title, desc, defs), .cm-gutters")) return;
    if (isInTheWings(node)) return;
    const clipper = clipperOf(node, style, around.clipper), usable = around.usable && !own(node, "inert");
    if (clipper !== around.clipper || usable !== around.usable) around = { ...around, clipper, usable };
    const visible = style.visibility === "visible" && !clipper;
    if (visible && (matches(node, PICTURES) || !node.firstChild && hasColour(style))) around.panel.drawn.push(node);

    const row = gridRows.get(node);
    if (row) return visitRows(row, around);
    if (visible && tag !== "table" && matches(node, GRIDS)) {
      around = { ...around, rows: rowsOf(node), inCell: false };
      for (const each of around.rows ?? []) for (const element of each.elements) gridRows.set(element, each);
    }
    if (isFrame(node)) return visible && visitFrame(/** @type {HTMLIFrameElement} */ (node), around);
    if (tag === "canvas" || tag === "video") return visible && !around.named && visitDrawing(node);
    if (visible && usable && matches(node, CODE_EDITORS) && !matches(node, ".cm-editor")) return visitCodeEditor(node);

    const isHeading = /^h[1-6]$/.test(tag);
    const isInChart = !!node.ownerSVGElement;  // its labels share a line
    const isApart = tag === "br" || !isInChart && isBlock(style) && style.display !== "table-cell";
    const breaksLine = isApart && !around.inCell;
    if (isApart && around.inCell || isInChart && tag === "text") text += " ";
    if (breaksLine) flush();
    if (isHeading) prefix = "#".repeat(Number(tag[1])) + " ";
    else if (tag === "li") prefix = "- ";
    else if (style.display === "table-cell" && !around.inCell) text += " | ";
    const inside = visitOwn(node, style, parentStyle, around, visible);
    const isPanel = visible && usable && /auto|scroll/.test(style.overflowY) && scrolls(node)
      && node.clientHeight >= 40 && hiddenHeight(node) >= 20;
    if (inside) (isPanel ? visitPanel : visitChildren)(node, style, inside);
    if (breaksLine) flush();
    if (isHeading || tag === "li") prefix = "";
  };

  const isPage = root === document.documentElement, page = { element: pageScroller(), drawn: [] };
  const { dialogs, blocking } = isPage ? overlays() : { dialogs: [], blocking: false };
  const start = { named: false, usable: true, clipper: null, panel: page };
  for (const dialog of dialogs) {
    const name = labelOf(dialog);
    /** @param {string} words */
    const packed = words => words.replace(/\s/g, "");
    add(titled("dialog", packed(dialog.textContent).includes(packed(name)) ? "" : name));
    visit(dialog, null, { ...start, panel: { element: dialog, drawn: [] } });
    flush();
  }
  if (blocking || dialogs.length) add(blocking ? behindHeading : "the page:");
  visit(root, null, { ...start, usable: !blocking });
  if (isPage) endPanel(page);
  flush();
  // Measured last, since each new mark makes the next measurement cost a restyle.
  for (const { element, line } of panels.filter(panel => isVirtual(panel.element, panel.drawn))) {
    const scroller = element === page.element ? "the page" : selectorOf(element);
    lines[line] = cutLine(`this list is virtual, so only rows near the screen exist; scroll ${scroller} for others`);
  }
  return {
    result: () => [lines.filter(line => line !== null), next, cut],
    /** @param {number} index */
    frame: index => frames[index],
  };
};

module.exports = { snapshot };
