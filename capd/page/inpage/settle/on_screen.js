// Lists what is visible in the viewport, in open shadow roots and same-origin frames too: `shown` maps each
// element to its box. It passes over what lies below, so a long document costs no more than a short one.
const { shareOf } = require("../dom/geometry.js");
const { boxOf, isElement, isText, own, tagOf } = require("../dom/native.js");
const { hasBox, isPainted } = require("../dom/visibility.js");

const LONGEST_DELAY_MS = 5000;

// A spinner is often kept invisible at first, in case the work is quick.
/** @param {Animation} animation */
const willReveal = ({ effect, currentTime }) => {
  const { delay = 0 } = effect?.getTiming() ?? {};
  return typeof currentTime === "number" && currentTime <= delay && delay > 0 && delay <= LONGEST_DELAY_MS
    && /** @type {Effect} */ (effect).getKeyframes().some(each => "opacity" in each || "visibility" in each);
};

const listOnScreen = () => {
  /** @type {OnScreen} */
  const found = {
    shown: new Map(), texts: [], roots: [], textLength: 0, animations: [], appearing: new Set(), hasForeignFrame: false,
  };
  const { shown, texts, roots, animations, appearing } = found;

  /** @param {Document | ShadowRoot} root @param {Size} view @param {boolean} [shows] */
  const enterRoot = (root, view, shows) => {
    roots.push(root);
    for (const animation of root.getAnimations().slice(0, 1000)) {
      const effect = /** @type {Effect | null} */ (animation.effect);
      if (animation.playState !== "running" || !effect?.target) continue;
      animations.push(animation);
      if (!willReveal(animation) || isPainted(effect.target)) continue;
      for (const each of [effect.target, ...effect.target.querySelectorAll("*")]) appearing.add(each);
    }
    enter(root, view, shows);
  };
  /** @param {Scope} parent @param {Size} view @param {boolean} [shows] */
  const enter = (parent, view, shows) => {
    let below = 0;
    for (let node = own(parent, "firstChild"); node; node = own(node, "nextSibling")) {
      if (isText(node)) {
        const text = shows && node.data.trim();
        const element = isElement(parent) ? parent : parent.host;
        if (text && element) texts.push({ text, element });
      } else if (isElement(node)) {
        below = visit(node, view) === "below" ? below + 1 : 0;
        if (below > 20) return visitLast(parent, node, view);
      }
    }
  };
  // The rest of a long list is below too, but an overlay may have been added at its end.
  /** @param {Scope} parent @param {Node} reached @param {Size} view */
  const visitLast = (parent, reached, view) => {
    for (let node = own(parent, "lastChild"), n = 0; node && node !== reached && n < 10; n++) {
      if (isElement(node)) visit(node, view);
      node = own(node, "previousSibling");
    }
  };
  /** @param {Element} element @param {Size} view */
  const visit = (element, view) => {
    const name = tagOf(element), isBoxed = hasBox(element);
    if (!isBoxed && getComputedStyle(element).display !== "contents") return;
    const box = boxOf(element);
    if (box.top >= view.height && box.height) return "below";
    if (box.bottom < 0 && box.top + element.scrollHeight < 0) return;
    const shows = !isBoxed || isPainted(element) || appearing.has(element);
    const isInView = box.width > 1 && box.height > 1 && box.bottom > 0
      && box.right > 0 && box.left < view.width;
    const inner = own(element, "contentDocument"), shadow = own(element, "shadowRoot");
    if (shows && isInView) {
      if (inner) enterRoot(inner, box);
      else shown.set(element, box);
      found.hasForeignFrame ||= !inner && /^i?frame$/.test(name);
    }
    if (shadow) enterRoot(shadow, view, shows);
    if (name !== "svg") enter(element, view, shows);
  };

  enterRoot(document, { width: innerWidth, height: innerHeight });
  return { ...found, textLength: texts.reduce((sum, { text }) => sum + text.length, 0) };
};

/** @param {Element} element */
const isOnScreen = element => isPainted(element) && Math.min(boxOf(element).width, boxOf(element).height) > 1
  && shareOf(element) > 0;

module.exports = { listOnScreen, isOnScreen };
