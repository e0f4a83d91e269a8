"""Compares two collections, page by page and metric by metric."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...common.extras import require_extra
from ...secrets.fingerprints import differences
from ...wire.errors import CapdError
from .folder import read_collection
from .metrics import EVERY_STEP, METRICS, STEP_METRICS, Limit, Limits, limit_name, read_limits
from .records import Collection, Measurement, Run, has_note, steps_of, values_of
from .summary import note_warnings

VERSION = 1

Verdict = Literal["worse", "better", "no change", "too few runs", "missing"]


class PartChange(Struct):
    before: float
    after: float
    change: float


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
    parts: dict[str, PartChange] | None = None
    moved: str | None = None  # the part that accounts for most of a significant change


class StepPair(Struct):
    label: str
    metrics: dict[str, Change]


class PagePair(Struct):
    label: str
    metrics: dict[str, Change]
    steps: list[StepPair] = []

    def changes(self) -> Iterator[tuple[str | None, str, Change]]:
        """Yield each change with its step, which is None for the page's own, and its metric."""
        yield from ((None, metric, change) for metric, change in self.metrics.items())
        for step in self.steps:
            yield from ((step.label, metric, change) for metric, change in step.metrics.items())


class Comparison(Struct):
    version: int
    passed: bool
    pages: list[PagePair]
    warnings: list[str]
    unjudged: list[str]  # those of the warnings that keep the gate from judging, and so fail it


def compare(
    before: str | os.PathLike[str],
    after: str | os.PathLike[str],
    *,
    fail_on: Mapping[str, float | str] | None = None,
) -> dict[str, Any]:
    """Compare two folders that `perf` wrote. Needs the `stats` extra.

    With `fail_on={"lcp": "10%"}`, `passed` is false if a page's LCP is significantly worse by that much,
    or if that cannot be told: `unjudged` then says why.
    Raises CapdError for a wrong call.
    """
    try:
        limits = read_limits(fail_on or {}, percent=True)
        old, new = read_collection(Path(before)), read_collection(Path(after))
        limits.check_steps(steps_of(old.runs + new.runs))
    except ValueError as error:
        raise CapdError("BAD_REQUEST", str(error)) from None
    require_extra("comparing", "stats")
    result: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(compare_collections(old, new, limits)))
    return result


def compare_collections(before: Collection, after: Collection, limits: Limits) -> Comparison:
    old, new = _good_runs(before), _good_runs(after)
    pages = [_page_pair(label, old[label], new[label]) for label in _shared_labels(old, new)]
    warnings = [*_differences(before, after), *_notes(old, new)]
    unjudged = [*_other_pages(old, new), *_unmeasured(pages, limits)] if limits else []
    (unjudged if limits else warnings).extend(_one_sided(old, new))
    changes = [
        (step, limits.of(step, name), change) for page in pages for step, name, change in page.changes()
    ]
    # Each family is adjusted on its own, so that neither the gate nor a page loses power to the others.
    others = "judging all the other metrics" if limits else "this comparison"
    families: dict[str, list[Change]] = {"the gate": [], others: [], "comparing the steps": []}
    for step, limit, change in changes:
        if change.verdict != "missing":
            families["the gate" if limit else others if step is None else "comparing the steps"].append(
                change
            )
    for name, family in families.items():
        if needed := _judge(family):
            too_few = f"too few runs to tell: {name} needs at least {needed} good runs on each side"
            (unjudged if name == "the gate" else warnings).append(too_few)
    for _, limit, change in changes:
        change.failed = limit is not None and change.verdict == "worse" and _reaches(change, limit)
        change.moved = _moved_part(change)
    passed = not unjudged and not any(change.failed for *_, change in changes)
    return Comparison(VERSION, passed, pages, unjudged + warnings, unjudged)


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


def _page_pair(label: str, old: list[Run], new: list[Run]) -> PagePair:
    before, after = steps_of(old), steps_of(new)
    steps = [
        StepPair(step, _changes(before.get(step, []), after.get(step, []), STEP_METRICS))
        for step in before | after
    ]
    return PagePair(label, _changes(old, new, METRICS), steps)


def _changes(
    old: Sequence[Measurement], new: Sequence[Measurement], metrics: Iterable[str]
) -> dict[str, Change]:
    samples = {name: (values_of(old, name), values_of(new, name)) for name in metrics}
    changes = {name: _change(before, after) for name, (before, after) in samples.items() if before or after}
    for name, change in changes.items():
        change.parts = _part_changes(old, new, name)
    return changes


def _part_changes(
    old: Sequence[Measurement], new: Sequence[Measurement], metric: str
) -> dict[str, PartChange] | None:
    """Compare the medians of a metric's parts. A part that a run lacks, such as a script, counts as 0."""
    sides = [
        [each.parts[metric] for each in side if each.parts and metric in each.parts] for side in (old, new)
    ]
    if not all(sides):
        return None
    changes = {}
    for name in dict.fromkeys(name for side in sides for parts in side for name in parts):
        before, after = (round(median(parts.get(name, 0) for parts in side), 6) for side in sides)
        changes[name] = PartChange(before, after, round(after - before, 6))
    return changes


def _moved_part(change: Change) -> str | None:
    if change.verdict not in ("worse", "better") or not change.parts:
        return None
    direction = 1 if change.verdict == "worse" else -1
    name, part = max(change.parts.items(), key=lambda item: direction * item[1].change)
    return name if direction * part.change > 0 else None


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
    """Tell whether a change is as large as the limit. Any rise from 0 is more than any percentage."""
    size = change.percent if limit.is_percent else change.change
    return size is None or size >= limit.amount


def _differences(before: Collection, after: Collection) -> Iterator[str]:
    if before.browsers != after.browsers:
        yield f"the browsers differ: {' and '.join(before.browsers)}, then {' and '.join(after.browsers)}"
    if set(before.machines) != set(after.machines):
        first, second = (" and ".join(map(str, side.machines)) for side in (before, after))
        yield f"the machines differ: {first}; then {second}"
    for name, first, second in differences(before.settings, after.settings):
        what = "the archives differ: the digest" if name == "archive" else f"the settings differ: {name}"
        yield f"{what} was {first}, then {second}"


def _one_sided(old: dict[str, list[Run]], new: dict[str, list[Run]]) -> Iterator[str]:
    """Say which pages one of the folders lacks."""
    for side, own, other in (("first", old, new), ("second", new, old)):
        for label, runs in own.items():
            if label not in other:
                yield f"{label} is only in the {side} folder"
            elif not runs:
                yield f"{label} has no good run in the {side} folder"


def _notes(old: dict[str, list[Run]], new: dict[str, list[Run]]) -> Iterator[str]:
    for side, pages in (("first", old), ("second", new)):
        for label, runs in pages.items():
            yield from (f"{label}, in the {side} folder: {warning}" for warning in note_warnings(runs))


def _other_pages(old: dict[str, list[Run]], new: dict[str, list[Run]]) -> Iterator[str]:
    """Say where a bot check or a login was measured in a page's place, which would pass for a gain."""
    for label in (label for label in old if old[label] and new.get(label)):
        if has_note(old[label] + new[label], "WALL"):
            yield f"{label}: a bot check was measured in its place"
        elif has_note(old[label], "REDIRECTED") != has_note(new[label], "REDIRECTED"):
            yield f"{label}: only one side was redirected, so two different pages were measured"


def _unmeasured(pages: list[PagePair], limits: Limits) -> Iterator[str]:
    for page in pages:
        measured = {(step, name) for step, name, change in page.changes() if change.verdict != "missing"}
        measured |= {(EVERY_STEP, name) for step, name in measured if step is not None}
        gated = [(step, name) for step, name, _ in page.changes() if limits.of(step, name)]
        for step, name in dict.fromkeys([*limits, *gated]):
            if (step, name) not in measured:
                what = limit_name(step, name)
                yield f"{page.label}: {what} was not measured on both sides"
