// Shields the page from a capture beyond the viewport, for which Chrome makes the viewport 1x1 for a moment.
// Media queries would flip, which starts transitions and restarts animations. So at that size, and only then,
// the document's content is not styled or laid out at all.
const { pageScroller } = require("../dom/panels.js");
const { frame } = require("../dom/timing.js");
const { roots } = require("../dom/tree.js");
const { currentEdits } = require("./edits.js");

/** @param {Edits} edits */
const prepareShield = edits => {
  const { undos, adopt, keepScroll } = edits;
  /** @param {boolean} detail */
  const steady = detail => dispatchEvent(new CustomEvent("capd-steady", { detail }));
  steady(true);
  undos.push(async () => {
    await frame();
    if (!currentEdits()?.shield) steady(false);
  });
  keepScroll(window);

  // A phone lays out a page that was not made for it 980 px wide, whatever its own width.
  const shrunk = ["(width <= 1px)", "(height <= 1px)", "(aspect-ratio: 1)"]
    .filter(query => !matchMedia(query).matches).map(query => `screen and ${query}`).join();
  const watch = matchMedia(shrunk || "not all");
  let shaken = false;
  const listener = () => shaken ||= watch.matches;
  let changed = false;
  const changes = new MutationObserver(() => changed = true);
  undos.push(() => changes.disconnect());
  let drawsUnseen = false;  // on a canvas or in a frame
  watch.addEventListener("change", listener);
  undos.push(() => watch.removeEventListener("change", listener));

  edits.shield = {
    raise() {
      for (const root of roots(document)) {
        changes.observe(root, { subtree: true, attributes: true, childList: true, characterData: true });
        drawsUnseen ||= !!root.querySelector("canvas, iframe");
      }
      const { scrollWidth, scrollHeight } = pageScroller();
      // With its size kept, so that the scroll position is.
      adopt(`@media ${watch.media} { :root {
        content-visibility: hidden !important; width: ${scrollWidth}px !important; height: ${scrollHeight}px !important
      } }`, [document]);
    },
    // Whether a frame fell into that moment, so that the page's scripts saw it, and they may have answered.
    wasShaken() {
      const answered = shaken && (changed || drawsUnseen);
      shaken = changed = false;
      return answered;
    },
  };
};

/** @param {Edits} edits */
const raiseShield = edits => edits.shield?.raise();
/** @param {Edits} edits */
const wasShaken = edits => edits.shield?.wasShaken() ?? false;

module.exports = { prepareShield, raiseShield, wasShaken };
