// What the dashboard's parts share. They are served as one module, after the timeline's `rows.js`.
// A stream sends its next message when this page has answered the last, and a hidden page holds no stream.

const token = new URLSearchParams(location.search).get("token");

const address = (path, query = {}) => `${path}?${new URLSearchParams({ ...query, token })}`;
const connect = (path, query) => new WebSocket(`ws://${location.host}${address(path, query)}`);
const clock = seconds => new Date(seconds * 1000).toLocaleTimeString("en-GB");
const count = number => number.toLocaleString("en");

async function ask(path, query, options) {
  const response = await fetch(address(path, query), options);
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

function hangUp(socket) {
  if (!socket) return;
  socket.onmessage = socket.onclose = null;
  socket.close();
}

// Leaves a text node alone unless it differs, since a click or a selection that began on it would be lost.
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// An item keeps its node for as long as it is listed, and no node is moved, so focus and clicks hold.
function showList(parent, items, keyOf, draw, update = () => {}) {
  const keys = new Set(items.map(keyOf));
  for (const node of [...parent.children]) if (!keys.has(node.key)) node.remove();
  const nodes = new Map([...parent.children].map(node => [node.key, node]));
  let next = null;
  for (const item of items.toReversed()) {
    const key = keyOf(item);
    if (!nodes.has(key)) nodes.set(key, parent.insertBefore(Object.assign(draw(item), { key }), next));
    update(next = nodes.get(key), item);
  }
}
