// The few styles that tell why an element looks different. Each is given with the values that are not worth listing.
const { matches } = require("../dom/native.js");

const OF_TEXT = Object.entries({
  "font-family": /^$/,
  "font-size": /^$/,
  "font-weight": /^400$/,
  "font-style": /^normal$/,
  "line-height": /^normal$/,
  "letter-spacing": /^normal$/,
  "text-align": /^start$/,
  "text-decoration-line": /^none$/,
});
const OF_BOX = Object.entries({
  "background-color": /^rgba\(0, 0, 0, 0\)$/,
  "background-image": /^none$|url\(/,  // a URL may hold a token, and has a port that the next run has not
  "border-radius": /^0px$/,
  "box-shadow": /^none$/,
  opacity: /^1$/,
  padding: /^0px$/,
});
const OF_BORDER = Object.entries({ "border-width": /^$/, "border-style": /^$/, "border-color": /^$/ });

/** @param {Style} style @param {[string, RegExp][]} properties */
const listed = (style, properties) => {
  /** @type {Record<string, string>} */
  const looks = { color: style.color };
  for (const [name, usual] of properties) {
    const value = style.getPropertyValue(name);
    if (!usual.test(value)) looks[name] = name === "font-family" ? value.split(",")[0] : value;
  }
  return looks;
};

/** Those of the text that is directly in an element. @param {Element} element */
const looksOfText = element => listed(getComputedStyle(element), OF_TEXT);

/** @param {Element} element */
const looksOf = element => {
  const style = getComputedStyle(element);
  const ofBorder = style.borderWidth === "0px" ? [] : OF_BORDER;
  return listed(style, [...OF_BOX, ...ofBorder, ...matches(element, "input, select, textarea") ? OF_TEXT : []]);
};

module.exports = { looksOf, looksOfText };
