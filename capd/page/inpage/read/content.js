// Reads the document, with no wait: the page may be paused.
const { attribute, own } = require("../dom/native.js");
const { titleAndType } = require("./facts.js");
const { asHtml, xmlSource } = require("./html.js");
const { asPlainHtml } = require("./markdown.js");
const { absolute, makeReader } = require("./parts.js");
const { asText } = require("./text.js");
const { gathered, suspects } = require("./virtual.js");

/** @type {Element[]} */
let frames = [];

/** @param {Element} frame */
const aboutFrame = frame => {
  const url = absolute(frame, attribute(frame, "src") ?? attribute(frame, "data"));
  /** @type {Part[]} */
  const parts = [{ kind: "text", text: attribute(frame, "title") || "Embedded page", keepsLines: false }];
  const link = url ? asPlainHtml([{ kind: "group", parts, gap: "", marks: [{ name: "a", url }] }]) : "";
  const isPdf = attribute(frame, "type") === "application/pdf" || /\.pdf($|[?#])/i.test(url ?? "");
  return { link, isPdf, isLazy: attribute(frame, "loading") === "lazy" };
};

/** @param {string[]} wanted @param {number} mostCharacters */
const content = (wanted, mostCharacters) => {
  const root = own(document, "documentElement"), xml = root && xmlSource(), reader = makeReader(document, gathered);
  const body = own(document, "body") ?? root;
  /** @type {Part[]} */
  const parts = xml ? [{ kind: "code", code: xml, language: "xml" }] : body ? reader.read(body) : [];
  ({ frames } = reader);
  /** @type {Record<string, () => string>} */
  const writers = {
    html: () => xml ?? (root ? asHtml(frames, gathered) : ""),
    text: () => asText(parts).replace(/^\n+/, ""),
    markdown: () => asPlainHtml(parts),
  };
  const forms = wanted.map(form => [form, writers[form]().toWellFormed()]);
  const tooLarge = forms.find(([, written]) => written.length > mostCharacters)?.[0];
  gathered.clear();
  return {
    ...titleAndType(),
    url: location.href,
    forms: tooLarge ? {} : Object.fromEntries(forms),
    tooLarge,
    frames: frames.map(aboutFrame),
    awaitsImages: reader.awaited.length > 0,
    mayBeVirtual: !!root && suspects(reader).length > 0,
  };
};

// One of the frames of the last reading.
/** @param {number} number */
const frameOwner = number => frames[number];

module.exports = { content, frameOwner };
