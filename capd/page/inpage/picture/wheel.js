// Tours a page that does not scroll, but takes the mouse wheel and moves its sections itself. Afterwards each
// section lies where it is laid out, and looks as it did on the screen.
const { boxOf } = require("../dom/native.js");
const { frame } = require("../dom/timing.js");
const { childElements, parentOf } = require("../dom/tree.js");
const { isPainted } = require("../dom/visibility.js");
const { holdAtRest, isAppearing } = require("./animations.js");
const { courseOf, hearingAt } = require("./course.js");
const { hasScrollLock } = require("./extent.js");
const { hasContent, largeHoles } = require("./holes.js");
const { watchChanges } = require("./reactions.js");
const { followFaint } = require("./shown.js");

const STILL_FRAMES = 3;
const SLOW_PX = 12;  // in a frame: the gliding is nearly over

// Only a page with large holes gets the wheel, since it may mean something else, such as zooming.
// Returns how far down it had come, if time ran out.
/** @param {Edits} edits @param {number} ms */
const followWheel = async (edits, ms) => {
  if (!hasScrollLock() && !edits.panel) return null;
  const course = courseOf(edits, null), holes = largeHoles(course).map(({ element }) => element);
  const target = holes.find(each => hearingAt(each)?.wheel);
  if (!target) return null;
  const giveUp = performance.now() + ms, changes = watchChanges(edits), all = course.everything();
  const sections = [...new Set(holes.map(each => parentOf(each) ?? each))].flatMap(childElements);
  const faint = followFaint(edits, all.filter(each => !isPainted(each) && hasContent(each)));
  const firstScreen = new Map(all.filter(each => isPainted(each) && course.onScreen(each))
    .map(each => [each, getComputedStyle(each).transform]));
  /** @type {Set<Element>} */
  const moved = new Set();

  /** @param {number} deltaY */
  const turn = deltaY => target.dispatchEvent(new WheelEvent("wheel", /** @type {WheelEventInit} */ ({
    deltaY, wheelDeltaY: -deltaY, clientX: innerWidth / 2, clientY: innerHeight / 2, view: window,
    bubbles: true, cancelable: true, composed: true,
  })));
  const topsNow = () => sections.map(each => boxOf(each).top);
  let tops = topsNow();
  // Waits until the sections move by less than `slow` in a frame. Returns how far they have moved.
  /** @param {number} slow @param {number} until */
  const glide = async (slow, until) => {
    let distance = 0;
    for (let still = 0; still < STILL_FRAMES && performance.now() < until && !edits.isOver();) {
      const before = tops;
      await frame();
      tops = topsNow();
      // One that is only now shown has jumped there.
      const steps = tops.map((top, index) => Math.abs(top - before[index])).filter(Boolean);
      const step = steps.length ? Math.min(...steps) : 0;
      distance += step;
      still = step < slow ? still + 1 : 0;
      for (const [each] of changes.take()) if (/** @type {HTMLElement} */ (each).style?.transform) moved.add(each);
    }
    return distance;
  };

  const turns = [];
  let reached = 0;
  for (let delta = innerHeight / 2; performance.now() < giveUp && !edits.isOver();) {
    turn(delta);
    turns.push(delta);
    const distance = await glide(SLOW_PX, giveUp);
    changes.animations().filter(isAppearing).forEach(each => holdAtRest(edits, each));
    faint.noteLooks(course.onScreen);
    if (distance < SLOW_PX) break;
    reached += distance;
    if (turns.length === 1) delta *= Math.min(4, innerHeight / 2 / distance);
  }
  const isCutShort = performance.now() >= giveUp;
  for (const delta of turns) turn(-delta);
  await glide(0.5, giveUp + ms / 2);
  await changes.rest(true);
  // This comes first: where they went out of view, the sections would pass for slides that lie on each other.
  for (const each of moved) edits.pin(each, { transform: firstScreen.get(each) ?? "none" });
  faint.keepShown(element => moved.has(element));
  return isCutShort ? reached + innerHeight : null;
};

module.exports = { followWheel };
