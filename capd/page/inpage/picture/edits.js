// Edits of a document's look, each with the means to take it back.
const { attribute } = require("../dom/native.js");
const { overrideStyle, withoutTransition, write } = require("./attributes.js");

const KEYFRAME_SETTINGS = ["offset", "computedOffset", "easing", "composite"];
/** @type {Edits | null} */
let current = null;

/** @param {Edits | null} [outer] those that these are made within, as a mask's are @returns {Edits} */
const makeEdits = (outer = null) => {
  /** @type {Edits["undos"]} */
  const undos = [];
  let isOver = false;  // a step that was under way when the picture was given up goes on, but must change nothing
  /** @type {Edits["jump"]} */
  const jump = (top, left, scroller = window) => {
    if (!isOver) scroller.scrollTo({ top, left, behavior: "instant" });
  };

  // Takes away what an animation shows, and leaves its clock and its events.
  /** @type {Edits["detach"]} */
  const detach = effect => {
    const { target } = effect;
    effect.target = null;
    undos.push(() => effect.target = target);
  };
  // An animation overrides a style without touching the document or starting a transition.
  /** @type {Edits["pin"]} */
  const pin = (element, style, pseudoElement = null) => {
    if (isOver) return;
    for (const { playState, effect } of pseudoElement ? [] : element.getAnimations()) {
      if (playState !== "running" || !(effect instanceof KeyframeEffect)) continue;
      const names = effect.getKeyframes().flatMap(Object.keys).filter(name => !KEYFRAME_SETTINGS.includes(name));
      if (names.every(name => name in style)) detach(effect);  // or the compositor goes on playing it
    }
    const animation = element.animate([style, style], { duration: 1, fill: "both", pseudoElement });
    animation.pause();
    undos.push(() => animation.cancel());
  };
  // Gives an attribute another value, unless the page gives it one of its own meanwhile.
  /** @type {Edits["lend"]} */
  const lend = (element, name, value) => {
    const own = attribute(element, name);
    write(element, name, value);
    undos.push(() => attribute(element, name) === value && write(element, name, own));
  };
  // For what an animation cannot override. What the page itself writes in the attribute meanwhile stays.
  /** @type {Edits["restyle"]} */
  const restyle = (element, name, value) => {
    if (isOver) return;
    const takeBack = withoutTransition(element, () => overrideStyle(element, name, value));
    undos.push(() => withoutTransition(element, takeBack));
  };
  // Pins a style, even against the page's `!important`. Values must be written as they compute.
  /** @type {Edits["force"]} */
  const force = (element, style) => {
    pin(element, style);
    for (const [property, value] of Object.entries(style)) {
      const name = property.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
      if (String(element.computedStyleMap().get(name)) !== value) restyle(element, name, value);
    }
  };
  // No content security policy blocks an adopted sheet. In a layer, its `!important` beats the page's.
  /** @type {Edits["adopt"]} */
  const adopt = (css, where) => {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(`@layer { ${css} }`);
    for (const root of where) root.adoptedStyleSheets.push(sheet);
    undos.push(() => where.forEach(root =>
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter(other => other !== sheet)));
  };
  /** @type {Edits["keepScroll"]} */
  const keepScroll = scroller => {
    const { scrollLeft: left = scrollX, scrollTop: top = scrollY } = scroller instanceof Window ? {} : scroller;
    undos.push(() => scroller.scrollTo({ left, top, behavior: "instant" }));
  };

  return {
    undos, jump, keepScroll, detach, pin, lend, restyle, force, adopt,
    owners: new Map(),  // a child frame's id -> its <iframe>
    sidebars: new Set(),  // those that were made taller, and their feet
    virtualSidebars: new Map(),  // each one's scroller -> the height of all its rows
    isOver: () => isOver,

    async undo() {
      if (current === this) current = outer && !outer.isOver() ? outer : null;
      isOver = true;
      const late = [];
      while (undos.length) late.push(undos.pop()?.());
      await Promise.all(late.filter(result => result instanceof Promise));
    },
  };
};

// Begins a picture's edits. A function that is given only an element finds them as the current ones.
const beginEdits = () => current = makeEdits(current);
const currentEdits = () => /** @type {Edits} */ (current);

module.exports = { makeEdits, beginEdits, currentEdits };
