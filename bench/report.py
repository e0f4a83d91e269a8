"""Writes the saved results into docs/benchmarks.md, each under its method, and draws their chart.

Given the names of workloads, it writes only their tables.
"""

import json
import re
import sys
from pathlib import Path

import matplotlib.pyplot as plt

from .harness import RESULTS

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
# The page names each workload where its table belongs.
SLOT = re.compile(r"(<!-- bench\.([\w.]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_COMPARISON = re.compile(
    r"^\| (.+?) \|.+?\| (Playwright MCP|Playwright|Puppeteer|Lighthouse|shot-scraper|DevTools' engine).*?"
    r"\| ([\d.]+) \| ([≤≥]).*?(met|missed)",
    re.MULTILINE,
)
_NAMES = [name for _, name, _ in SLOT.findall(PAGE.read_text())]
APP_CHECKS = [name for name in _NAMES if name.startswith("apps.")]
WORKLOADS = [name for name in _NAMES if name not in APP_CHECKS]


def rows_of(name):
    tables = sorted((RESULTS / name.removeprefix("apps.")).iterdir(), key=lambda file: file.stat().st_mtime)
    return [row for file in tables for row in json.loads(file.read_text())]


def markdown(rows):
    lines = ["| Work | capd | Beside | Ratio | Target |", "|---|---|---|---|---|"]
    for row in rows:
        ratio = "" if row["ratio"] is None else f"{row['ratio']:.2f}"
        target = row["target"] + {True: ": met", False: ": **missed**", None: ""}[row["met"]]
        lines.append(
            f"| {row['work']} ({row['unit']}) | {row['capd']} | {row['peer']} | {ratio} | {target} |"
        )
    return "\n".join(lines) + "\n"


def compared_rows():
    """Yield the label, gain and verdict of each row on the page that has a peer, a ratio and a target."""
    for work, peer, ratio, direction, verdict in _COMPARISON.findall(PAGE.read_text()):
        gain = 1 / float(ratio) if direction == "≤" else float(ratio)
        yield f"{work.replace('`', '')}\nagainst {peer}", gain, verdict == "met"


def draw():
    """Chart the page's comparisons, turned so that longer is better."""
    labels, gains, met = zip(*compared_rows(), strict=True)
    figure, axes = plt.subplots(figsize=(10, 0.8 + 0.45 * len(gains)), layout="constrained")
    bars = axes.barh(range(len(gains)), gains, color=["#2a9d6f" if ok else "#d1603d" for ok in met])
    axes.bar_label(
        bars,
        [f"{g:.2f}x" + ("" if ok else " (target missed)") for g, ok in zip(gains, met, strict=True)],
        padding=4,
    )
    axes.set_yticks(range(len(gains)), labels, fontsize=8)
    axes.axvline(1, color="#333", linewidth=1)
    axes.set(xlabel="times better than the peer (1 is level)", xlim=(0, 1.15 * max(gains)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=100)


def write_tables(names):
    def filled(slot):
        return slot[1] + markdown(rows_of(slot[2])) + slot[3] if slot[2] in names else slot[0]

    PAGE.write_text(SLOT.sub(filled, PAGE.read_text()))


def main(names=WORKLOADS):
    write_tables(names)
    draw()


if __name__ == "__main__":
    main(sys.argv[1:] or WORKLOADS)
