// A library: what lies over a page, and what a panel has left undrawn. It needs `controls.js`.
const middleOf = element => {
  const box = element.getBoundingClientRect();
  const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
  const top = Math.max(box.top, 0), bottom = Math.min(box.bottom, innerHeight);
  return right - left > 4 && bottom - top > 4 ? [(left + right) / 2, (top + bottom) / 2] : null;
};
const isOnTop = element => {
  const point = middleOf(element);
  return !!point && holds(element, elementAt(...point));
};
const floats = element => /fixed|absolute/.test(getComputedStyle(element).position);

// The open `dialogs`, and whether they keep the page behind them from being used. A dialog need not say
// that it is one: a layer that fills the viewport and covers the page's controls counts too.
const overlays = () => {
  const shows = element => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const outermost = elements => [...new Set(elements)]
    .filter((inner, _, all) => !all.some(outer => outer !== inner && holds(outer, inner)));
  const dialogs = allIn(document, "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true], :popover-open")
    .filter(dialog => shows(dialog) && [dialog, ...allIn(dialog, CONTROLS).slice(0, 5)].some(isOnTop));
  if (dialogs.some(dialog => dialog.matches("dialog:modal"))) return { dialogs: outermost(dialogs), blocking: true };

  const fillsViewport = element => {
    const box = element.getBoundingClientRect();
    return box.left < 5 && box.top < 5 && box.right > innerWidth - 20 && box.bottom > innerHeight - 20;
  };
  const backdrop = [[1, 1], [1, innerHeight / 2], [innerWidth - 20, innerHeight - 20]].map(point =>
    ancestry(elementAt(...point)).find(each => !each.matches("html, body") && floats(each) && fillsViewport(each))).find(Boolean);
  const rest = backdrop ? allIn(document, CONTROLS).filter(control =>
    middleOf(control) && shows(control) && ![backdrop, ...dialogs].some(layer => holds(layer, control))) : [];
  const isCovered = control => holds(backdrop, elementAt(...middleOf(control))) || dialogs.length && !isOnTop(control);
  const isThere = control => dialogs.length || control.getRootNode().elementsFromPoint(...middleOf(control)).includes(control);
  const above = rest.filter(isOnTop), beneath = rest.filter(control => isCovered(control) && isThere(control));
  const isEmpty = backdrop && !tidy(backdrop.textContent) && !allIn(backdrop, `${CONTROLS}, iframe`).length;
  const blocking = beneath.length > 0 && (!dialogs.length || isEmpty || dialogs.some(dialog => holds(backdrop, dialog))
    && !above.length) || dialogs.length > 0 && !!isEmpty;
  if (!blocking) return { dialogs: outermost(dialogs), blocking };
  const layerOf = element => [...ancestry(element)].findLast(each => floats(each) && !holds(each, backdrop)) ?? element;
  const middle = elementAt(innerWidth / 2, innerHeight / 2);
  const layers = [...dialogs, ...isEmpty ? [] : [backdrop], ...[middle, ...above].filter(each => !holds(backdrop, each)).map(layerOf)];
  return { dialogs: outermost(layers), blocking };
};

// Whether a scroller draws only the rows that are near the screen: it shows rows, and has a long void.
// `drawn` are the elements in it that have text or a picture.
const isVirtual = (scroller, drawn) => {
  const height = scroller.clientHeight, top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  if (scroller.scrollHeight < 2.5 * height) return false;
  const boxes = drawn.map(element => [element, element.getBoundingClientRect()]).filter(([, box]) => box.height)
    .sort(([, a], [, b]) => a.top - b.top);
  const onScreen = boxes.filter(([, box]) => box.bottom > top && box.top < top + height);
  const rows = Object.values(Object.groupBy(onScreen, ([element]) => `${element.localName}.${element.classList[0]}`));
  if (!rows.some(alike => new Set(alike.map(([, box]) => box.top)).size >= 3)) return false;
  if (Math.max(...onScreen.map(([, box]) => box.bottom)) - onScreen[0][1].top < height / 2) return false;
  let reached = top - scroller.scrollTop, longest = 0;
  for (const [, box] of boxes) {
    longest = Math.max(longest, box.top - reached);
    reached = Math.max(reached, box.bottom);
  }
  return Math.max(longest, top - scroller.scrollTop + scroller.scrollHeight - reached) > 1.5 * height;
};
