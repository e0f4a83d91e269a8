// Plants one change in a page, at the middle one of the places that have room for it, and takes it back.
{
  const isSeen = element => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const top = y + height / 2 < innerHeight && document.elementFromPoint(x + width / 2, y + height / 2);
    return width > 8 && height > 8 && !!top && element.contains(top) && element.checkVisibility({ opacityProperty: true });
  };
  const seen = css => [...document.querySelectorAll(css)].filter(isSeen);
  const middle = list => list[list.length >> 1];
  const textOf = (element, pattern) => [...element.childNodes].find(node => node.data && pattern.test(node.data));
  const withText = pattern => seen("body :not(option, textarea, svg *)").filter(each => textOf(each, pattern));
  const edgesOf = element => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [left + scrollX, top + scrollY, right + scrollX, bottom + scrollY];
  };
  // By 12 levels of 255.
  const nudged = colour => colour.replace(/[\d.]+(?=,)/, level => level > 127 ? level - 12 : +level + 12);

  const rewrite = (pattern, replacement) => {
    const element = middle(withText(pattern)), text = element && textOf(element, pattern), old = text?.data;
    if (text) text.data = old.replace(pattern, replacement);
    return text && [[element], () => text.data = old];
  };
  const restyle = (element, name, change) => {
    if (!element) return null;
    const old = element.style.cssText;
    element.style.setProperty("transition", "none", "important");
    element.style.setProperty(name, change(getComputedStyle(element).getPropertyValue(name)), "important");
    return [[element], () => element.style.cssText = old];
  };
  const PLANTS = {
    word: () => rewrite(/[A-Za-z]{4,}/, "Other"),
    digit: () => rewrite(/\d/, digit => digit === "8" ? "3" : "8"),
    colour: () => restyle(withText(/\w{3}/).at(-1), "color", nudged),
    background() {
      const filled = seen("body *").filter(each => getComputedStyle(each).backgroundColor.startsWith("rgb("));
      return restyle(middle(filled.filter(each => each.offsetHeight < 100)), "background-color", nudged);
    },
    line() {
      const above = seen("h1, h2")[0], line = document.createElement("div");
      line.textContent = "One more line of text.";
      above?.after(line);
      return above && [[line], () => line.remove()];
    },
    row() {
      const row = middle(seen("tbody tr:has(td)")), copy = row?.cloneNode(true);
      if (!row) return null;
      copy.lastElementChild.textContent = "New";
      row.before(copy);
      return [[copy], () => copy.remove()];
    },
    column() {
      const isBesideNext = each => {
        const [own, next] = [each, each.nextElementSibling].map(edgesOf);
        return own[2] <= next[0] && Math.abs(own[1] - next[1]) < 2 && own[3] - own[1] > 60 && isSeen(each.nextElementSibling);
      };
      const left = middle(seen("body :is(div, section, nav):has(+ *)").filter(isBesideNext)), right = left?.nextElementSibling;
      left?.before(right);
      return left && [[left, right], () => left.after(right)];
    },
    image: () => restyle(middle(seen("img")), "scale", () => "-1 1"),
    canvas() {
      const canvas = middle(seen("canvas")), context = canvas?.getContext("2d");
      if (!context) return null;
      const old = context.getImageData(0, 0, canvas.width, canvas.height);
      context.putImageData(new ImageData(new Uint8ClampedArray(4 * 36).fill(200), 6), canvas.width / 2, canvas.height / 4);
      return [[canvas], () => context.putImageData(old, 0, 0)];
    },
  };

  let changed, isMove;
  window.plant = kind => {
    [changed, window.undo] = PLANTS[kind]() ?? [];
    isMove = kind === "column";
    return !!changed;
  };
  // Which of the selectors name what was changed. A column that paints nothing is known by what is in it.
  window.truth = selectors => {
    const names = css => changed.some(each => each.matches(css) || (isMove && each.querySelector(css)));
    return { selectors: selectors.filter(css => css && !css.includes(">>>") && names(css)), edges: changed.map(edgesOf) };
  };
}
