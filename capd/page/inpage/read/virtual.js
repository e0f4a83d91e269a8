// Lists and grids that draw only the rows near the screen. Each row is read as a scroll brings it by.
const { floats, isViewport, viewport } = require("../dom/geometry.js");
const { boxOf, closest } = require("../dom/native.js");
const { gapsAmong, isVirtual, pageScroller } = require("../dom/panels.js");
const { GRIDS, isTable, rowsOf } = require("../dom/tables.js");
const { nextFrames, pause } = require("../dom/timing.js");
const { ancestors, ancestry, childElements, everything, holds } = require("../dom/tree.js");
const { htmlWriter } = require("./html.js");
const { hasContent, makeReader } = require("./parts.js");
const { asText } = require("./text.js");

/** @typedef {ReturnType<typeof makeReader>} Reader */
/** @typedef {{ scroller: Element, isSideways: boolean }} Track */

const LEAST_GAP = 60;
const PINNED = -Infinity;  // the place of a row that stays in view
const DRAW_MS = 300;  // for rows to come, after a scroll

/** @type {Map<Element, ReadRow[]>} */
const gathered = new Map();

/** @param {Element} scroller */
const viewOf = scroller => scroller === pageScroller() ? viewport() : boxOf(scroller);
// Where an element is in all that a scroller holds, along the way that it scrolls.
/** @param {Track} track @param {Element} element */
const stretchOf = ({ scroller, isSideways }, element) => {
  const box = boxOf(element), view = viewOf(scroller);
  const start = isSideways ? box.x - view.x + scroller.scrollLeft : box.y - view.y + scroller.scrollTop;
  return { start, end: start + (isSideways ? box.width : box.height) };
};
/** @param {Element} scroller */
const drawnIn = scroller => {
  const reader = makeReader(scroller);
  reader.read(scroller);
  return reader.drawn;
};
/** @param {Track} track */
const lengthOf = ({ scroller, isSideways }) => isSideways ? scroller.scrollWidth : scroller.scrollHeight;
/** @param {Track} track */
const inView = ({ scroller: { scrollLeft, scrollTop, clientWidth, clientHeight }, isSideways }) => isSideways
  ? { start: scrollLeft, end: scrollLeft + clientWidth } : { start: scrollTop, end: scrollTop + clientHeight };
/** @param {{ start: number, end: number }} stretch */
const sizeOf = ({ start, end }) => end - start;
// The longest stretch of a track, or of a part of it, in which nothing is drawn.
/** @param {Track} track */
const gapIn = (track, from = 0, to = lengthOf(track)) =>
  gapsAmong(drawnIn(track.scroller).map(element => stretchOf(track, element)), from, to)
    .reduce((widest, gap) => sizeOf(gap) > sizeOf(widest) ? gap : widest, { start: from, end: from });
/** @param {Track} track */
const gapOutOfView = track => {
  const { start, end } = inView(track), [before, after] = [gapIn(track, 0, start), gapIn(track, end)];
  return sizeOf(before) > sizeOf(after) ? before : after;
};
/** @param {Element} element */
const tableAround = element => [...ancestry(element)].findLast(isTable);

// The scrollers that have room for more than is drawn in them. Only scrolling tells whether more comes.
/** @param {Reader} reader @returns {Track[]} */
const suspects = ({ scrollers, drawn }) => {
  /** @type {Track[]} */
  const tracks = isVirtual(pageScroller(), drawn) ? [{ scroller: pageScroller(), isSideways: false }] : [];
  for (const scroller of scrollers.filter(each => !isViewport(each) && each.clientHeight > LEAST_GAP)) {
    for (const isSideways of [false, true]) {
      const track = { scroller, isSideways }, shown = inView(track);
      if (lengthOf(track) - (shown.end - shown.start) < LEAST_GAP) continue;
      if (isSideways && !closest(scroller, GRIDS) && !scroller.querySelector(GRIDS)) continue;
      const { start, end } = gapOutOfView(track);
      if (end - start > LEAST_GAP) tracks.push(track);
    }
  }
  return tracks;
};

/** @param {Element} scroller @param {ScrollToOptions} place */
const scroll = async (scroller, place) => {
  scroller.scrollTo({ ...place, behavior: "instant" });
  await nextFrames();
};
/** @template T @param {() => T} look @returns {Promise<T>} */
const soon = async look => {
  for (const end = performance.now() + DRAW_MS; !look() && performance.now() < end;) await pause(DRAW_MS / 6);
  return look();
};

// Scrolls to a track's gap. Returns the list or table that fills it, if one does.
/** @param {Track} track */
const holderIn = async track => {
  const { scroller, isSideways } = track, known = new Set([scroller, ...everything(scroller)]);
  const { start, end } = gapOutOfView(track);
  await scroll(scroller, isSideways ? { left: start } : { top: start });
  /** @param {Element} element */
  const isNew = element => stretchOf(track, element).start >= start && stretchOf(track, element).end <= end + 1
    && !ancestry(element).some(each => floats(each) && each !== scroller && holds(scroller, each));
  const come = await soon(() => drawnIn(scroller).some(isNew)) ? drawnIn(scroller).filter(isNew) : [];
  if (!come.length) return null;
  return tableAround(come[0])
    ?? ancestors(come[0]).find(each => known.has(each) && come.every(element => holds(each, element))
      && childElements(each).length > 1) ?? scroller;
};

// The rows that a holder has now, each with its place in pixels. A row's number counts for several.
/** @param {Element} holder @param {Track} track */
const rowsNow = (holder, track) => {
  const reader = makeReader(holder);
  if (isTable(holder)) {
    return rowsOf(holder).map(row => {
      const place = row.index * 10 || (row.isHead ? PINNED : stretchOf(track, row.cells[0].element).start);
      return { row: { ...reader.readRow(row), section: null }, place };
    });
  }
  const write = htmlWriter([], new Map(), holder);
  return childElements(holder).map(item => {
    const cell = { parts: reader.read(item), column: Math.round(boxOf(item).x), across: 1, down: 1, html: write(item) };
    return { row: { cells: [cell], isHead: false }, place: floats(item) ? PINNED : stretchOf(track, item).start };
  });
};

// The place of each row whose text no other has.
/** @param {{ row: ReadRow, place: number }[]} rows */
const placesByText = rows => {
  const alike = Map.groupBy(rows, ({ row }) => asText(row.cells.flatMap(cell => cell.parts)));
  return new Map([...alike].flatMap(([text, [{ place }, other]]) => other || place === PINNED ? [] : [[text, place]]));
};
// A list that guesses the height of what it does not draw moves all its rows when it learns better.
/** @param {Map<string, number>} before @param {Map<string, number>} after */
const shiftBetween = (before, after) => {
  const shifts = [...after].map(([text, place]) => place - (before.get(text) ?? NaN)).filter(Number.isFinite);
  return shifts.length > 1 && shifts.every(shift => Math.abs(shift - shifts[0]) <= 1) ? shifts[0] : 0;
};

// Reads a holder from its start, for as long as it `mayGoOn`. Returns whether it came to the end.
/** @param {Element} holder @param {Track[]} tracks @param {(top: number) => boolean} mayGoOn */
const gather = async (holder, tracks, mayGoOn) => {
  const sideways = tracks.find(each => each.isSideways)?.scroller;
  const { scroller } = tracks.find(each => !each.isSideways) ?? tracks[0];
  const track = { scroller, isSideways: false };
  /** @type {Map<number, ReadRow>} */
  const rows = new Map();
  const isFilled = () => {
    const { start, end } = gapIn(track, inView(track).start, inView(track).end);
    return end - start < scroller.clientHeight / 2;
  };
  /** @type {Map<string, number>} */
  let lastPlaces = new Map();
  let drift = 0;
  const remember = () => {
    const now = rowsNow(holder, track), places = placesByText(now);
    drift += shiftBetween(lastPlaces, places);
    lastPlaces = places;
    for (const { row, place } of now) {
      const cells = row.cells.filter(cell => hasContent(cell.parts));
      const near = place === PINNED ? place : Math.round(place - drift);
      const key = [near - 1, near + 1].find(each => rows.has(each)) ?? near;
      const byColumn = new Map([...rows.get(key)?.cells ?? [], ...cells].map(cell => [cell.column, cell]));
      if (cells.length) rows.set(key, { ...row, cells: [...byColumn.values()].sort((a, b) => a.column - b.column) });
    }
  };
  let isAtEnd = false;
  for (let top = 0; !isAtEnd && mayGoOn(top); top += 0.9 * scroller.clientHeight) {
    await scroll(scroller, { top });
    await soon(isFilled);
    for (let left = 0; sideways && left < sideways.scrollWidth; left += 0.9 * sideways.clientWidth) {
      await scroll(sideways, { left });
      remember();
      if (left + sideways.clientWidth >= sideways.scrollWidth) break;
    }
    if (!sideways) remember();
    isAtEnd = top + scroller.clientHeight >= scroller.scrollHeight;
  }
  if (rows.size) gathered.set(holder, [...rows].sort(([a], [b]) => a - b).map(([, row]) => row));
  return isAtEnd;
};

// Reads the virtual lists, within `ms` and down to `depth`, and leaves them where they were. Says how far it got.
/** @param {number} ms @param {number | null} depth @returns {Promise<"none" | "some" | "all">} */
const gatherRows = async (ms, depth) => {
  const deadline = performance.now() + ms, reader = makeReader(document);
  reader.read(document.documentElement);
  const tracks = suspects(reader);
  const homes = tracks.map(({ scroller }) => ({ scroller, top: scroller.scrollTop, left: scroller.scrollLeft }));
  /** @type {Map<Element, Track[]>} */
  const holders = new Map();
  let isWhole = true;
  for (const track of tracks) {
    const holder = await holderIn(track);
    if (holder) holders.set(holder, [...holders.get(holder) ?? [], track]);
  }
  for (const [holder, own] of holders) {
    isWhole = await gather(holder, own, top => performance.now() < deadline && top < (depth ?? Infinity)) && isWhole;
  }
  for (const { scroller, ...place } of homes) await scroll(scroller, place);
  return !holders.size ? "none" : isWhole ? "all" : "some";
};

module.exports = { gathered, suspects, gatherRows };
