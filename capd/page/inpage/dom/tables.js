// The rows and columns of a table, or of a grid that only has a table's roles, in the order shown.
const { attribute, boxOf, matches, tagOf } = require("./native.js");
const { childElements } = require("./tree.js");
const { clipperOf, hasBox } = require("./visibility.js");

/**
 * @typedef {{ element: Element, column: number, across: number, down: number }} Cell
 * @typedef {object} Row
 * @property {Element[]} elements Several, where a grid keeps its pinned columns apart.
 * @property {Cell[]} cells
 * @property {boolean} isHead
 * @property {number} index What the grid says of its place among all rows, or 0.
 * @property {number} top
 */

const GRIDS = "[role=grid], [role=treegrid], [role=table]";
const ROWS = "tr, [role=row]";
const CELLS = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const MOST_COLUMNS = 1000;

/** @param {Element} element @param {string} name */
const numberIn = (element, name) => Math.max(0, parseInt(attribute(element, name) ?? "") || 0);

/** @param {Element} element */
const isShown = element => {
  const style = getComputedStyle(element);
  if (style.display === "contents") return true;
  return hasBox(element) && style.visibility !== "collapse" && !clipperOf(element, style, null);
};
// The outermost elements of a kind that show in `parent`.
/** @param {Element} parent @param {string} css @returns {Element[]} */
const outermost = (parent, css) => childElements(parent).filter(isShown)
  .flatMap(child => matches(child, css) ? [child] : outermost(child, css));

// The table that is all there is in a head's row.
/** @param {Element} row */
const tableAsHead = row => {
  const inner = row.childElementCount === 1 && matches(row, "thead > tr") ? row.querySelector("table") : null;
  return inner?.textContent.trim() === row.textContent.trim() ? inner : null;
};

/** @param {Element} row @param {Element[]} cells */
const isHeadRow = (row, cells) => matches(row, "thead tr") || cells.some(cell => matches(cell, "[role=columnheader]"))
  || cells.some(cell => tagOf(cell) === "th")
    && cells.every(cell => matches(cell, "th:not([scope=row])") || !cell.textContent.trim() && cell === cells[0]);

// A table that only places things on the page is none.
/** @param {Element} element */
const isTable = element => {
  if (matches(element, GRIDS)) return true;
  if (tagOf(element) !== "table" || matches(element, "[role=presentation], [role=none]")) return false;
  const firstRow = element.querySelector("tr"), head = firstRow && tableAsHead(firstRow);
  const isHeaded = !!firstRow && isHeadRow(firstRow, childElements(firstRow));
  return [...element.querySelectorAll("table, h1, h2, h3, h4, h5, h6, pre, blockquote")].every(block => block === head
    || isHeaded && tagOf(block) !== "table" && !(tagOf(block) === "pre" && block.textContent.trim().includes("\n")));
};

/** @param {Element} element @returns {Row} */
const rowOf = element => {
  const cells = outermost(element, CELLS);
  return {
    elements: [element],
    cells: cells.map(cell => ({
      element: cell,
      column: numberIn(cell, "aria-colindex") - 1,
      across: Math.min(numberIn(cell, "colspan") || numberIn(cell, "aria-colspan") || 1, MOST_COLUMNS),
      down: attribute(cell, "rowspan") === "0" ? Infinity
        : numberIn(cell, "rowspan") || numberIn(cell, "aria-rowspan") || 1,
    })),
    isHead: isHeadRow(element, cells),
    index: numberIn(element, "aria-rowindex"),
    top: Math.min(...cells.map(cell => boxOf(cell).top)),
  };
};

// A grid moves its rows and cells about without changing their order in the document.
/** @param {Element} grid @param {Row[]} pieces */
const inGridOrder = (grid, pieces) => {
  const isIndexed = pieces.every(piece => piece.index);
  const forward = getComputedStyle(grid).direction === "rtl" ? -1 : 1;
  /** @param {Row} piece */
  const placeOf = piece => isIndexed ? piece.index : Math.round(piece.top);
  const rows = [...Map.groupBy(pieces, piece => `${piece.isHead} ${placeOf(piece)}`).values()];
  return rows.map(same => {
    const cells = same.flatMap(piece => piece.cells), hasColumns = cells.every(cell => cell.column >= 0);
    cells.sort((a, b) => hasColumns ? a.column - b.column : forward * (boxOf(a.element).x - boxOf(b.element).x));
    return { ...same[0], cells, elements: same.flatMap(piece => piece.elements) };
  }).sort((a, b) => (isIndexed ? 0 : +b.isHead - +a.isHead) || placeOf(a) - placeOf(b));
};

// Gives each cell its column, past the cells that reach down from the rows above.
/** @param {Row[]} rows */
const placeCells = rows => {
  /** @type {{ until: number, section: Element | null }[]} */
  const taken = [];
  rows.forEach(({ cells, elements: [{ parentElement: section }] }, number) => {
    let column = 0;
    for (const cell of cells) {
      while (taken[column]?.until > number && taken[column].section === section) column++;
      cell.column = column = cell.column < 0 ? column : cell.column;
      for (const end = column + cell.across; column < end; column++) {
        taken[column] = { until: number + cell.down, section };
      }
    }
  });
  return rows;
};

/** @param {Element} table @returns {Row[]} */
const rowsOf = table => {
  const rows = outermost(table, ROWS).flatMap(row => {
    const inner = tableAsHead(row);
    return inner ? outermost(inner, ROWS) : [row];
  }).map(rowOf).filter(row => row.cells.length);
  const isNative = rows.every(row => getComputedStyle(row.elements[0]).display === "table-row");
  if (tagOf(table) !== "table" || !isNative) return placeCells(inGridOrder(table, rows));
  /** @param {Row} row */
  const rank = ({ elements: [row] }) => +matches(row, "tfoot > tr") - +matches(row, "thead tr");
  return placeCells(rows.sort((a, b) => rank(a) - rank(b)));
};

module.exports = { GRIDS, isTable, rowsOf };
