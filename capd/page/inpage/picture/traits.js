// What an inventory says of an element, apart from where it is.
const { CONTROLS } = require("../dom/controls.js");
const { isSecretField, showsDots } = require("../dom/secret.js");
const { tidy } = require("../dom/text.js");
const { ancestry, everything, shadowOf } = require("../dom/tree.js");

const SAYS_MORE = "[role], [aria-label], [aria-labelledby], [title], [tabindex], [contenteditable]";
const OPERABLE = `${CONTROLS}, [onclick], [tabindex]:not([tabindex^='-']), :is(audio, video)[controls]`;

const isInteractive = (element, style, outerStyle) => !element.matches(":disabled, [aria-disabled=true]")
  && (element.matches(OPERABLE) || (style.cursor === "pointer" && outerStyle?.cursor !== "pointer"));

// Chrome calls these "generic". A custom element can give itself a role, but then has a shadow root as a rule.
const isPlain = element => !element.matches(SAYS_MORE)
  && (/^(div|span|b|i|u|small|font|center)$/.test(element.localName)
  || (element.localName.includes("-") && !shadowOf(element)));
const isShape = element => !!element.ownerSVGElement && !element.matches(`${SAYS_MORE}, a, image`);

const valueOf = element => {
  if (element.matches("select:not([size], [multiple])")) return element.selectedOptions[0]?.label ?? "";
  const showsValue = element.matches("textarea, input:not([type=checkbox], [type=radio], [type=file], [type=image])");
  return showsValue && !isSecretField(element) ? element.value : "";
};
const hrefOf = element => {
  const url = element.matches(":any-link") && URL.parse(element.href.baseVal ?? element.href, element.baseURI);
  return url ? Object.assign(url, { username: "", password: "" }).href : "";
};
const wordsOf = (text, { whiteSpaceCollapse, textTransform }) => {
  const words = whiteSpaceCollapse === "collapse" ? tidy(text.data) : text.data.trim();
  return textTransform === "uppercase" ? words.toUpperCase() : textTransform === "lowercase"
    ? words.toLowerCase() : words;
};

// A question to Chrome costs more than all the rest. The role of some elements follows from their tag and from
// where they stand, and they have no name, or just their text. For those, this gives that text; otherwise null.
const plainNameOf = (element, style) => {
  if (/^(p|ul|ol|li|dl|dd|pre|code|em|strong|sub|sup|section|blockquote|cite|kbd|var)$/.test(element.localName)) {
    return element.hasChildNodes() && !element.matches(`${SAYS_MORE}, [aria-hidden], [inert]`) ? "" : null;
  }
  const isSimple = element.matches("a[href], button:not(label *), h1, h2, h3, h4, h5, h6, td")
    && !element.firstElementChild
    && element.getAttributeNames().every(name => /^(class|style|href|type|target|rel|data-.*)$/.test(name))
    && style.textTransform === "none" && style.whiteSpaceCollapse === "collapse" && !showsDots(style)
    && ["::before", "::after"].every(pseudo => getComputedStyle(element, pseudo).content === "none");
  return (isSimple && element.textContent.replace(/[ \t\n\r]+/g, " ").trim()) || null;
};
// Below one of these, Chrome may treat a tag differently.
const setsContext = element => element.matches("[role], [aria-hidden], [inert], dialog, button, table");

// A name may be made of an element's content, or of another element's.
// Returns a function that tells whether an element's could repeat something that is masked.
const maskedNames = masked => {
  const tainted = new Set(), taint = element => ancestry(element).forEach(each => tainted.add(each));
  for (const element of masked) [element, ...everything(element)].forEach(taint);
  const sourcesOf = element => [
    ...element.ariaLabelledByElements ?? [], ...element.labels ?? [],
    ...tidy(element.getAttribute("aria-owns")).split(" ").map(id => element.getRootNode().getElementById(id)),
  ];
  const borrows = element => sourcesOf(element).some(source => tainted.has(source));
  const borrowers = new Set(tainted.size ? everything(document).filter(borrows) : []);
  borrowers.forEach(taint);
  return element => borrowers.has(element) || (tainted.has(element) && !element.hasAttribute("aria-label"));
};

module.exports = { isInteractive, isPlain, isShape, valueOf, hrefOf, wordsOf, plainNameOf, setsContext, maskedNames };
