// A point in this frame's viewport that hits the element, or words for what is in the way.
// With `inner`, the element is an <iframe>, and `inner` is the point within it.
async (element, inner) => {
  const cover = (x, y) => {
    const hit = element.getRootNode().elementFromPoint(x, y);
    if (!hit) return "is outside the viewport";
    if (element.contains(hit) || hit.closest("label")?.control === element) return null;
    // What a slot shows is no descendant of the slot, and a hit on slotted text is reported as its parent.
    const slotted = [...element.querySelectorAll("slot")].flatMap(slot => slot.assignedNodes({ flatten: true }));
    if (slotted.some(node => node.contains(hit) || node instanceof Text && node.parentNode === hit)) return null;
    return `is covered by <${hit.localName}${hit.id ? ` id="${hit.id}"` : ""}>`;
  };
  const onScreen = (x, y) => window === top ? [x - visualViewport.offsetLeft, y - visualViewport.offsetTop] : [x, y];

  if (inner) {
    const box = element.getBoundingClientRect(), style = getComputedStyle(element);
    const scale = box.width / element.offsetWidth;
    const x = box.left + (element.clientLeft + parseFloat(style.paddingLeft) + inner[0]) * scale;
    const y = box.top + (element.clientTop + parseFloat(style.paddingTop) + inner[1]) * scale;
    return cover(x, y) ?? onScreen(x, y);
  }

  const middle = () => {
    const box = [...element.getClientRects()].find(box => box.width && box.height) ?? element.getBoundingClientRect();
    const between = (low, high, limit) => (Math.max(low, 0) + Math.min(high, limit)) / 2;
    return [between(box.left, box.right, innerWidth), between(box.top, box.bottom, innerHeight)];
  };
  if (element.closest(":is(button, input, select, textarea):disabled")) return "is disabled";
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  if (cover(...middle())) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const [x, y] = middle();
  await frame();
  if (!element.isConnected) return "was removed";
  // It may pulse or drift, so long as the point stays on it.
  return cover(x, y) ?? onScreen(x, y);
}
