// Draws the timeline's rows. What pages and clients have said only ever becomes text nodes, never markup.

export const $ = id => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const duration = ms => ms === undefined ? "" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;

// `when` is the row's time as it is to be shown. Given a `node`, that is redrawn, and stays open and focused.
export function drawRow(row, when, node = element("details", {}, element("summary", {}))) {
  const cells = {
    when,
    owner: row.session ?? "",
    kind: row.kind === "event" ? "" : row.kind,
    outcome: row.outcome ?? "",
    text: row.kind === "event" ? `${row.method} ${row.text}` : row.text,
    took: duration(row.ms),
  };
  node.firstChild.replaceChildren(
    ...Object.entries(cells).map(([className, text]) => element("span", { className }, text)));
  node.className = `row is-${row.kind}${row.failed ? " failure" : ""}`;
  node.ontoggle = () => {
    node.children[1]?.remove();
    if (!node.open) return;
    const sections = Object.entries(row.details ?? {})
      .flatMap(([heading, text]) => [element("h3", {}, heading), element("pre", {}, text)]);
    node.append(element("div", {}, ...sections));
  };
  if (node.open) node.ontoggle();
  return node;
}
