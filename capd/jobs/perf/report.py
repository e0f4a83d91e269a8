"""Lays out the HTML report: one file with no script, in which every picture is inline."""

from base64 import b64encode
from importlib.resources import files
from math import ceil, floor, log10
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec

from .metrics import METRICS, shown
from .records import Collection, Details, Run
from .summary import Summary

_WATERFALL_ROWS = 300
_MILESTONES = ("fcp", "lcp", "load")


class Example(NamedTuple):
    """The run of a page that is drawn in full."""

    run: Run
    details: Details
    start: float  # of the waterfall's axis, in ms
    end: float
    milestones: dict[str, float]

    def place(self, time: float) -> float:
        """In percent of the axis."""
        return round(100 * (time - self.start) / (self.end - self.start), 2)


def render_report(root: Path, collection: Collection, summary: Summary) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "report.html.jinja").read_text("utf-8"))
    pages = [
        (page, sorted(runs, key=lambda run: run.run), _example(root, runs))
        for page, runs in zip(summary.pages, collection.by_page().values(), strict=True)
    ]
    return template.render(
        summary=summary,
        pages=pages,
        metrics={n: m for n, m in METRICS.items() if n != "inp" or any(p.metrics[n] for p in summary.pages)},
        budgets={(budget.label, budget.metric): budget for budget in summary.budgets},
        settings={n: _setting(value) for n, value in summary.settings.items() if value},
        rows=_WATERFALL_ROWS,
        shown=shown,
        axis_end=_axis_end,
        base64=lambda content: b64encode(content).decode(),
    )


def _example(root: Path, runs: list[Run]) -> Example | None:
    """The run with the median LCP, of those whose details can still be read."""
    good = [(run, run.metrics, run.details) for run in runs if run.metrics and run.details]
    if not good:
        return None
    good.sort(key=lambda item: (item[1].get("lcp") or 0, item[1].get("load") or 0))
    run, metrics, name = good[(len(good) - 1) // 2]
    try:
        details = msgspec.json.decode((root / name).read_bytes(), type=Details)
    except (OSError, ValueError):
        return None  # traces are large, so people delete their folder
    milestones = {name: time for name in _MILESTONES if (time := metrics.get(name)) is not None}
    times = [
        0,
        *milestones.values(),
        *(t for r in details.requests for t in (r.start, r.response, r.end) if t),
    ]
    return Example(run, details, min(times), _axis_end(max(times)), milestones)


def _axis_end(highest: float) -> float:
    """A round number just above it."""
    if highest <= 0:
        return 1
    step = 10.0 ** floor(log10(highest)) / 2
    return ceil(highest * 1.02 / step) * step


def _setting(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_setting(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_setting, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
