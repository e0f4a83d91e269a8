// The document's tree as it is drawn, through shadow roots and slots.
// Closed roots are there once `reveal_closed_roots` has handed them over.

const closedRoots = new WeakMap();
const rememberClosedRoot = root => void closedRoots.set(root.host, root);
const shadowOf = element => element.shadowRoot ?? closedRoots.get(element);
// Through the prototype, because a form's fields hide its properties of the same name.
const parentOf = node =>
  node.assignedSlot ?? Reflect.get(Node.prototype, "parentElement", node) ?? node.parentNode?.host ?? null;
const childrenOf = element => {
  if (element.localName === "details" && !element.open) return element.querySelectorAll(":scope > summary");
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return assigned.length ? assigned : Reflect.get(Node.prototype, "childNodes", shadowOf(element) ?? element);
};
const childElements = element => [...childrenOf(element)].filter(node => node.nodeType === Node.ELEMENT_NODE);
function* ancestry(node) {
  for (; node; node = parentOf(node)) yield node;
}
const ancestors = node => [...ancestry(parentOf(node))];
const holds = (outer, node) => ancestry(node).some(each => each === outer);
function* roots(root) {
  yield root;
  if (shadowOf(root)) yield* roots(shadowOf(root));
  // Every picture walks the whole page with this, and a list or `shadowOf` would take three times as long.
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let element; element = walker.nextNode();) {
    const shadow = element.shadowRoot ?? closedRoots.get(element);
    if (shadow) yield* roots(shadow);
  }
}
const allIn = (root, css) => [...roots(root)].flatMap(each => [...each.querySelectorAll(css)]);
// Every element under `root`, in document order.
const everything = (root, found = []) => {
  if (shadowOf(root)) everything(shadowOf(root), found);
  const elements = root.querySelectorAll("*");
  for (let index = 0; index < elements.length; index++) {
    found.push(elements[index]);
    if (shadowOf(elements[index])) everything(shadowOf(elements[index]), found);
  }
  return found;
};
const elementAt = (x, y) => {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && !holds(inner, hit);) hit = inner;
  return hit;
};
const focusedElement = () => {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
};

// The text that is directly in an element.
const ownText = element => [...childrenOf(element)].map(node => node.nodeType === Node.TEXT_NODE ? node.data : "").join("");

module.exports = {
  rememberClosedRoot, shadowOf, parentOf, childrenOf, childElements, ancestry, ancestors, holds, roots, allIn,
  everything, elementAt, focusedElement, ownText,
};
