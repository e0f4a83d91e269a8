// Writing in a page's attributes, so that it can be taken back exactly.
const { attribute } = require("../dom/native.js");

// For each element: the page's `own` style attribute, what capd has laid over it, and the two as last `written`.
/** @type {WeakMap<Element, { own: string | null, overrides: Set<[string, string]>, written: string }>} */
const ledgers = new WeakMap();

/** @param {Element} element @param {string} name @param {string | null} value */
const write = (element, name, value) => {
  if (value === null) return void (element.hasAttribute(name) && element.removeAttribute(name));
  if (name === "style") element.style.cssText = value;  // all that a strict policy allows
  if (attribute(element, name) !== value) element.setAttribute(name, value);
};

// A transition that is cancelled before its first frame fires no event.
/** @template T @param {Element} element @param {() => T} change */
const withoutTransition = (element, change, subtree = false) => {
  const own = new Set(element.getAnimations({ subtree })), result = change();
  for (const each of element.getAnimations({ subtree })) {
    if (each instanceof CSSTransition && !own.has(each)) each.cancel();
  }
  return result;
};

/** @param {string} text */
const parsed = text => {
  const { style } = /** @type {HTMLElement} */ (document.createElementNS("http://www.w3.org/1999/xhtml", "p"));
  style.cssText = text;
  return style;
};

// Whatever the page has written since is its own.
/** @param {Element} element */
const ledgerOf = element => {
  const { cssText } = element.style, ledger = ledgers.get(element);
  if (!ledger?.overrides.size) return { own: attribute(element, "style"), overrides: new Set(), written: cssText };
  if (cssText === ledger.written) return ledger;
  const now = parsed(cssText), own = parsed(ledger.own ?? "");
  const ours = parsed([...ledger.overrides].map(([name, value]) => `${name}: ${value}`).join(";"));
  for (const name of ours) {
    if (!now.getPropertyPriority(name) || now.getPropertyValue(name) !== ours.getPropertyValue(name)) continue;
    now.setProperty(name, own.getPropertyValue(name), own.getPropertyPriority(name));
  }
  return { ...ledger, own: now.cssText };
};

// Returns a function that takes the override back. Several may be taken back in any order.
/** @param {Element} element @param {string} name @param {string} value */
const overrideStyle = (element, name, value) => {
  /** @type {[string, string]} */
  const override = [name, value];
  const { style } = element, ledger = ledgerOf(element);
  ledger.overrides.add(override);
  style.setProperty(name, value, "important");
  ledgers.set(element, { ...ledger, written: style.cssText });
  return () => {
    const { own, overrides } = ledgerOf(element);
    overrides.delete(override);
    write(element, "style", own);
    for (const [name, value] of overrides) style.setProperty(name, value, "important");
    ledgers.set(element, { own, overrides, written: style.cssText });
  };
};

module.exports = { write, withoutTransition, overrideStyle };
