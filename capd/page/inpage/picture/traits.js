// What an inventory says of an element, apart from where it is.
const { CONTROLS } = require("../dom/controls.js");
const { attribute, labelsOf, matches, tagOf } = require("../dom/native.js");
const { isSecretField, showsDots } = require("../dom/secret.js");
const { tidy } = require("../dom/strings.js");
const { ancestry, everything, shadowOf } = require("../dom/tree.js");

const SAYS_MORE = "[role], [aria-label], [aria-labelledby], [title], [tabindex], [contenteditable]";
const OPERABLE = `${CONTROLS}, [onclick], [tabindex]:not([tabindex^='-']), :is(audio, video)[controls]`;

/** @param {Element} element @param {Style} style @param {Style | undefined} outerStyle */
const isInteractive = (element, style, outerStyle) => !matches(element, ":disabled, [aria-disabled=true]")
  && (matches(element, OPERABLE) || (style.cursor === "pointer" && outerStyle?.cursor !== "pointer"));

// Chrome calls these "generic". A custom element can give itself a role, but then has a shadow root as a rule.
/** @param {Element} element */
const isPlain = element => !matches(element, SAYS_MORE)
  && (/^(div|span|b|i|u|small|font|center)$/.test(tagOf(element))
  || (tagOf(element).includes("-") && !shadowOf(element)));
/** @param {Element} element */
const isShape = element => !!element.ownerSVGElement && !matches(element, `${SAYS_MORE}, a, image`);

/** @param {Control} element */
const valueOf = element => {
  if (matches(element, "select:not([size], [multiple])")) return element.selectedOptions[0]?.label ?? "";
  const showsValue = matches(element, "textarea, input:not([type=checkbox], [type=radio], [type=file], [type=image])");
  return showsValue && !isSecretField(element) ? element.value : "";
};
/** @param {Element} element */
const hrefOf = element => {
  const href = attribute(element, "href") ?? attribute(element, "xlink:href") ?? "";
  const url = matches(element, ":any-link") && URL.parse(href, element.baseURI);
  return url ? Object.assign(url, { username: "", password: "" }).href : "";
};
/** @param {Text} text @param {Style} style */
const wordsOf = (text, { whiteSpaceCollapse, textTransform }) => {
  const words = whiteSpaceCollapse === "collapse" ? tidy(text.data) : text.data.trim();
  return textTransform === "uppercase" ? words.toUpperCase() : textTransform === "lowercase"
    ? words.toLowerCase() : words;
};

// A question to Chrome costs more than all the rest. The role of some elements follows from their tag and from
// where they stand, and they have no name, or just their text. For those, this gives that text; otherwise null.
/** @param {Element} element @param {Style} style */
const plainNameOf = (element, style) => {
  if (/^(p|ul|ol|li|dl|dd|pre|code|em|strong|sub|sup|section|blockquote|cite|kbd|var)$/.test(tagOf(element))) {
    return element.hasChildNodes() && !matches(element, `${SAYS_MORE}, [aria-hidden], [inert]`) ? "" : null;
  }
  const isSimple = matches(element, "a[href], button:not(label *), h1, h2, h3, h4, h5, h6, td")
    && !element.firstElementChild
    && element.getAttributeNames().every(name => /^(class|style|href|type|target|rel|data-.*)$/.test(name))
    && style.textTransform === "none" && style.whiteSpaceCollapse === "collapse" && !showsDots(style)
    && ["::before", "::after"].every(pseudo => getComputedStyle(element, pseudo).content === "none");
  return (isSimple && element.textContent.replace(/[ \t\n\r]+/g, " ").trim()) || null;
};
// Below one of these, Chrome may treat a tag differently.
/** @param {Element} element */
const setsContext = element => matches(element, "[role], [aria-hidden], [inert], dialog, button, table");

// A name may be made of an element's content, or of another element's.
// Returns a function that tells whether an element's could repeat something that is masked.
/** @param {Set<Element>} masked */
const maskedNames = masked => {
  const tainted = new Set();
  /** @param {Element} element */
  const taint = element => ancestry(element).forEach(each => tainted.add(each));
  for (const element of masked) [element, ...everything(element)].forEach(taint);
  /** @param {Element} element */
  const sourcesOf = element => [
    ...element.ariaLabelledByElements ?? [], ...labelsOf(element),
    ...tidy(attribute(element, "aria-owns")).split(" ").map(id => element.getRootNode().getElementById(id)),
  ];
  /** @param {Element} element */
  const borrows = element => sourcesOf(element).some(source => tainted.has(source));
  const borrowers = new Set(tainted.size ? everything(document).filter(borrows) : []);
  borrowers.forEach(taint);
  return (/** @type {Element} */ element) =>
    borrowers.has(element) || (tainted.has(element) && !element.hasAttribute("aria-label"));
};

module.exports = { isInteractive, isPlain, isShape, valueOf, hrefOf, wordsOf, plainNameOf, setsContext, maskedNames };
