// Reads the document, with no wait: the page may be paused.
const { secretFields } = require("../dom/secret.js");
const { shownText } = require("../dom/text.js");
const { roots } = require("../dom/tree.js");
const { titleAndType } = require("./facts.js");
const { shownHtml } = require("./markdown.js");

const content = (wanted, mostCharacters) => {
  // Through the prototypes, because an element named `title` or `body` hides the document's own.
  const own = name => Reflect.get(Document.prototype, name, document);
  const root = own("documentElement");
  const read = titleAndType();
  if (!root) return read;

  const markup = () => {
    const doctype = own("doctype") ? `${new XMLSerializer().serializeToString(own("doctype"))}\n` : "";
    const [, ...shadowRoots] = roots(document);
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

  const text = () => own("body") ? shownText(own("body")) : root.textContent;

  for (const [form, make] of Object.entries({ html, text, markdown: shownHtml })) {
    if (wanted[form] && (read[form] = make()).length > mostCharacters) return { tooLarge: form };
  }
  return read;
};

module.exports = { content };
