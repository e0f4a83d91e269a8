// The DOM's own members. A form's fields hide those of the same name, as `<input name=children>` does, even in capd's
// world. The linter keeps the other modules from reading the likeliest of them in any other way.

/** @type {<N extends Node, K extends keyof N>(node: N, name: K) => N[K]} */
const own = (node, name) => Reflect.get(Object.getPrototypeOf(node), name, node);

// Not by `instanceof`, which fails for the nodes of a frame.
/** @param {Node} node @returns {node is Element} */
const isElement = node => own(node, "nodeType") === Node.ELEMENT_NODE;
/** @param {Node} node @returns {node is Text} */
const isText = node => own(node, "nodeType") === Node.TEXT_NODE;

/** @param {Element} element */
const tagOf = element => own(element, "localName");
/** @param {Element} element */
const labelsOf = element => [...own(element, "labels") ?? []];
/** @param {Element} element @param {string} name */
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
/** @param {Element} element @param {string} css */
const matches = (element, css) => Element.prototype.matches.call(element, css);
/** @param {Element} element @param {string} css */
const closest = (element, css) => Element.prototype.closest.call(element, css);
/** @param {Element} element */
const boxOf = element => Element.prototype.getBoundingClientRect.call(element);

module.exports = { own, isElement, isText, tagOf, labelsOf, attribute, matches, closest, boxOf };
