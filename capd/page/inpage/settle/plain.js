// Tells whether this is a plain document: one with text, and with nothing pending that could change it.
// It costs a fraction of `sample.js`, which such a document is spared.
const { letScriptsRun } = require("../dom/timing.js");
const { hasBox } = require("../dom/visibility.js");
const { askBeforeFrame, askPending, hasScript } = require("./pending.js");
const { awaitsVisitor } = require("./visitor.js");

const isPlainDocument = async () => {
  const began = performance.now(), before = askBeforeFrame();
  if (!before || before.worksUnseen) return false;
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let length = 0, nodes = 0; length < 500; nodes++) {
    const node = walker.nextNode(), text = node?.nodeValue?.trim();
    if (!node || nodes > 2000) return false;
    if (text && node.parentElement && hasBox(node.parentElement)) length += text.length;
  }
  if (hasScript(before)) await letScriptsRun();
  const after = askPending(began);
  return !!after && !after.timers.length && after.requests === before.requests && !document.getAnimations().length
    && !awaitsVisitor(after)
    && !document.querySelector("iframe, video[autoplay], progress, [role=progressbar], [aria-busy=true]");
};

module.exports = { isPlainDocument };
