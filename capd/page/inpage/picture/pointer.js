// Draws the mouse pointer at a point. It lives in a closed shadow root and in the
// top layer, and is styled by script, so that neither the page's CSS, its dialogs nor its CSP affect it.

/** @type {{ move(x: number, y: number): void, show(shown: boolean): void, remove(): void } | null} */
let drawn = null;

/** @param {number} x @param {number} y */
const drawPointer = (x, y) => {
  if (!document.documentElement) return false;

  /** @param {string} name @param {string} style @param {ParentNode} [parent] */
  const make = (name, style, parent) => {
    const element = document.createElementNS("http://www.w3.org/1999/xhtml", name);
    element.style.cssText = style;
    parent?.append(element);
    return element;
  };
  const install = () => {
    const host = make("capd-pointer", "all: initial !important; display: contents !important");
    const reset = "all: initial; position: fixed; left: 0; top: 0; pointer-events: none";
    const pointer = make("div", reset, host.attachShadow({ mode: "closed" }));
    pointer.popover = "manual";
    const ring = "position: absolute; inset: -18px; border-radius: 50%; background: #fb0; opacity: 0";
    const ripple = make("div", ring, pointer);
    /** @param {string} colour @param {string} path */
    const shape = (colour, path) =>
      make("div", `position: absolute; width: 20px; height: 28px; background: ${colour};
        clip-path: path("${path}")`, pointer);
    shape("#fff", "M0 0V23L5.5 18L9 26.5L15 24L11.5 16.5H18Z");
    shape("#000", "M1.5 3.4V19.6L6 15.4L9.8 24.5L13 23.2L9.2 15H14.2Z");

    /** @param {number} x @param {number} y */
    const move = (x, y) => {
      if (!host.isConnected) document.documentElement.append(host);
      pointer.style.translate = `${x}px ${y}px`;
      pointer.hidePopover();
      pointer.showPopover(); // on top of whatever has opened since
    };
    const removed = new AbortController();
    const options = { capture: true, passive: true, signal: removed.signal };
    addEventListener("pointermove", event => move(event.clientX, event.clientY), options);
    addEventListener("pointerdown", () => ripple.animate({ opacity: [0.7, 0], scale: [0.4, 1.2] }, 400), options);
    const remove = () => {
      removed.abort();
      host.remove();
      drawn = null;
    };
    /** @param {boolean} shown */
    const show = shown => void (pointer.style.visibility = shown ? "" : "hidden");
    drawn = { move, show, remove };
  };
  if (!drawn) install();
  drawn?.move(x, y);
  return true;
};

const removePointer = () => drawn?.remove();
/** @param {boolean} shown */
const showPointer = shown => drawn?.show(shown);

module.exports = { drawPointer, removePointer, showPointer };
