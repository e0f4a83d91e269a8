// Tells whether the page has a place for an image that is still on its way. A tracking pixel has none.
const { attribute, boxOf, own, tagOf } = require("../dom/native.js");
const { everything } = require("../dom/tree.js");
const { hasBox } = require("../dom/visibility.js");

/** @param {Element} element */
const sourcesOf = element => {
  const styles = [null, "::before", "::after"].map(pseudo => getComputedStyle(element, pseudo));
  const named = styles.flatMap(each => [each.backgroundImage, each.maskImage, each.borderImageSource, each.content]);
  const linked = attribute(element, tagOf(element) === "image" ? "href" : "poster");
  const image = /** @type {HTMLImageElement} */ (element);
  if (tagOf(element) === "img" && !image.complete) named.push(image.currentSrc || image.src);
  return [...named, linked && URL.parse(linked, element.baseURI)?.href].join(" ");
};

/** @param {string[]} urls @param {Document} [root] @returns {boolean} */
const showsAnyOf = (urls, root = document) => everything(root).some(element => {
  const { width, height } = boxOf(element), inner = own(element, "contentDocument");
  const mayGrow = tagOf(element) === "img" && !width && attribute(element, "width") === null;
  if (!hasBox(element) || !(mayGrow || Math.min(width, height) > 1)) return false;
  const sources = sourcesOf(element);
  return urls.some(url => sources.includes(url)) || Boolean(inner && showsAnyOf(urls, inner));
});

module.exports = { showsAnyOf };
