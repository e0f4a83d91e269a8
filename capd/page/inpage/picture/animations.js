// Puts finite animations at their end and endless ones at their start, and hides the caret.
const { frame, pause } = require("../dom/timing.js");
const { focusedElement, roots } = require("../dom/tree.js");

const finishAnimations = async edits => {
  const { undos, force } = edits;
  const rewound = edits.rewound ??= new Set();

  // By its rate, since `pause` would outrank the page's `animation-play-state` for good.
  const rewind = animation => {
    const { playbackRate, startTime, currentTime } = animation;
    Object.assign(animation, { playbackRate: 0, currentTime: 0 });
    undos.push(() => animation.playState === "idle"
      || Object.assign(animation, { playbackRate }, startTime === null ? { currentTime } : { startTime }));
  };
  const rewindDrawing = svg => {
    const time = svg.getCurrentTime();
    svg.pauseAnimations();
    svg.setCurrentTime(svg.querySelector("[repeatCount=indefinite], [repeatDur=indefinite]") ? 0 : 1e6);
    rewound.add(svg);
    undos.push(() => (svg.setCurrentTime(time), svg.unpauseAnimations()));
  };

  const everywhere = [...roots(document)];
  // The end of one animation often starts the next. A page that chains them for ever is left at that.
  for (let round = 0; round < 5; round++) {
    const running = everywhere.flatMap(root => root.getAnimations()).filter(animation =>
      animation.playState === "running" && animation.playbackRate && animation.timeline instanceof DocumentTimeline);
    const finite = new Set(running.filter(({ effect }) => Number.isFinite(effect.getComputedTiming().endTime)));
    for (const animation of running) finite.has(animation) ? animation.finish() : rewind(animation);
    if (running.length) await frame();  // the compositor, too, must hear of it
    if (!finite.size) break;
  }
  for (const root of everywhere) {
    for (const { ownerSVGElement: svg } of root.querySelectorAll("animate, animateTransform, animateMotion")) {
      if (svg && !rewound.has(svg) && !svg.animationsPaused()) rewindDrawing(svg);
    }
  }

  const focused = focusedElement();
  if (focused?.matches(":read-write, input, textarea")) {
    const holder = getSelection().focusNode?.parentElement;  // in an editor, it may have a colour of its own
    for (const element of new Set([focused, focused.contains(holder) ? holder : focused])) {
      force(element, { caretColor: "rgba(0, 0, 0, 0)" });
    }
  }
};

// Gives what is still appearing `ms` to finish.
const letAppear = async (_, ms) => {
  const appearing = document.getAnimations().filter(animation => animation.playState === "running"
    && animation.timeline === document.timeline && animation.effect.getComputedTiming().endTime <= 3000);
  await pause(ms, end => Promise.allSettled(appearing.map(animation => animation.finished)).then(end));
};

module.exports = { finishAnimations, letAppear };
