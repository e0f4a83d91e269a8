// Waits, for `ms` at most, for the images in the viewport. Returns whether they all came.
const { boxOf } = require("../dom/native.js");
const { letScriptsRun, observersKnowView, pause } = require("../dom/timing.js");
const { hasBox } = require("../dom/visibility.js");
const { upkeep } = require("./upkeep.js");

/** @param {number} ms */
const imagesArrive = async ms => {
  // Observers learn what is on screen only with a frame, and may then ask for more.
  if (!observersKnowView()) await letScriptsRun();
  upkeep.hide();
  if (document.documentElement) boxOf(document.documentElement);  // a layout asks for the fonts that it needs
  const awaited = [...document.images].filter(image => {
    if (image.complete) return false;
    const box = boxOf(image);
    return box.bottom >= 0 && box.right >= 0 && box.top < innerHeight && box.left < innerWidth
      && hasBox(image);
  });
  if (!awaited.length) return true;
  let haveCome = false;
  const decoded = Promise.allSettled(awaited.map(image => image.decode())).then(() => haveCome = true);
  await pause(ms, end => decoded.then(end));
  return haveCome;
};

module.exports = { imagesArrive };
