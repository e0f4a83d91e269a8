// What lies over a page. Two questions are asked of that, and neither answer follows from the other: what hides the
// page from the eye (`covers.js`), as a banner does, and what keeps input from it (`overlays.js`), as a clear box does.
const { floats, overlap, viewport } = require("./geometry.js");
const { boxOf, closest, tagOf } = require("./native.js");
const { allIn, elementAt, holds } = require("./tree.js");

const MODALS = "dialog:modal, [aria-modal=true]";
const DIALOGS = `${MODALS}, dialog[open], [role=dialog], [role=alertdialog]`;

/** @param {Element} element */
const isLayer = element => floats(element) || tagOf(element) === "dialog";

// The middle of the part that is on the screen, if there is one to speak of.
/** @param {Element} element @returns {Point | null} */
const middleOf = element => {
  const { x, y, width, height } = overlap(boxOf(element), viewport());
  return width > 4 && height > 4 ? [x + width / 2, y + height / 2] : null;
};
/** @param {Element} element */
const isOnTop = element => {
  const point = middleOf(element);
  return !!point && holds(element, elementAt(...point));
};
// Whether the browser itself keeps input from an element.
/** @param {Element} element */
const isInert = element => {
  const modal = allIn(document, "dialog:modal").at(-1);
  return modal ? !holds(modal, element) : !!closest(element, "[inert]");
};

module.exports = { MODALS, DIALOGS, isLayer, middleOf, isOnTop, isInert };
