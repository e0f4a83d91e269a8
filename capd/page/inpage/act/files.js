// Watches a file input. Pages often empty one as soon as they have its files, so those are noted first.
const { labelsOf, matches } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");
const { isVisible } = require("../dom/visibility.js");
const { clipperAround } = require("../dom/controls.js");

/** @param {HTMLInputElement} input */
const watchFiles = input => {
  const listing = () => [...input.files ?? []].map(file => [file.name, file.size]);
  const watching = new AbortController();
  /** @type {unknown[] | null} */
  let given = null;
  for (const target of [window, input]) {
    target.addEventListener("input", () => { if (input.files?.length) given ??= listing(); },
      { capture: true, signal: watching.signal });
  }
  return {
    /** @param {number} count */
    problem: count => matches(input, ":disabled") ? "is disabled"
      : input.webkitdirectory ? "takes a folder, which `upload` does not send"
      : count > 1 && !input.multiple ? "takes one file" : null,
    // What a person would press to open its chooser.
    opener: () => [input, ...labelsOf(input)]
      .find(each => isVisible(each) && each.offsetWidth > 4 && each.offsetHeight > 4 && !clipperAround(each)) ?? null,
    end: () => watching.abort(),
    async received() {
      for (let frames = 0; frames < 5 && !given; frames++) await frame();
      return given ?? listing();
    },
  };
};

module.exports = { watchFiles };
