// Hides elements with an adopted sheet, which a strict content security policy cannot block.
selectors => {
  const key = Symbol.for("capd.hide");
  const sheet = document[key]?.sheet ?? new CSSStyleSheet();
  sheet.replaceSync("");
  for (const selector of selectors) sheet.insertRule(`${selector} { display: none !important }`);
  // The page may replace the list of adopted sheets.
  const adopt = () => document.adoptedStyleSheets.includes(sheet) || document.adoptedStyleSheets.push(sheet);
  Object.defineProperty(document, key, { value: { sheet, adopt }, configurable: true });
  adopt();
  addEventListener("DOMContentLoaded", adopt);
  addEventListener("load", adopt);
}
