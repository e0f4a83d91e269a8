// What is rendered under `root`, as lines. A control gets the attribute capd="eN", which makes its selector.
// A number among the lines stands for the content of that one of `frames`.
(root, next, room) => {
  const CONTROLS = `a[href], button, input, select, textarea, summary, [contenteditable]:not([contenteditable=false]),
    ${["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
      "option", "combobox", "textbox", "searchbox", "slider"].map(role => `[role=${role}]`).join(", ")}`;
  const ROLES = { a: "link", button: "button", summary: "button", select: "select", textarea: "textbox" };
  const INPUT_ROLES = { text: "textbox", submit: "button", reset: "button", image: "button" };
  const lines = [], frames = [], marked = new Set(), first = next;
  let text = "", prefix = "";

  const tidy = words => String(words ?? "").replace(/\s+/g, " ").trim();
  const short = (words, length = 200) => words.length > length ? words.slice(0, length) + "…" : words;
  const add = line => { lines.push(line); room -= line.length; };
  const flush = () => {
    const line = tidy(text).replace(/^\| ?| ?\|$/g, "");
    if (line) { add(prefix + line); prefix = ""; }
    text = "";
  };
  const childrenOf = element => {
    if (element.matches("details:not([open])")) return element.querySelectorAll(":scope > summary");
    const assigned = element.localName === "slot" ? element.assignedNodes() : [];
    return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
  };
  const wordsIn = (node, except) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node === except) return "";
    const { display } = getComputedStyle(node);
    if (display === "none" && node.localName !== "title") return "";
    const words = node.getAttribute("aria-label") ?? node.getAttribute("alt")
      ?? [...childrenOf(node)].map(child => wordsIn(child, except)).join("");
    return display === "inline" && node.localName !== "br" ? words : ` ${words} `;
  };
  const isField = element => element.matches("input, select, textarea") || element.isContentEditable;
  const roleOf = element => element.getAttribute("role") ?? ROLES[element.localName]
    ?? (element.localName === "input" ? INPUT_ROLES[element.type] ?? element.type
      : element.isContentEditable ? "textbox" : "clickable");
  const nameOf = element => {
    const labelledBy = tidy(element.getAttribute("aria-labelledby")).split(" ");
    return [
      labelledBy.map(id => id && element.getRootNode().getElementById(id)?.textContent).join(" "),
      element.getAttribute("aria-label"),
      [...element.labels ?? []].map(label => wordsIn(label, element)).join(" "),
      isField(element)
        ? roleOf(element) === "button" && (element.alt || element.value || element.type) || ""
        : wordsIn(element),
      ...["placeholder", "title", "name"].map(name => element.getAttribute(name)),
    ].map(tidy).find(Boolean) ?? "";
  };
  const statesOf = element => {
    const states = [], is = name => element.getAttribute(`aria-${name}`) === "true";
    if (element.localName === "select") {
      const names = options => [...options].map(option => tidy(option.label)).join(" | ");
      states.push(`value: ${names(element.selectedOptions)}`, `options: ${short(names(element.options), 1000)}`);
    } else if (isField(element) && !["button", "checkbox", "radio"].includes(roleOf(element))) {
      const value = tidy(element.value ?? element.innerText);
      if (value) states.push(`value: ${element.type === "password" ? "•••" : short(value, 1000)}`);
    }
    if (element.checked || is("checked")) states.push("checked");
    if (is("selected") || is("pressed")) states.push("selected");
    if (is("expanded") || element.matches("details[open] > summary")) states.push("expanded");
    if (element.matches(":disabled") || is("disabled")) states.push("disabled");
    return states.length ? ` (${states.join("; ")})` : "";
  };
  const selectorOf = element => {
    // It keeps its mark from one snapshot to the next, unless that came with a copy of another element.
    let mark = element.getAttribute("capd");
    if (!/^e\d+$/.test(mark) || mark.slice(1) >= first || marked.has(mark)) {
      element.setAttribute("capd", mark = `e${next++}`);
    }
    marked.add(mark);
    return `[capd=${mark}]`;
  };
  const looksClickable = (element, style, parentStyle) =>
    (style.cursor === "pointer" && parentStyle?.cursor !== "pointer" || element.hasAttribute("onclick"))
    && !element.matches("html, body") && !element.control?.checkVisibility() && !element.querySelector(CONTROLS);

  // With `named`, the words here are already in the name of a control around them.
  const visit = (node, parentStyle, named) => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (named || parentStyle.visibility !== "visible") return;
      const [start, ...rest] = parentStyle.whiteSpace.startsWith("pre") ? node.data.split("\n") : [node.data];
      text += start;
      for (const line of rest) { flush(); text = line; }
      return;
    }
    if (node.nodeType !== Node.ELEMENT_NODE || room < 0) return;
    const style = getComputedStyle(node), tag = node.localName, visible = style.visibility === "visible";
    if (style.display === "none" || style.contentVisibility === "hidden") return;
    if (node.matches("script, style, noscript, video, audio, canvas, svg :is(title, desc, defs)")) return;
    if (tag === "iframe" || tag === "frame") {
      if (!visible || !node.offsetWidth || !node.offsetHeight) return;
      flush();
      add(tidy(`frame: ${short(node.title || node.name || node.src)}`));
      lines.push(frames.push(node) - 1);
      return;
    }
    const heading = /^h[1-6]$/.test(tag);
    const isBlock = tag === "br" || !/^(inline|contents|table-cell|ruby)/.test(style.display);
    if (isBlock) flush();
    if (heading) prefix = "#".repeat(tag[1]) + " ";
    else if (tag === "li") prefix = "- ";
    else if (style.display === "table-cell") text += " | ";
    if (visible && (node.matches(CONTROLS) || !named && looksClickable(node, style, parentStyle))) {
      flush();
      const name = nameOf(node);
      const heading = prefix.startsWith("#") ? prefix : "";
      add(`${heading}${selectorOf(node)} ${roleOf(node)}${name && ": " + short(name)}${statesOf(node)}`);
      prefix = "";
      if (isField(node)) return;
      named = name.length <= 200;
    } else if (visible && !named && tag === "img" && tidy(node.alt)) {
      text += ` image: ${short(tidy(node.alt))} `;
    }
    const namesAField = tag === "label" && node.control?.checkVisibility({ visibilityProperty: true });
    for (const child of childrenOf(node)) visit(child, style, named || namesAField);
    if (isBlock) flush();
    if (heading || tag === "li") prefix = "";
  };
  visit(root, null, false);
  flush();
  return { lines, frames, next };
}
