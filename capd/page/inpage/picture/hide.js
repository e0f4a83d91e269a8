// Hides elements with an adopted sheet, which a strict content security policy cannot block.
const { upkeep } = require("./upkeep.js");

const sheet = new CSSStyleSheet();

/** @param {string[]} selectors */
const install = selectors => {
  // In a layer, `!important` also beats the page's own, except in a `style` attribute. Hence the clipping.
  sheet.replaceSync("@layer {}");
  const hidden = "{ display: none !important; clip-path: inset(50%) !important }";
  const layer = /** @type {CSSGroupingRule} */ (sheet.cssRules[0]);
  for (const selector of selectors) layer.insertRule(`${selector} ${hidden}`);
  // Again and again, since the page may add shadow roots or replace the list of adopted sheets.
  /** @param {Document | ShadowRoot} root */
  const adopt = (root = document) => {
    if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
    for (const { shadowRoot } of root.querySelectorAll("*")) if (shadowRoot) adopt(shadowRoot);
  };
  upkeep.hide = adopt;
  adopt();
  for (const moment of ["DOMContentLoaded", "load"]) addEventListener(moment, () => adopt());
};

module.exports = { install };
