// The daemon's state: its health, sessions and captures.

const POLL_MS = 1000, PATIENCE_MS = 3000, CUT_NOTICE_MS = 8000;

const mebibytes = bytes => +(bytes / 2 ** 20).toFixed(1);

const connection = {
  cutAt: -Infinity,

  cut() {
    this.cutAt = Date.now();
  },
  answered() {
    const wasCut = Date.now() - this.cutAt < CUT_NOTICE_MS;
    this.say(wasCut ? `The connection was cut at ${clock(this.cutAt / 1000)}, and is back.` : "");
    document.body.classList.remove("stale");
  },
  failed(error) {
    const again = "`capd dashboard` gives a new link.";
    const [state, advice] =
      error.name === "TimeoutError" ? ["The daemon does not answer", "It is suspended or very busy, or the network has stalled."]
      : error.status === 403 ? ["Another daemon has this address", again]
      : error.status ? ["The daemon has a fault", error.message]
      : !navigator.onLine ? ["The connection is cut", "This browser is offline."]
      : ["The daemon cannot be reached", `It has stopped, or the connection to it is cut. If it has stopped, ${again}`];
    this.say(`${state}. ${advice} What you see is out of date.`);
    Object.assign($("daemon"), { className: "bad", textContent: state });
    document.body.classList.add("stale");
    for (const mark of document.querySelectorAll(".recording")) setText(mark, "");
    if (live.session !== null) live.stop(`${state}.`);
  },
  say(text) {
    setText($("trouble"), text);
    $("trouble").hidden = !text;
  },
};

function drawSession({ name }) {
  const parts = ["recording", "title", "url"].map(className => element("small", { className }));
  const save = element("button", { className: "save", onclick: () => saveRewind(name, save) }, "Save rewind");
  return element("div", { className: "entry" },
    element("button", { className: "session", value: name, onclick: () => live.choose(name) },
      element("strong", {}, name, parts[0]), parts[1], parts[2]),
    save);
}

function updateSession(node, { name, title = "", url = "", ended, recording, rewind }) {
  setText(node.querySelector(".recording"), recording.map(kind => ` ● ${kind}`).join(""));
  setText(node.querySelector(".title"), ended ? `Ended: ${ended}` : title);
  setText(node.querySelector(".url"), url);
  node.querySelector(".title").classList.toggle("bad", Boolean(ended));
  Object.assign(node.firstChild, { title: url, ariaPressed: name === live.session });
  node.lastChild.classList.toggle("faint", !rewind);
}

async function saveRewind(session, button) {
  if (button.ariaBusy) return;
  const say = (...parts) => Object.assign($("saved"), { hidden: false }).replaceChildren(...parts);
  button.ariaBusy = true;
  say(`Saving the rewind of ${session}…`);
  try {
    const { id, dir, missing, privacy } = await ask("/rewind", { session }, { method: "POST" });
    const link = element("a", { href: address(`/capture/${id}/index.html`), target: "_blank" }, dir);
    say("Saved in ", link, `. ${privacy}`, ...missing.map(lack => ` Missing: ${lack}.`));
  } catch (error) {
    say(`Not saved: ${error.message}`);
  }
  button.ariaBusy = null;
}

function drawCapture({ kind, id, time, session, path, url, stamp, partial }) {
  const isRewind = kind === "rewind";
  const href = kind === "screenshot" ? address(`/screenshot/${id}`)
    : id && stamp && address(`/capture/${id}/${isRewind ? "index.html" : ""}`);
  const picture = kind === "screenshot" ? element("img", { src: href, alt: "gone", loading: "lazy" })
    : element("span", {}, kind);
  return element(href ? "a" : "div", { className: "capture", title: path, ...href && { href, target: "_blank" } },
    picture,
    element("strong", {}, path.split("/").at(isRewind ? -2 : -1)),
    element("small", { className: partial ? "bad" : "" }, `${partial ? "Partial · " : ""}${clock(time)}  ${session}`),
    element("small", {}, url ?? path));
}

// The live sessions, those whose tab has died, and the closed ones whose rewind can still be saved.
function allSessions({ sessions, dead, rewinds, recordings }) {
  const closed = rewinds.map(({ session, ended }) => ({ name: session, ended }));
  const byName = new Map();
  for (const each of [...sessions, ...dead, ...closed]) if (!byName.has(each.name)) byName.set(each.name, each);
  return [...byName.values()].map(each => ({
    ...each,
    recording: recordings.filter(({ session }) => session === each.name && !each.ended).map(({ kind }) => kind),
    rewind: rewinds.some(({ session }) => session === each.name),
  }));
}

function showState(state) {
  const { version, chrome, spool, discarded, captures, warnings } = state, sessions = allSessions(state);
  $("daemon").className = "";
  setText($("daemon"), `${version} · ${chrome ?? "Chrome is not running"}`);
  Object.assign($("fill"), { max: spool.quotaBytes, value: spool.bytes });
  setText($("fill-text"), `${mebibytes(spool.bytes)} of ${mebibytes(spool.quotaBytes)} MiB · `
    + `${count(spool.lastSeq)} events · ${count(discarded)} discarded`);
  showList($("sessions"), sessions, each => each.name, drawSession, updateSession);
  showList($("names"), sessions, each => each.name, each => element("option", { value: each.name }));
  showList($("captures"), captures, each => `${each.time} ${each.path}`, drawCapture);
  showList($("warnings"), warnings, String, text => element("li", {}, text));
  live.update(sessions.find(each => each.name === live.session));
  list.start();
}

async function poll() {
  setTimeout(poll, POLL_MS);
  if (document.hidden || poll.waiting) return;
  poll.waiting = true;
  const state = await ask("/state", {}, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .catch(error => connection.failed(error));
  poll.waiting = false;
  if (!state) return;
  connection.answered();
  showState(state);
}

document.onvisibilitychange = () => {
  if (!document.hidden) return;
  list.stop();
  if (live.session !== null) live.stop("Waiting for the tab…");
};
poll();
