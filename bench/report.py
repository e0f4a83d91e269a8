"""Writes the saved results into docs/benchmarks.md, each under its method, and draws their chart."""

import json
import re
from pathlib import Path

import matplotlib.pyplot as plt

from .harness import RESULTS

PAGE = Path(__file__).parents[1] / "docs/benchmarks.md"
# The page names each workload where its table belongs.
SLOT = re.compile(r"(<!-- bench\.(\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
WORKLOADS = [name for _, name, _ in SLOT.findall(PAGE.read_text())]


def rows_of(name):
    tables = sorted((RESULTS / name).iterdir(), key=lambda file: file.stat().st_mtime)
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


def main():
    PAGE.write_text(SLOT.sub(lambda slot: slot[1] + markdown(rows_of(slot[2])) + slot[3], PAGE.read_text()))
    draw([row for name in WORKLOADS for row in rows_of(name)])


if __name__ == "__main__":
    main()
