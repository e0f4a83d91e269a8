// Finds what a page has laid out, and a reader could scroll to, but a capture of the whole page does not show.
const { isFixed, isLifted, isViewport, overlap, shareOf, viewport } = require("../dom/geometry.js");
const { attribute, boxOf, closest, matches } = require("../dom/native.js");
const { hiddenHeight, isShortPage, isWidget, pageScroller, scrolls } = require("../dom/panels.js");
const { allIn, ancestry, childElements, elementAt, everything, holds, ownText } = require("../dom/tree.js");
const { hasColour, isPainted, letThrough } = require("../dom/visibility.js");
const { hasInk, hearingAt } = require("./course.js");
const { lockedSize } = require("./extent.js");
const { isWorkspace, marksIn } = require("./sheet.js");
const { isInSight, lacksRows, sidebarAt } = require("./sidebars.js");

const WIDEST_SCROLLBAR = 24;

/** @param {string} overflow */
const isScrollable = overflow => overflow === "auto" || overflow === "scroll";
/** @param {Element} element */
const isContent = element => isPainted(element) && hasInk(element) && !isFixed(element);
/** @param {Element} element */
const shownPart = element => isViewport(element) ? viewport() : letThrough(element, boxOf(element));

// In a long page, it must take up most of a screen, or it is a part of the article.
/** @param {Element} element @param {boolean} isApplication */
const isLarge = (element, isApplication) => {
  const { width, height } = shownPart(element);
  if (!isApplication) return height >= 0.75 * innerHeight && width >= 0.5 * innerWidth && !closest(element, "pre");
  return height >= 0.5 * innerHeight && width >= 0.35 * innerWidth && !isWidget(element);
};

// A pane, whatever its width and whatever is around it.
/** @param {Element} element */
const isTall = element => shownPart(element).height >= 0.75 * innerHeight && isInSight(element)
  && !closest(element, "pre");

/** @param {Element} element @param {(inner: DOMRect) => boolean} isOutside */
const hides = (element, isOutside) => isWorkspace(element)
  ? marksIn(element).some(each => isOutside(boxOf(each)) && isPainted(each))
  : everything(element).some(each => isOutside(boxOf(each)) && isContent(each));
/** @param {Element} element */
const scrollsDown = element => {
  if (!scrolls(element) || hiddenHeight(element) <= 0.1 * element.clientHeight) return false;
  const { top, bottom } = boxOf(element);
  return matches(element, "textarea") || hides(element, inner => inner.bottom > bottom + 1 || inner.top < top - 1);
};
/** @param {Element} element @param {boolean} isApplication */
const scrollsNatively = (element, isApplication) => {
  const { overflowX } = getComputedStyle(element), { left, right } = boxOf(element);
  if (isScrollable(overflowX) && element.scrollWidth > (isApplication ? 1.1 : 1.5) * element.clientWidth) {
    if (hides(element, inner => inner.right > right + 1 || inner.left < left - 1)) return "sideways";
  }
  return scrollsDown(element) ? "down" : null;
};

// Content that flows on below a box, or lines that fill it and lie on a sheet that goes on. A drawer that is
// parked there is neither.
/** @param {Element} element @param {DOMRect} box */
const goesOnBelow = (element, box) => {
  const scrollers = everything(element).filter(scrolls);  // which are judged apart
  const inner = everything(element).filter(each => isPainted(each) && !scrollers.some(outer => holds(outer, each)));
  /** @param {Element} each */
  const flows = each => !ancestry(each).some(outer => outer !== element && holds(element, outer)
    && isLifted(getComputedStyle(outer)) && boxOf(outer).top >= box.bottom - 1);
  if (inner.some(each => boxOf(each).top >= box.bottom - 1 && boxOf(each).bottom > box.bottom + box.height / 4
    && isContent(each) && flows(each))) return true;
  const lastLines = inner.filter(each => ownText(each).trim() && Math.abs(boxOf(each).bottom - box.bottom) < 40);
  return lastLines.some(line => ancestry(line).some(sheet =>
    sheet !== element && holds(element, sheet) && boxOf(sheet).bottom > box.bottom + box.height / 2));
};
// A scrollbar of the page's own making, which is all that tells of more rows on a canvas: a thin track along the
// right edge, with a thumb that is placed on it.
/** @param {DOMRect} box */
const hasOwnScrollbar = box => everything(document).some(track => {
  const { width, height, right, top } = boxOf(track);
  if (!width || width > WIDEST_SCROLLBAR || height < 0.7 * box.height) return false;
  if (Math.abs(right - box.right) > WIDEST_SCROLLBAR || top < box.top - 1 || top > box.bottom) return false;
  return childElements(track).some(thumb => isPainted(thumb) && getComputedStyle(thumb).position === "absolute"
    && hasColour(getComputedStyle(thumb)) && boxOf(thumb).height > 4 && boxOf(thumb).height < 0.9 * height);
});
/** @param {Element} element */
const scrollsByWheel = element => {
  const box = overlap(shownPart(element), viewport());
  const target = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  if (!target || !holds(element, target) || !hearingAt(target)?.wheel) return false;
  return goesOnBelow(element, shownPart(element)) || hasOwnScrollbar(box);
};

// Returns each large box that holds such content, and the way in which that is out of reach.
/** @param {Edits} edits */
const outOfReach = edits => {
  const { panel } = edits, isApplication = !!panel || isShortPage();
  /** @type {[Element, string][]} */
  const found = [];
  // A frame that scrolls as a whole is to its page what a scroller is.
  const isCutFrame = top !== self && hiddenHeight(pageScroller()) > innerHeight / 2;
  if (isCutFrame) return [["down", viewport().toJSON()]];
  const [, lockedHeight] = lockedSize(edits);
  if (lockedHeight === innerHeight && hearingAt(elementAt(innerWidth / 2, innerHeight / 2) ?? pageScroller())?.wheel) {
    return [["wheel", viewport().toJSON()]];
  }
  for (const element of everything(document)) {
    if (element.clientHeight < 0.25 * innerHeight || found.some(([outer]) => holds(outer, element))) continue;
    const sidebar = sidebarAt(edits, element) || lacksRows(edits, element);
    if (sidebar) found.push([element, "sidebar"]);
    if (sidebar || element.clientHeight < 0.5 * innerHeight) continue;
    const { overflowX, overflowY } = getComputedStyle(element);
    if (overflowX === "visible" && overflowY === "visible") continue;
    if (!isPainted(element) || (isFixed(element) && !shareOf(element))) continue;
    if (!isLarge(element, isApplication)) {
      if (element !== panel && isTall(element) && scrollsDown(element)) found.push([element, "down"]);
      continue;
    }
    const isLocked = !isScrollable(overflowY) && overflowY !== "visible" && isApplication
      && !(isViewport(element) && hiddenHeight(pageScroller()) > 1);
    const way = (!isViewport(element) && scrollsNatively(element, isApplication))
      || (isLocked && scrollsByWheel(element) && "wheel");
    if (way && !(element === panel && way === "down")) found.push([element, way]);  // the unrolling has told of that
  }
  return found.map(([element, way]) => [way, shownPart(element).toJSON()]);
};

// The boxes of the frames and plug-ins whose file this browser cannot show, as the headless shell cannot a PDF.
const emptyFrames = () => navigator.pdfViewerEnabled ? [] : allIn(document, "iframe, embed, object").filter(element => {
  const source = attribute(element, "src") ?? attribute(element, "data") ?? "", inner = element.contentDocument;
  if (!isPainted(element) || boxOf(element).width * boxOf(element).height < 10_000) return false;
  if (matches(element, "object") && element.innerText?.trim()) return false;  // it shows that instead
  if (attribute(element, "type") === "application/pdf" || /\.pdf($|[?#])|^data:application\/pdf/i.test(source)) {
    return !inner?.body?.firstElementChild && !/[?&=].*\.pdf/i.test(source);
  }
  return !!source && !/^(about|javascript):/.test(source) && !matches(element, "[srcdoc], [loading=lazy]")
    && inner?.URL === "about:blank" && !inner.body?.firstChild;
}).map(element => letThrough(element, boxOf(element)).toJSON());

module.exports = { outOfReach, emptyFrames };
