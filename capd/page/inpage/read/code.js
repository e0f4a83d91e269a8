// Listings of code, and the line numbers that highlighters put beside them.
const { matches, tagOf } = require("../dom/native.js");
const { isBlock } = require("../dom/text.js");

/** @param {Style} style */
const isTypewritten = style => style.whiteSpaceCollapse === "preserve" && /mono|courier/i.test(style.fontFamily);
/** @param {Element} element */
const holdsCode = element => !!element.querySelector("pre") || isTypewritten(getComputedStyle(element));

/** @param {string} text */
const countsUp = text => /^[\d\s.:|]+$/.test(text)
  && !!text.match(/\d+/g)?.every((number, at, all) => +number === +all[0] + at);

// A number, or a column of them, that is set apart before some code.
/** @param {Element} element @param {Style} style @param {boolean} inCode */
const isLineNumber = (element, style, inCode) => {
  const code = element.nextElementSibling, leads = !element.previousElementSibling;
  const isBesideCode = leads && !!code && style.display !== "inline" && /^\s*\d/.test(element.textContent)
    && element.getBoundingClientRect().right <= code.getBoundingClientRect().left + 1 && holdsCode(code);
  if (!inCode && !isBesideCode || !countsUp(element.innerText ?? "")) return false;
  const around = getComputedStyle(element.parentElement ?? element);
  if (style.userSelect === "none" && around.userSelect !== "none" || element.ariaHidden === "true") return true;
  if (!inCode) return holdsCode(element);
  const startsLine = /(^|\n)$/.test(element.previousSibling?.textContent ?? "");
  const isApart = style.display !== "inline" || parseFloat(style.marginRight) + parseFloat(style.paddingRight) > 0;
  return startsLine && isApart && !!element.nextSibling;
};

// A listing is a <pre>, a block of <code>, or a table with a numbered row for each line.
/** @param {Element} element @param {Style} style */
const isListing = (element, style) => {
  if (tagOf(element) === "code") return isBlock(style) && style.whiteSpaceCollapse === "preserve";
  if (tagOf(element) !== "table") return tagOf(element) === "pre";
  const gutter = element.querySelector("td, th"), line = gutter?.nextElementSibling;
  if (!gutter || !line || !matches(line, "td:last-child") || !isTypewritten(getComputedStyle(line))) return false;
  return !gutter.textContent.trim() || isLineNumber(gutter, getComputedStyle(gutter), true);
};

/** @param {Element} listing */
const languageOf = listing => {
  const classes = [listing, listing.querySelector("code")].map(each => each?.className).join(" ");
  return /\blang(?:uage)?-([\w+#-]+)/.exec(classes)?.[1] ?? "";
};

module.exports = { isLineNumber, isListing, languageOf };
