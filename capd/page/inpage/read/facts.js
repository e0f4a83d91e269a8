// Small facts about a document, and about a user's selectors and code.

const ping = () => {};
const rootElement = () => document.documentElement;
const documentNode = () => document;
const viewportSize = () => [innerWidth, innerHeight];
const pixelRatio = () => devicePixelRatio;
const urlAndTitle = () => [location.href, String(document.title)];
const titleAndRefresh = () =>
  [String(document.title), document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? ""];
const hasText = () => !!document.body?.innerText.trim();
const wordsAndSource = () => [
  `${document.title} ${document.body?.innerText}`.slice(0, 3000),
  document.documentElement?.outerHTML.slice(0, 100000) ?? "",
];

const invalidSelector = selectors =>
  selectors.find(each => !CSS.supports(`selector(:not(${each}))`) || /[{}]/.test(each)) ?? null;

const compiles = source => {
  try {
    eval(`throw 0;${source}`);  // the first statement keeps all the others from running
  } catch (error) {
    return !(error instanceof SyntaxError);
  }
};

const titleAndType = () => ({
  title: Reflect.get(Document.prototype, "title", document).slice(0, 1000),
  contentType: Reflect.get(Document.prototype, "contentType", document),
});

module.exports = {
  ping, rootElement, documentNode, viewportSize, pixelRatio, urlAndTitle, titleAndRefresh, hasText, wordsAndSource,
  invalidSelector, compiles, titleAndType,
};
