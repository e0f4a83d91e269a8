// The list of what happened. It follows the newest rows, unless the viewer has scrolled up or opened one.

const ROWS = 500, ROWS_WHILE_READING = 2000, GAPS = 20;

const list = {
  box: $("events"),
  search: {},
  cursor: "",
  from: "", // as it was last applied
  fetching: null, // the search whose earlier rows are on their way
  earlier: null, // the event before which there may be more rows
  nodes: new Map(),
  lost: 0,
  socket: null,
  paused: false,
  unanswered: false,

  apply() {
    this.stop();
    const view = $("failures").checked ? "failures" : $("all").checked ? "all" : "";
    this.search = { match: $("match").value, session: $("session").value.trim(), view };
    const from = $("from").value.trim(), staysPaused = this.paused && this.cursor && from === this.from;
    this.nodes.clear();
    this.lost = 0;
    $("gaps").hidden = $("held").hidden = true;
    this.box.replaceChildren();
    this.box.dataset.empty = "Searching…";
    this.offerEarlier(staysPaused ? this.reached() + 1 : null);
    if (staysPaused) return this.showEarlier();
    this.cursor = this.from = from;
    this.pause(false);
  },
  reached() {
    return Number(this.cursor.split(":").at(-1));
  },
  pause(paused) {
    this.paused = paused;
    $("pause").textContent = paused ? "Resume" : "Pause";
    paused ? this.stop() : this.start();
  },
  start() {
    if (this.paused || document.hidden) return;
    if (this.socket) return this.answer();
    const socket = this.socket = connect("/rows", { ...this.search, from: this.cursor });
    socket.onclose = () => { this.stop(); connection.cut(); };
    socket.onmessage = ({ data }) => {
      this.show(JSON.parse(data));
      this.unanswered = socket === this.socket;
      this.answer();
    };
  },
  stop() {
    hangUp(this.socket);
    Object.assign(this, { socket: null, unanswered: false });
  },
  answer() {
    const held = this.nodes.size > ROWS_WHILE_READING && !this.isFollowing();
    $("held").hidden = !held;
    if (held || !this.unanswered) return;
    this.unanswered = false;
    this.socket.send("next");
  },
  isFollowing() {
    const { scrollHeight, scrollTop, clientHeight } = this.box;
    return scrollHeight - scrollTop - clientHeight < 30 && !this.box.querySelector("[open], summary:focus-visible");
  },

  show({ rows = [], gap, error, cursor, earlier }) {
    const following = this.isFollowing();
    this.endSearch();
    if (error) {
      this.from = null;
      this.pause(true);
      return this.box.append(element("div", { className: "gap" }, error));
    }
    $("cursor").textContent = this.cursor = cursor;
    if (earlier !== undefined) this.offerEarlier(earlier);
    if (gap) this.showGap(gap);
    rows.forEach(row => this.showRow(row, row.seq < this.earlier));
    if (!following) return;
    this.trim();
    this.box.scrollTop = this.box.scrollHeight;
  },
  endSearch() {
    this.box.dataset.empty = Object.values(this.search).some(Boolean) ? "Nothing matches." : "No events.";
  },
  // A request that began before the first row is listed only if it fails, and then at its end.
  showRow(row, beganEarlier = false) {
    const key = row.seq + (row.kind === "request" ? 0.5 : 0), known = this.nodes.get(key);
    if (beganEarlier && !known && !row.failed) return;
    const place = known?.place ?? (beganEarlier ? this.reached() + 0.75 : key);
    const node = drawRow(row, clock(row.time + (row.kind === "step" || place !== key ? row.ms / 1000 : 0)), known);
    if (!known) this.nodes.set(key, Object.assign(this.insert(node, place), { key }));
  },
  showGap({ from, to, reason }) {
    const text = `Gap: events ${from} to ${to} (${count(to - from + 1)}) are gone: ${reason}`;
    this.insert(element("div", { className: "gap" }, text), from);
    [...this.box.querySelectorAll(".gap")].slice(0, -GAPS).forEach(node => node.remove());
    for (const outcome of this.box.querySelectorAll(".is-request .outcome")) {
      if (outcome.textContent === "pending") outcome.textContent = "unknown";
    }
    this.lost += to - from + 1;
    const textContent = `Gap: ${count(this.lost)} events were gone from the spool before this page could show them.`;
    Object.assign($("gaps"), { hidden: false, textContent });
  },
  insert(node, place) {
    let next = null, before = this.box.lastChild;
    while (before?.place > place) [next, before] = [before, before.previousSibling];
    return this.box.insertBefore(Object.assign(node, { place }), next);
  },
  trim() {
    if (this.nodes.size <= ROWS || this.fetching) return;
    const rows = [...this.box.querySelectorAll(".row")];
    for (const node of rows.slice(0, -ROWS)) {
      this.nodes.delete(node.key);
      node.remove();
    }
    this.offerEarlier(Math.ceil(rows.at(-ROWS).place));
  },

  offerEarlier(seq) {
    this.earlier = seq;
    $("earlier").disabled = seq === null;
  },
  async showEarlier() {
    const { search } = this;
    if (this.fetching === search) return;
    this.fetching = search;
    const page = await ask(`/rows/before/${this.earlier}`, search).catch(() => null); // `poll` says why
    if (this.fetching === search) this.fetching = null;
    if (!page || search !== this.search) return;
    this.endSearch();
    page.rows.forEach(row => this.showRow(row));
    this.offerEarlier(page.earlier);
    const newest = page.rows.at(-1);
    const node = newest && [...this.box.children].find(each => each.place >= newest.seq);
    if (node) this.box.scrollTop = node.offsetTop + node.offsetHeight - this.box.clientHeight;
  },
};

let typing;
$("filters").onsubmit = submission => { submission.preventDefault(); clearTimeout(typing); list.apply(); };
$("match").oninput = () => { clearTimeout(typing); typing = setTimeout(() => list.apply(), 300); };
$("failures").onchange = $("all").onchange = () => list.apply();
$("pause").onclick = () => list.pause(!list.paused);
$("earlier").onclick = () => list.showEarlier();
