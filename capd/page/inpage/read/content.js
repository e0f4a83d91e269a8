// Reads the document, with no wait: the page may be paused.
const { secretFields, showsDots } = require("../dom/secret.js");
const { shadowOf } = require("../dom/tree.js");
const { hasBox } = require("../dom/visibility.js");
const { titleAndType } = require("./facts.js");
const { shownHtml } = require("./markdown.js");

const content = (wanted, mostCharacters) => {
  // Through the prototypes, because an element named `title` or `body` hides the document's own.
  const own = name => Reflect.get(Document.prototype, name, document);
  const childrenOf = node => Reflect.get(Node.prototype, "childNodes", node);
  const root = own("documentElement");
  const read = titleAndType();
  if (!root) return read;

  const shadows = new Map();
  for (const scopes = [root]; scopes.length;) {
    for (const element of scopes.pop().querySelectorAll("*")) {
      const shadow = shadowOf(element);
      if (!(shadow instanceof ShadowRoot)) continue;
      shadows.set(element, shadow);
      scopes.push(shadow);
    }
  }

  const secrets = secretFields();

  const markup = () => {
    const doctype = own("doctype") ? `${new XMLSerializer().serializeToString(own("doctype"))}\n` : "";
    if (!shadows.size || !(root instanceof HTMLElement)) return doctype + root.outerHTML;
    const startTag = root.cloneNode().outerHTML.slice(0, -"</html>".length);
    return `${doctype}${startTag}${root.getHTML({ shadowRoots: [...shadows.values()] })}</html>`;
  };

  // Frameworks copy what is typed into the `value` attribute.
  const html = () => secrets.reduce((source, field) => {
    const emptied = field.cloneNode();
    emptied.removeAttribute("value");
    return source.replaceAll(field.outerHTML, () => emptied.outerHTML);
  }, markup());

  // `innerText` knows neither shadow roots nor slots, so whatever holds one is put together from its parts.
  const text = () => {
    const body = own("body");
    if (!body) return root.textContent;
    const secretEditors = secrets.filter(field => field.isContentEditable);
    if (!shadows.size && !secretEditors.length) return body.innerText;
    const composed = new Set();
    const slots = [...shadows.values()].flatMap(shadow => [...shadow.querySelectorAll("slot")]);
    for (let node of [...shadows.keys(), ...slots, ...secretEditors]) {
      for (; node && !composed.has(node); node = Reflect.get(Node.prototype, "parentNode", node)) composed.add(node);
    }
    let result = "", gap = "";
    const GAPS = ["", " ", "\t", "\n", "\n\n"];
    const separate = least => gap = GAPS[Math.max(GAPS.indexOf(gap), GAPS.indexOf(least))];
    const add = words => {
      if (!words) return;
      result += (result && !(gap === " " && /\s/.test(words[0] + result.at(-1))) ? gap : "") + words;
      gap = "";
    };
    const addText = (data, style) => {
      if (style.visibility !== "visible" || showsDots(style)) return;
      if (style.whiteSpaceCollapse !== "collapse") return add(data);
      if (/^[ \t\n]/.test(data)) separate(" ");
      add(data.replace(/[ \t\n]+/g, " ").replace(/^ | $/g, ""));
      if (/[ \t\n]$/.test(data)) separate(" ");
    };
    const visit = element => {
      const style = getComputedStyle(element), { display } = style;
      if (display !== "contents" && !hasBox(element)) return;
      if (secrets.includes(element)) return;
      const around = element.localName === "p" ? "\n\n" : display === "table-cell" ? "\t"
        : /^(inline|contents|ruby)/.test(display) && element.localName !== "br" ? "" : "\n";
      separate(around);
      if (composed.has(element) || !(element instanceof HTMLElement)) {
        const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
        const folded = element instanceof HTMLDetailsElement && !element.open;
        for (const child of assigned.length ? assigned : childrenOf(shadows.get(element) ?? element)) {
          if (child instanceof Element) visit(child);
          else if (child instanceof Text && !folded) addText(child.data, style);
        }
      } else add(element.innerText);
      separate(around);
    };
    visit(body);
    return result;
  };

  for (const [form, make] of Object.entries({ html, text, markdown: shownHtml })) {
    if (wanted[form] && (read[form] = make()).length > mostCharacters) return { tooLarge: form };
  }
  return read;
};

module.exports = { content };
