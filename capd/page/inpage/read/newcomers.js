// A trace says what a layout shift moved, and not what pushed it. So leave that element's name in the trace.
const { nameInTrace } = require("../act/trace.js");
const { boxOf } = require("../dom/native.js");

const KEPT = 50;
// What is pushed comes after the element, or is around it.
const PUSHED = [Node.DOCUMENT_POSITION_FOLLOWING, Node.DOCUMENT_POSITION_CONTAINS | Node.DOCUMENT_POSITION_PRECEDING];
const FRAME_MS = 250;  // on a slow machine

const install = () => {
  /** @type {{time: number, node: Node, isNew: boolean}[]} */
  let changes = [];
  const watcher = new MutationObserver(records => {
    const time = performance.now();
    for (const { type, target, addedNodes } of records.slice(-KEPT))
      changes.push({ time, node: type === "attributes" ? target : addedNodes[0], isNew: type !== "attributes" });
    changes = changes.slice(-KEPT);
  });
  // Nothing can shift before the first paint, so the parsing of the page is not slowed.
  new PerformanceObserver(() => watcher.observe(document, {
    subtree: true, childList: true, attributeFilter: ["class", "hidden", "style"],
  })).observe({ type: "paint", buffered: true });

  /** @param {Element} element @param {Node[]} moved */
  const roomTaken = (element, moved) => {
    const { top, bottom, width, height } = boxOf(element);
    const isInFlow = !["absolute", "fixed"].includes(getComputedStyle(element).position);
    const isAhead = moved.some(node => PUSHED.includes(element.compareDocumentPosition(node)));
    return isInFlow && isAhead && bottom > 0 && top < innerHeight ? width * height : 0;
  };

  new PerformanceObserver(list => {
    for (const shift of list.getEntries()) {
      /** @type {{node: Node | null}[]} */
      const sources = Reflect.get(shift, "sources");
      const moved = sources.flatMap(source => source.node ?? []);
      const rivals = changes.flatMap(({ time, node, isNew }) =>
        time <= shift.startTime && time > shift.startTime - FRAME_MS && node instanceof Element
          ? [{ node, isNew, room: roomTaken(node, moved) }] : []).filter(rival => rival.room);
      const [pusher] = rivals.sort((a, b) => Number(b.isNew) - Number(a.isNew) || b.room - a.room);
      if (pusher) nameInTrace(`shift ${Reflect.get(shift, "value")}`, pusher.node);
    }
  }).observe({ type: "layout-shift" });
};

module.exports = { install };
