// Lists the elements and runs of text that are drawn in a region of the viewport, in document order.
const { isEmpty, overlap } = require("../dom/geometry.js");
const { boxOf, isElement, isText, tagOf } = require("../dom/native.js");
const { isSecretField } = require("../dom/secret.js");
const { showsText } = require("../dom/text.js");
const { ancestry, childrenOf, everything, parentOf, roots } = require("../dom/tree.js");
const { clipsOf, fills, unclipped } = require("../dom/visibility.js");
const { gridOf, pageGrid, snapped } = require("./grid.js");
const { looksOf, looksOfText } = require("./looks.js");
const { makeSelectors } = require("./selector.js");
const { makeStack } = require("./stacking.js");
const {
  hrefOf, isInteractive, isPlain, isShape, maskedNames, plainNameOf, setsContext, valueOf, wordsOf,
} = require("./traits.js");

/**
 * @typedef {{ node: Element | Text, element: Element, box: DOMRect, place: Place, text: string, index: number,
 *   parent?: Item, interactive?: boolean, needsRole?: boolean, kind?: string, words?: string | null }} Item
 * @typedef {{ style: Style, clips: Clips, grid: Grid, place: Place, item?: Item, context?: number }} Outer
 */

/** @param {Edits} edits @param {DOMRectInit} rectangle */
const takeInventory = ({ masked = new Set(), owners, undos }, rectangle) => {
  const OPAQUE = /^(textarea|iframe|canvas|video|audio|object)$/;  // their children are not what they show
  const region = DOMRect.fromRect(rectangle);
  /** @param {DOMRect} a @param {DOMRect} b */
  const differ = (a, b) =>
    [a.x - b.x, a.y - b.y, a.width - b.width, a.height - b.height].some(change => Math.abs(change) > 0.25);

  // Styles cost ten times what a rectangle does, so only what reaches into the region is walked.
  const nearRegion = () => {
    const near = new Map(), { top, right, bottom, left } = region;
    for (const element of everything(document)) {
      const box = boxOf(element);
      if (box.right <= left || box.left >= right || box.bottom <= top || box.top >= bottom) continue;
      for (const each of ancestry(element)) {
        if (near.has(each)) break;
        near.set(each, each === element ? box : boxOf(each));
      }
    }
    return near;
  };

  const measure = () => {
    const near = nearRegion(), stack = makeStack(region), range = new Range();
    /** @type {Item[]} */
    const items = [];
    /** @param {Omit<Item, "index">} item @param {Outer} outer */
    const add = (item, outer) => items[items.length] = { ...item, parent: outer.item, index: items.length };
    let contexts = 0;

    /** @param {Text} node @param {Element} element @param {Outer} outer */
    const addText = (node, element, outer) => {
      if (!showsText(outer.style) || !node.data.trim()) return;
      range.selectNode(node);
      const box = overlap(range.getBoundingClientRect(), outer.clips.flow);
      if (box.width <= 1 || box.height <= 1) return;
      add({ node, element, box, text: wordsOf(node, outer.style), place: stack.placeText(outer.place) }, outer);
    };
    /** @param {Element} node @param {Style} style @param {DOMRect} box @param {Place} place @param {Outer} outer */
    const addElement = (node, style, box, place, outer) => {
      const isFilled = fills(node, style), interactive = isInteractive(node, style, outer.style), plain = isPlain(node);
      if (isFilled) stack.addCover(box, place);
      const isWrapper = plain && !isFilled && style.borderStyle === "none";
      if (node === document.body || node === document.documentElement) return null;
      if (!interactive && (isWrapper || isShape(node))) return null;
      const words = plain ? null : plainNameOf(node, style);
      const kind = words === null ? "" : `${outer.context} ${tagOf(parentOf(node) ?? node)} ${tagOf(node)}`;
      const text = valueOf(/** @type {Control} */ (node));
      return add({ node, element: node, box, place, interactive, kind, words, needsRole: !plain, text }, outer);
    };

    /** @param {Element} element @param {Outer} outer */
    const visit = (element, outer) => {
      const style = getComputedStyle(element), whole = near.get(element);
      if (masked.has(element) || (style.display !== "contents" && (!whole || style.opacity === "0"))) return;
      const [area, clips] = clipsOf(element, style, outer.clips), grid = gridOf(element, style, outer.grid);
      const place = stack.enter(element, style, outer.place, outer.style);
      const box = whole ? overlap(snapped(whole, grid), area) : new DOMRect();
      const shows = !isEmpty(box) && box.width + box.height > 2 && style.visibility === "visible";
      const item = (shows && addElement(element, style, box, place, outer)) || outer.item;
      const inner = { style, clips, grid, place, item, context: setsContext(element) ? ++contexts : outer.context };
      if (!OPAQUE.test(tagOf(element)) && style.contentVisibility !== "hidden" && !isSecretField(element)) {
        for (const child of childrenOf(element)) {
          if (isText(child)) addText(child, element, inner);
          else if (isElement(child)) visit(child, inner);
        }
      }
      stack.leave(place);
    };
    const root = document.documentElement, ground = { clips: unclipped(region), grid: pageGrid(), place: stack.ground };
    if (root) visit(root, { ...ground, style: getComputedStyle(root) });  // a frame that is just loading has none
    return { near, items, stack };
  };

  const { near, items, stack } = measure();
  const everywhere = [...roots(document)];
  let hasChanged = false;
  const watcher = new MutationObserver(() => hasChanged = true);
  for (const root of everywhere) {
    watcher.observe(root, { subtree: true, attributes: true, childList: true, characterData: true });
  }
  undos.push(() => watcher.disconnect());
  const mayHaveMoved = () => hasChanged
    || everywhere.some(root => root.getAnimations().some(each => each.playState !== "paused" && each.playbackRate))
    || near.entries().some(([element, box]) => differ(box, boxOf(element)));

  // The middle of a link that wraps may be on none of its lines.
  /** @param {Item} item @returns {Point} */
  const middleOf = ({ node, box }) => {
    const lines = isElement(node) ? node.getClientRects() : [], line = lines.length > 1 ? overlap(lines[0], box) : box;
    const { x, y, width, height } = isEmpty(line) ? box : line;
    return [x + width / 2, y + height / 2];
  };
  const middles = items.map(middleOf), repeatsMasked = maskedNames(masked), selectorOf = makeSelectors();
  const frameIds = new Map([...owners].map(([id, owner]) => [owner, id]));
  const firstOfKind = new Map(items.toReversed().map(item => [item.kind, item]));
  /** @param {Item} item */
  const isAsked = item => !!item.needsRole && (!item.kind || firstOfKind.get(item.kind) === item);

  return {
    count: () => items.length,

    hasMoved() {
      const now = mayHaveMoved() ? measure().items : items;
      return now.length !== items.length || now.some(({ box }, index) => differ(box, items[index].box));
    },

    // In the order of the fields of `_Item` in elements.py.
    /** @param {number} from @param {number} to */
    rows: (from, to) => items.slice(from, to).map(item => {
      const { node, element, box } = item;
      const mayBeNamed = !isElement(node) || !repeatsMasked(node);
      return [
        [box.x, box.y, box.width, box.height], isElement(node) ? tagOf(node) : "#text", item.parent?.index ?? null,
        !!item.interactive, stack.isCovered(item.place, ...middles[item.index]),
        isAsked(item), item.kind ?? "", item.words ?? "", mayBeNamed,
        item.text, isElement(node) && mayBeNamed ? hrefOf(node) : "", isElement(node) && frameIds.get(node) || null,
        selectorOf(element), isElement(node) ? looksOf(node) : looksOfText(element),
      ];
    }),

    // The elements whose role and name Chrome must be asked for.
    /** @param {number} from @param {number} to */
    asked: (from, to) => items.slice(from, to).filter(isAsked).map(item => item.node),

    // Which points of a child frame this document covers.
    /** @param {string} frameId @param {Point[]} points */
    coversFrame(frameId, points) {
      const owner = items.find(item => item.node === owners.get(frameId));
      return points.map(([x, y]) => !!owner && stack.isCovered(owner.place, x, y));
    },
  };
};

module.exports = { takeInventory };
