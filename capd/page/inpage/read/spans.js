// Lays a table's cells out in full rows under one head, since neither Markdown nor text has a cell that spans others.

const MOST_HEAD_ROWS = 5;  // a table with more has headings for cells
/** @type {TextPart} */
const SPACE = { kind: "text", text: " ", keepsLines: false };

// A cell is repeated in each row that it spans, and a heading over each of its columns.
/** @param {ReadRow[]} rows @returns {TablePart} */
const tableOf = rows => {
  const columns = [...new Set(rows.flatMap(row => row.cells.map(cell => cell.column)))].sort((a, b) => a - b);
  const places = new Map(columns.map((column, place) => [column, place]));
  const firstOfBody = [...rows, null].findIndex(row => !row?.isHead);
  const headRows = firstOfBody > MOST_HEAD_ROWS ? 1 : firstOfBody;
  /** @type {Part[][][]} */
  const grid = rows.map(() => columns.map(() => []));
  rows.forEach(({ cells, section }, first) => {
    for (const { parts, column, across, down } of cells) {
      const start = places.get(column) ?? 0, end = column + (first < headRows ? across : 1);
      for (let row = first; row < first + down && rows[row] && rows[row].section === section; row++) {
        for (let place = start; columns[place] < end; place++) grid[row][place] = parts;
      }
    }
  });
  const heads = grid.slice(0, headRows);
  const head = columns.map((_, place) => [...new Set(heads.map(row => row[place]))].flatMap(each => [...each, SPACE]));
  return { kind: "table", head: headRows ? head : null, rows: grid.slice(headRows) };
};

module.exports = { tableOf };
