// Small facts about a document, and about a user's selectors and code.
const { attribute, own } = require("../dom/native.js");
const { excerpt } = require("../dom/strings.js");

const ping = () => {};
const rootElement = () => document.documentElement;
const documentNode = () => document;
const viewportSize = () => [innerWidth, innerHeight];
const pixelRatio = () => devicePixelRatio;
const urlAndTitle = () => [location.href, own(document, "title")];
const titleAndRefresh = () => {
  const refresh = document.querySelector("meta[http-equiv=refresh i]");
  return [own(document, "title"), refresh ? attribute(refresh, "content") ?? "" : ""];
};
// Unlike `nextFrames`, it waits for as long as rendering is blocked.
const painted = () => new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(() => resolve(null))));
const hasText = () => !!document.body?.innerText.trim();
const wordsAndSource = () => [
  `${document.title} ${document.body?.innerText}`.slice(0, 3000),
  document.documentElement?.outerHTML.slice(0, 100000) ?? "",
];

/** @param {string[]} selectors */
const invalidSelector = selectors =>
  selectors.find(each => !CSS.supports(`selector(:not(${each}))`) || /[{}]/.test(each)) ?? null;

/** @param {string} source @param {boolean} mayAwait */
const compiles = (source, mayAwait) => {
  const script = mayAwait ? `async () => {${source}\n}` : source;
  try {
    eval(`throw 0;${script}`);  // the first statement keeps all the others from running
  } catch (error) {
    return !(error instanceof SyntaxError);
  }
};

const titleAndType = () => ({
  title: excerpt(own(document, "title"), 1000),
  contentType: own(document, "contentType"),
});

module.exports = {
  ping, rootElement, documentNode, viewportSize, pixelRatio, urlAndTitle, titleAndRefresh, hasText, wordsAndSource,
  invalidSelector, compiles, painted, titleAndType,
};
