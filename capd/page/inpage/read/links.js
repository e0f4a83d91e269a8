// Where a document's links lead, those that scripts have drawn and those in open shadow roots too.
const { attribute } = require("../dom/native.js");
const { allIn } = require("../dom/tree.js");

/** @param {number} most */
const links = most => {
  const anchors = allIn(document, "a[href]:not([download]), area[href]:not([download])");
  const urls = anchors.map(anchor => URL.parse(attribute(anchor, "href") ?? "", anchor.baseURI)?.href ?? "");
  return [...new Set(urls)].filter(url => url.startsWith("http")).slice(0, most);
};

module.exports = { links };
