// Finds a sign that a page is waiting, given what it has on screen. Returns it in words.
// Names such as "spinner" are only ever half of the evidence, since an article may be about loaders.
const { attribute, boxOf, closest, matches, own, tagOf } = require("../dom/native.js");
const { ancestry, holds } = require("../dom/tree.js");
const { listOnScreen } = require("./on_screen.js");

/** @param {OnScreen} onScreen @param {Element[]} restless The elements that have just changed their look. */
const signOfWaiting = ({ shown, texts, textLength, animations, appearing }, restless) => {
  const WAITING = new RegExp("^(loading|please wait|connecting|running|fetching|processing|initiali[sz]ing"
    + "|generating|thinking|computing|calculating|preparing|uploading|rendering"
    + "|starting|redirecting|saving|searching|lade|lädt|wird geladen|chargement|cargando|carregando"
    + "|caricamento|загрузка|正在加载|加载中|読み込み中|로딩)", "i");
  const LOADER = /spinner|loader|loading|throbber|splash/i, SKELETON = /skeleton|shimmer/i;
  const BAR = "progress:not([value]), [role=progressbar]:not([aria-valuenow], [aria-valuetext], [value])";
  const isSparse = textLength < 200, styleOf = getComputedStyle;
  const endless = animations.map(animation => /** @type {Effect} */ (animation.effect)).filter(effect => {
    const { endTime, duration } = effect.getComputedTiming();
    return endTime === Infinity && Number(duration) <= 4000;
  }).slice(0, 100);

  /** @param {Element} element */
  const within = element => [element, ...element.querySelectorAll("*")].filter(each => shown.has(each));
  /** @param {Element} element */
  const wordsOf = element => element.textContent.trim();
  /** @param {Element} element */
  const namesOf = element => `${tagOf(element)} ${own(element, "id")} ${attribute(element, "class")}`
    + ` ${attribute(element, "data-testid")}`;
  /** @param {Element} element */
  const isLoader = element => shown.has(element) && !matches(element, "html, body")
    && LOADER.test(namesOf(element)) && wordsOf(element).length < 60;
  /** @param {string} text */
  const saysWait = text => text.length < 60 && WAITING.test(text) && /(\.\.\.|…)$/.test(text);
  // Such as "processing | 1.2s", or the bare word beside something that a script moves.
  /** @param {string} text @param {Element} element */
  const isLiveStatus = (text, element) => {
    if (!WAITING.test(text)) return false;
    const status = ancestry(element).take(3).filter(each => wordsOf(each).length < 60 && !matches(each, "html, body"));
    return /^\P{L}*(m?s|sec)?\P{L}*$/u.test(wordsOf(element).replace(WAITING, ""))
      && status.some(part => restless.some(each => holds(part, each) && !/\d:\d\d:\d/.test(wordsOf(each))));
  };
  /** @param {Element} element */
  const isOpaque = element => styleOf(element).backgroundColor.startsWith("rgb(");

  /** @param {string} space @param {number[]} values */
  const isGrey = (space, [a, b, c]) => space === "oklch" ? b < 0.05
    : space === "oklab" ? Math.hypot(b, c) < 0.05
    : Math.max(a, b, c) - Math.min(a, b, c) < (space === "color" ? 0.15 : 40);
  /** @param {Element} element */
  const isGreyBlock = element => {
    const { width, height } = boxOf(element), { backgroundColor, backgroundImage } = styleOf(element);
    if (width < 40 || height < 6 || width < Math.min(2 * height, 100)) return false;
    const colours = [...(backgroundColor + backgroundImage).matchAll(/(rgba?|okl..|color)\(([^)]*)\)/g)]
      .map(([, space, values]) => ({ space, values: values.match(/-?[\d.]+/g)?.map(Number) ?? [] }))
      .filter(({ values }) => values[3] !== 0);
    return colours.length > 0 && colours.every(({ space, values }) => isGrey(space, values))
      && !backgroundImage.includes("url(");
  };
  /** @param {Element} element */
  const isPlaceholder = element => !wordsOf(element) && within(element).some(isGreyBlock)
    && !within(element).some(each => matches(each, "img, canvas, video"));

  // An image's own animation cannot be seen from here.
  /** @param {Element} element */
  const drawsMovingImage = element => {
    const styles = [null, "::before", "::after"].map(pseudo => styleOf(element, pseudo));
    const sources = styles.flatMap(style => [style.backgroundImage, style.maskImage]);
    return styles.some(({ cursor }) => cursor === "wait" || cursor === "progress")
      || [element.currentSrc ?? "", ...sources].some(source => /(spin|load)[^/]*\.(gif|svg)/i.test(source));
  };
  /** @param {Element} element */
  const coversThePage = element => {
    const { width, height } = boxOf(element);
    return width * height > 0.9 * innerWidth * innerHeight && styleOf(element).position === "fixed"
      && isOpaque(element) && !element.querySelector("a, button, input");
  };
  /** @param {Effect} effect */
  const turnsLikeASpinner = effect => {
    const { target, pseudoElement } = effect, style = styleOf(target, pseudoElement);
    const isRing = parseFloat(style.borderTopLeftRadius) > 0 || parseFloat(style.borderTopWidth) > 0;
    const isIcon = pseudoElement || closest(target, "svg, img, i") || target.querySelector("svg, img");
    return (isRing || isIcon) && (pseudoElement || boxOf(target).width <= 250)
      && effect.getTiming().direction === "normal"
      && effect.getKeyframes().some(({ rotate, transform }) => rotate || /rotate/.test(String(transform)));
  };
  /** @param {Element} target */
  const isOneOfDots = target => isSparse && boxOf(target).width < 40
    && endless.filter(effect => effect.target.parentNode === target.parentNode).length >= 3;

  /** @returns {Generator<[Element, string]>} */
  function* ofElements() {
    for (const element of shown.keys()) {
      if (element.ariaBusy === "true") yield [element, "a part that is marked as busy"];
      if (matches(element, BAR) && !/\d/.test(wordsOf(element)) && !element.style?.width.endsWith("%")) {
        yield [element, "a progress bar"];
      }
      const names = namesOf(element), label = element.ariaLabel ?? attribute(element, "alt") ?? "";
      if (SKELETON.test(names) && isPlaceholder(element)) yield [element, "a skeleton"];
      if (saysWait(label) && !matches(element, "input, textarea, button, a")) yield [element, `"${label}"`];
      const isNamed = LOADER.test(names) && isLoader(element);
      if (isNamed && coversThePage(element)) yield [element, "a splash screen"];
      const turns = tagOf(element) === "svg"
        && element.querySelector("animateTransform[type=rotate][repeatCount=indefinite]");
      const isGif = /(spinner|loader|loading)[^/]*\.gif/i.test(element.currentSrc?.slice(0, 500) ?? "");
      if (turns || isGif || isNamed && drawsMovingImage(element)) yield [element, "a spinner"];
    }
  }
  /** @returns {Generator<[Element, string]>} */
  function* ofTexts() {
    for (const { text, element } of texts) {
      const isBare = /^(loading|please wait)\.?$/i.test(text);
      const isLive = isLiveStatus(text, element);
      if (!(isBare || isLive || saysWait(text)) || !shown.has(element)) continue;
      if (closest(element, "a, pre, code, textarea, [contenteditable]")) continue;
      if (!isBare || isLive || isSparse || isLoader(element) && !matches(element, "h1, h2, h3, h4")) {
        yield [element, `"${text}"`];
      }
    }
  }
  /** @returns {Generator<[Element, string]>} */
  function* ofAnimations() {
    for (const effect of endless) {
      const target = closest(effect.target, "svg") ?? effect.target;
      if (!shown.has(target)) continue;
      if (turnsLikeASpinner(effect) || isOneOfDots(target)) yield [target, "a spinner"];
      else if (isPlaceholder(target)) yield [target, "a skeleton"];
      else if (ancestry(target).take(3).some(isLoader)) yield [target, "a spinner"];
    }
  }

  // Some applications leave their splash screen in place, and draw over it.
  /** @param {Element} element */
  const isOnTop = element => {
    const { left, top, width, height } = boxOf(element);
    const stack = element.getRootNode().elementsFromPoint(left + width / 2, top + height / 2);
    const depth = stack.findIndex(each => holds(element, each));
    if (depth < 0) return !stack.length || styleOf(element).pointerEvents === "none";
    return !stack.slice(0, depth).some(isOpaque);
  };
  for (const signs of [ofAnimations(), ofElements(), ofTexts()]) {
    for (const [element, words] of signs) if (appearing.has(element) || isOnTop(element)) return words;
  }
  return null;
};

const signInDocument = () => signOfWaiting(listOnScreen(), []);

module.exports = { signOfWaiting, signInDocument };
