// Lists what is visible in the viewport, in open shadow roots and same-origin frames too: `shown` maps each
// element to its box. It passes over what lies below, so a long document costs no more than a short one.
const { hasBox, isPainted } = require("../dom/visibility.js");

const listOnScreen = () => {
  const shown = new Map(), texts = [], roots = [];
  // Through the prototype, because a field of the same name hides a form's property.
  const own = (node, name) => Reflect.get(Element.prototype, name, node);

  const enterRoot = (root, view, shows) => {
    roots.push(root);
    enter(root, view, shows);
  };
  const enter = (parent, view, shows) => {
    let below = 0;
    for (let node = own(parent, "firstChild"); node; node = own(node, "nextSibling")) {
      if (node.nodeType === Node.TEXT_NODE) {
        const text = shows && node.data.trim();
        if (text) texts.push({ text, element: parent });
      } else if (node.nodeType === Node.ELEMENT_NODE) {
        below = visit(node, view) === "below" ? below + 1 : 0;
        if (below > 20) return visitLast(parent, node, view);
      }
    }
  };
  // The rest of a long list is below too, but an overlay may have been added at its end.
  const visitLast = (parent, reached, view) => {
    for (let node = own(parent, "lastChild"), n = 0; node !== reached && n < 10; n++) {
      if (node.nodeType === Node.ELEMENT_NODE) visit(node, view);
      node = own(node, "previousSibling");
    }
  };
  const visit = (element, view) => {
    const name = own(element, "localName"), isBoxed = hasBox(element);
    if (!isBoxed && getComputedStyle(element).display !== "contents") return;
    if (name === "form") return enter(element, view, true);
    const box = element.getBoundingClientRect();
    if (box.top >= view.height && box.height) return "below";
    if (box.bottom < 0 && box.top + element.scrollHeight < 0) return;
    const shows = !isBoxed || isPainted(element);
    const isInView = box.width > 1 && box.height > 1 && box.bottom > 0
      && box.right > 0 && box.left < view.width;
    const inner = element.contentDocument;
    if (shows && isInView) {
      if (inner) enterRoot(inner, box);
      else shown.set(element, box);
    }
    if (element.shadowRoot) enterRoot(element.shadowRoot, view, shows);
    if (name !== "svg") enter(element, view, shows);
  };

  enterRoot(document, { width: innerWidth, height: innerHeight });
  return { shown, texts, roots, textLength: texts.reduce((sum, { text }) => sum + text.length, 0) };
};

module.exports = { listOnScreen };
