// What is drawn only while it is on the screen: frames of other origins, and a virtual list.
const { floats } = require("../dom/geometry.js");
const { boxOf, tagOf } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");
const { ancestors, everything } = require("../dom/tree.js");
const { hasBox, letThrough } = require("../dom/visibility.js");
const { hideWhatFloatsOver } = require("./exposure.js");

/** @param {Edits} edits */
const offscreenParts = edits => {
  const { jump } = edits;
  /** @param {Element} element */
  const isForeign = element => /^(iframe|object|embed)$/.test(tagOf(element))
    && (!element.contentDocument || everything(element.contentDocument).some(isForeign));
  /** @param {Element} element */
  const scrollsAlong = element => ![element, ...ancestors(element)].some(each => floats(each));
  const parts = everything(document).filter(element => isForeign(element) && hasBox(element));
  if (edits.virtualList) parts.push(edits.virtualList);

  return {
    boxes: () => parts.filter(scrollsAlong).map(each => letThrough(each, boxOf(each)).toJSON()),

    /** @param {number} dx @param {number} dy */
    async scrollBy(dx, dy) {
      jump(scrollY + dy, scrollX + dx);
      await frame();
      if (edits.virtualList) await edits.tour?.rest();
      for (const each of parts.filter(scrollsAlong)) hideWhatFloatsOver(edits, each, boxOf(each));
    },
  };
};

module.exports = { offscreenParts };
