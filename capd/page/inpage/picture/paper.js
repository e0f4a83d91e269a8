// Paper is narrower than the screen, and nothing on it scrolls. While Chrome prints, this measures the layout that it
// prints, and mends what would hide a part of the page. Chrome has counted its sheets by then, so it must print again.
const { floats, isFixed, isLifted, isViewport, zIndexOf } = require("../dom/geometry.js");
const { boxOf, closest, isElement, isText, matches } = require("../dom/native.js");
const { longestGap } = require("../dom/panels.js");
const { ancestry, childElements, childrenOf, everything } = require("../dom/tree.js");
const { clipperOf, hasBox, isPainted } = require("../dom/visibility.js");
const { makeEdits } = require("./edits.js");

/** @typedef {"X" | "Y"} Axis */
/** @typedef {{ box: Element, axis: Axis, ratio: number }} Overflow How much longer than a box its content is. */

const PICTURES = "img, svg, canvas, video, iframe, input";
const SMALLEST_ZOOM = 0.3;
const MOST_ROUNDS = 4;

const pageWidth = () => document.documentElement.clientWidth;
// It is not in a drawer that is parked beside the page.
/** @param {Element} element */
const isInSight = element => isPainted(element) && !ancestry(element).some(each => {
  const style = getComputedStyle(each), { left, right, bottom, height } = boxOf(each);
  if (style.position !== "fixed") return clipperOf(each, style, null);
  // A sheet's height is not the screen's, so only a style tells what lies below it.
  const isBelow = parseFloat(style.bottom) + height <= new DOMMatrix(style.transform).f + 1;
  return left >= pageWidth() - 1 || right <= 0 || bottom <= 0 || isBelow;
});

// Each text and picture in an element, but for what an inner box clips.
/** @param {Element} element @param {Axis} axis @returns {Generator<{ owner: Element, area: DOMRect }>} */
function* inkIn(element, axis) {
  const range = new Range();
  for (const child of childrenOf(element)) {
    if (isText(child) && child.data.trim() && isPainted(element)) {
      range.selectNode(child);
      yield { owner: element, area: range.getBoundingClientRect() };
    }
    if (!isElement(child)) continue;
    const style = getComputedStyle(child);
    if (style.display === "none" || style.position === "fixed" || clipperOf(child, style, null)) continue;
    const isWhole = matches(child, PICTURES) || style[`overflow${axis}`] !== "visible";
    if (!isWhole || isViewport(child)) yield* inkIn(child, axis);
    else if (isPainted(child)) yield { owner: child, area: boxOf(child) };
  }
}

/** @param {Element} box @param {Axis} axis */
const ratioOf = (box, axis) => {
  const { left, top } = boxOf(box), isRtl = getComputedStyle(box).direction === "rtl";
  const width = box.clientWidth * box.currentCSSZoom, height = box.clientHeight * box.currentCSSZoom;
  /** @param {DOMRect} area */
  const reach = area => axis === "Y" ? area.bottom - top + box.scrollTop
    : isRtl ? left + width - area.left - box.scrollLeft : area.right - left + box.scrollLeft;
  const end = inkIn(box, axis).reduce((end, { area }) => Math.max(end, area.width && reach(area)), 0);
  const room = axis === "Y" ? height : width;
  return end > room + 6 ? end / room : 1;
};

// The boxes that have text or a picture beyond their edge. Sideways, the page is one of them.
/** @returns {Overflow[]} */
const overflows = () => everything(document).flatMap(box => {
  if (box.clientWidth <= 1 || box.clientHeight <= 1) return [];
  const isRoot = box === document.documentElement;
  /** @type {Axis[]} */
  const axes = [];
  if (isRoot || box.scrollWidth > box.clientWidth + 1) axes.push("X");
  if (!isRoot && box.scrollHeight > box.clientHeight + 1) axes.push("Y");
  return axes.filter(axis => isRoot || !isViewport(box) && getComputedStyle(box)[`overflow${axis}`] !== "visible")
    .map(axis => ({ box, axis, ratio: ratioOf(box, axis) })).filter(({ ratio }) => ratio > 1 && isInSight(box));
});

/** @param {Overflow} overflow */
const isScrollable = ({ box, axis }) => box === document.documentElement
  ? [box, document.body].every(each => !each || !/hidden|clip/.test(getComputedStyle(each).overflowX))
  : /auto|scroll/.test(getComputedStyle(box)[`overflow${axis}`]);
// What the page crops on purpose, a sidebar, and a small scroller in an article may stay as they are on the screen.
/** @param {Overflow} overflow */
const isMeant = overflow => {
  const { box, axis } = overflow;
  const isSidebar = box.clientWidth < innerWidth / 3 && ancestry(box).some(each => floats(each));
  if (isSidebar || !isScrollable(overflow)) return true;
  const holdsLines = axis === "X" && (matches(box, "pre, table") || !!box.querySelector("pre, table, [role=row]"));
  return box.clientHeight < innerHeight / 2 && !holdsLines;
};

// The selectors that print styles fix, as they do a letter's foot.
/** @param {CSSStyleSheet | CSSRule} holder @returns {string[]} */
const fixedForPrint = (holder, isForPrint = false) => {
  if ("media" in holder && /print/.test(String(holder.media)) && !/screen|not/.test(String(holder.media))) {
    isForPrint = true;
  }
  if (holder instanceof CSSStyleRule) {
    return isForPrint && holder.style.position === "fixed" ? [holder.selectorText] : [];
  }
  try {
    return "cssRules" in holder ? [...holder.cssRules].flatMap(rule => fixedForPrint(rule, isForPrint)) : [];
  } catch {
    return [];  // a sheet of another origin
  }
};
// Chrome puts what is fixed on every sheet, over its text. A backdrop and a watermark may stay there.
const repeatedBars = () => {
  const bars = everything(document).filter(element => isFixed(element) && isInSight(element) && !(zIndexOf(element) < 0)
    && (getComputedStyle(element).pointerEvents !== "none" || element.offsetHeight < innerHeight / 2));
  const meant = bars.length ? [...document.styleSheets].flatMap(sheet => fixedForPrint(sheet)) : [];
  return bars.filter(bar => !meant.some(css => matches(bar, css)));
};

// The block that keeps a text from wrapping, if that is why the text is long.
/** @param {Element} owner */
const longLinesAround = owner => {
  if (matches(owner, PICTURES) || getComputedStyle(owner).textWrapMode !== "nowrap") return null;
  return closest(owner, "pre") ?? (closest(owner, "td, th, [role=row]") ? null : owner);
};
// The outermost element that reaches beyond the page's edge, or the row in which that one stands.
/** @param {Element} owner @param {number} edge */
const tooWideAround = (owner, edge) => {
  const outermost = [...ancestry(owner)].findLast(each => boxOf(each).right > edge) ?? owner;
  return ancestry(outermost).find(each => boxOf(each).left < edge / 2) ?? outermost;
};

/** @param {Edits} edits */
const watchPrinting = ({ lend, undos }) => {
  const meant = Map.groupBy(overflows().filter(isMeant), ({ box }) => box);
  const losses = () => overflows().filter(({ box, axis }) => !meant.get(box)?.some(each => each.axis === axis));
  /** @type {Map<Element, Record<string, string>>} */
  const mends = new Map();
  let onPaper = makeEdits();  // they last for one printing, or the page's scripts would answer them
  const outcome = { isMended: false, isCut: false };

  /** @param {Element} element @param {Record<string, string>} style */
  const mend = (element, style) => {
    outcome.isMended ||= Object.entries(style).some(([name, value]) => mends.get(element)?.[name] !== value);
    mends.set(element, { ...mends.get(element), ...style });
    onPaper.force(element, style);
  };
  // Long lines are wrapped, and anything else is drawn smaller.
  /** @param {Overflow} overflow */
  const narrow = ({ box, ratio }) => {
    const isPage = box === document.documentElement, edge = boxOf(box).left + box.clientWidth * box.currentCSSZoom;
    const beyond = inkIn(box, "X").filter(({ area }) => area.right > edge).map(({ owner }) => owner).toArray();
    const lines = new Set(beyond.map(longLinesAround));
    if (beyond.length && !lines.has(null)) {
      const wrapped = [...lines].flatMap(block => block ? [block, ...everything(block)] : []);
      for (const each of wrapped) {
        if (getComputedStyle(each).textWrapMode === "wrap") continue;  // as it inherits
        mend(each, { textWrapMode: "wrap", overflowWrap: "anywhere" });
      }
      return;
    }
    // A page that was laid out for the screen's width keeps its proportions.
    const isAlone = isPage && beyond.length && ratio * box.clientWidth > innerWidth + 1;
    for (const block of isAlone ? new Set(beyond.map(owner => tooWideAround(owner, edge))) : childElements(box)) {
      const zoom = Math.floor(100 * +getComputedStyle(block).zoom / ratio) / 100;
      if (zoom >= SMALLEST_ZOOM) mend(block, { zoom: String(zoom) });
    }
  };
  /** @param {Overflow} overflow */
  const lengthen = ({ box }) => {
    const top = boxOf(box).top - box.scrollTop, owners = inkIn(box, "Y").map(({ owner }) => owner).toArray();
    const isVirtual = longestGap(owners, top, top + box.scrollHeight) > box.clientHeight;
    if (isVirtual || isLifted(getComputedStyle(box))) return;
    mend(box, { height: "auto", maxHeight: "none", WebkitLineClamp: "none" });
    for (const each of ancestry(box).filter(each => !isViewport(each) && boxOf(each).bottom < boxOf(box).bottom - 1)) {
      mend(each, { height: "auto", maxHeight: "none" });
    }
  };

  const paper = matchMedia("print");
  const inspect = () => {
    if (!paper.matches) return;
    for (const bar of repeatedBars()) {
      const isAtFoot = String(bar.computedStyleMap().get("top")) === "auto"
        && String(bar.computedStyleMap().get("bottom")) !== "auto" && bar.offsetWidth > pageWidth() / 2;
      mend(bar, isAtFoot ? { position: "relative", bottom: "auto" } : { position: "absolute" });
    }
    for (const image of everything(document).filter(each => matches(each, "img[loading=lazy]") && hasBox(each))) {
      if (!image.complete) lend(image, "loading", "eager");
    }
    let lost = losses();
    for (let round = 0; lost.length && round < MOST_ROUNDS; round++) {
      for (const each of lost.toReversed()) (each.axis === "X" ? narrow : lengthen)(each);
      lost = losses();
    }
    outcome.isCut = lost.length > 0;
  };
  const watching = new AbortController(), { signal } = watching;
  addEventListener("beforeprint", () => {
    onPaper = makeEdits();
    mends.forEach((style, element) => onPaper.force(element, style));
  }, { signal });
  paper.addEventListener("change", inspect, { signal });
  addEventListener("afterprint", () => onPaper.undo(), { signal });
  undos.push(() => watching.abort(), () => onPaper.undo());

  return {
    // Of the last printing.
    outcome() {
      const last = { ...outcome };
      outcome.isMended = false;
      return last;
    },
  };
};

module.exports = { watchPrinting };
