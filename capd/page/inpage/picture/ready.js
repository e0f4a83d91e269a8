// Waits, for `ms` at most, for the images in the viewport. Returns whether they all came.
const { letScriptsRun, observersKnowView, pause } = require("../dom/timing.js");
const { hasBox } = require("../dom/visibility.js");
const { upkeep } = require("./upkeep.js");

const imagesArrive = async ms => {
  // Observers learn what is on screen only with a frame, and may then ask for more.
  if (!observersKnowView()) await letScriptsRun();
  upkeep.hide();
  document.documentElement?.getBoundingClientRect();  // a layout asks for the fonts that it needs
  const awaited = [...document.images].filter(image => {
    if (image.complete) return false;
    const box = image.getBoundingClientRect();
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
