// Follows what the scrolling moves across the page. Each screen has it in another place.
const { boxOf, matches } = require("../dom/native.js");
const { ancestors, everything } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");

const LEAST_MOVE_PX = 8;

const followTrails = () => {
  // Where each was on the screens, measured from the top of its frame.
  /** @type {Map<Element, { frame: Element, tops: number[] }>} */
  const sightings = new Map();
  // The box within which it moves: the nearest that clips it, or else its parent.
  /** @param {Element} element */
  const frameOf = element => {
    const small = ancestors(element).filter(each => boxOf(each).height && boxOf(each).height <= innerHeight);
    return small.find(each => getComputedStyle(each).overflowY !== "visible") ?? small.at(0);
  };

  return {
    /** @param {Tour} tour */
    note({ course, reacting }) {
      for (const element of reacting) {
        if (!course.onScreen(element) || !isPainted(element)) continue;
        const { transform, translate } = getComputedStyle(element);
        if (transform === "none" && translate === "none" && !sightings.has(element)) continue;
        const frame = sightings.get(element)?.frame ?? frameOf(element);
        if (!frame || frame === course.panel || course.floaterOf(element)) continue;
        const tops = [...sightings.get(element)?.tops ?? [], boxOf(element).top - boxOf(frame).top];
        sightings.set(element, { frame, tops });
      }
    },

    // The boxes that must come from one source. A canvas or a frame may be drawn on the screen only.
    boxes: () => [...sightings]
      .filter(([element, { tops }]) => element.isConnected && Math.max(...tops) - Math.min(...tops) > LEAST_MOVE_PX)
      .filter(([, { frame }]) => !everything(frame).some(each => matches(each, "canvas, iframe")))
      .map(([element, { frame, tops }]) => {
        const { x, y, width, height } = boxOf(frame);
        if (getComputedStyle(frame).overflowY !== "visible") return boxOf(frame);
        const top = Math.min(0, ...tops), bottom = Math.max(height, Math.max(...tops) + boxOf(element).height);
        return new DOMRect(x, y + top, width, bottom - top);
      })
      .filter(box => box.height <= innerHeight),
  };
};

module.exports = { followTrails };
