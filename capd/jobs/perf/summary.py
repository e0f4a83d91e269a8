"""The statistics of a collection, and its budgets: what summary.json holds."""

import statistics
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from ...wire.notes import Note
from .causes import page_findings
from .metrics import EVERY_STEP, METRICS, STEP_METRICS, Limits, limit_name, shown, shown_apart
from .records import (
    Collection,
    Machine,
    Page,
    Run,
    has_note,
    steps_of,
    values_of,
)
from .upgrade import FORMAT, VERSION


class Statistics(Struct):
    n: int
    median: float
    p25: float
    p75: float
    iqr: float
    min: float
    max: float


class StepSummary(Struct):
    label: str
    metrics: dict[str, Statistics | None]


class PageSummary(Struct):
    label: str
    url: str
    runs: int  # those that succeeded
    failed: int
    metrics: dict[str, Statistics | None]
    steps: list[StepSummary] = []
    findings: list[str] = []


class Budget(Struct):
    label: str
    metric: str
    limit: float
    median: float | None
    broken: bool
    step: str | None = None

    def __str__(self) -> str:
        return f"{self.label}: {self.verdict()}"

    def verdict(self) -> str:
        name = limit_name(self.step, self.metric)
        if self.median is None:
            return f"{name} has a budget of {shown(self.metric, self.limit)}, but was not measured"
        median, limit = shown_apart(self.metric, self.median, self.limit)
        return f"{name} is {median}, {'over' if self.broken else 'within'} {limit}"


class Summary(Struct):
    format: str
    version: int
    passed: bool
    pages: list[PageSummary]
    budgets: list[Budget]
    warnings: list[str]
    settings: dict[str, Any]
    browsers: list[str]
    machines: list[Machine]


def summarize(collection: Collection, limits: Limits, *, reused: int = 0, strict: bool = False) -> Summary:
    """Work out a collection's statistics and judge its budgets. `reused` runs were in the folder already."""
    by_page = collection.by_page()
    pages = [_page_summary(page, runs) for page, runs in by_page.items()]
    budgets = [budget for page in pages for budget in _budgets(page, limits)]
    for page, runs in zip(pages, by_page.values(), strict=True):
        page.findings = page_findings(runs, broken_of(page, budgets))
    warnings = [w for page, runs in by_page.items() for w in _warnings(page, runs)]
    walled = [page for page, runs in by_page.items() if limits and has_note(runs, "WALL")]
    warnings += [f"{page.label}: no budget can pass, since a bot check was measured" for page in walled]
    if reused:
        warnings.append(f"{reused} of the runs were in the folder already; --refresh measures again")
    if len(collection.browsers) > 1 or len(collection.machines) > 1:
        warnings.append("the runs were made with different browsers or machines")
    passed = all(page.runs for page in pages) and not any(budget.broken for budget in budgets) and not walled
    if strict and any(run.error or run.notes for run in collection.runs):
        passed = False
    about = collection.settings, collection.browsers, collection.machines
    return Summary(FORMAT, VERSION, passed, pages, budgets, warnings, *about)


def broken_of(page: PageSummary, budgets: list[Budget]) -> list[tuple[str | None, str]]:
    return [(each.step, each.metric) for each in budgets if each.label == page.label and each.broken]


def _page_summary(page: Page, runs: list[Run]) -> PageSummary:
    failed = sum(bool(run.error) for run in runs)
    metrics = {metric: _statistics(values_of(runs, metric)) for metric in METRICS}
    steps = [
        StepSummary(label, {metric: _statistics(values_of(each, metric)) for metric in STEP_METRICS})
        for label, each in steps_of(runs).items()
    ]
    return PageSummary(page.label, page.url, len(runs) - failed, failed, metrics, steps)


def _statistics(values: list[float]) -> Statistics | None:
    if not values:
        return None
    p25, median, p75 = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    figures = median, p25, p75, p75 - p25, min(values), max(values)
    return Statistics(len(values), *(round(figure, 6) for figure in figures))


def _budgets(page: PageSummary, limits: Limits) -> Iterator[Budget]:
    """Judge a page by each limit. A metric that never occurred breaks one, or a blank page would pass."""
    measured = {None: page.metrics} | {step.label: step.metrics for step in page.steps}
    # A limit on every step spares those that lack its metric, such as a pause for INP, unless all do.
    everywhere = {
        (step.label, metric): limits.of(step.label, metric)
        for step in page.steps
        for metric, found in step.metrics.items()
        if found
    }
    spread = {key: limit for key, limit in everywhere.items() if limit}
    met = {(EVERY_STEP, metric) for _, metric in spread}
    for (step, metric), limit in (limits | spread).items():
        if (step, metric) not in met:
            median = found.median if (found := measured.get(step, {}).get(metric)) else None
            yield Budget(
                page.label, metric, limit.amount, median, median is None or median > limit.amount, step
            )


def note_warnings(runs: list[Run]) -> Iterator[str]:
    """Yield a warning for each kind of note that these runs have, with the first one's text."""
    by_code: dict[str, list[Note]] = {}
    for note in (note for run in runs for note in run.notes or ()):
        by_code.setdefault(note.code, []).append(note)
    for code, notes in by_code.items():
        yield f"in {len(notes)} of {len(runs)} runs, {notes[0].text} [{code}]"


def _warnings(page: Page, runs: list[Run]) -> Iterator[str]:
    for error, count in Counter(run.error for run in runs if run.error).items():
        yield f"{page.label}: {count} of {len(runs)} runs failed: {error}"
    yield from (f"{page.label}: {warning}" for warning in note_warnings(runs))
    good = [run for run in runs if not run.error]
    counts = {metric: len(values_of(good, metric)) for metric in METRICS}
    for label, steps in steps_of(good).items():
        counts |= {limit_name(label, metric): len(values_of(steps, metric)) for metric in ("duration", "inp")}
    for name, count in counts.items():
        if 0 < count < len(good):
            yield f"{page.label}: {name} occurred in only {count} of {len(good)} runs"
