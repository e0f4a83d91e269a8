// A saved rewind's page. It follows `rows.js` in one script.

const { rows, start } = JSON.parse($("data").textContent);
const video = $("video");
const offset = time => Math.max(0, time - start);
// A step or a request is seen best when it has ended.
const moment = row => offset(row.time + (row.ms ?? 0) / 1000);

const nodes = rows.map(row => {
  const node = drawRow(row, `${offset(row.time).toFixed(2)} s`);
  node.firstChild.onclick = () => seek(row);
  return node;
});

function seek(row) {
  if (!video) return;
  video.pause();
  video.currentTime = moment(row);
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
  const index = rows.findLastIndex(row => offset(row.time) <= video.currentTime);
  document.querySelector(".now")?.classList.remove("now");
  nodes[index]?.classList.add("now");
}

$("match").oninput = $("failures").onchange = filter;
filter();
// The dashboard serves these files only with its token.
for (const link of document.querySelectorAll("nav a")) link.search = location.search;
if (video) Object.assign(video, { src: `video.webm${location.search}`, ontimeupdate: markPosition });
else if ($("last")) $("last").src = `last.png${location.search}`;
const lastFailure = rows.findLastIndex(row => row.failed);
$("rows").scrollTop = (nodes[lastFailure]?.offsetTop ?? 0) - $("rows").clientHeight / 2;
if (rows.length) seek(rows[lastFailure] ?? rows.at(-1));
