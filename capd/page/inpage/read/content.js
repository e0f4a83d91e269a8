// Reads the document, with no wait: the page may be paused.
const { own } = require("../dom/native.js");
const { secretFields } = require("../dom/secret.js");
const { shownText } = require("../dom/text.js");
const { shadowRootsIn } = require("../dom/tree.js");
const { titleAndType } = require("./facts.js");
const { shownHtml } = require("./markdown.js");

/** @param {Record<string, boolean>} wanted @param {number} mostCharacters */
const content = (wanted, mostCharacters) => {
  const root = own(document, "documentElement");
  /** @type {Record<string, string>} */
  const read = titleAndType();
  if (!root) return read;

  const markup = () => {
    const node = own(document, "doctype"), doctype = node ? `${new XMLSerializer().serializeToString(node)}\n` : "";
    const shadowRoots = [...shadowRootsIn(document)];
    if (!shadowRoots.length || !(root instanceof HTMLElement)) return doctype + root.outerHTML;
    const startTag = root.cloneNode().outerHTML.slice(0, -"</html>".length);
    return `${doctype}${startTag}${root.getHTML({ shadowRoots })}</html>`;
  };

  // Frameworks copy what is typed into the `value` attribute.
  const html = () => secretFields().reduce((source, field) => {
    const emptied = field.cloneNode();
    emptied.removeAttribute("value");
    return source.replaceAll(field.outerHTML, () => emptied.outerHTML);
  }, markup());

  const text = () => own(document, "body") ? shownText(own(document, "body")) : root.textContent;

  for (const [form, make] of Object.entries({ html, text, markdown: shownHtml })) {
    if (!wanted[form]) continue;
    read[form] = make() ?? "";
    if (read[form].length > mostCharacters) return { tooLarge: form };
  }
  return read;
};

module.exports = { content };
