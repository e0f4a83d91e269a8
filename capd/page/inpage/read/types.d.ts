// What a document shows, with no layout left in it. `parts.js` reads it, and `markdown.js` and `text.js` write it.

// What sets a group apart from its neighbours.
type Gap = "" | " " | "\n" | "\n\n";
type TextMark = { name: string; url?: string };

type TextPart = { kind: "text"; text: string; keepsLines: boolean; transform?: string };
type GroupPart = { kind: "group"; parts: Part[]; gap: Gap; marks: TextMark[]; block?: string; start?: string };
// Every row has a list of parts for each column.
type TablePart = { kind: "table"; head: Part[][] | null; rows: Part[][][] };
type Part = TextPart | GroupPart | TablePart
  | { kind: "break" | "rule" }
  | { kind: "image"; url: string | null; alt: string }
  | { kind: "formula"; tex: string }
  | { kind: "code"; code: string; language: string }
  | { kind: "frame"; number: number };

// A table's cell, or one of the items that stand side by side in a list's row.
type ReadCell = { parts: Part[]; column: number; across: number; down: number; html?: string };
type ReadRow = { cells: ReadCell[]; isHead: boolean; section?: Element | null };
