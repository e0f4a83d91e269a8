"""Lays out the HTML report: one file with no script, in which every picture is inline."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import jinja2
import msgspec

from ...common.stylesheet import base_stylesheet
from ...traces.findings import PART_NAMES, findings
from ...traces.results import Explanation
from .causes import Broken, example_run
from .metrics import METRICS, STEP_METRICS, shown
from .records import Collection, Details, Frame, Run
from .summary import Summary, broken_of
from .waterfall import Waterfall, round_up


class Example(NamedTuple):
    """The run of a page that is drawn in full. It has no waterfall if its details are gone."""

    run: Run
    metric: str  # whose median it has
    findings: Explanation | None
    filmstrip: Sequence[Frame] = ()
    waterfall: Waterfall | None = None


def render_report(root: Path, collection: Collection, summary: Summary) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string((files(__package__) / "report.html.jinja").read_text("utf-8"))
    pages = [
        (page, sorted(runs, key=lambda run: run.run), _example(root, runs, broken_of(page, summary.budgets)))
        for page, runs in zip(summary.pages, collection.by_page().values(), strict=True)
    ]
    return template.render(
        css=base_stylesheet() + (files(__package__) / "report.css").read_text("utf-8"),
        summary=summary,
        pages=pages,
        metrics={n: m for n, m in METRICS.items() if n != "inp" or any(p.metrics[n] for p in summary.pages)},
        step_metrics=STEP_METRICS,
        budgets={(budget.label, budget.step, budget.metric): budget for budget in summary.budgets},
        settings={n: _setting(value) for n, value in summary.settings.items() if value},
        part_names=PART_NAMES,
        in_words=findings,
        shown=shown,
        round_up=round_up,
        exists=lambda name: (root / name).is_file(),
        base64=lambda content: b64encode(content).decode(),
    )


def _example(root: Path, runs: list[Run], broken: Broken) -> Example | None:
    run, metric = example_run(runs, broken)
    if run is None:
        return None
    found = run.findings
    try:
        details = msgspec.json.decode((root / (run.details or "")).read_bytes(), type=Details)
    except (OSError, ValueError):
        return Example(run, metric, found)  # traces are large, so people delete their folder
    frames = [next(same) for _, same in groupby(details.filmstrip, key=lambda frame: frame.jpeg)]
    return Example(run, metric, found, frames, Waterfall(details, run.metrics or {}, found, run.steps or []))


def _setting(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_setting(item)}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_setting, value))
    return f"{value:g}" if isinstance(value, float) else str(value)
