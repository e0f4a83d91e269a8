// Watches a file input. Pages often empty one as soon as they have its files, so those are noted first.
const { matches } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");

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
    async received() {
      for (let frames = 0; frames < 5 && !given; frames++) await frame();
      watching.abort();
      return given ?? listing();
    },
  };
};

module.exports = { watchFiles };
