// Writes what a document shows as plain text, with the line breaks and tabs that `innerText` would give it.

const GAPS = ["", " ", "\n", "\n\n"];

// What stands for a frame, until `page/reading/content.py` puts that frame's own reading there.
/** @param {number} number */
const frameSlot = number => `\ufdd4${number}\ufdd4`;
// A page cannot forge the noncharacters that capd marks things with.
/** @param {string} text */
const unmarked = text => text.replace(/[\0\ufdd0-\ufdd4]/g, "");

/** @param {TextPart} part */
const transformed = ({ text, transform }) => {
  if (transform === "uppercase") return text.toUpperCase();
  if (transform === "lowercase") return text.toLowerCase();
  return transform === "capitalize" ? text.replace(/(?<!\S)\p{L}/gu, letter => letter.toUpperCase()) : text;
};

// 10^6, x^(n+1) and H_2O. An ordinal, a footnote in brackets and a sign such as ™ are clear as they are.
/** @param {string} sign @param {string} text */
const scripted = (sign, text) => {
  if (/^(st|nd|rd|th|\[.*\]|[^\p{L}\p{N}]*)$/u.test(text)) return text;
  return /^[-−]?[\p{L}\p{N}]+$/u.test(text) ? sign + text : `${sign}(${text})`;
};
// The marks without which words would say something else.
/** @type {Record<string, ((text: string) => string) | undefined>} */
const MEANINGS = {
  sup: text => scripted("^", text),
  sub: text => scripted("_", text),
  del: text => /^~~[^~]*~~$|\n/.test(text) ? text : `~~${text}~~`,
};

/** @param {Part[]} parts */
const asText = parts => {
  /** @type {string[]} */
  const out = [];
  let gap = "";

  /** @param {string} least */
  const separate = least => gap = GAPS[Math.max(GAPS.indexOf(gap), GAPS.indexOf(least))];
  /** @param {string} words */
  const add = words => {
    if (!words) return;
    const last = out.at(-1) ?? "";
    if (gap === " " && /[ \t\n]/.test(words[0] + last.at(-1))) gap = "";
    if (gap && last.endsWith("\n")) gap = gap.slice(1);
    out.push(last ? gap : "", words);
    gap = "";
  };
  /** @param {string} text */
  const addCollapsed = text => {
    if (/^[ \t\n]/.test(text)) separate(" ");
    add(text.replace(/[ \t\n]+/g, " ").replace(/^ | $/g, ""));
    if (/[ \t\n]$/.test(text)) separate(" ");
  };
  /** @param {string} text */
  const addLines = text => {
    separate("\n");
    add(text);
    separate("\n");
  };
  /** @param {Part[][]} row */
  const rowText = row => row.map(cell => asText(cell).replace(/\s+/g, " ").trim()).join("\t");
  /** @param {GroupPart} group */
  const addGroup = group => {
    separate(group.gap);
    const first = out.length + 1;  // past the gap before it
    group.parts.forEach(write);
    for (const { name } of group.marks) {
      const meaning = MEANINGS[name];
      if (meaning && out.length > first) out.push(meaning(out.splice(first).join("")));
    }
    separate(group.gap);
  };
  /** @param {Part} part */
  const write = part => {
    switch (part.kind) {
      case "text": return (part.keepsLines ? add : addCollapsed)(unmarked(transformed(part)));
      case "group": return addGroup(part);
      case "break": return add("\n");
      case "formula": return add(`$${unmarked(part.tex)}$`);
      case "code": return addLines(part.code.replace(/\n$/, ""));
      case "table": return addLines([...part.head ? [part.head] : [], ...part.rows].map(rowText).join("\n"));
      case "frame": return addLines(frameSlot(part.number));
    }
  };
  parts.forEach(write);
  return out.join("");
};

module.exports = { frameSlot, unmarked, asText };
