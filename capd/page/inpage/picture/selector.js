// A selector by which people know an element. It counts no siblings, so an insertion renames nothing, and it may
// match several elements.
const { attribute, isElement, own, tagOf } = require("../dom/native.js");

const LANDMARK = /^(main|header|footer|nav|aside|dialog|body|html)$/;
const MOST_STEPS = 3;  // below the nearest landmark or id
const MOST_CLASSES = 2;
const NEEDS_NO_ESCAPE = /^[a-z_][\w-]{0,47}$/i;
// A counter, a hash or a framework's mark, which the next load or build gives to another element.
const GENERATED = /\d{3}|\d[a-z]+\d|[-_]\d+[a-z]{3}|[a-z]\d+[a-z]{2}|^(css|sc|jsx|svelte|ng|radix|st-emotion)-|^_r_/i;
const STATE = /^(is|has)-|(^|-)(active|current|selected|focus(ed)?|hover|open|show|odd|even|first|last)$/i;

/** @param {string | null} name */
const isLasting = name => !!name && NEEDS_NO_ESCAPE.test(name) && !GENERATED.test(name);

/** What names an element without its ancestors, if anything does. @param {Element} element */
const anchorOf = element => {
  const id = attribute(element, "id"), testId = attribute(element, "data-testid");
  if (isLasting(id)) return `#${id}`;
  if (isLasting(testId)) return `[data-testid=${testId}]`;
  return LANDMARK.test(tagOf(element)) ? stepOf(element) : null;
};
/** @param {Element} element */
const stepOf = element => {
  const tag = CSS.escape(tagOf(element)), name = attribute(element, "name");
  if (/^(body|html)$/.test(tag)) return tag;  // their classes tell of the page, and would rename all in it
  if (isLasting(name)) return `${tag}[name=${name}]`;
  const classes = [...own(element, "classList")].filter(each => isLasting(each) && !STATE.test(each));
  return [tag, ...classes.slice(0, MOST_CLASSES)].join(".");
};

/** @typedef {{ anchor: string, steps: string[] }} Path  Each step begins with its combinator. */

/** Returns a function that gives an element's selector, and remembers the way to it. */
const makeSelectors = () => {
  /** @type {Map<Element, Path>} */
  const paths = new Map();

  /** @param {Element} element @returns {Path} */
  const findPath = element => {
    const root = Node.prototype.getRootNode.call(element), parent = own(element, "parentNode");
    const host = root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ` : "", anchor = anchorOf(element);
    if (anchor || !parent || !isElement(parent)) return { anchor: host + (anchor ?? stepOf(element)), steps: [] };
    const outer = pathOf(parent), step = ` > ${stepOf(element)}`;
    const isInWrapper = /^ (> )?(div|span)$/.test(outer.steps.at(-1) ?? "");
    const steps = isInWrapper ? [...outer.steps.slice(0, -1), loosened(step)] : [...outer.steps, step];
    return { ...outer, steps: steps.length > MOST_STEPS ? [loosened(steps[1]), ...steps.slice(2)] : steps };
  };
  /** @param {string} step */
  const loosened = step => step.replace("> ", "");
  /** @param {Element} element */
  const pathOf = element => {
    const path = paths.get(element) ?? findPath(element);
    paths.set(element, path);
    return path;
  };
  /** @param {Element} element @returns {string} */
  const selectorOf = element => {
    const { anchor, steps } = pathOf(element);
    return anchor + steps.join("");
  };
  return selectorOf;
};

module.exports = { makeSelectors };
