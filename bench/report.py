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


def draw(rows):
    """Every ratio that has a peer and a target, turned so that longer is better."""
    peers = ("Playwright", "Puppeteer", "Lighthouse", "shot-scraper")
    rows = [row for row in rows if row["ratio"] and row["target"] and row["peer"].startswith(peers)]
    gains = [1 / row["ratio"] if row["lowerIsBetter"] else row["ratio"] for row in rows]
    labels = [
        f"{r['work']} ({r['unit']})".replace("`", "")
        + f"\nagainst {next(filter(r['peer'].startswith, peers))}"
        for r in rows
    ]
    figure, axes = plt.subplots(figsize=(10, 0.8 + 0.45 * len(rows)), layout="constrained")
    bars = axes.barh(range(len(rows)), gains, color=["#2a9d6f" if row["met"] else "#d1603d" for row in rows])
    axes.bar_label(
        bars,
        [f"{g:.2f}x" + ("" if r["met"] else " (target missed)") for g, r in zip(gains, rows, strict=True)],
        padding=4,
    )
    axes.set_yticks(range(len(rows)), labels, fontsize=8)
    axes.axvline(1, color="#333", linewidth=1)
    axes.set(xlabel="times better than the peer (1 is level)", xlim=(0, 1.15 * max(gains)))
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".png"), dpi=100)


def write_tables(names):
    def filled(slot):
        return slot[1] + markdown(rows_of(slot[2])) + slot[3] if slot[2] in names else slot[0]

    PAGE.write_text(SLOT.sub(filled, PAGE.read_text()))


def main():
    write_tables(WORKLOADS)
    draw([row for name in WORKLOADS for row in rows_of(name)])


if __name__ == "__main__":
    write_tables(sys.argv[1:]) if sys.argv[1:] else main()
