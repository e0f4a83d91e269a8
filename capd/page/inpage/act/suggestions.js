// What a field brings up beside itself. Many pages give such a list no role, so it is known by being new and near.
const { isLifted } = require("../dom/geometry.js");
const { boxOf, closest, matches } = require("../dom/native.js");
const { ancestry, everything, holds, ownText } = require("../dom/tree.js");
const { isVisible } = require("../dom/visibility.js");

const ITEMS = "[role=option], [role^=menuitem], [role=treeitem], [role=button], a, button, li";
const NEAR = { first: 80, last: 600 };  // px from the field

// Call it before the field gets the focus.
/** @param {Element} field */
const watchBeside = field => {
  const before = new WeakSet(everything(document).filter(isVisible));
  /** @param {Element} element */
  const distanceTo = element => {
    const own = boxOf(field), box = boxOf(element);
    return Math.max(box.top - own.bottom, own.top - box.bottom, box.left - own.right, own.left - box.right);
  };
  // A widget may keep its list inside itself, where it floats.
  /** @param {Element} element */
  const isOwnPart = element => holds(field, element) && (field.isContentEditable
    || !ancestry(element).some(each => !holds(each, field) && isLifted(getComputedStyle(each))));
  // A grid that the field filters draws its cells anew.
  /** @param {Element} element */
  const isInOldGrid = element => {
    const cell = closest(element, "td, [role=gridcell]"), grid = cell && closest(cell, "table, [role$=grid]");
    return !!grid && before.has(grid) && holds(grid, field) && !holds(cell, field);
  };
  // The elements with words that have appeared there.
  const news = () => {
    const near = everything(document).filter(element => !before.has(element) && ownText(element).trim()
      && isVisible(element) && !isOwnPart(element) && distanceTo(element) < NEAR.last);
    return near.some(element => distanceTo(element) < NEAR.first) ? near : [];
  };
  /** @param {Element} element */
  const itemOf = element => {
    const outward = [...ancestry(element)].filter(each => !holds(each, field));
    if (closest(element, "[role=alert], [role=status], [role=tooltip]") || isInOldGrid(element)) return null;
    return outward.find(each => matches(each, ITEMS)) ?? (getComputedStyle(element).cursor === "pointer"
      || outward.slice(1).some(each => isLifted(getComputedStyle(each))) ? element : null);
  };
  return { news, items: () => [...new Set(news().flatMap(element => itemOf(element) ?? []))] };
};

// Whether it is the search box of a menu, which closes when that is left.
/** @param {Element} field */
const searchesMenu = field => {
  const popup = ancestry(field).take(6).find(each => each !== field && isLifted(getComputedStyle(each)));
  return !!popup?.querySelector("[role=listbox], [role=option], [role^=menu], a, li")
    && !popup.querySelector("form, [type=number]")
    && [...popup.querySelectorAll("input, textarea, select")].filter(isVisible).length === 1;
};

module.exports = { ITEMS, watchBeside, searchesMenu };
