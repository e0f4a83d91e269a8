// The kinds of thing that lie over the page, once `uncover` has had its turn.
const { asksForConsent } = require("../dom/consent.js");
const { findCovers } = require("../dom/covers.js");
const { upkeep } = require("./upkeep.js");

const coverKinds = () => {
  upkeep.uncover();
  return findCovers(asksForConsent).map(cover => cover.kind);
};

const uncoverNow = () => upkeep.uncover();

module.exports = { coverKinds, uncoverNow };
