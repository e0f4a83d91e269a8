// Scrolls through a page for the content that waits to be on screen, and keeps that content as it looked there.
stage => {
  const { undos, jump, everything, pin, lend, floats } = stage;
  const page = document.scrollingElement ?? document.documentElement;
  const onScreen = element => {
    const box = element.getBoundingClientRect();
    return box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
  };

  // Scripts and scroll-driven animations may take back what they showed, so each thing's look is noted
  // when it is nearest the middle of the screen.
  const looks = new Map();
  const note = (thing, element, lookOf) => {
    const box = element.getBoundingClientRect(), distance = Math.abs(box.top + box.bottom - innerHeight);
    if (onScreen(element) && !(distance > looks.get(thing)?.distance + 1)) {
      looks.set(thing, { element, distance, y: scrollY, ...lookOf(thing) });
    }
  };
  const lookOfAnimation = effect => {
    const { target, pseudoElement } = effect, computed = getComputedStyle(target, pseudoElement);
    const names = effect.getKeyframes().flatMap(Object.keys).filter(name => name in computed && name !== "offset");
    const style = Object.fromEntries(names.map(name => [name, computed[name]]));
    const keep = () => {
      pin(target, style, pseudoElement);
      effect.target = null;  // or the compositor goes on playing it
      undos.push(() => effect.target = target);
    };
    return { changed: () => [], keep };
  };
  const lookOfElement = element => {
    const shown = new Map([...touched.get(element)].map(name => [name, element.getAttribute(name)]));
    const changed = () => [...shown].filter(([name, value]) => element.getAttribute(name) !== value);
    return { changed, keep: () => changed().forEach(([name, value]) => lend(element, name, value)) };
  };

  const touched = new Map();
  const watcher = new MutationObserver(changes => changes.forEach(
    ({ target, attributeName }) => touched.set(target, (touched.get(target) ?? new Set()).add(attributeName))));
  for (const root of [document, ...everything(document).flatMap(element => element.shadowRoot ?? [])]) {
    watcher.observe(root, { subtree: true, attributes: true });
  }
  undos.push(() => watcher.disconnect());

  // Some loaders act only once the scrolling has paused.
  const awaitsSource = image => (!image.currentSrc || image.currentSrc.startsWith("data:")) && image.complete
    && Object.keys(image.dataset).some(name => /src|lazy|original/i.test(name))
    && image.checkVisibility() && onScreen(image);

  const stopAt = async (y, x) => {
    jump(y, x);
    await frame();
    for (let ms = 0; ms < 400 && [...document.images].some(awaitsSource); ms += 25) await pause(25);
    for (const element of touched.keys()) if (!floats(element)) note(element, element, lookOfElement);
    for (const { timeline, effect } of document.getAnimations()) {
      if (timeline?.subject) note(effect, timeline.subject, lookOfAnimation);
    }
  };

  // Shows the screenful at `y`, from side to side. Returns the page's height.
  const visit = async y => {
    const forward = getComputedStyle(page).direction === "rtl" ? -1 : 1, home = scrollX;
    for (let x = 0; x === 0 || x < page.scrollWidth - innerWidth / 4; x += innerWidth) await stopAt(y, forward * x);
    jump(y, home);
    return page.scrollHeight;
  };

  return {
    visit,

    // Goes to where the picture is taken from.
    async end(x, y) {
      const away = () => [...looks.values()].filter(({ element }) => !onScreen(element));
      const goHome = async () => {
        jump(y, x ?? scrollX);
        await frame();
        if (touched.size) await pause(120);  // for a scroll handler that is throttled
      };
      stage.renderSkippedContent();
      await goHome();
      // What has changed since may have been hidden, or may have finished loading. A second look tells.
      const doubtful = new Set(away().filter(look => look.changed().length).map(look => look.y));
      for (const place of doubtful) await visit(place);
      if (doubtful.size) await goHome();
      for (const { keep } of away()) keep();
    },
  };
}
