// What takes a user's input in the page's place, whether or not it can be seen.
const { CONTROLS } = require("./controls.js");
const { isLifted } = require("./geometry.js");
const { DIALOGS, isOnTop, middleOf } = require("./layers.js");
const { boxOf, matches } = require("./native.js");
const { tidy } = require("./strings.js");
const { allIn, ancestry, elementAt, holds } = require("./tree.js");
const { isPainted } = require("./visibility.js");

/** @param {Element[]} elements */
const outermost = elements => [...new Set(elements)]
  .filter((inner, _, all) => !all.some(outer => outer !== inner && holds(outer, inner)));

// A layer at the edge of the viewport that fills it all. It may be an app's own shell.
const backdropOf = () => {
  /** @param {Element} element */
  const fillsViewport = element => {
    const box = boxOf(element);
    return box.left < 5 && box.top < 5 && box.right > innerWidth - 20 && box.bottom > innerHeight - 20
      && !matches(element, "html, body") && isLifted(getComputedStyle(element));
  };
  const edges = [[1, 1], [1, innerHeight / 2], [innerWidth - 20, innerHeight - 20]];
  return edges.map(([x, y]) => ancestry(elementAt(x, y)).find(fillsViewport)).find(Boolean);
};

// The open `dialogs`, and whether they keep the page behind them from being used. A dialog need not say
// that it is one: a layer that fills the viewport and covers the page's controls counts too.
const overlays = () => {
  const dialogs = allIn(document, `${DIALOGS}, :popover-open`)
    .filter(dialog => isPainted(dialog) && [dialog, ...allIn(dialog, CONTROLS).slice(0, 5)].some(isOnTop));
  const isModal = dialogs.some(dialog => matches(dialog, "dialog:modal")), backdrop = backdropOf();
  if (isModal || !backdrop) return { dialogs: outermost(dialogs), blocking: isModal };

  const others = allIn(document, CONTROLS).filter(control =>
    middleOf(control) && isPainted(control) && ![backdrop, ...dialogs].some(layer => holds(layer, control)));
  const above = others.filter(isOnTop);
  // Hit tests pass over the inert page behind a true dialog, but also over what a panel has scrolled away.
  /** @param {Element} control */
  const liesBeneath = control => {
    const point = middleOf(control);
    return point && holds(backdrop, elementAt(...point))
      && control.getRootNode().elementsFromPoint(...point).includes(control);
  };
  const covers = dialogs.length ? others.length > above.length : others.some(liesBeneath);
  const isVeil = !tidy(backdrop.textContent) && !allIn(backdrop, `${CONTROLS}, iframe`).length;
  const blocking = !dialogs.length ? covers
    : isVeil ? covers || !above.length
    : dialogs.includes(backdrop) || covers && !above.length && dialogs.some(dialog => holds(backdrop, dialog));
  if (!blocking) return { dialogs: outermost(dialogs), blocking };

  /** @param {Element} element */
  const layerOf = element =>
    [...ancestry(element)].findLast(each => isLifted(getComputedStyle(each)) && !holds(each, backdrop)) ?? element;
  const floating = [elementAt(innerWidth / 2, innerHeight / 2), ...above]
    .flatMap(each => each && !holds(backdrop, each) ? [each] : []);
  return { dialogs: outermost([...dialogs, ...isVeil ? [] : [backdrop], ...floating.map(layerOf)]), blocking };
};

module.exports = { overlays };
