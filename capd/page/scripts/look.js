// One look at a page, for `settling.py`: what it shows, what has changed since the last look, what is pending.
// Only what is in the viewport is examined, so a long document costs no more than a short one.
async isFirst => {
  const VISIBLE = { opacityProperty: true, visibilityProperty: true };
  const MEDIA = "img, svg, canvas, video, audio, embed, object, iframe, frame";
  const CONTROLS = "input, textarea, select, meter, progress[value], [aria-valuenow]";
  const WAITING = new RegExp("^(loading|please wait|connecting|running|fetching|processing|initiali[sz]ing|starting"
    + "|redirecting|saving|searching|lade|lädt|wird geladen|chargement|cargando|carregando|caricamento|загрузка|正在加载|加载中|読み込み中|로딩)", "i");
  const LITTLE_TEXT = 200;
  // Through the prototype, because a field of the same name hides a form's property.
  const own = (node, name) => Reflect.get(Element.prototype, name, node);
  const boxOf = element => element.getBoundingClientRect();
  const styleOf = (element, pseudo) => getComputedStyle(element, pseudo);

  // The visible elements that reach into the viewport, in open shadow roots and same-origin frames too.
  const shown = new Map(), texts = [], roots = [];
  const enter = (parent, view, isVisible) => {
    let passed = 0;
    for (let node = own(parent, "firstChild"); node; node = own(node, "nextSibling")) {
      if (node.nodeType === Node.TEXT_NODE) {
        const text = isVisible && node.data.trim();
        if (text) texts.push({ text, element: parent.host ?? parent });
      } else if (node.nodeType === Node.ELEMENT_NODE && (passed = visit(node, view) ? 0 : passed + 1) > 30) {
        // The rest of a long list is below too, but an overlay may have been added at its end.
        for (let last = own(parent, "lastChild"), n = 0; last !== node && n < 10; n++) {
          if (last.nodeType === Node.ELEMENT_NODE) visit(last, view);
          last = own(last, "previousSibling");
        }
        return;
      }
    }
  };
  // Returns false for an element below the viewport.
  const visit = (element, view) => {
    if (own(element, "localName") === "form") return own(element, "checkVisibility").call(element) && enter(element, view, true) || true;
    const hasBox = element.checkVisibility();
    if (!hasBox && styleOf(element).display !== "contents") return true;
    const box = boxOf(element);
    if (box.top >= view.innerHeight && box.height) return false;
    if (box.bottom < 0 && box.top + element.scrollHeight < 0) return true;
    const isVisible = !hasBox || element.checkVisibility(VISIBLE);
    const inner = element.contentDocument;
    if (isVisible && !inner && box.width > 1 && box.height > 1 && box.right > 0 && box.left < view.innerWidth
      && box.bottom > 0) shown.set(element, box);
    if (inner && isVisible && box.width > 1) survey(inner, inner.defaultView);
    if (element.shadowRoot) survey(element.shadowRoot, view, isVisible);
    if (element.localName !== "svg") enter(element, view, isVisible);
    return true;
  };
  const survey = (root, view, isVisible) => {
    roots.push(root);
    enter(root, view, isVisible);
  };

  const within = element => [element, ...element.querySelectorAll("*")].filter(each => shown.has(each));
  const wordsOf = element => (own(element, "textContent") ?? "").trim();
  const coloursOf = style => [...(style.backgroundColor + style.backgroundImage).matchAll(/(rgba?|okl..|color)\(([^)]*)\)/g)]
    .map(([, space, values]) => ({ space, values: values.match(/-?[\d.]+/g).map(Number) }))
    .filter(({ values }) => values[3] !== 0);
  const isGrey = ({ space, values: [a, b, c] }) => space === "oklch" ? b < 0.05 : space === "oklab" ? Math.hypot(b, c) < 0.05
    : Math.max(a, b, c) - Math.min(a, b, c) < (space === "color" ? 0.15 : 40);
  const isGreyBlock = element => {
    const style = styleOf(element), colours = coloursOf(style), { width, height } = shown.get(element);
    return width >= 40 && height >= 6 && (width >= 2 * height || width >= 100)
      && colours.length > 0 && colours.every(isGrey) && !style.backgroundImage.includes("url(");
  };
  const isPlaceholder = element => !wordsOf(element) && !within(element).some(each => each.matches("img, canvas, video"))
    && within(element).some(isGreyBlock);
  const isColoured = element => {
    const style = styleOf(element);
    return style.backgroundImage !== "none" || !/^rgba\(.*, 0\)$|^rgb\(255, 255, 255\)$/.test(style.backgroundColor);
  };
  // Some applications leave their splash screen in place, and draw over it.
  const isOnTop = element => {
    const { left, top, width, height } = shown.get(element);
    const stack = element.getRootNode().elementsFromPoint(left + width / 2, top + height / 2);
    const depth = stack.findIndex(each => element.contains(each));
    if (depth < 0) return !stack.length || styleOf(element).pointerEvents === "none";
    return !stack.slice(0, depth).some(each => styleOf(each).backgroundColor.startsWith("rgb("));
  };
  const namesOf = element => `${own(element, "localName")} ${["class", "id", "data-testid"].map(name => element.getAttribute(name) ?? "").join(" ")}`;
  const isNamedLoader = element => /spinner|loader|loading|throbber/i.test(namesOf(element)) && wordsOf(element).length < 60;
  const saysWait = text => text.length < 60 && WAITING.test(text) && /(\.\.\.|…)$/.test(text);

  const isSpinner = ({ effect }) => {
    const { target, pseudoElement } = effect, style = styleOf(target, pseudoElement);
    const turns = effect.getKeyframes().some(frame => frame.rotate || /rotate/.test(frame.transform ?? ""));
    const isRingOrIcon = target.closest("svg, img, i") || target.querySelector("svg, img") || pseudoElement
      || parseFloat(style.borderTopLeftRadius) > 0 || parseFloat(style.borderTopWidth) > 0;
    return turns && isRingOrIcon && effect.getTiming().direction === "normal" && (pseudoElement || boxOf(target).width <= 250);
  };

  // Yields each sign of waiting, as an element and what to call it.
  function* signs(endless, textLength) {
    for (const element of shown.keys()) {
      if (element.getAttribute("aria-busy") === "true") yield [element, "a part that is marked as busy"];
      const isBar = element.matches("progress:not([value]), [role=progressbar]:not([aria-valuenow], [aria-valuetext], [value])");
      if (isBar && !/\d/.test(wordsOf(element) + (element.style?.width.match(/.*%/) ?? ""))) yield [element, "a progress bar"];
      if (/skeleton|shimmer/i.test(namesOf(element)) && isPlaceholder(element)) yield [element, "a skeleton"];
      if (saysWait(element.getAttribute("aria-label") ?? element.getAttribute("alt") ?? "") && !element.matches(CONTROLS)
        || element.matches("svg") && element.querySelector("animateTransform[type=rotate][repeatCount=indefinite]")
        || element.matches("img[src*='.gif']") && /(spinner|loader|loading)[^/]*\.gif/i.test(element.currentSrc)) yield [element, "a spinner"];
    }
    for (const { text, element } of texts) {
      const isBare = /^(loading|please wait)\.?$/i.test(text) && shown.has(element)
        && (textLength < LITTLE_TEXT || isNamedLoader(element) && !element.matches("h1, h2, h3, h4"));
      if ((saysWait(text) && shown.has(element) || isBare) && !element.closest("a, pre, code, textarea, [contenteditable]")) yield [element, JSON.stringify(text)];
    }
    for (const animation of endless) {
      const target = animation.effect.target.closest("svg") ?? animation.effect.target, parent = target.parentElement;
      const isOneOfDots = textLength < LITTLE_TEXT && boxOf(target).width < 40
        && endless.filter(({ effect }) => effect.target.parentElement === parent).length >= 3;
      if (!shown.has(target)) continue;
      if (isSpinner(animation) || isOneOfDots || [target, parent].some(each => shown.has(each) && each !== document.body && isNamedLoader(each))) yield [target, "a spinner"];
      else if (isPlaceholder(target)) yield [target, "a skeleton"];
    }
  }

  const askPage = since => {
    let answer = null;
    const hear = event => answer = event.detail;
    addEventListener("capd-pending", hear);
    dispatchEvent(new CustomEvent("capd-pending?", { detail: since }));
    removeEventListener("capd-pending", hear);
    return answer;
  };
  // The observer leaves at the first change, so a page that is no longer looked at pays nothing.
  const state = globalThis.capdLook ??= {
    observer: new MutationObserver(() => {
      state.changed = true;
      state.observer.disconnect();
    }),
  };
  const watch = root => state.observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });

  const began = performance.now(), before = askPage(began);
  if (isFirst) Object.assign(state, { changed: false, requests: before?.requests, size: null });
  watch(document);
  const hasScript = Boolean(document.querySelector("script:not([type*=json]), [onload], iframe, frame") || before?.timers.length);
  if (hasScript) {
    await frame();  // observers learn what is on screen, and tasks that were queued run
    globalThis.capdView = String([scrollX, scrollY, innerWidth, innerHeight]);  // spares `ready.js` a frame
  }
  const pending = askPage(began);
  survey(document, self);
  roots.forEach(watch);

  const running = roots.flatMap(root => root.getAnimations()).filter(({ playState, timeline, effect }) =>
    playState === "running" && timeline?.constructor.name === "DocumentTimeline" && effect?.target);
  const remaining = ({ effect, currentTime }) => effect.getComputedTiming().endTime - currentTime;
  const endless = running.filter(each => remaining(each) === Infinity && each.effect.getComputedTiming().duration <= 4000).slice(0, 100);
  const textLength = texts.reduce((sum, { text }) => sum + text.length, 0);
  const sign = signs(endless, textLength).find(([element]) => shown.has(element) && isOnTop(element));
  const elements = [...shown.keys()], things = elements.filter(each => each.matches(`${MEDIA}, ${CONTROLS}`));
  const main = elements.find(each => each.matches("main, [role=main]"));
  const isHollow = element => !wordsOf(element) && !element.querySelector(`${MEDIA}, ${CONTROLS}`)
    && !within(element).some(each => each.shadowRoot || isColoured(each));
  const isBare = !textLength && !things.length;
  const canFill = document.querySelector("script[src], script[type=module]") || pending?.timers.length;

  const look = {
    sign: sign?.[1] ?? null,
    empty: hasScript && Boolean(isBare && (canFill || ![document.documentElement, document.body, ...elements].some(each => each && isColoured(each)))
      || main && isHollow(main)),
    changed: state.changed || pending?.requests !== state.requests,
    awaitsWorker: Boolean(pending?.awaitsWorker),
    animationMs: Math.min(1e9, ...running.slice(0, 1000).map(remaining).filter(ms => ms > 0)),
    timers: pending?.timers.slice(0, 100) ?? null,
    size: [shown.size, textLength],
  };
  // Counting a whole document is slow, so it waits until the page has been seen to change.
  if (state.changed) state.size = [document.getElementsByTagName("*").length, document.body?.textContent.length ?? 0];
  look.size.push(...state.size ?? []);
  Object.assign(state, { changed: false, requests: pending?.requests });
  return look;
}
