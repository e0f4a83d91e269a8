// What is rendered under `root`, as lines. A control gets the attribute capd="eN", which makes its selector.
// A number among the lines stands for the content of that one of `frames`. `cut` says that some content is not drawn.
(root, next, room, behindHeading) => {
  const NAME = 200, VALUE = 1000, LINES_VALUE = 20000;  // the most characters of each
  const RESTYLED = "input:is([type=checkbox], [type=radio], [type=file])";
  const lines = [], frames = [], marks = new Set(), offered = new Set(), first = next;
  const panels = [];  // each scroller, with what is drawn in it and the lines that describe it
  let text = "", verbatim = false, prefix = "", lastName = null, layers = [], cut = false;

  const short = (words, length = NAME) => words.length > length ? words.slice(0, length) + "…" : words;
  const add = line => { lines.push(line); room -= line.length; lastName = null; };
  const isSameLabel = (a, b) => typeof a === "string" && a.replace(/^- |\s*[:*]+$/g, "") === b?.replace(/\s*[:*]+$/, "");
  const flush = () => {
    const line = verbatim ? text.trimEnd() : tidy(text).replace(/^(\| ?)+|( ?\|)+$/g, "");
    if (line && !isSameLabel(line, lastName)) add(prefix + line);
    if (line) prefix = "";
    text = "";
    verbatim = false;
  };
  const addText = (data, { whiteSpaceCollapse }) => {
    const keepsSpaces = /^(preserve|break-spaces)$/.test(whiteSpaceCollapse);
    (whiteSpaceCollapse === "collapse" ? [data] : data.split("\n")).forEach((part, index, all) => {
      if (index && keepsSpaces && index > 1 && !all[index - 1] && lines.at(-1)) add("");
      if (index) flush();
      if (keepsSpaces && part && !verbatim) text = text.trimStart().replace(/^\| /, "");
      verbatim ||= keepsSpaces && !!part;
      text += keepsSpaces ? part : part.replace(/\s+/g, " ");
    });
  };
  const selectorOf = element => {
    // It keeps its mark from one snapshot to the next, unless that came with a copy of another element.
    let mark = element.getAttribute("capd");
    if (!offered.has(element) && (!/^e\d+$/.test(mark) || mark.slice(1) >= first || marks.has(mark))) {
      element.setAttribute("capd", mark = `e${next++}`);
    }
    marks.add(mark);
    offered.add(element);
    return `[capd=${mark}]`;
  };

  const targetOf = link => {
    const url = URL.parse(link?.getAttribute("href") ?? "#", document.baseURI);
    if (!url || url.protocol === "javascript:" || /^#?$/.test(link?.getAttribute("href") ?? "")) return "";
    if (url.origin !== location.origin || url.origin === "null") return url.href;
    return url.pathname + url.search === location.pathname + location.search && url.hash || url.pathname + url.search + url.hash;
  };
  const valueOf = field => {
    if (field.type === "password") return field.value && "•••";
    if (field.type === "file") return [...field.files].map(file => file.name).join(" | ");
    if (field.localName === "select") return [...field.selectedOptions].map(option => tidy(option.label)).join(" | ");
    if (field.isContentEditable) return editedText(field);
    if (isField(field)) return /^(button|checkbox|radio|switch)$/.test(roleOf(field)) ? "" : field.value;
    return field.ariaValueText ?? field.ariaValueNow ?? (field.role === "combobox" && labelOf(field) ? tidy(field.innerText) : "");
  };
  const statesOf = (element, name, value, seen) => {
    const states = [], is = state => element.getAttribute(`aria-${state}`) === "true";
    const target = targetOf(element.matches("a[href]") ? element : element.role && element.querySelector(":scope > a[href]"));
    if (seen?.length > 1 && !name.toLowerCase().includes(seen.toLowerCase()) && seen !== value) states.push(`text: ${seen}`);
    if (target && target !== name) states.push(`to: ${short(target)}`);
    if (value && value !== name || element.localName === "select") states.push(`value: ${short(value, VALUE)}`);
    if (element.localName === "select") {
      const labels = [...element.options].map(option => tidy(option.label)).join(" | ");
      states.push(`options: ${short(labels, VALUE)}${labels.length > VALUE ? ` ${element.options.length} in all` : ""}`);
    }
    if (element.checked || is("checked")) states.push("checked");
    if (is("selected") || is("pressed")) states.push("selected");
    if (is("expanded") || element.matches("details[open] > summary")) states.push("expanded");
    if (element.matches(":disabled") || is("disabled")) states.push("disabled");
    if (is("invalid")) states.push("invalid");
    return states.length ? ` (${states.join("; ")})` : "";
  };
  // `seen` are the words on it, which its name may not repeat.
  const offer = (element, name, seen) => {
    flush();
    if (isField(element) && isSameLabel(lines.at(-1), name)) lines.pop();  // its caption
    const value = valueOf(element) ?? "", hasLines = value.includes("\n") && isField(element);
    const heading = prefix.startsWith("#") ? prefix : "";
    const states = statesOf(element, isField(element) ? null : name, hasLines ? "" : value, seen);
    add(`${heading}${selectorOf(element)} ${roleOf(element)}${name && ": " + short(name)}${states}`);
    if (hasLines) ["```", ...short(value, LINES_VALUE).split("\n"), "```"].forEach(add);
    if (element.querySelector(".cm-gap")) addCut("the editor draws only the lines that are near the screen");
    prefix = "";
    lastName = isField(element) ? name : null;
  };
  const addCut = why => {
    add(`… cut: ${why}`);
    cut = true;
  };

  const titleIn = element => tidy(element.querySelector("[title]")?.getAttribute("title"));
  const isControl = element => element.matches(CONTROLS);
  const looksClickable = (element, style, parentStyle) => !element.matches("html, body, label:has(input)")
    && (style.cursor === "pointer" && parentStyle?.cursor !== "pointer" || element.hasAttribute("onclick"));
  // Returns what holds for the control's children, or null if they are not to be visited.
  const visitControl = (element, around) => {
    if (offered.has(element)) return null;
    if (isField(element)) {
      offer(element, nameOf(element));
      return null;
    }
    const inner = allIn(element, CONTROLS).filter(isVisible);
    const ownWords = tidy(wordsIn(element, isControl, true)), allWords = ownWords || tidy(wordsIn(element, null, true));
    // A wrapper is left to the control in it, unless it has a role of its own to tell.
    if (inner.length && !ownWords && (!isControl(element) || inner.some(isField) || inner.length > 1)) return around;
    if (inner.length === 1 && isField(inner[0]) && /box$/.test(element.role)) return around;
    const isLong = allWords.length > NAME;
    const name = labelOf(element) || (isLong ? "" : allWords || nameOf(element) || inner.map(nameOf)[0] || titleIn(element));
    const repeats = around.control !== undefined && (name === around.control || !name && !isLong);
    if (!repeats) offer(element, name, !isLong && !inner.length && tidy(element.innerText));
    return { ...around, named: !isLong, control: inner.length === 1 && !ownWords ? name : undefined };
  };
  const visitFrame = (element, around) => {
    if (!element.offsetWidth || !element.offsetHeight) return;
    flush();
    add(tidy(`frame: ${short(element.title || element.name || element.src)}`));
    if (around.usable) lines.push(frames.push(element) - 1);
  };
  const visitCodeEditor = editor => {
    const field = editor.querySelector(".native-edit-context") ?? editor.querySelector("textarea");
    const drawn = [...editor.querySelectorAll(".view-line, .ace_line, .CodeMirror-line")]
      .filter(line => !line.closest(".CodeMirror-measure")).sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top);
    flush();
    add(`${selectorOf(editor)} textbox: ${field && labelOf(field) || "code editor"}`);
    ["```", ...drawn.map(editedText), "```"].forEach(add);
  };
  const openPanel = element => {
    flush();
    const end = element.scrollHeight - element.clientHeight, name = labelOf(element);
    add(`${selectorOf(element)} panel${name && ": " + short(name)} (scrolls; at ${Math.round(element.scrollTop)} of ${end} px)`);
    return { element, drawn: [] };
  };
  const closePanel = panel => {
    flush();
    panels.push({ ...panel, line: lines.push(null) - 1 });
  };

  // Out of sight for good: in a box of no size that clips, or moved off the screen.
  const isOutOfSight = (element, style, clipper) => {
    const { position } = style;
    if (clipper && position !== "fixed" && (position !== "absolute" || getComputedStyle(clipper).position !== "static")) return clipper;
    if (element.matches("html, body") || style.display === "inline" || style.display === "contents") return null;
    if (position === "absolute" && Math.min(parseFloat(style.left), parseFloat(style.top)) <= -999) return element;
    if (position !== "fixed" && style.overflow === "visible" && style.clip === "auto") return null;
    const box = element.getBoundingClientRect();
    if (position === "fixed" && box.width && box.height
      && (box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight)) return element;
    return (style.overflow !== "visible" || style.clip !== "auto") && (box.width <= 1 || box.height <= 1) ? element : null;
  };

  // `around` is what the ancestors decide. `named`: the words here are in the name of a control already.
  const visit = (node, parentStyle, around) => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (around.clipper || parentStyle.visibility !== "visible") return;
      if (node.data.trim()) around.panel.drawn.push(parentOf(node));
      if (!around.named) addText(node.data, parentStyle);
      return;
    }
    if (node.nodeType !== Node.ELEMENT_NODE || room < 0 || parentStyle && layers.includes(node)) return;
    const style = getComputedStyle(node), tag = node.localName;
    if (style.display === "none" || style.contentVisibility === "hidden") return;
    if (node.matches("script, style, noscript, audio, svg :is(title, desc, defs), .cm-gutters")) return;
    const clipper = isOutOfSight(node, style, around.clipper), usable = around.usable && !node.inert;
    if (clipper !== around.clipper || usable !== around.usable) around = { ...around, clipper, usable };
    const visible = style.visibility === "visible" && !clipper;
    const isPainted = style.backgroundImage !== "none" || style.backgroundColor !== "rgba(0, 0, 0, 0)";
    if (visible && (node.matches("img, svg, canvas, video, iframe, input, textarea, select") || isPainted && !node.firstElementChild)) {
      around.panel.drawn.push(node);
    }
    if (tag === "iframe" || tag === "frame") return visible && visitFrame(node, around);
    if (tag === "canvas" || tag === "video") {
      if (visible && !around.named && node.offsetWidth >= 200 && node.offsetHeight >= 100) {
        flush();
        add(`${tag}: ${short(labelOf(node)) || "only a screenshot shows it"}`);
      }
      return;
    }
    if (visible && usable && node.matches(CODE_EDITORS) && !node.matches(".cm-editor")) return visitCodeEditor(node);

    const heading = /^h[1-6]$/.test(tag);
    const isBlock = tag === "br" || !/^(inline|contents|table-cell|ruby)/.test(style.display);
    if (isBlock) flush();
    if (heading) prefix = "#".repeat(tag[1]) + " ";
    else if (tag === "li") prefix = "- ";
    else if (style.display === "table-cell") text += " | ";

    const labelled = tag === "label" && node.control;
    // An input that something else draws is itself shrunk to a dot, or sits in one.
    const isRestyled = clipper && style.visibility === "visible" && node.matches(`${RESTYLED}, [type=range], input[role=combobox]`)
      && (clipper === node || clipper === node.parentElement && clipper.offsetWidth <= 1 && clipper.offsetHeight <= 1);
    if (labelled && visible && usable && (labelled.matches(RESTYLED) || isVisible(labelled) && labelled.ariaHidden !== "true")) {
      if (labelled.matches(RESTYLED)) visitControl(labelled, around);
      around = { ...around, named: true };
    } else if (usable && (isRestyled || visible && (isControl(node) || !around.named && looksClickable(node, style, parentStyle)))) {
      around = visitControl(node, around);
    } else if (isField(node)) {
      around = node.isContentEditable ? around : null;
    } else if (visible && !around.named && tag === "img" && tidy(node.alt)) {
      text += ` image: ${short(tidy(node.alt))} `;
    }
    if (around) {
      const isPanel = visible && usable && /auto|scroll/.test(style.overflowY) && scrolls(node)
        && node.clientHeight >= 40 && node.scrollHeight - node.clientHeight >= 20;
      if (isPanel) around.panel.drawn.push(node);
      const inside = isPanel ? { ...around, panel: openPanel(node) } : around;
      for (const child of childrenOf(node)) visit(child, style, inside);
      if (isPanel) closePanel(inside.panel);
    }
    if (isBlock) flush();
    if (heading || tag === "li") prefix = "";
  };

  const isPage = root === document.documentElement, page = { element: document.scrollingElement, drawn: [] };
  const { dialogs, blocking } = isPage ? overlays() : { dialogs: [], blocking: false };
  const start = { named: false, usable: true, clipper: null, panel: page };
  layers = dialogs;
  for (const dialog of dialogs) {
    const name = dialog.hasAttribute("aria-labelledby") ? "" : labelOf(dialog);  // or its heading follows anyway
    add(`dialog${name && ": " + short(name)}`);
    visit(dialog, null, { ...start, panel: { drawn: [] } });
    flush();
  }
  if (blocking || dialogs.length) add(blocking ? behindHeading : "the page:");
  visit(root, null, { ...start, usable: !blocking });
  if (isPage && page.element) closePanel(page);
  flush();
  // Measured last, since each new mark makes the next measurement cost a restyle.
  for (const { element, drawn, line } of panels) {
    if (!isVirtual(element, drawn)) continue;
    const scroller = element === page.element ? "the page" : selectorOf(element);
    lines[line] = `… cut: this list is virtual, so only rows near the screen exist; scroll ${scroller} for others`;
    cut = true;
  }
  return { lines: lines.filter(line => line !== null), frames, next, cut };
}
