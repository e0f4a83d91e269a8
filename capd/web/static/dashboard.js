// The dashboard. What pages and clients have said only ever becomes text nodes, never markup.
// A stream sends its next message when this page has answered the last, and a hidden page holds no stream.

const token = new URLSearchParams(location.search).get("token");
const ROWS = 500, DETAIL_CHARACTERS = 20_000, POLL_MS = 1000;

const $ = id => document.getElementById(id);
const address = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token })}`;
const connect = (path, query) => new WebSocket(`ws://${location.host}${address(path, query)}`);
const clock = seconds => new Date(seconds * 1000).toLocaleTimeString("en-GB");
const mebibytes = bytes => +(bytes / 2 ** 20).toFixed(1);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function hangUp(socket) {
  if (!socket) return;
  socket.onmessage = socket.onclose = null;
  socket.close();
}

// Keeps the nodes of items that have not changed, so that focus and loaded pictures stay.
function showList(parent, items, draw) {
  const old = new Map([...parent.children].map(node => [node.drawnFrom, node]));
  const nodes = items.map(item => {
    const drawnFrom = JSON.stringify(item);
    return old.get(drawnFrom) ?? Object.assign(draw(item), { drawnFrom });
  });
  if (nodes.length !== old.size || nodes.some((node, i) => node !== parent.children[i])) {
    parent.replaceChildren(...nodes);
  }
}

const live = {
  session: null,
  socket: null,

  choose(name) {
    this.session = name === this.session ? null : name;
    this.stop(this.session === null ? "Choose a session to watch it." : "Waiting for the tab…");
    $("watching").textContent = this.session ?? "";
    this.mark();
    this.start();
  },
  mark() {
    for (const button of $("sessions").children) button.ariaPressed = button.value === this.session;
  },
  start() {
    if (this.socket || this.session === null || document.hidden) return;
    const socket = this.socket = connect("/live", { session: this.session });
    socket.onclose = () => this.stop("This session has no tab now.");
    socket.onmessage = async ({ data }) => {
      const frame = await createImageBitmap(data);
      if (socket !== this.socket) return;
      Object.assign($("live"), { width: frame.width, height: frame.height, hidden: false });
      $("live").getContext("2d").drawImage(frame, 0, 0);
      frame.close();
      $("live-note").hidden = true;
      socket.send("next");
    };
  },
  stop(note) {
    hangUp(this.socket);
    this.socket = null;
    $("live").hidden = true;
    Object.assign($("live-note"), { hidden: false, textContent: note });
  },
};

const events = {
  filters: {},
  cursor: "",
  socket: null,
  paused: false,

  apply() {
    this.stop();
    const globs = $("match").value.split(/[\s,]+/).filter(Boolean).map(word => /[*?]/.test(word) ? word : `*${word}*`);
    this.filters = { events: globs.join(" "), session: $("session").value.trim() };
    this.cursor = $("from").value.trim();
    $("events").replaceChildren();
    this.pause(false);
  },
  pause(paused) {
    this.paused = paused;
    $("pause").textContent = paused ? "Resume" : "Pause";
    paused ? this.stop() : this.start();
  },
  start() {
    if (this.socket || this.paused || document.hidden) return;
    const socket = this.socket = connect("/events", { ...this.filters, from: this.cursor });
    socket.onclose = () => this.stop();
    socket.onmessage = ({ data }) => {
      this.show(data.split("\n").filter(Boolean).map(line => JSON.parse(line)));
      if (socket === this.socket) socket.send("next");
    };
  },
  stop() {
    hangUp(this.socket);
    this.socket = null;
  },
  show(lines) {
    const list = $("events"), atEnd = list.scrollHeight - list.scrollTop - list.clientHeight < 30;
    for (const line of lines) {
      if (line.error) this.pause(true);
      else this.cursor = line.cursor ?? `${this.cursor.split(":")[0]}:${line.seq ?? line.gap.to}`;
    }
    list.append(...lines.filter(line => !line.cursor).slice(-ROWS).map(drawLine));
    while (list.childElementCount > ROWS) list.firstChild.remove();
    if (atEnd) list.scrollTop = list.scrollHeight;
    $("cursor").textContent = this.cursor;
  },
};

function drawLine({ gap, error, ...event }) {
  if (error) return element("div", { className: "gap" }, error);
  if (gap) {
    const count = (gap.to - gap.from + 1).toLocaleString("en");
    const text = `Gap: events ${gap.from} to ${gap.to} (${count}) are gone: ${gap.reason}`;
    return element("div", { className: "gap" }, text);
  }
  const { params } = event;
  const cells = {
    seq: event.seq, time: clock(event.time), name: event.session ?? "", method: event.method, gist: gist(params),
  };
  const failed = params.errorText || params.exceptionDetails || params.type === "error"
    || params.response?.status >= 400;
  const row = element("details", { className: failed ? "failure" : "" },
    element("summary", {}, ...Object.entries(cells).map(([className, text]) => element("span", { className }, text))));
  const detail = JSON.stringify(params, null, 2).slice(0, DETAIL_CHARACTERS);
  row.addEventListener("toggle", () => row.append(element("pre", {}, detail)), { once: true });
  return row;
}

function gist(params) {
  const { request, response, args } = params;
  const text = response?.url ? `${response.status} ${response.url}`
    : request?.url ? `${request.method} ${request.url}`
    : Array.isArray(args) ? args.map(arg => arg.description ?? String(arg.value)).join(" ")
    : params.exceptionDetails?.exception?.description ?? params.entry?.text ?? params.frame?.url ?? params.errorText
      ?? params.name ?? params.path ?? JSON.stringify(params);
  return String(text).slice(0, 300);
}

function drawSession({ name, title, url, recording }) {
  return element("button", { className: "session", value: name, title: url, onclick: () => live.choose(name) },
    element("strong", {}, name, ...recording.map(kind => element("small", { className: "recording" }, ` ● ${kind}`))),
    element("small", { className: "title" }, title),
    element("small", { className: "url" }, url));
}

function drawCapture({ kind, id, time, session, path, url }) {
  const href = kind === "screenshot" && address(`/screenshot/${id}`);
  const picture = href ? element("img", { src: href, alt: "gone", loading: "lazy" }) : element("span", {}, kind);
  return element(href ? "a" : "div", { className: "capture", title: path, ...href && { href, target: "_blank" } },
    picture,
    element("strong", {}, path.split("/").pop()),
    element("small", {}, `${clock(time)}  ${session}`),
    element("small", {}, url ?? path));
}

function showState({ version, chrome, spool, discarded, sessions, recordings, captures, warnings }) {
  Object.assign($("daemon"), { className: "", textContent: `${version} · ${chrome ?? "Chrome is not running"}` });
  Object.assign($("fill"), { max: spool.quotaBytes, value: spool.bytes });
  $("fill-text").textContent = `${mebibytes(spool.bytes)} of ${mebibytes(spool.quotaBytes)} MiB · `
    + `${spool.lastSeq.toLocaleString("en")} events · ${discarded.toLocaleString("en")} discarded`;
  const recordingIn = name => recordings.filter(each => each.session === name).map(each => each.kind);
  showList($("sessions"), sessions.map(each => ({ ...each, recording: recordingIn(each.name) })), drawSession);
  showList($("names"), sessions.map(each => each.name), value => element("option", { value }));
  showList($("captures"), captures, drawCapture);
  showList($("warnings"), warnings, text => element("li", {}, text));
  live.mark();
  if (sessions.some(each => each.name === live.session)) live.start();
  events.start();
}

async function poll() {
  try {
    if (!document.hidden) showState(await (await fetch(address("/state"))).json());
  } catch {
    const textContent = "The daemon does not answer. `capd dashboard` gives a new link.";
    Object.assign($("daemon"), { className: "lost", textContent });
  }
  setTimeout(poll, POLL_MS);
}

$("filters").onsubmit = submission => { submission.preventDefault(); events.apply(); };
$("pause").onclick = () => events.pause(!events.paused);
document.onvisibilitychange = () => {
  if (!document.hidden) return;
  events.stop();
  if (live.session !== null) live.stop("Waiting for the tab…");
};
poll();
