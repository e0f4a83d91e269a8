// Finds a sign that a page is waiting, given what it has on screen and its endless animations. Returns it in words.
// Names such as "spinner" are only ever half of the evidence, since an article may be about loaders.

const signOfWaiting = ({ shown, texts, textLength }, endless) => {
  const WAITING = new RegExp("^(loading|please wait|connecting|running|fetching|processing|initiali[sz]ing"
    + "|starting|redirecting|saving|searching|lade|lädt|wird geladen|chargement|cargando|carregando"
    + "|caricamento|загрузка|正在加载|加载中|読み込み中|로딩)", "i");
  const LOADER = /spinner|loader|loading|throbber|splash/i, SKELETON = /skeleton|shimmer/i;
  const BAR = "progress:not([value]), [role=progressbar]:not([aria-valuenow], [aria-valuetext], [value])";
  const isSparse = textLength < 200, styleOf = getComputedStyle;

  const within = element => [element, ...element.querySelectorAll("*")].filter(each => shown.has(each));
  const wordsOf = element => element.textContent.trim();
  const namesOf = element => `${element.localName} ${element.id} ${element.getAttribute("class")}`
    + ` ${element.getAttribute("data-testid")}`;
  const isLoader = element => shown.has(element) && !element.matches("html, body")
    && LOADER.test(namesOf(element)) && wordsOf(element).length < 60;
  const saysWait = text => text.length < 60 && WAITING.test(text) && /(\.\.\.|…)$/.test(text);
  const isOpaque = element => styleOf(element).backgroundColor.startsWith("rgb(");

  const isGrey = (space, [a, b, c]) => space === "oklch" ? b < 0.05
    : space === "oklab" ? Math.hypot(b, c) < 0.05
    : Math.max(a, b, c) - Math.min(a, b, c) < (space === "color" ? 0.15 : 40);
  const isGreyBlock = element => {
    const { width, height } = shown.get(element), { backgroundColor, backgroundImage } = styleOf(element);
    if (width < 40 || height < 6 || width < Math.min(2 * height, 100)) return false;
    const colours = [...(backgroundColor + backgroundImage).matchAll(/(rgba?|okl..|color)\(([^)]*)\)/g)]
      .map(([, space, values]) => [space, values.match(/-?[\d.]+/g)?.map(Number) ?? []])
      .filter(([, values]) => values[3] !== 0);
    return colours.length > 0 && colours.every(each => isGrey(...each)) && !backgroundImage.includes("url(");
  };
  const isPlaceholder = element => !wordsOf(element) && within(element).some(isGreyBlock)
    && !within(element).some(each => each.matches("img, canvas, video"));

  // An image's own animation cannot be seen from here.
  const drawsMovingImage = element => {
    const styles = [null, "::before", "::after"].map(pseudo => styleOf(element, pseudo));
    const sources = styles.flatMap(style => [style.backgroundImage, style.maskImage]);
    return styles.some(({ cursor }) => cursor === "wait" || cursor === "progress")
      || [element.currentSrc ?? "", ...sources].some(source => /(spin|load)[^/]*\.(gif|svg)/i.test(source));
  };
  const coversThePage = element => {
    const { width, height } = shown.get(element);
    return width * height > 0.9 * innerWidth * innerHeight && styleOf(element).position === "fixed"
      && isOpaque(element) && !element.querySelector("a, button, input");
  };
  const turnsLikeASpinner = effect => {
    const { target, pseudoElement } = effect, style = styleOf(target, pseudoElement);
    const isRing = parseFloat(style.borderTopLeftRadius) > 0 || parseFloat(style.borderTopWidth) > 0;
    const isIcon = pseudoElement || target.closest("svg, img, i") || target.querySelector("svg, img");
    return (isRing || isIcon) && (pseudoElement || target.getBoundingClientRect().width <= 250)
      && effect.getTiming().direction === "normal"
      && effect.getKeyframes().some(({ rotate, transform }) => rotate || /rotate/.test(transform));
  };
  const isOneOfDots = target => isSparse && shown.get(target).width < 40
    && endless.filter(({ effect }) => effect.target.parentNode === target.parentNode).length >= 3;

  function* ofElements() {
    for (const element of shown.keys()) {
      if (element.ariaBusy === "true") yield [element, "a part that is marked as busy"];
      if (element.matches(BAR) && !/\d/.test(wordsOf(element)) && !element.style?.width.endsWith("%")) {
        yield [element, "a progress bar"];
      }
      const names = namesOf(element), label = element.ariaLabel ?? element.getAttribute("alt") ?? "";
      if (SKELETON.test(names) && isPlaceholder(element)) yield [element, "a skeleton"];
      if (saysWait(label) && !element.matches("input, textarea, button, a")) yield [element, `"${label}"`];
      const isNamed = LOADER.test(names) && isLoader(element);
      if (isNamed && coversThePage(element)) yield [element, "a splash screen"];
      const turns = element.localName === "svg"
        && element.querySelector("animateTransform[type=rotate][repeatCount=indefinite]");
      const isGif = /(spinner|loader|loading)[^/]*\.gif/i.test(element.currentSrc?.slice(0, 500));
      if (turns || isGif || isNamed && drawsMovingImage(element)) yield [element, "a spinner"];
    }
  }
  function* ofTexts() {
    for (const { text, element: parent } of texts) {
      const element = parent instanceof ShadowRoot ? parent.host : parent;
      const isBare = /^(loading|please wait)\.?$/i.test(text);
      if (!(isBare || saysWait(text)) || !shown.has(element)) continue;
      if (element.closest("a, pre, code, textarea, [contenteditable]")) continue;
      if (!isBare || isSparse || isLoader(element) && !element.matches("h1, h2, h3, h4")) {
        yield [element, `"${text}"`];
      }
    }
  }
  function* ofAnimations() {
    for (const { effect } of endless) {
      const target = effect.target.closest("svg") ?? effect.target, parent = target.parentElement;
      if (!shown.has(target)) continue;
      if (turnsLikeASpinner(effect) || isOneOfDots(target)) yield [target, "a spinner"];
      else if (isPlaceholder(target)) yield [target, "a skeleton"];
      else if ([target, parent, parent?.parentElement].some(isLoader)) yield [target, "a spinner"];
    }
  }

  // Some applications leave their splash screen in place, and draw over it.
  const isOnTop = element => {
    const { left, top, width, height } = shown.get(element);
    const stack = element.getRootNode().elementsFromPoint(left + width / 2, top + height / 2);
    const depth = stack.findIndex(each => element.contains(each));
    if (depth < 0) return !stack.length || styleOf(element).pointerEvents === "none";
    return !stack.slice(0, depth).some(isOpaque);
  };
  for (const signs of [ofAnimations(), ofElements(), ofTexts()]) {
    for (const [element, words] of signs) if (isOnTop(element)) return words;
  }
  return null;
};

module.exports = { signOfWaiting };
