// Draws the report from the JSON in the page. Only the first cards are made, so it opens as quickly with thousands.
"use strict";

/**
 * @typedef {[number, number, number, number]} Rectangle
 * @typedef {{ file: string, width: number, height: number }} Picture
 * @typedef {{ kind: string, text: string, before: Rectangle | null, after: Rectangle | null }} Change
 * @typedef {{ title: string, verdict: string, reason: string | null, ignored: Rectangle[], changes: Change[],
 *   more: number, causes: number[], before: Picture | null, after: Picture | null }} Card
 */

const CAUSES_AT_ONCE = 8, CARDS_AT_ONCE = 20;
const VERDICTS = ["changed", "added", "removed", "unjudged", "same"];
const SIDES = /** @type {const} */ (["before", "after"]);
const VIEWS = new Map([["s", "slider"], ["b", "boxes"], ["z", "zoom"]]);

/** @param {string} css */
const one = css => /** @type {HTMLElement} */ (document.querySelector(css));
/** @param {ParentNode} root @param {string} css */
const all = (root, css) => /** @type {HTMLElement[]} */ ([...root.querySelectorAll(css)]);
/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Partial<HTMLElementTagNameMap[T]>} properties @param {(Node | string)[]} content
 */
const make = (tag, properties, ...content) => {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...content);
  return element;
};
/** @param {number} number @param {string} noun */
const countOf = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${100 * part / whole}%`;
/** @param {string} label @param {string} text @param {() => void} onclick */
const rowOf = (label, text, onclick) =>
  make("li", {}, make("button", { onclick }, make("span", {}, label), make("span", {}, text)));

/** @type {{ causes: { text: string, pages: number }[], pages: Card[] }} */
const report = JSON.parse(one("#report").textContent);
const search = /** @type {HTMLInputElement} */ (one("#search"));
const filter = { cause: -1, verdict: "" };
/** @type {Card[]} */
let matching = [];

/** @param {Rectangle} rectangle @param {Picture} picture @param {string} kind */
const outlineOf = ([x, y, width, height], picture, kind) => {
  const box = make("div", { className: `box ${kind}` });
  Object.assign(box.style, {
    left: percent(x, picture.width),
    top: percent(y, picture.height),
    width: percent(Math.min(width, picture.width - x), picture.width),
    height: percent(Math.min(height, picture.height - y), picture.height),
  });
  return box;
};

/** @param {Card} card @param {"before" | "after"} side @param {Picture} picture @param {number} widest */
const windowOf = (card, side, picture, widest) => {
  const { file, width, height } = picture;
  const image = make("img", { loading: "lazy", src: file, width, height, alt: `${card.title}, ${side}` });
  const sheet = make("div", { className: "sheet" }, image);
  sheet.style.setProperty("--width", `${width}px`);
  sheet.style.setProperty("--share", percent(width, widest));
  sheet.append(...card.ignored.map(rectangle => outlineOf(rectangle, picture, "ignored")));
  card.changes.forEach((change, number) => {
    const rectangle = change[side];
    if (rectangle) sheet.append(outlineOf(rectangle, picture, `${change.kind} change-${number}`));
  });
  return make("div", { className: "window" }, sheet);
};

/** @param {Card} card */
const viewerOf = card => {
  const shown = SIDES.flatMap(side => card[side] ? [{ side, picture: card[side] }] : []);
  const widest = Math.max(...shown.map(({ picture }) => picture.width));
  const windows = shown.map(({ side, picture }) => windowOf(card, side, picture, widest));
  for (const leader of windows) leader.onscroll = () => windows.forEach(each => each.scrollLeft = leader.scrollLeft);
  const slider = make("input", { type: "range", step: "2", ariaLabel: "Where before ends and after begins" });
  const captions = shown.map(({ side }) => make("span", {}, side === "before" ? "Before" : "After"));
  const viewer = make(
    "div", { className: shown.length > 1 ? "both" : "" },
    make("div", { className: "captions faint" }, ...captions), slider,
    make("div", { className: "pictures", tabIndex: 0, role: "group", ariaLabel: "Pictures" }, ...windows),
  );
  const split = () => viewer.style.setProperty("--split", `${slider.value}%`);
  slider.oninput = split;
  split();
  viewer.style.setProperty("--widest", `${widest}px`);
  return viewer;
};

/** Scrolls a card's pictures, and not the page, to a change. @param {HTMLElement} article @param {number} number */
const reveal = (article, number) => {
  const box = all(article, `.change-${number}`).at(-1), [pictures] = all(article, ".pictures");
  if (!box) return;
  pictures.scrollTop = box.offsetTop - pictures.clientHeight / 3;
  for (const each of all(article, ".window")) each.scrollLeft = box.offsetLeft - each.clientWidth / 4;
};

/** @param {Card} card */
const articleOf = card => {
  const heading = make("h3", {}, make("span", { className: card.verdict }, card.verdict), card.title);
  const article = make("article", { className: "panel", tabIndex: -1, ariaLabel: card.title }, heading);
  /** @param {number} number */
  const choose = number => {
    for (const box of all(article, ".chosen")) box.classList.remove("chosen");
    for (const box of all(article, `.change-${number}`)) box.classList.add("chosen");
    reveal(article, number);
  };
  const rows = card.changes.map(({ kind, text }, number) => rowOf(kind, text, () => choose(number)));
  const remarks = [
    card.reason,
    card.more > 0 && `And ${countOf(card.more, "more change")}.`,
    card.ignored.length > 0 && `Left out: ${countOf(card.ignored.length, "part")} that kept changing.`,
  ];
  if (rows.length) article.append(make("ol", {}, ...rows));
  article.append(...remarks.flatMap(remark => remark ? [make("p", { className: "faint" }, remark)] : []));
  if (card.before || card.after) article.append(viewerOf(card));
  return article;
};

const addCards = () => {
  const cards = one("#cards"), start = cards.childElementCount;
  const articles = matching.slice(start, start + CARDS_AT_ONCE).map(articleOf);
  cards.append(...articles);
  for (const article of articles) reveal(article, 0);
  one("#more-pages").hidden = cards.childElementCount === matching.length;
  one("#count").textContent = `${cards.childElementCount} of ${countOf(matching.length, "page")} shown`;
  return articles;
};

const applyFilter = () => {
  const words = search.value.toLowerCase().split(/\s+/);
  /** @param {Card} card */
  const hasWords = card => {
    const text = [card.title, card.reason, ...card.changes.map(change => change.text)].join("\n").toLowerCase();
    return words.every(word => text.includes(word));
  };
  matching = report.pages
    .filter(card => filter.verdict ? card.verdict === filter.verdict : card.verdict !== "same")
    .filter(card => (filter.cause < 0 || card.causes.includes(filter.cause)) && hasWords(card));
  all(document, "#causes li > button").forEach((each, number) => each.ariaPressed = `${number === filter.cause}`);
  for (const each of all(document, "#verdicts button")) each.ariaPressed = `${each.dataset.verdict === filter.verdict}`;
  one("#cards").replaceChildren();
  addCards();
};

const addCauses = () => {
  const list = one("#causes ol"), start = list.childElementCount;
  const rows = report.causes.slice(start, start + Math.max(CAUSES_AT_ONCE, start)).map(({ text, pages }, place) =>
    rowOf(countOf(pages, "page"), text, () => {
      Object.assign(filter, { cause: filter.cause === start + place ? -1 : start + place, verdict: "" });
      applyFilter();
    }));
  list.append(...rows);
  one("#causes").hidden = !report.causes.length;
  one("#more-causes").hidden = list.childElementCount === report.causes.length;
  return rows;
};

const addVerdicts = () => {
  for (const verdict of VERDICTS) {
    const count = report.pages.filter(card => card.verdict === verdict).length;
    const button = make("button", {}, `${count.toLocaleString("en")} ${verdict}`);
    button.dataset.verdict = verdict;
    button.onclick = () => {
      Object.assign(filter, { cause: -1, verdict: filter.verdict === verdict ? "" : verdict });
      applyFilter();
    };
    if (count) one("#verdicts").append(button);
  }
};

/** @param {string} view */
const toggle = view => {
  one(`#${view}`).ariaPressed = `${document.body.classList.toggle(view)}`;
  if (view !== "boxes") all(document, "article").forEach(article => reveal(article, 0));
};

/** @param {number} step */
const goToCard = step => {
  const articles = all(document, "article");
  const next = Math.max(0, articles.findIndex(article => article.contains(document.activeElement)) + step);
  const article = articles[next] ?? addCards()[0];
  article?.focus({ preventScroll: true });
  article?.scrollIntoView();
};

document.onkeydown = event => {
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  const view = VIEWS.get(event.key);
  if (view) toggle(view);
  else if (event.key === "j" || event.key === "k") goToCard(event.key === "j" ? 1 : -1);
  else if (event.key === "/") search.focus();
  else return;
  event.preventDefault();
};
for (const view of VIEWS.values()) one(`#${view}`).onclick = () => toggle(view);
search.oninput = applyFilter;
one("#more-pages").onclick = () => addCards()[0].focus();
one("#more-causes").onclick = () => all(addCauses()[0], "button")[0].focus();

toggle("boxes");
addCauses();
addVerdicts();
applyFilter();
