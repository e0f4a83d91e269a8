// Shows finite animations at their end and endless ones at their start, and hides the caret.
// Only their look is held. Their clocks run on, so the page gets each event at its own time, and no sooner.
const { matches } = require("../dom/native.js");
const { frame, pause } = require("../dom/timing.js");
const { allIn, focusedElement, roots } = require("../dom/tree.js");
const { SHOWS_CARET, SVG_ANIMATIONS } = require("./motion.js");

/** @typedef {Animation & { effect: KeyframeEffect }} Playing */

const LONGEST_ENTRANCE_MS = 3000;
/** @type {WeakSet<Animation>} */
const held = new WeakSet();

/** @param {Animation} animation */
const endOf = animation => Number(animation.effect?.getComputedTiming().endTime);
/** @param {Animation} animation @returns {animation is Playing} */
const isPlaying = animation => animation.playState === "running" && !!animation.playbackRate
  && animation.timeline instanceof DocumentTimeline && !held.has(animation);
/** @param {Animation} animation @returns {animation is Playing} */
const isAppearing = animation => isPlaying(animation) && endOf(animation) <= LONGEST_ENTRANCE_MS;

/** How far through its keyframes it comes to rest, or null if it has no effect then. @param {Playing} animation */
const restingProgress = animation => {
  if (animation instanceof CSSTransition) return 1;
  const effect = new KeyframeEffect(null, null, animation.effect.getTiming()), rehearsal = new Animation(effect);
  rehearsal.playbackRate = animation.playbackRate;
  if (Number.isFinite(endOf(animation))) rehearsal.finish();
  else rehearsal.currentTime = 0;
  return effect.getComputedTiming().progress ?? null;
};

/** @param {Edits} edits @param {Playing} animation */
const holdAtRest = ({ undos, detach, isOver }, animation) => {
  if (isOver()) return;
  const { effect } = animation, { easing, fill } = effect.getTiming();
  const progress = restingProgress(animation), isDelayed = effect.getComputedTiming().progress === null;
  held.add(animation);
  undos.push(() => held.delete(animation));
  if (progress === null) return detach(effect);
  effect.updateTiming({ easing: `linear(${progress}, ${progress})` });
  undos.push(() => effect.updateTiming({ easing }));
  if (isDelayed) {
    effect.updateTiming({ fill: "both" });
    undos.push(() => effect.updateTiming({ fill }));
  }
};

// SVG's own animations can only be sought, so the events of that are kept from the page.
/** @param {Edits} edits @param {SVGSVGElement} svg */
const holdDrawing = ({ undos }, svg) => {
  const time = svg.getCurrentTime(), muting = new AbortController();
  const root = svg.getRootNode(), outermost = root === document ? window : root;
  /** @param {Event} event */
  const mute = event => event.composedPath().includes(svg) && event.stopImmediatePropagation();
  for (const type of ["beginEvent", "repeatEvent", "endEvent"]) {
    outermost.addEventListener(type, mute, { capture: true, signal: muting.signal });
  }
  svg.pauseAnimations();
  svg.setCurrentTime(svg.querySelector("[repeatCount=indefinite], [repeatDur=indefinite]") ? 0 : 1e6);
  undos.push(async () => {
    svg.setCurrentTime(time);
    await frame();
    muting.abort();
    svg.unpauseAnimations();
  });
};

/** @param {Edits} edits */
const hideCaret = edits => {
  const focused = focusedElement();
  if (!focused || !matches(focused, SHOWS_CARET)) return;
  const holder = getSelection()?.focusNode?.parentElement;  // in an editor, it may have a colour of its own
  for (const element of new Set([focused, holder && focused.contains(holder) ? holder : focused])) {
    edits.force(element, { caretColor: "rgba(0, 0, 0, 0)" });
  }
};

/** @param {Edits} edits */
const holdAnimations = async edits => {
  const playing = [...roots(document)].flatMap(root => root.getAnimations()).filter(isPlaying);
  for (const animation of playing) holdAtRest(edits, animation);
  for (const each of allIn(document, SVG_ANIMATIONS)) {
    const svg = each.ownerSVGElement;
    if (svg && !svg.animationsPaused()) holdDrawing(edits, svg);
  }
  hideCaret(edits);
  if (playing.length) await frame();  // the compositor, too, must hear of it
};

/** Gives what is still appearing `ms` to finish. @param {unknown} _ @param {number} ms */
const letAppear = async (_, ms) => {
  const appearing = document.getAnimations().filter(isAppearing);
  await pause(ms, end => Promise.allSettled(appearing.map(animation => animation.finished)).then(end));
};

module.exports = { isAppearing, holdAtRest, holdAnimations, letAppear };
