// A saved rewind's page. It follows `rows.js` in one script.

const { rows, start, places, first } = JSON.parse($("data").textContent);
const video = $("video");
const offset = time => Math.max(0, time - start);
let chosen = null; // the row that the video was last sent to

const nodes = rows.map((row, index) => {
  const node = drawRow(row, `${offset(row.time).toFixed(2)} s`);
  node.firstChild.onclick = () => seek(index);
  return node;
});

function seek(index) {
  mark(chosen = index);
  if (!video) return;
  video.pause();
  video.currentTime = places[index][1];
}

function filter() {
  const words = $("match").value.toLowerCase().split(/\s+/).filter(Boolean);
  $("rows").replaceChildren(...nodes.filter((_, index) => {
    const { kind, method, outcome = "", text, failed } = rows[index];
    const haystack = `${kind} ${method} ${outcome} ${text} ${failed ? "failed failure" : ""}`.toLowerCase();
    return (failed || !$("failures").checked) && words.every(word => haystack.includes(word));
  }));
}

function markPosition() {
  const stays = chosen !== null && Math.abs(video.currentTime - places[chosen][1]) < 0.1;
  mark(stays ? chosen : places.findLastIndex(([begins]) => begins <= video.currentTime));
}

function mark(index) {
  document.querySelector(".now")?.classList.remove("now");
  nodes[index]?.classList.add("now");
}

$("match").oninput = $("failures").onchange = filter;
filter();
// The dashboard serves these files only with its token.
for (const link of document.querySelectorAll("nav a")) link.search = location.search;
if (video) Object.assign(video, { src: `video.webm${location.search}`, ontimeupdate: markPosition });
else if ($("last")) $("last").src = `last.png${location.search}`;
if (first !== null) {
  nodes[first].open = Boolean(rows[first].failed);
  nodes[first].ontoggle(); // at once, or the list could not scroll far enough
  $("rows").scrollTop = nodes[first].offsetTop - $("rows").clientHeight / 3;
  seek(first);
}
