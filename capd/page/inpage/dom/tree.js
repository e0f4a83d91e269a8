// The document's tree as it is drawn, through shadow roots and slots.
// Closed roots are there once `reveal_closed_roots` has handed them over.
const { isElement, isText, own, tagOf } = require("./native.js");

/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = new WeakMap();
/** @param {ShadowRoot} root */
const rememberClosedRoot = root => void closedRoots.set(root.host, root);
/** @param {Scope} node */
const shadowOf = node => isElement(node) ? own(node, "shadowRoot") ?? closedRoots.get(node) : null;
/** @param {Element | Text} node @returns {Element | null} */
const parentOf = node =>
  own(node, "assignedSlot") ?? own(node, "parentElement") ?? own(node, "parentNode")?.host ?? null;
/** @param {Element} element @returns {Iterable<Node>} */
const childrenOf = element => {
  if (tagOf(element) === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  const assigned = tagOf(element) === "slot" && element.assignedNodes?.() || [];
  return assigned.length ? assigned : own(shadowOf(element) ?? element, "childNodes");
};
/** @param {Element} element @returns {Element[]} */
const childElements = element => [...childrenOf(element)].filter(node => isElement(node));
/** @param {Element | null} node */
function* ancestry(node) {
  for (; node; node = parentOf(node)) yield node;
}
/** @param {Element} node */
const ancestors = node => [...ancestry(parentOf(node))];
/** @param {Element} outer @param {Element | null} node */
const holds = (outer, node) => ancestry(node).some(each => each === outer);
/** @param {Scope} root @returns {Generator<ShadowRoot>} */
function* shadowRootsIn(root) {
  // Every picture walks the whole page with this, and a list or `shadowOf` would take three times as long.
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let element; (element = /** @type {Element | null} */ (element ? walker.nextNode() : root));) {
    const shadow = (element.shadowRoot || closedRoots.has(element)) && shadowOf(element);
    if (!shadow) continue;
    yield shadow;
    yield* shadowRootsIn(shadow);
  }
}
/** @template {Scope} S @param {S} root */
const roots = root => [root, ...shadowRootsIn(root)];
/** @param {Scope} root @param {string} css */
const allIn = (root, css) => roots(root).flatMap(each => [...each.querySelectorAll(css)]);
// Every element under `root`, in document order.
/** @param {Scope} root @param {Element[]} [found] */
const everything = (root, found = []) => {
  /** @param {Scope} node */
  const enter = node => {
    const shadow = shadowOf(node);
    if (shadow) everything(shadow, found);
  };
  enter(root);
  const elements = root.querySelectorAll("*");
  for (let index = 0; index < elements.length; index++) {
    const element = elements[index];
    found.push(element);
    if (element.shadowRoot || closedRoots.has(element)) enter(element);
  }
  return found;
};
/** @param {number} x @param {number} y */
const elementAt = (x, y) => {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && !holds(inner, hit);) hit = inner;
  return hit;
};
const focusedElement = () => {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
};

// The text that is directly in an element.
/** @param {Element} element */
const ownText = element => [...childrenOf(element)].map(node => isText(node) ? node.data : "").join("");

module.exports = {
  rememberClosedRoot, shadowOf, parentOf, childrenOf, childElements, ancestry, ancestors, holds, shadowRootsIn, roots,
  allIn, everything, elementAt, focusedElement, ownText,
};
