"""Compares two collections, page by page and metric by metric."""

import os
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...wire.errors import CapdError
from .metrics import METRICS, Limit, read_limits
from .records import Collection, Run, read_collection
from .summary import values_of

VERSION = 1

Verdict = Literal["worse", "better", "no change", "too few runs", "missing"]


class Change(Struct, kw_only=True, rename="camel"):
    """`before` and `after` are medians. `percent` is None when `before` is 0."""

    before: float | None
    after: float | None
    runs: tuple[int, int]
    change: float | None = None
    percent: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None
    adjusted_p: float | None = None
    significant: bool = False
    verdict: Verdict = "missing"
    failed: bool = False


class PagePair(Struct):
    label: str
    metrics: dict[str, Change]


class Comparison(Struct):
    version: int
    passed: bool
    pages: list[PagePair]
    warnings: list[str]


def compare(
    before: str | os.PathLike[str],
    after: str | os.PathLike[str],
    *,
    fail_on: Mapping[str, float | str] | None = None,
) -> dict[str, Any]:
    """Compare two folders that `perf` wrote. Needs the `stats` extra.

    With `fail_on={"lcp": "10%"}`, `passed` is false if a page's LCP is significantly worse by that much.
    Raises CapdError for a wrong call.
    """
    try:
        limits = read_limits(fail_on or {}, percent=True)
    except ValueError as error:
        raise CapdError("BAD_REQUEST", str(error)) from None
    old, new = read_collection(Path(before)), read_collection(Path(after))
    if find_spec("scipy") is None:
        raise CapdError("BAD_REQUEST", "comparing needs scipy: pip install 'capd[stats]'")
    result: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(compare_collections(old, new, limits)))
    return result


def compare_collections(before: Collection, after: Collection, limits: Mapping[str, Limit]) -> Comparison:
    old, new = _good_runs(before), _good_runs(after)
    pages = [PagePair(label, _changes(old[label], new[label])) for label in _shared_labels(old, new)]
    warnings = [*_differences(before, after), *_unpaired(old, new), *_unmeasured(pages, limits)]
    # The metrics of the gate are a family of their own, so that the others take none of its power.
    for gated in (True, False):
        family = [c for page in pages for name, c in page.metrics.items() if (name in limits) == gated]
        if needed := _judge([change for change in family if change.verdict != "missing"]):
            what = "the gate" if gated else "the other metrics" if limits else "this comparison"
            warnings.append(f"too few runs to tell: {what} needs at least {needed} good runs on each side")
    for page in pages:
        for name, change in page.metrics.items():
            change.failed = name in limits and change.verdict == "worse" and _reaches(change, limits[name])
    passed = not any(change.failed for page in pages for change in page.metrics.values())
    return Comparison(VERSION, passed, pages, warnings)


def _good_runs(collection: Collection) -> dict[str, list[Run]]:
    return {page.label: [r for r in runs if not r.error] for page, runs in collection.by_page().items()}


def _shared_labels(old: dict[str, list[Run]], new: dict[str, list[Run]]) -> list[str]:
    if not (shared := [label for label in old if label in new]):
        first, second = (", ".join(list(labels)[:3]) for labels in (old, new))
        raise CapdError(
            "BAD_REQUEST",
            f"the folders have no label in common: the first has {first}, and the second {second}. "
            "To pair different URLs, collect them under the same --label",
        )
    if not any(old[label] and new[label] for label in shared):
        raise CapdError("BAD_REQUEST", "there is nothing to compare: no page has good runs in both folders")
    return shared


def _changes(old: list[Run], new: list[Run]) -> dict[str, Change]:
    samples = {name: (values_of(old, name), values_of(new, name)) for name in METRICS}
    return {name: _change(before, after) for name, (before, after) in samples.items() if before or after}


def _change(before: list[float], after: list[float]) -> Change:
    from . import ranks

    old, new = (round(median(values), 6) if values else None for values in (before, after))
    change = Change(before=old, after=new, runs=(len(before), len(after)))
    if old is not None and new is not None:
        change.change = round(new - old, 6)
        change.percent = round(100 * (new - old) / old, 6) if old else None
        change.interval, change.verdict = ranks.interval(before, after), "no change"
        if len({*before, *after}) > 1:  # what never varied is no test, and must not dilute the others
            change.p = ranks.rank_test(before, after)
    return change


def _judge(family: list[Change]) -> int | None:
    """Give each change its verdict. Returns how many runs are needed, if some could not be told."""
    from . import ranks

    tests = [change for change in family if change.p is not None]
    for test, p in zip(tests, ranks.adjusted([test.p or 0 for test in tests]), strict=True):
        test.adjusted_p, test.significant = p, p <= ranks.ALPHA
    needed, count = None, max(1, len(tests))
    for change in family:
        if change.significant and change.change:
            change.verdict = "worse" if change.change > 0 else "better"
        elif ranks.lowest_p(*change.runs) * (1 if change.p is None else count) > ranks.ALPHA:
            change.verdict, needed = "too few runs", ranks.runs_needed(count)
    return needed


def _reaches(change: Change, limit: Limit) -> bool:
    """Any rise from 0 is more than any percentage."""
    size = change.percent if limit.is_percent else change.change
    return size is None or size >= limit.amount


def _differences(before: Collection, after: Collection) -> Iterator[str]:
    if before.browsers != after.browsers:
        yield f"the browsers differ: {' and '.join(before.browsers)}, then {' and '.join(after.browsers)}"
    if set(before.machines) != set(after.machines):
        first, second = (" and ".join(map(str, side.machines)) for side in (before, after))
        yield f"the machines differ: {first}; then {second}"
    for name in before.settings | after.settings:
        if before.settings.get(name) != after.settings.get(name):
            first, second = (
                msgspec.json.encode(s.settings.get(name)).decode()[:100] for s in (before, after)
            )
            yield f"the settings differ: {name} was {first}, then {second}"


def _unpaired(old: dict[str, list[Run]], new: dict[str, list[Run]]) -> Iterator[str]:
    for side, own, other in (("first", old, new), ("second", new, old)):
        for label, runs in own.items():
            if label not in other:
                yield f"{label} is only in the {side} folder"
            elif not runs:
                yield f"{label} has no good run in the {side} folder"


def _unmeasured(pages: list[PagePair], limits: Mapping[str, Limit]) -> Iterator[str]:
    for page in pages:
        for name in limits:
            if name not in page.metrics or page.metrics[name].verdict == "missing":
                yield f"{page.label}: {name} was not measured on both sides, so the gate cannot judge it"
