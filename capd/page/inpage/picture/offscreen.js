// What is drawn only while it is on the screen: frames of other origins, and a virtual list.
const { floats } = require("../dom/geometry.js");
const { frame } = require("../dom/timing.js");
const { ancestors, everything } = require("../dom/tree.js");
const { hasBox, letThrough } = require("../dom/visibility.js");
const { hideWhatFloatsOver } = require("./exposure.js");

const offscreenParts = edits => {
  const { jump } = edits;
  const isForeign = element => /^(iframe|object|embed)$/.test(element.localName)
    && (!element.contentDocument || everything(element.contentDocument).some(isForeign));
  const scrollsAlong = element => ![element, ...ancestors(element)].some(each => floats(each));
  const parts = everything(document).filter(element => isForeign(element) && hasBox(element));
  if (edits.virtualList) parts.push(edits.virtualList);

  return {
    boxes: () => parts.filter(scrollsAlong).map(each => letThrough(each, each.getBoundingClientRect()).toJSON()),

    async scrollBy(dx, dy) {
      jump(scrollY + dy, scrollX + dx);
      await frame();
      if (edits.virtualList) await edits.tour.rest();
      for (const each of parts.filter(scrollsAlong)) hideWhatFloatsOver(edits, each, each.getBoundingClientRect());
    },
  };
};

module.exports = { offscreenParts };
