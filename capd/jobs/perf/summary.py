"""The statistics of a collection, and its budgets: what summary.json holds."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from .metrics import METRICS, Limit, shown
from .records import FORMAT, VERSION, Collection, Machine, Page, Run


class Statistics(Struct):
    n: int
    median: float
    p25: float
    p75: float
    iqr: float
    min: float
    max: float


class PageSummary(Struct):
    label: str
    url: str
    runs: int  # those that succeeded
    failed: int
    metrics: dict[str, Statistics | None]


class Budget(Struct):
    label: str
    metric: str
    limit: float
    median: float | None
    broken: bool

    def __str__(self) -> str:
        limit = shown(self.metric, self.limit)
        if self.median is None:
            return f"{self.label}: {self.metric} has a budget of {limit}, but was not measured"
        median = shown(self.metric, self.median)
        return f"{self.label}: {self.metric} is {median}, {'over' if self.broken else 'within'} {limit}"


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


def values_of(runs: list[Run], metric: str) -> list[float]:
    """From the runs that succeeded, and in which the metric occurred."""
    values = (run.metrics.get(metric) for run in runs if run.metrics and not run.error)
    return [value for value in values if value is not None]


def summarize(collection: Collection, limits: Mapping[str, Limit], *, reused: int = 0) -> Summary:
    """`reused` runs were in the folder already."""
    by_page = collection.by_page()
    pages = [_page_summary(page, runs) for page, runs in by_page.items()]
    budgets = [_budget(page, metric, limit.amount) for page in pages for metric, limit in limits.items()]
    warnings = [w for page, runs in by_page.items() for w in _warnings(page, runs)]
    if reused:
        warnings.append(f"{reused} of the runs were in the folder already; to measure afresh, choose another")
    if len(collection.browsers) > 1 or len(collection.machines) > 1:
        warnings.append("the runs were made with different browsers or machines")
    passed = all(page.runs for page in pages) and not any(budget.broken for budget in budgets)
    about = collection.settings, collection.browsers, collection.machines
    return Summary(FORMAT, VERSION, passed, pages, budgets, warnings, *about)


def _page_summary(page: Page, runs: list[Run]) -> PageSummary:
    failed = sum(bool(run.error) for run in runs)
    metrics = {metric: _statistics(values_of(runs, metric)) for metric in METRICS}
    return PageSummary(page.label, page.url, len(runs) - failed, failed, metrics)


def _statistics(values: list[float]) -> Statistics | None:
    if not values:
        return None
    p25, median, p75 = statistics.quantiles(values, method="inclusive") if len(values) > 1 else values * 3
    figures = median, p25, p75, p75 - p25, min(values), max(values)
    return Statistics(len(values), *(round(figure, 6) for figure in figures))


def _budget(page: PageSummary, metric: str, limit: float) -> Budget:
    """A page that paints nothing must not pass its budget for that."""
    median = found.median if (found := page.metrics[metric]) else None
    return Budget(page.label, metric, limit, median, broken=median is None or median > limit)


def _warnings(page: Page, runs: list[Run]) -> Iterator[str]:
    for error, count in Counter(run.error for run in runs if run.error).items():
        yield f"{page.label}: {count} of {len(runs)} runs failed: {error}"
    if restless := sum(run.quiet is False for run in runs):
        yield f"{page.label}: in {restless} of {len(runs)} runs, time ran out before the page was quiet"
    good = sum(not run.error for run in runs)
    for metric in METRICS:
        if 0 < (count := len(values_of(runs, metric))) < good:
            yield f"{page.label}: {metric} occurred in only {count} of {good} runs"
