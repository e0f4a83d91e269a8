// What scrolls: the page, its main panel, and lists that draw only the rows near the screen.
const { isViewport, shareOf, viewport } = require("./geometry.js");
const { boxOf, matches, tagOf } = require("./native.js");
const { ancestors, everything, holds } = require("./tree.js");
const { isPainted } = require("./visibility.js");

const pageScroller = () => document.scrollingElement ?? document.documentElement;
/** @param {Element} element */
const isFrame = element => matches(element, "iframe, frame");
/** @param {Element} element */
const hiddenHeight = element => element.scrollHeight - element.clientHeight;

// A panel with more content than it shows. The body's `overflow` belongs to the page, unless the root has its own.
/** @param {Element} element */
const scrolls = element => element.scrollHeight > element.clientHeight + 1 && element !== document.documentElement
  && /auto|scroll/.test(getComputedStyle(element).overflowY)
  && (element !== document.body || getComputedStyle(document.documentElement).overflowY !== "visible");

/** @param {Element[]} elements @param {DOMRect} [area] */
const largest = (elements, area = viewport()) => elements.toSorted((a, b) => shareOf(b, area) - shareOf(a, area)).at(0);

// With the head and the foot of a grid, which lie in a frame that clips them all.
/** @param {Element} element */
const framedHeight = element => ancestors(element)
  .filter(outer => outer.clientHeight < 1.3 * element.clientHeight && getComputedStyle(outer).overflowY === "hidden")
  .reduce((height, outer) => Math.max(height, outer.clientHeight), element.clientHeight);

// Whether an element is large enough to be what a page scrolls in. In a page that scrolls a little itself, as under
// a banner, it must be nearly as tall as the screen.
/** @param {Element} element */
const isPanelSized = element => element.clientWidth >= 0.35 * innerWidth && shareOf(element) >= 0.25
  && framedHeight(element) >= (pageScroller().scrollHeight > innerHeight + 1 ? 0.75 : 0.5) * innerHeight
  && isPainted(element);

const isShortPage = () => pageScroller().scrollHeight < 2 * innerHeight;

// A table or an editor among the other things in a panel keeps its size, whether or not the panel is full.
/** @param {Element} inner */
const isWidget = inner => ancestors(inner).some(outer => !isViewport(outer) && outer !== document.body
  && /auto|scroll/.test(getComputedStyle(outer).overflowY) && inner.clientHeight < 0.7 * outer.clientHeight);

// The panel or frame in which a page scrolls, when it does not scroll as a whole.
const mainPanel = () => {
  const candidates = isShortPage() ? everything(document).filter(isPanelSized) : [];
  const scrollers = candidates.filter(scrolls);
  // Of two that are nested, the outer one often scrolls by a few pixels only.
  /** @param {Element} outer */
  const isOutranked = outer => scrollers.some(inner =>
    hiddenHeight(inner) > hiddenHeight(outer) && shareOf(inner) > 0.7 * shareOf(outer) && holds(outer, inner));
  return largest(scrollers.filter(each => !isOutranked(each) && !isWidget(each)))
    ?? largest(candidates.filter(isFrame));
};

// What these stretches of a line leave free.
/** @param {{ start: number, end: number }[]} stretches @param {number} from @param {number} to */
const gapsAmong = (stretches, from, to) => {
  const gaps = [], inOrder = stretches.filter(each => each.start < to).sort((a, b) => a.start - b.start);
  for (const { start, end } of [...inOrder, { start: to, end: to }]) {
    if (start > from) gaps.push({ start: from, end: start });
    from = Math.max(from, end);
  }
  return gaps;
};
// The stretches from `top` to `bottom` in which none of the elements is drawn.
/** @param {Element[]} elements @param {number} top @param {number} bottom */
const gapsBetween = (elements, top, bottom) => {
  const boxes = elements.map(element => boxOf(element)).filter(box => box.height);
  return gapsAmong(boxes.map(box => ({ start: box.top, end: box.bottom })), top, bottom);
};
/** @param {Element[]} elements @param {number} top @param {number} bottom */
const longestGap = (elements, top, bottom) =>
  gapsBetween(elements, top, bottom).reduce((longest, { start, end }) => Math.max(longest, end - start), 0);

// Whether a scroller draws only the rows that are near the screen: it shows rows, and has a long gap.
// `drawn` are the elements in it that have text or a picture.
/** @param {Element} scroller @param {Element[]} drawn */
const isVirtual = (scroller, drawn) => {
  const height = scroller.clientHeight, top = scroller === pageScroller() ? 0 : boxOf(scroller).top;
  if (scroller.scrollHeight < 2.5 * height) return false;
  const onScreen = drawn.map(element => ({ element, box: boxOf(element) }))
    .filter(({ box }) => box.height && box.bottom > top && box.top < top + height);
  const kinds = Map.groupBy(onScreen, ({ element }) => `${tagOf(element)}.${element.classList[0]}`);
  if (!kinds.values().some(alike => new Set(alike.map(({ box }) => box.top)).size >= 3)) return false;
  const span = Math.max(...onScreen.map(({ box }) => box.bottom)) - Math.min(...onScreen.map(({ box }) => box.top));
  const start = top - scroller.scrollTop;
  return span >= height / 2 && longestGap(drawn, start, start + scroller.scrollHeight) > 1.5 * height;
};

// Where `isVirtual` suspects from one screen, this proves it after scrolling: a row that was seen has gone, or is used
// for another place, and nothing is drawn where it was. Returns the list. A `place` counts from the scroller's start.
/** @typedef {{ element: Element, family: Element[], place: number }} Sighting */
/**
 * @param {Element} scroller @param {Sighting[]} seen @param {number} screenful
 * @param {(element: Element) => boolean} draws
 */
const listThatDroppedRows = (scroller, seen, screenful, draws) => {
  const isPage = scroller === pageScroller(), start = isPage ? -scrollY : boxOf(scroller).top - scroller.scrollTop;
  const lost = seen.findLast(({ element, place }) =>
    !element.isConnected || Math.abs(boxOf(element).top - start - place) > screenful);
  if (!lost) return null;
  const list = lost.family.find(each => each.isConnected && each.offsetHeight > 1.5 * screenful) ?? scroller;
  const drawn = everything(isPage ? document : scroller)
    .filter(each => draws(each) && each !== list && holds(list, each));
  return longestGap(drawn, start + lost.place, start + lost.place + screenful / 2) > screenful / 4 ? list : null;
};

module.exports = {
  pageScroller, isFrame, hiddenHeight, scrolls, largest, isPanelSized, isShortPage, isWidget, mainPanel, gapsAmong,
  gapsBetween, longestGap, isVirtual, listThatDroppedRows,
};
