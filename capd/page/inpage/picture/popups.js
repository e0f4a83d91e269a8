// What a user's input has opened over the page, and scrolling may close.
const { isFixed, isLifted } = require("../dom/geometry.js");
const { boxOf, matches, tagOf } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");
const { childElements, parentOf } = require("../dom/tree.js");
const { fills, isPainted } = require("../dom/visibility.js");
const { courseOf } = require("./course.js");
const { awaitsSource, blankStretches, fadedBlocks } = require("./tour.js");

const MENUS = "[role=menu], [role=listbox], [role=tooltip], :popover-open";

// The rows of a list are placed as a popup is, but have many of their kind beside them.
/** @param {Element} element */
const isOneOfMany = element => childElements(parentOf(element) ?? element).filter(other =>
  tagOf(other) === tagOf(element) && other.classList[0] === element.classList[0]
  && isLifted(getComputedStyle(other)) && isPainted(other)).length > 2;

/** @param {Edits} edits */
const findPopups = edits => {
  const { everything, onScreen } = courseOf(edits, null);
  return everything().filter(element => {
    const { width, height } = boxOf(element);
    if (width * height < 1000 || !onScreen(element) || !isPainted(element)) return false;
    const style = getComputedStyle(element), parent = parentOf(element);
    if (matches(element, MENUS)) return isLifted(style) || (!!parent && isLifted(getComputedStyle(parent)));
    const isOfTheScrolling = isFixed(element) && scrollY > 0;  // such as a button that leads back to the top
    return isLifted(style) && fills(element, style) && !isOfTheScrolling && !isOneOfMany(element);
  });
};

// While a menu is open, the page gets no `scroll` events, unless some of its content seems to wait for them.
/** @param {Edits} edits */
const keepMenusOpen = edits => {
  const course = courseOf(edits, null);
  const isExpanded = document.activeElement?.ariaExpanded === "true" && !!document.activeElement.ariaHasPopup;
  if (!isExpanded && !findPopups(edits).some(each => matches(each, MENUS))) return;
  if (fadedBlocks(course).length || blankStretches(course).length || [...document.images].some(awaitsSource)) return;
  /** @param {boolean} detail */
  const mute = detail => dispatchEvent(new CustomEvent("capd-mute-scroll", { detail }));
  mute(true);
  edits.undos.push(() => frame().then(() => mute(false)));
};

module.exports = { findPopups, keepMenusOpen };
