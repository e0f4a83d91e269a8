// The list of what happened. It follows the newest rows, unless the viewer has scrolled up or opened one.

const ROWS = 500, ROWS_WHILE_READING = 2000, GAPS = 20;

const list = {
  box: $("events"),
  search: {},
  cursor: "",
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
    this.cursor = $("from").value.trim();
    this.nodes.clear();
    this.box.replaceChildren();
    this.box.dataset.empty = "Searching…";
    this.offerEarlier(null);
    this.pause(false);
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
    return scrollHeight - scrollTop - clientHeight < 30 && !this.box.querySelector("[open]");
  },

  show({ rows = [], gap, error, cursor, earlier }) {
    const following = this.isFollowing();
    this.box.dataset.empty = Object.values(this.search).some(Boolean) ? "Nothing matches." : "No events.";
    if (error) {
      this.pause(true);
      return this.box.append(element("div", { className: "gap" }, error));
    }
    $("cursor").textContent = this.cursor = cursor;
    if (earlier !== undefined) this.offerEarlier(earlier);
    if (gap) this.showGap(gap);
    rows.forEach(row => this.showRow(row));
    if (!following) return;
    this.trim();
    this.box.scrollTop = this.box.scrollHeight;
  },
  showRow(row) {
    const place = row.seq + (row.kind === "request" ? 0.5 : 0), known = this.nodes.get(place);
    const node = drawRow(row, clock(row.time + (row.kind === "step" ? row.ms / 1000 : 0)), known);
    if (!known) this.nodes.set(place, this.insert(node, place));
  },
  showGap({ from, to, reason }) {
    const text = `Gap: events ${from} to ${to} (${count(to - from + 1)}) are gone: ${reason}`;
    this.insert(element("div", { className: "gap" }, text), from);
    [...this.box.querySelectorAll(".gap")].slice(0, -GAPS).forEach(node => node.remove());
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
    if (this.nodes.size <= ROWS) return;
    const rows = [...this.box.querySelectorAll(".row")];
    for (const node of rows.slice(0, -ROWS).filter(each => !each.contains(document.activeElement))) {
      this.nodes.delete(node.place);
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
    const page = await ask(`/rows/before/${this.earlier}`, search).catch(() => null); // `poll` says why
    if (!page || search !== this.search) return;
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
