// Where a child frame is shown, or null if it has gone.
const { currentEdits } = require("./edits.js");
const { windowOf } = require("./grid.js");

const frameWindow = ({ owners }, frameId) => owners.has(frameId) ? windowOf(owners.get(frameId)) : null;

const introduceOwner = (owner, frameId) => void currentEdits().owners.set(frameId, owner);
// The frame that the panel shows, if the panel is an <iframe>.
const panelFrameId = ({ owners, panel }) => [...owners].find(([, owner]) => owner === panel)?.[0] ?? null;

module.exports = { frameWindow, introduceOwner, panelFrameId };
