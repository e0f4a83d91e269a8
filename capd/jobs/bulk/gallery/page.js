// The URL's fragment is the whole state (filter, q, page, row, device, view), so Back and links work.
const CARDS_A_PAGE = 60;
const FILTERS = {all: "All", success: "Success", error: "Error", http: "HTTP 4xx/5xx", blank: "Blank",
                 duplicate: "Duplicate", partial: "Partial"};
const BOX_KINDS = {other: "Other", text: "Text", interactive: "Interactive"};
const $ = selector => document.querySelector(selector);
const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const pad = number => String(number).padStart(3, "0");
const fileUrl = path => "./" + path.split("/").map(encodeURIComponent).join("/");

// Pages' text only ever becomes text nodes.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

// ---- Reading the dataset

// A chunk is not kept, so memory does not grow with the dataset.
function addChunk(content) { document.currentScript.content = content; }

function loadChunk(series, number) {
  if (number === 0) return inlineChunks[series];
  return new Promise((resolve, reject) => {
    const script = element("script", {src: `gallery/${series}/${pad(Math.floor(number / 1000))}/${pad(number % 1000)}.js`});
    script.onload = () => { script.remove(); resolve(script.content); };
    script.onerror = () => reject(new Error(`${script.src} is missing`));
    document.head.append(script);
  });
}

async function readFile(card, kind) {
  const path = card.files[kind];
  const copy = card.copies !== undefined && (await loadChunk("copies", card.copies))[path];
  if (copy) {
    const packed = new Blob([Uint8Array.from(atob(copy), character => character.charCodeAt(0))]);
    return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).text();
  }
  if (location.protocol === "file:")
    throw new Error(`A page opened from the disk cannot read ${path}. Run "python -m http.server -b 127.0.0.1" `
                    + "in the dataset's folder, and open the gallery there.");
  const response = await fetch(fileUrl(path));
  if (!response.ok) throw new Error(`${path} is missing`);
  return response.text();
}

// ---- State

function currentState() {
  const {filter = "all", q = "", page, ...opened} = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return {filter, q, page: Math.max(1, Math.floor(page) || 1), ...opened};
}

function fragment(state) {
  const usual = {filter: "all", q: "", page: 1};
  return "#" + new URLSearchParams(Object.entries(state).filter(([name, value]) => value !== usual[name]));
}

function go(changes, {replace = false} = {}) {
  const {filter, q, page} = currentState();
  const entry = replace ? {...history.state, viewerTop: 0} : {stepsFromList: $("dialog").open ? history.state?.stepsFromList + 1 : 1};
  history[replace ? "replaceState" : "pushState"](entry, "", fragment({filter, q, page, ...changes}));
  render();
}

// A link that changes the state. Opened in a new tab, it leads to `href`.
function stateLink(changes, properties, ...children) {
  const {filter, q, page} = currentState();
  const onclick = event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return element("a", {href: fragment({filter, q, page, ...changes}), onclick, ...properties}, ...children);
}

// ---- Cards

function flagsOf(card) {
  return [card.httpStatus >= 400 && `HTTP ${card.httpStatus}`, ...["blank", "partial"].filter(tag => card.tags.includes(tag))]
    .filter(Boolean);
}

const sameAs = card => card.duplicateOf !== undefined && `same as row ${card.duplicateOf}`;
const opening = (card, view) => ({row: card.index, device: card.device, view});

function searchableText(card) {
  return [`row ${card.index}`, card.url, card.device, card.title, card.error && `Failed ${card.error}`, sameAs(card),
          card.finalUrl && `redirected to ${card.finalUrl}`, ...flagsOf(card), ...card.tags, ...(card.notes ?? []).flat(),
          ...(card.meta ?? []).map(column => column.join(": "))].filter(Boolean).join("\n");
}

// Every word, or phrase in quotes, must be found, in any order. A number matches from its first digit, and `row 21` exactly.
function matcher(query) {
  const patterns = (query.match(/["“„][^"“”]*["“”]?|\brow\s+\d+(?!\S)|\S+/gi) ?? []).map(typed => {
    const word = typed.replace(/^["“„]\s*(.*?)\s*["“”]?$/, "$1");
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, " ");
    return new RegExp(/^row\s+\d+$/i.test(word) ? `\\b${literal}$` : /^\d/.test(word) ? `(?<!\\d)${literal}` : literal, "im");
  });
  return card => {
    const text = patterns.length && searchableText(card);
    return patterns.every(pattern => pattern.test(text));
  };
}

function webLink(url) {
  const properties = {className: "one-line", title: url};
  return /^https?:\/\//.test(url) ? element("a", {...properties, href: url}, url) : element("span", {}, url);
}

// Saved HTML is shown as source: opening the file would run the page's scripts from the disk.
// So is text that is served, since a plain server does not say that it is UTF-8.
function fileLink(card, kind) {
  const isServedText = ["text", "markdown", "console"].includes(kind) && location.protocol !== "file:";
  if (kind === "html" || isServedText) return stateLink(opening(card, kind), {}, kind);
  return element("a", {href: fileUrl(card.files[kind])}, kind);
}

function description(card, kinds) {
  const paragraph = (className, ...children) => element("p", {className}, ...children);
  const span = (className, text) => element("span", {className}, text);
  const title = card.error ? "Failed" : card.title || "No title";
  return [
    element("p", {className: "title one-line", title}, title),
    paragraph("url", webLink(card.url)),
    card.finalUrl && paragraph("final", "redirected to ", webLink(card.finalUrl)),
    card.error && paragraph("cause bad", card.error),
    card.meta && paragraph("meta", ...card.meta.map(column => span("", column.join(": ")))),
    ...(card.notes ?? []).map(([code, text]) => paragraph("note notice", element("b", {}, code), ` ${text}`)),
    paragraph("facts faint", span("", `row ${card.index}`), card.device && span("", card.device),
      ...flagsOf(card).map(flag => span("bad", flag)),
      sameAs(card) && stateLink({filter: "all", q: `row ${card.duplicateOf}`, page: 1}, {}, sameAs(card)),
      ...kinds.map(kind => fileLink(card, kind))),
  ];
}

function cardElement(card) {
  const {screenshot, ...others} = card.files;
  const picture = screenshot && stateLink(opening(card, "picture"), {className: "thumbnail", href: fileUrl(screenshot)},
    element("img", {src: fileUrl(screenshot), loading: "lazy", alt: `Picture of row ${card.index}`}));
  return element("article", {className: `panel ${card.tags[0]}`}, picture, ...description(card, Object.keys(others)));
}

// ---- The list

// `sizes` has how many cards of each chunk pass. With a search, that is unknown until the chunk has been read.
let list = {};

async function showList({filter, q, page}) {
  const isSameSearch = list.filter === filter && list.q === q;
  const sizes = isSameSearch ? list.sizes : counts.map(chunk => !chunk[filter] ? 0 : q.trim() ? undefined : chunk[filter]);
  const mine = list = {filter, q, page, sizes, cards: []}, matches = matcher(q);
  const read = async number => {
    const found = (await loadChunk("cards", number))
      .filter(card => (filter === "all" || card.tags.includes(filter)) && matches(card));
    sizes[number] = found.length;
    if (list === mine) showCount();
    return found;
  };
  $("main").ariaBusy = true;
  for (const button of $("#filters").children) button.ariaPressed = button.value === filter;
  if ($("#search").value !== q) $("#search").value = q;
  $("#page").value = page;

  let skip = (page - 1) * CARDS_A_PAGE;
  for (let number = 0; number < sizes.length && mine.cards.length < CARDS_A_PAGE; number++) {
    if (!(sizes[number] <= skip)) mine.cards.push(...(await read(number)).slice(skip, skip + CARDS_A_PAGE - mine.cards.length));
    if (list !== mine) return;
    skip = Math.max(0, skip - sizes[number]);
  }
  if (!mine.cards.length && page > 1) return go({page: lastPage()}, {replace: true});
  $("main").replaceChildren(...mine.cards.length ? mine.cards.map(cardElement) : ["No page matches."]);
  $("main").ariaBusy = false;
  showCount();
  scrollTo(0, history.state?.scrollY ?? 0);
  showViewer();
  while (list === mine && sizes.includes(undefined)) await read(sizes.indexOf(undefined));
}

const foundSoFar = () => sum(list.sizes.map(size => size ?? 0));
const lastPage = () => Math.max(1, Math.ceil(foundSoFar() / CARDS_A_PAGE));
const hasPage = page => page >= 1 && (page <= lastPage() || list.sizes.includes(undefined));

function showCount() {
  const unread = list.sizes.filter(size => size === undefined).length, found = foundSoFar();
  const progress = unread ? ` so far (${Math.round(100 - 100 * unread / list.sizes.length)}% searched)` : "";
  $("#count").textContent = `${found.toLocaleString()} ${found === 1 ? "match" : "matches"}${progress}`;
  $("#pages").textContent = `of ${lastPage().toLocaleString()}`;
  $("#previous").disabled = list.page === 1;
  $("#more").hidden = $("#next").disabled = !unread && list.page >= lastPage();
}

// ---- The viewer: a picture with its boxes, or a page's source

const shownBoxes = new Set(Object.keys(BOX_KINDS));
const boxKind = box => box.interactive ? "interactive" : box.text ? "text" : "other";

function svgElement(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function drawBoxes({width, height, elements}, picture, tools) {
  const drawing = svgElement("svg", {viewBox: `0 0 ${width} ${height}`, tabindex: 0, role: "application", "aria-label": "Boxes"});
  const pointed = element("span", {id: "pointed", role: "status", className: "one-line faint"},
    "Point at a box to read it, or press Tab and then ↓. Dashed boxes are covered.");
  const controlOf = item => !item || item.interactive ? item : controlOf(elements[item.parent]);
  const area = item => item.box[2] * item.box[3];
  const shapes = elements.toSorted((a, b) => area(b) - area(a)).map(item => { // the smallest on top, to be pointed at
    const [x, y, width, height] = item.box, kind = boxKind(item);
    const shape = svgElement("rect", {x, y, width, height, class: item.covered ? `${kind} covered` : kind});
    shape.onpointerenter = () => read(item.tag === "#text" && shownBoxes.has("interactive") && controlOf(item) || item);
    return {kind, shape, item};
  });
  const read = item => pointed.textContent = [
    item.role, `"${item.name || item.text || ""}"`, `<${item.tag}>`, `[${item.box.join(", ")}]`, item.covered && "covered", item.href,
  ].filter(Boolean).join(" ");
  const shapeOf = new Map(shapes.map(({item, shape}) => [item, shape]));
  let chosen;
  const choose = by => {
    const shown = elements.filter(item => shownBoxes.has(boxKind(item))), item = shown[Math.max(0, shown.indexOf(chosen) + by)];
    if (!item) return;
    shapeOf.get(chosen)?.classList.remove("chosen");
    shapeOf.get(chosen = item).classList.add("chosen");
    shapeOf.get(item).scrollIntoView({block: "nearest", inline: "nearest"});
    read(item);
  };
  drawing.addEventListener("focus", () => drawing.matches(":focus-visible") && choose(0));
  drawing.onkeydown = event => {
    const by = {ArrowDown: 1, ArrowUp: -1}[event.key];
    if (by) event.preventDefault(), choose(by);
  };
  const redraw = () => {
    drawing.replaceChildren();
    for (const {kind, shape} of shapes) if (shownBoxes.has(kind)) drawing.append(shape);
  };
  for (const [kind, label] of Object.entries(BOX_KINDS).reverse()) {
    const onclick = ({target}) => {
      target.ariaPressed = !shownBoxes.delete(kind) && Boolean(shownBoxes.add(kind));
      redraw();
    };
    const count = shapes.filter(shape => shape.kind === kind).length;
    tools.append(element("button", {className: kind, ariaPressed: shownBoxes.has(kind), onclick}, `${label} ${count}`));
  }
  tools.append(pointed);
  picture.append(drawing);
  redraw();
}

function closeViewer() {
  if (history.state?.stepsFromList) history.go(-history.state.stepsFromList);
  else go({}, {replace: true});
}

let lastViewed;

function returnToList() {
  const {filter, q, page} = list, viewed = lastViewed;
  $("dialog").close();
  $("dialog").replaceChildren();
  if (viewed?.filter !== filter || viewed.q !== q) return lastViewed = undefined;
  if (viewed.page !== page) return go({page: viewed.page}, {replace: true});
  lastViewed = undefined;
  scrollTo(0, history.state?.scrollY ?? 0);
  const article = $("main").children[viewed.position], {top, bottom} = article.getBoundingClientRect();
  article.querySelector("a")?.focus({preventScroll: true});
  if (bottom < 0 || top > innerHeight) article.scrollIntoView({block: "center"});
}

async function showViewer() {
  const {row, device, view} = currentState(), dialog = $("dialog");
  const kind = !view || view === "picture" ? "screenshot" : view, {filter, q, page} = list;
  const cards = list.cards.filter(card => card.files[kind]);
  if (row === "first" || row === "last") { // of the page that Next or Previous has led to
    const by = row === "first" ? 1 : -1, edge = cards.at(by > 0 ? 0 : -1);
    return go(edge ? opening(edge, view) : hasPage(page + by) ? {page: page + by, row, view} : {}, {replace: true});
  }
  const at = cards.findIndex(card => String(card.index) === row && card.device === device), card = cards[at];
  if (!card) return returnToList();
  lastViewed = {filter, q, page, position: list.cards.indexOf(card)};
  const step = (label, by) => {
    const changes = cards[at + by] ? opening(cards[at + by], view) : hasPage(page + by) && {page: page + by, row: by > 0 ? "first" : "last", view};
    return element("button", {id: `${label.toLowerCase()}-row`, disabled: !changes, onclick: () => go(changes, {replace: true})}, label);
  };
  const tools = element("div", {className: "tools"}, element("button", {id: "close", onclick: closeViewer}, "Close"),
    step("Previous", -1), step("Next", 1), element("h2", {id: "heading"}, `Row ${card.index}`));
  const about = element("div", {className: "about"}, ...description(card, Object.keys(card.files)));
  const content = element("div", {className: "content", tabIndex: 0}, about);
  dialog.replaceChildren(tools, content);
  if (!dialog.open) dialog.showModal();
  content.focus({focusVisible: false});
  try {
    if (kind !== "screenshot") return content.append(element("pre", {}, await readFile(card, kind)));
    const srcset = `${fileUrl(card.files.screenshot)} ${card.scale ?? 1}x`, top = history.state?.viewerTop ?? 0;
    const picture = element("div", {className: "picture"}, element("img", {srcset, alt: card.title ?? "", onload: () => content.scrollTop ||= top}));
    content.onscrollend = () => history.replaceState({...history.state, viewerTop: content.scrollTop}, "");
    content.append(picture);
    if (card.files.elements) drawBoxes(JSON.parse(await readFile(card, "elements")), picture, tools);
  } catch (error) {
    about.append(element("p", {className: "notice"}, error.message));
  }
}

// ---- Wiring

function render() {
  const state = currentState();
  if (["filter", "q", "page"].every(name => list[name] === state[name])) return showViewer();
  showList(state).catch(error => {
    $("main").replaceChildren(error.message);
    $("main").ariaBusy = false;
  });
}

for (const value of new Set([...Object.keys(FILTERS), ...counts.flatMap(Object.keys).sort()])) {
  const total = sum(counts.map(chunk => chunk[value] ?? 0));
  if (total || ["all", "success", "error"].includes(value))
    $("#filters").append(element("button", {value, onclick: () => go({filter: value, page: 1})},
                                 `${FILTERS[value] ?? value} ${total.toLocaleString()}`));
}
// The first letter of a search adds an entry to the history, and the rest replace it.
$("#search").oninput = ({target}) => go({q: target.value, page: 1}, {replace: list.q !== ""});
$("#previous").onclick = () => go({page: list.page - 1});
$("#next").onclick = () => go({page: list.page + 1});
$("#more").onclick = () => { go({page: list.page + 1}); $("main").focus({preventScroll: true}); };
$("#page").onchange = ({target}) => go({page: Math.max(1, Math.floor(target.value) || 1)});
$("dialog").onkeydown = event => {
  const button = $({Escape: "#close", ArrowLeft: "#previous-row", ArrowRight: "#next-row"}[event.key]);
  if (!button || event.altKey || event.shiftKey) return;
  event.preventDefault();
  button.click();
};
$("dialog").oncancel = event => { event.preventDefault(); closeViewer(); };
// The list is made by script, so the browser cannot restore its position after a link is followed.
history.scrollRestoration = "manual";
addEventListener("scrollend", () => history.replaceState({...history.state, scrollY}, ""));
addEventListener("popstate", render);
render();
