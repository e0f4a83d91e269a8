// Scrolls through a page for the content that waits to be on screen, and keeps that content as it looked there.
stage => {
  const { frame, jump, pin, floats, undos } = stage;
  const pause = ms => new Promise(resolve => setTimeout(resolve, ms));
  const onScreen = box => box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;

  // Scripts and scroll-driven animations may take back what they showed, so each thing's look is noted
  // when it is nearest the middle of the screen.
  const looks = new Map();
  const note = (thing, element, look) => {
    const box = element.getBoundingClientRect();
    const distance = Math.abs(box.top + box.bottom - innerHeight);
    if (onScreen(box) && !(distance > looks.get(thing)?.distance)) looks.set(thing, { element, distance, keep: look() });
  };
  const lookOfAnimation = effect => () => {
    const target = effect.target, computed = getComputedStyle(target);
    const names = effect.getKeyframes().flatMap(Object.keys).filter(name => name in computed && name !== "offset");
    const style = Object.fromEntries(names.map(name => [name, computed[name]]));
    return () => {
      pin(target, style);
      effect.target = null;  // or the compositor goes on playing it
      undos.push(() => effect.target = target);
    };
  };
  const lookOfElement = element => () => {
    const shown = stage.dressOf(element);
    return () => stage.dress(element, shown);
  };

  const restyled = new Set();
  const watcher = new MutationObserver(changes => changes.forEach(change => restyled.add(change.target)));
  watcher.observe(document, { subtree: true, attributeFilter: ["class", "style"] });
  undos.push(() => watcher.disconnect());

  // Some loaders act only once the scrolling has paused.
  const awaitsSource = image => (!image.currentSrc || image.currentSrc.startsWith("data:")) && image.complete
    && Object.keys(image.dataset).some(name => /src|lazy|original/i.test(name)) && image.checkVisibility()
    && onScreen(image.getBoundingClientRect());

  return {
    // Shows the screenful at `y`. Returns the page's height.
    async visit(y) {
      jump(y);
      await frame();
      for (let ms = 0; ms < 400 && [...document.images].some(awaitsSource); ms += 25) await pause(25);
      for (const element of restyled) if (!floats(element)) note(element, element, lookOfElement(element));
      for (const { timeline, effect } of document.getAnimations()) {
        if (timeline?.subject && !effect.pseudoElement) note(effect, timeline.subject, lookOfAnimation(effect));
      }
      return (document.scrollingElement ?? document.documentElement).scrollHeight;
    },

    // Goes to where the picture is taken from, and gives what is still appearing `ms` to finish.
    async end(x, y, ms) {
      stage.renderSkippedContent();
      jump(y, x ?? scrollX);
      await frame();
      if (restyled.size) await pause(120);  // for a scroll handler that is throttled
      for (const { element, keep } of looks.values()) if (!onScreen(element.getBoundingClientRect())) keep();
      const appearing = document.getAnimations().filter(animation => animation.playState === "running"
        && animation.timeline === document.timeline && animation.effect.getComputedTiming().endTime <= 3000);
      await Promise.race([Promise.allSettled(appearing.map(animation => animation.finished)), pause(ms)]);
    },
  };
}
