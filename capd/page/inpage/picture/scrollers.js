// A page may answer the scrolling by scrolling something else, as a sidebar that follows the reader.
const { isViewport } = require("../dom/geometry.js");
const { frame } = require("../dom/timing.js");
const { everything, holds } = require("../dom/tree.js");

/** @param {Element} element */
const overflows = element => element.clientHeight > 0 && !isViewport(element)
  && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth);

// Notes where every scroller stands but for those that capd itself scrolls, and leaves each of them so.
/** @param {Edits} edits */
const noteScrollers = edits => {
  const { panel, subject } = edits;
  const places = everything(document).filter(overflows)
    .filter(each => ![panel, subject].some(content => content && holds(each, content)))
    .map(element => ({ element, top: element.scrollTop, left: element.scrollLeft }));
  const putBack = () => {
    const moved = places.filter(({ element, top, left }) => element.scrollTop !== top || element.scrollLeft !== left);
    for (const { element, top, left } of moved) element.scrollTo({ top, left, behavior: "instant" });
    return moved.length > 0;
  };
  edits.undos.push(putBack);
  // A panel is pictured from its top, and what is scrolled in step with it must be too.
  const isAtHome = !panel?.scrollTop;

  return {
    async restore() {
      if (isAtHome && !edits.isOver() && putBack()) await frame();
    },
  };
};

module.exports = { noteScrollers };
