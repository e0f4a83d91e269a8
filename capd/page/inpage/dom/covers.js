// What hides the page from the eye: `{element, kind}`, where the kind is "banner" (for consent), "dialog",
// "backdrop", or "closed" for a shadow root that `reveal_closed_roots` must open first.
// A banner is known by its markup, or by a sentence that asks for consent and a button. It has nothing to fill in,
// and nowhere to go.
const { overlap, shareOf, viewport, zIndexOf } = require("./geometry.js");
const { DIALOGS, isLayer } = require("./layers.js");
const { attribute, boxOf, closest, matches, tagOf } = require("./native.js");
const { ancestors, ancestry, childElements, elementAt, everything, holds, ownText, shadowOf } = require("./tree.js");
const { fills, isPainted } = require("./visibility.js");

/** @param {(prose: string, buttons: string[]) => boolean} asksForConsent As in `consent.js`. */
const findCovers = asksForConsent => {
  const MARKUP = /cookie|consent|gdpr|ccpa|privacy/i;
  const NAMING = ["id", "class", "aria-label", "title", "src"];
  const BUTTON = "button, [role=button], [onclick], input:is([type=button], [type=submit]), "
    + "a:is(:not([href]), [href^='#'], [href^=javascript], [href=''])";
  const FIELD = "textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=button], [type=submit])";
  const STRUCTURE = "main, nav, article, [role=main], [role=navigation], [role=toolbar], [role=log]";
  if (!document.body) return [];

  const styleOf = getComputedStyle.bind(window);
  /** @param {Element} element */
  const onScreen = element => overlap(boxOf(element), viewport());

  // Walking all of a large page would cost as much as its picture. What floats is near the top of the tree, or is hit.
  const layers = new Set(), opaque = new Set();
  /** @param {Element} element @param {number} depth */
  const descend = (element, depth) => {
    const children = childElements(element);
    for (const child of children.length > 60 ? [...children.slice(0, 20), ...children.slice(-40)] : children) {
      if (styleOf(child).display === "none") continue;
      if (isLayer(child)) layers.add(child);
      if (depth && child.childElementCount < 10) descend(child, depth - 1);
    }
  };
  descend(document.documentElement, 0);
  descend(document.body, 2);
  for (const [across, down] of [[0.5, 0.5], [0.5, 0.04], [0.5, 0.8], [0.5, 0.96], [0.12, 0.9], [0.88, 0.9]]) {
    const x = across * innerWidth, y = down * innerHeight, hit = elementAt(x, y);
    if (!hit || hit === document.documentElement || hit === document.body) continue;
    for (const element of [hit, ...ancestors(hit)].reverse()) if (isLayer(element)) layers.add(element);
    // Only the host of a closed shadow root is hit where it has no box.
    if (hit.offsetHeight === 0 && !hit.firstElementChild && !shadowOf(hit)) opaque.add(hit);
  }
  layers.delete(document.documentElement);
  layers.delete(document.body);

  // Whether a layer is in front of something that the page draws. A background, or the page's own frame, is not.
  /** @param {Element} layer */
  const probes = layer => [layer, ...childElements(document.body).slice(0, 10)].map(onScreen).filter(box => box.height)
    .flatMap(({ x, y, width, height }) => [[x + width / 2, y + height / 2], [x + width / 3, y + height / 10]]);
  /** @param {Element} layer */
  const liesOverPage = layer => probes(layer).some(([x, y]) => {
    const hits = document.elementsFromPoint(x, y);
    const own = hits.findLastIndex(hit => holds(layer, hit) || (holds(hit, layer) && shadowOf(hit)));
    return own >= 0 && hits.slice(own + 1).some(hit => !holds(hit, layer)
      && (hit.innerText?.trim() || (fills(hit, styleOf(hit)) && !ancestry(hit).some(isBackground))));
  });
  /** @param {Element} element */
  const isBackground = element => isLayer(element) && element !== document.body;
  /** @param {Element} layer */
  const hasPageBehind = layer => matches(layer, ":modal") || document.querySelector("body > [inert]")
    || liesOverPage(layer) || document.body.innerText.trim().length > (layer.innerText?.trim().length ?? 0) + 20;
  /** @param {Element} element */
  const dims = element => {
    const { backgroundColor, backdropFilter, opacity } = styleOf(element);
    const alpha = Number(opacity) * Number(/(?:rgba\(.*,|\/) ([\d.]+)\)/.exec(backgroundColor)?.[1] ?? 1);
    return shareOf(element) > 0.9 && !(zIndexOf(element) < 0)
      && (backdropFilter !== "none" || (alpha > 0.05 && alpha < 1));
  };

  /** @param {Element} layer */
  const kindOf = layer => {
    if (!isPainted(layer) || shareOf(layer) < 0.005 || zIndexOf(layer) < 0) return null;
    const parts = [layer, ...everything(layer)].filter(isPainted);
    /** @param {string} selector */
    const has = selector => parts.some(part => matches(part, selector));
    const prose = parts.filter(part => !closest(part, "a, button, [role=button]")).map(ownText).join(" ")
      .replace(/\s+/g, " ").trim();
    const isEmpty = !prose && !has(`${BUTTON}, a, ${FIELD}, iframe, img, svg, canvas, video`);
    if (isEmpty) return dims(layer) && (zIndexOf(layer) > 0 || liesOverPage(layer)) ? "backdrop" : null;
    const dialogs = parts.filter(part => matches(part, DIALOGS) && shareOf(part) > 0.005);
    const isDialog = dialogs.length > 0 && (dialogs[0] === layer || !has(STRUCTURE) || dims(layer));
    if (shareOf(layer) > 0.5 && !hasPageBehind(layer)) return null;  // the page itself

    const box = onScreen(layer), isSidebar = box.height > 0.7 * innerHeight && box.width < 0.4 * innerWidth;
    const isOwn = has(FIELD) || parts.filter(part => matches(part, "a[href]")).length > 12
      || (!isDialog && (has(STRUCTURE) || isSidebar || matches(layer, "header, [role=banner]")));
    const names = [...ancestry(layer).take(2), ...dialogs, ...parts.filter(part => matches(part, "iframe"))]
      .filter(part => !matches(part, "html, body"))
      .flatMap(part => [tagOf(part), ...NAMING.map(name => attribute(part, name))]);
    const isSentence = prose.length >= 60 || (prose.length >= 12 && /\p{Sentence_Terminal}(\s|$)|。/u.test(prose));
    const buttons = parts.filter(part => matches(part, BUTTON)).map(part => part.innerText || part.value || "");
    const asks = buttons.length > 0 && isSentence && asksForConsent(prose, buttons);
    if (!isOwn && (asks || (MARKUP.test(names.join(" ")) && has(`${BUTTON}, a, iframe`)))) return "banner";
    const isGate = shareOf(layer) > 0.9 && has(`${BUTTON}, ${FIELD}`) && !has(STRUCTURE) && liesOverPage(layer);
    return (isDialog && shareOf(dialogs[0]) > 0.02) || dims(layer) || isGate ? "dialog" : null;
  };

  const found = [...opaque].map(element => ({ element, kind: "closed" }));
  for (const element of layers) {
    if (found.some(cover => cover.kind === "banner" && holds(cover.element, element))) continue;
    const kind = kindOf(element);
    if (kind) found.push({ element, kind });
  }
  // A box on a backdrop is a dialog, whether or not it says so.
  /** @param {Element} layer */
  const isOnBackdrop = layer => isPainted(layer) && shareOf(layer) > 0.02 && shareOf(layer) < 0.9
    && holds(layer, elementAt(innerWidth / 2, innerHeight * 0.4));
  if (found.length && found.every(cover => cover.kind === "backdrop")) {
    found.push(...layers.values().filter(isOnBackdrop).map(element => ({ element, kind: "dialog" })));
  }
  return found;
};

module.exports = { findCovers };
