// Some pages put off their scripts until a visitor gives a sign of life.
const { ancestors, elementAt } = require("../dom/tree.js");

const INERT_SCRIPT = "script[data-src], script[type]:not([type=''], [type=module], [type=importmap],"
  + " [type=speculationrules], [type*=json], [type*=template], [type*=html], [type$='/javascript'])";

/** @param {Pending | null} pending */
const awaitsVisitor = pending =>
  Boolean(pending?.awaitsAnyInput || pending?.hearsMouse && document.querySelector(INERT_SCRIPT));

// Where the mouse is least likely to highlight something: on the barest part of the viewport's edge.
const idlePoint = () => {
  const right = document.documentElement.clientWidth - 1, bottom = innerHeight - 1;
  /** @type {Point[]} */
  const points = [[right, bottom], [right, bottom >> 1], [right >> 1, bottom], [1, bottom]];
  /** @param {Point} point */
  const depthAt = point => ancestors(elementAt(...point) ?? document.documentElement).length;
  return points.sort((a, b) => depthAt(a) - depthAt(b))[0];
};

module.exports = { awaitsVisitor, idlePoint };
