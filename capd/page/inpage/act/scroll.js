// What `scroll` moves for `element`: itself, or else the largest panel or frame on screen in it.
// The page counts only if it scrolls by more than a stray margin, and no dialog has a panel of its own.
const { shareOf, viewport } = require("../dom/geometry.js");
const { MODALS } = require("../dom/layers.js");
const { boxOf, matches, tagOf } = require("../dom/native.js");
const { hiddenHeight, isFrame, largest, mainPanel, pageScroller, scrolls } = require("../dom/panels.js");
const { frame, pause } = require("../dom/timing.js");
const { allIn, ancestry, elementAt, everything, parentOf } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

/** @param {Element} element */
const scrollerOf = element => {
  const page = pageScroller();
  const isPage = matches(element, "html") || element === document.body && !scrolls(element);
  if (!isPage && (scrolls(element) || isFrame(element))) return element;

  /** @param {Element} root @param {DOMRect} [area] */
  const largestIn = (root, area = viewport()) => largest([root, ...everything(root)].filter(each =>
    each !== page && (scrolls(each) || isFrame(each)) && isVisible(each) && shareOf(each, area)), area);
  if (!isPage) {
    return largestIn(element, boxOf(element))
      ?? (/auto|scroll/.test(getComputedStyle(element).overflowY) ? element : null);
  }
  const dialog = allIn(document, MODALS).findLast(isVisible), inDialog = dialog && largestIn(dialog);
  if (inDialog) return inDialog;
  const room = hiddenHeight(page), panel = room < innerHeight / 4 && (mainPanel() ?? largestIn(element));
  return panel && shareOf(panel) > (room > 0 ? 0.5 : 0.2) ? panel : page;
};

// Plans a scroll: inside `element` to `to`, or with no `to`, around it until `element` is in the middle.
/** @param {Element} element @param {number | "top" | "bottom" | null} to */
const planScroll = (element, to) => {
  const page = pageScroller();
  /** @param {Element | null} node */
  const nearestScroller = node => ancestry(node).find(scrolls) ?? page;
  const scroller = to !== null ? element
    : page.scrollHeight > page.clientHeight ? page : nearestScroller(parentOf(element));
  const end = hiddenHeight(scroller);
  const box = boxOf(element);
  const scrollerTop = scroller === page ? 0 : boxOf(scroller).top;
  const middle = scroller.scrollTop + box.top - scrollerTop + (box.height - scroller.clientHeight) / 2;
  const goal = Math.max(0, Math.min(end, to === "top" ? 0 : to === "bottom" ? end : to ?? middle));
  const rest = async () => {
    for (let still = 0, last; still < 3; await frame()) {
      const now = `${scroller.scrollTop} ${boxOf(element).top}`;
      still = now === last ? still + 1 : 0;
      last = now;
    }
  };

  return {
    // Where to turn the wheel so that it moves this scroller and no other.
    wheel() {
      if (window !== top || goal === scroller.scrollTop) return null;
      if (scroller !== page) scroller.scrollIntoView({ block: "nearest", behavior: "instant" });
      const area = scroller === page ? viewport() : boxOf(scroller);
      for (const x of [area.left + area.width / 2, area.left + 2, area.right - 2]) {
        const y = area.top + area.height / 2, hit = elementAt(x, y);
        if (hit && tagOf(hit) !== "iframe" && nearestScroller(hit) === scroller) {
          return { x, y, distance: goal - scroller.scrollTop };
        }
      }
      return null;
    },
    /** @param {boolean} smooth */
    async arrive(smooth) {
      const behavior = smooth ? "smooth" : "instant", comeToRest = () => pause(2000, end => rest().then(end));
      await comeToRest();
      if (to === null) element.scrollIntoView({ block: "center", inline: "nearest", behavior });
      else scroller.scrollTo({ top: goal, behavior });
      await (smooth ? comeToRest() : frame());
      return { x: scroller.scrollLeft, y: scroller.scrollTop };
    },
  };
};

module.exports = { scrollerOf, planScroll };
