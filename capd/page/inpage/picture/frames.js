// Where a child frame is shown, or null if it has gone.
const { currentEdits } = require("./edits.js");
const { windowOf } = require("./grid.js");

/** @param {Edits} edits @param {string} frameId */
const frameWindow = ({ owners }, frameId) => {
  const owner = owners.get(frameId);
  return owner ? windowOf(owner) : null;
};

/** @param {Element} owner @param {string} frameId */
const introduceOwner = (owner, frameId) => void currentEdits().owners.set(frameId, owner);
// The frame that the panel shows, if the panel is an <iframe>.
/** @param {Edits} edits */
const panelFrameId = ({ owners, panel }) => [...owners].find(([, owner]) => owner === panel)?.[0] ?? null;

module.exports = { frameWindow, introduceOwner, panelFrameId };
