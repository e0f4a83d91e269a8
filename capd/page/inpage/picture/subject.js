// Brings an element, or the <iframe> around one, into view, and says where it is.
const { overlap, viewport } = require("../dom/geometry.js");
const { boxOf } = require("../dom/native.js");
const { scrolls } = require("../dom/panels.js");
const { frame } = require("../dom/timing.js");
const { ancestors } = require("../dom/tree.js");
const { letThrough } = require("../dom/visibility.js");
const { currentEdits } = require("./edits.js");
const { hideWhatFloatsOver, renderSkippedContent } = require("./exposure.js");
const { windowOf } = require("./grid.js");

/** @param {Element} subject */
const subjectOf = subject => {
  const edits = currentEdits(), { keepScroll } = edits;
  [window, subject, ...ancestors(subject)].forEach(keepScroll);
  edits.subject ??= subject;

  return {
    // To the middle of the screen, where it is least likely to be covered. Returns whether it had to move.
    async bringIntoView() {
      renderSkippedContent(edits);
      const box = boxOf(subject), shown = overlap(letThrough(subject, box), viewport());
      const block = box.height > innerHeight ? "start" : shown.height < box.height - 1 ? "center" : "nearest";
      subject.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      const { x, y } = boxOf(subject);
      await frame();
      return x !== box.x || y !== box.y;
    },

    // The subject's visible rectangle in this frame's viewport. For an <iframe>, that of `inner` within it.
    /** @param {(Size & { x: number, y: number, cut: boolean }) | null} inner */
    expose(inner) {
      let whole = boxOf(subject), area = letThrough(subject, whole);
      if (inner) {
        const { x, y, scale, shown } = windowOf(subject);
        whole = new DOMRect(x + inner.x * scale, y + inner.y * scale, inner.width * scale, inner.height * scale);
        area = overlap(whole, shown);
      }
      hideWhatFloatsOver(edits, subject, area);
      const cut = (inner ? inner.cut : scrolls(subject))
        || whole.width - area.width >= 1 || whole.height - area.height >= 1;
      return { x: area.x, y: area.y, width: area.width, height: area.height, cut };
    },
  };
};

module.exports = { subjectOf };
