// Keeps the matches of some selectors from being drawn, and checks that they are not. The page is paused meanwhile.
const { isElement, matches, own, tagOf } = require("../dom/native.js");
const { allIn, childElements, childrenOf, everything, ownText, parentOf, roots, shadowOf } = require("../dom/tree.js");
const { letThrough } = require("../dom/visibility.js");

const PSEUDOS = ["::before", "::after"];
// By `visibility`, since Chrome's time for elements with an `opacity` grows with the square of their number.
const HIDDEN = "{ visibility: hidden !important }";
const AT_ONCE = "{ transition-duration: 0s !important; transition-delay: 0s !important }";

/** @param {string} selector */
const withPseudos = selector => [selector, ...PSEUDOS.map(pseudo => selector + pseudo)].join();
/** @param {Element | null} element @param {string} [pseudo] */
const inheritsVisible = (element, pseudo) => !!element && getComputedStyle(element, pseudo).visibility === "visible";

/** Whether it is outside all that is transparent or not displayed. @param {Element} element */
const canBeDrawn = element =>
  getComputedStyle(element).display === "contents" || element.checkVisibility({ opacityProperty: true });
/** @param {Element} element */
const isDrawn = element => (inheritsVisible(element) || PSEUDOS.some(pseudo =>
  inheritsVisible(element, pseudo) && getComputedStyle(element, pseudo).content !== "none")) && canBeDrawn(element);

/** What an element draws a copy of. @param {Element} element @returns {(Element | null)[]} */
const originalsOf = element => {
  if (element instanceof SVGUseElement) {
    return [element.getRootNode().getElementById(element.href.baseVal.replace(/.*#/, ""))];
  }
  const isDropDown = element instanceof HTMLSelectElement && !element.multiple && element.size < 2;
  return isDropDown ? [...element.selectedOptions] : [];
};

/**
 * The elements that are `masked`, and `all` that are drawn as a part of them.
 * @param {string[]} selectors
 */
const findMasked = selectors => {
  const masked = /** @type {Set<Element>} */ (new Set()), all = /** @type {Set<Element>} */ (new Set());
  /** @param {Element} element */
  const add = element => {
    masked.add(element);
    const parts = [element];
    for (const part of parts) {
      if (all.has(part)) continue;
      all.add(part);
      for (const child of childElements(part)) parts.push(child);
    }
  };
  allIn(document, selectors.join()).forEach(add);
  for (const copier of allIn(document, "select, use")) {
    const copied = originalsOf(copier).flatMap(original => original ? [original, ...everything(original)] : []);
    if (copied.some(each => all.has(each))) add(copier);
  }
  return { masked, all: [...all] };
};

const range = new Range();
/** Those of its content, if it has no box or only floats. @param {Node} node @returns {DOMRect[]} */
const boxesOf = node => {
  if (!isElement(node)) {
    range.selectNode(node);
    return [...range.getClientRects()];
  }
  const boxes = [...node.getClientRects()].filter(box => box.width && box.height);
  return boxes.length ? boxes : [...childrenOf(node)].flatMap(boxesOf);
};

/** @param {Element} element */
const textOf = element =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement ? element.value : ownText(element);

/**
 * Returns the boxes to paint over, the texts that were hidden, and which selectors matched.
 * @param {Edits} edits @param {string[]} selectors
 */
const hideMatches = (edits, selectors) => {
  const { masked, all } = findMasked(selectors);
  /** @param {Element} element */
  const hasOwnBox = element =>
    masked.has(element) || !inheritsVisible(parentOf(element)) || matches(element, ":modal, :popover-open");
  const boxes = all.filter(element => hasOwnBox(element) && inheritsVisible(element) && canBeDrawn(element))
    .flatMap(element => boxesOf(element).map(box => letThrough(element, box).toJSON()));
  const texts = [...[...masked].map(element => own(element, "textContent") ?? ""), ...all.map(textOf)];
  const matched = selectors.map(selector => allIn(document, selector).length > 0);

  const everywhere = [...roots(document)], inside = all.flatMap(element => shadowOf(element) ?? []);
  const match = `:is(${selectors.join()})`, matching = `${withPseudos(match)}, ${withPseudos(`${match} *`)}`;
  /** @param {string} style */
  const give = style => {
    edits.adopt(`${matching} ${style}`, everywhere);
    edits.adopt(`${withPseudos("*")} ${style}`, inside);
  };
  give(AT_ONCE);
  edits.undos.push(() => void document.documentElement?.getBoundingClientRect());  // back with no transition
  give(HIDDEN);
  edits.adopt(`::view-transition-old(*) ${HIDDEN}`, everywhere);  // a picture of the page as it was
  for (const element of all.filter(isDrawn)) edits.force(element, { visibility: "hidden", opacity: "0" });
  edits.masked = masked;
  return { boxes, texts: [...new Set(texts)], matched };
};

/** Those in templates too, as in Chrome's markup. @param {Scope} root @returns {ShadowRoot[]} */
const shadowRootsIn = root => [
  ...[...roots(root)].filter(each => each instanceof ShadowRoot),
  ...allIn(root, "template").filter(each => each instanceof HTMLTemplateElement)
    .flatMap(({ content }) => shadowRootsIn(/** @type {Scope} */ (content))),
];

/**
 * Why something masked may still show, or null. `rootsInMarkup` is Chrome's own count, which misses none.
 * @param {Edits} edits @param {string[]} selectors @param {number} rootsInMarkup
 */
const findMaskFault = (edits, selectors, rootsInMarkup) => {
  const shadowRoots = shadowRootsIn(document);
  const markup = [...document.childNodes]
    .map(node => isElement(node) ? node.getHTML({ shadowRoots }) : node.nodeValue).join();
  if (markup.split('shadowrootmode="').length - 1 !== rootsInMarkup) return "a shadow root could not be entered";

  const entered = new Set(edits.owners.values());
  const owners = allIn(document, "iframe, frame, object").filter(each => Reflect.get(each, "contentWindow"));
  if (!owners.every(owner => entered.has(owner))) return "a frame could not be entered";

  const drawn = findMasked(selectors).all.find(isDrawn);
  return drawn ? `a <${tagOf(drawn)}> is still drawn` : null;
};

/**
 * Counts frames from now on. A paused page runs no callbacks, but an animation is pending until the next frame.
 * @param {Edits} edits
 */
const countFrames = edits => {
  const probe = new Animation(new KeyframeEffect(null, null, 1e9));
  let frames = 0;
  probe.play();
  edits.undos.push(() => probe.finish());
  return {
    count() {
      if (document.hidden) return 1e9;  // it is drawn only for a capture
      if (probe.pending) return frames;
      probe.finish();
      probe.play();
      return ++frames;
    },
  };
};

module.exports = { hideMatches, findMaskFault, countFrames };
