// Writes the document as HTML, with what `outerHTML` leaves out: shadow roots, the styles that scripts have made,
// frames, and the rows of virtual lists.
const { isElement, own, tagOf } = require("../dom/native.js");
const { secretFields } = require("../dom/secret.js");
const { allIn, shadowOf, shadowRootsIn } = require("../dom/tree.js");
const { frameSlot } = require("./text.js");

/** @param {CSSStyleSheet} sheet */
const cssOf = sheet => [...sheet.cssRules].map(rule => rule.cssText).join("\n").replace(/<\/(?=style)/gi, "<\\/");
// capd's own sheets are each one layer with no name.
/** @param {CSSStyleSheet} sheet */
const isOfPage = ({ cssRules: rules, disabled }) =>
  !disabled && !(rules.length === 1 && rules[0] instanceof CSSLayerBlockRule && !rules[0].name);
/** @param {Document | ShadowRoot} root */
const adoptedStyles = root =>
  root.adoptedStyleSheets.filter(isOfPage).map(sheet => `<style>${cssOf(sheet)}</style>`).join("");

// Whether a script has added rules to a <style>, or taken some away, which leaves its text as it was.
/** @param {Element} style */
const isScripted = ({ sheet, textContent }) => {
  if (!sheet) return false;
  const written = new CSSStyleSheet();
  written.replaceSync(textContent.replace(/@import\b/gi, "@none"));
  return written.cssRules.length !== [...sheet.cssRules].filter(rule => !(rule instanceof CSSImportRule)).length;
};

/** @param {Element[]} frames @param {Map<Element, ReadRow[]>} gathered @param {Scope} [scope] */
const htmlWriter = (frames, gathered, scope = document) => {
  const inert = document.implementation.createHTMLDocument();  // a copy there loads nothing and runs nothing
  const hosts = shadowRootsIn(scope).map(root => root.host), secrets = new Set(secretFields());
  const styles = new Set(allIn(scope, "style").filter(isScripted));
  const head = document.adoptedStyleSheets.length ? own(document, "head") : null;
  const lists = [...gathered].filter(([, rows]) => rows.every(row => row.cells.every(cell => cell.html)));
  const rowsIn = new Map(lists.map(([list, rows]) => [list, rows.flatMap(row => row.cells.map(cell => cell.html))]));

  // The elements that are written piece by piece. Chrome writes all others.
  const pieced = new Set();
  for (const special of [...hosts, ...secrets, ...styles, ...frames, ...rowsIn.keys(), head]) {
    /** @type {Node | null | undefined} */
    let node = special;
    for (; node && !pieced.has(node); node = own(node, "parentNode") ?? /** @type {ParentNode} */ (node).host) {
      pieced.add(node);
    }
  }

  /** @param {Node} parent */
  const childrenHtml = parent => [...own(parent, "childNodes")].map(write).join("");
  /** @param {Element} element */
  const innerHtml = element => {
    if (styles.has(element) && element.sheet) return cssOf(element.sheet);
    if (secrets.has(element)) return "";
    const root = shadowOf(element);
    const shadow = root
      ? `<template shadowrootmode="${root.mode}">${childrenHtml(root)}${adoptedStyles(root)}</template>` : "";
    const children = rowsIn.get(element)?.join("") ?? childrenHtml(element);
    return shadow + children + (element === head ? adoptedStyles(document) : "");
  };
  /** @param {Node} node @returns {string} */
  const write = node => {
    if (isElement(node) && !pieced.has(node)) return own(node, "outerHTML");
    const holder = inert.createElement("div"), copy = holder.appendChild(inert.importNode(node));
    if (!isElement(node) || !isElement(copy)) return holder.innerHTML;
    if (secrets.has(node)) copy.removeAttribute("value");  // frameworks copy what is typed there
    if (tagOf(node) === "iframe" && frames.includes(node)) {
      copy.removeAttribute("srcdoc");
      // The slot is for attributes. Of two with one name, the first counts.
      return holder.innerHTML.replace("<iframe", `<iframe${frameSlot(frames.indexOf(node))}`);
    }
    const tags = holder.innerHTML, end = tags.endsWith(`</${tagOf(node)}>`) ? `</${tagOf(node)}>` : "";
    return tags.slice(0, tags.length - end.length) + innerHtml(node) + end;
  };
  return write;
};

/** @param {Element[]} frames @param {Map<Element, ReadRow[]>} gathered */
const asHtml = (frames, gathered) => {
  const root = own(document, "documentElement"), node = own(document, "doctype");
  const doctype = node ? `${new XMLSerializer().serializeToString(node)}\n` : "";
  return doctype + (own(document, "contentType") === "text/html" ? htmlWriter(frames, gathered)(root) : root.outerHTML);
};

// The XML that the document came as, if it has no style, so that Chrome shows its own viewer or a run of bare words.
const xmlSource = () => {
  if (!/[/+]xml$/.test(own(document, "contentType"))) return null;
  const root = own(document, "documentElement"), kept = document.getElementById("webkit-xml-viewer-source-xml");
  if (!kept && (/(xhtml|svg)$/.test(root.namespaceURI ?? "") || document.styleSheets.length)) return null;
  return [...(kept ?? document).childNodes].map(node => new XMLSerializer().serializeToString(node)).join("\n");
};

module.exports = { htmlWriter, asHtml, xmlSource };
