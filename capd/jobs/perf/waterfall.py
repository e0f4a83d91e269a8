"""Lays out a run's requests on a time axis, for the report."""

import heapq
from math import ceil, floor, log10
from typing import NamedTuple

from ...traces.findings import short_url, shorten
from ...traces.results import Explanation, Task
from .metrics import Values, shown
from .records import Details, Request, Step

MOST_ROWS = 300

_NOTABLE = 30  # rows that are kept for each reason, however late they come
_MILESTONES = ("fcp", "lcp", "load")
_LONGEST_PART = 90
_TICKS = 4


class Row(NamedTuple):
    request: Request
    folder: str  # the URL up to the file's name
    name: str
    query: str
    roles: list[str]
    tasks: list[Task]  # the long ones of this script
    response: float  # ms; the axis's end for what never came
    end: float


class Waterfall:
    def __init__(
        self, details: Details, metrics: Values, findings: Explanation | None, steps: list[Step]
    ) -> None:
        requests, self.steps = details.requests, steps
        self._tasks: dict[str | None, list[Task]] = {}
        for task in details.tasks:
            self._tasks.setdefault(task.url, []).append(task)
        self.has_tasks = any(request.url in self._tasks for request in requests)
        self.milestones = {name: time for name in _MILESTONES if (time := metrics.get(name)) is not None}
        times = [
            0,
            *self.milestones.values(),
            *(step.start for step in steps),
            *(time for task in details.tasks if task.url for time in (task.ms, task.ms + task.duration)),
            *(t for r in requests for t in (r.start, r.response, r.end) if t),
        ]
        step = round_up((max(times) - min(times)) / _TICKS)
        self.ticks = [n * step for n in range(floor(min(times) / step), max(1, ceil(max(times) / step)) + 1)]
        self._findings = findings or Explanation()
        self._page = self._findings.url or (requests[0].url if requests else None)
        rows = [self._row(request) for request in requests]
        self.rows = _chosen(rows)
        self.left_out = len(rows) - len(self.rows)

    def place(self, time: float) -> float:
        """Return where a time lies, in percent of the axis."""
        return round(100 * (time - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2)

    def steps_begun(self, after: float | None, until: float | None) -> list[Step]:
        """Return the steps that began between two rows or frames. None stands for either end."""
        return [
            step
            for step in self.steps
            if (after is None or step.start > after) and (until is None or step.start <= until)
        ]

    def _row(self, request: Request) -> Row:
        path, mark, query = short_url(request.url, self._page).partition("?")
        cut = path.rstrip("/").rfind("/") + 1
        folder, name, query = (
            shorten(part, _LONGEST_PART) for part in (path[:cut], path[cut:], mark + query)
        )
        end = self.ticks[-1] if request.end is None else request.end
        response = end if request.response is None else min(request.response, end)
        tasks = self._tasks.pop(request.url, [])  # a URL's first row has them
        lcp = self._findings.lcp
        roles = {
            "LCP": lcp and lcp.url == request.url,
            "blocks rendering": request.blocking,
            "LCP waited for it": lcp
            and any(not each.blocking and each.url == request.url for each in lcp.held_by),
            f"ran for {shown('tbt', sum(task.duration for task in tasks))}": tasks,
        }
        return Row(
            request, folder, name, query, [role for role in roles if roles[role]], tasks, response, end
        )


def _chosen(rows: list[Row]) -> list[Row]:
    """Keep LCP's row, the worst by each measure, and then the earliest."""
    numbers = range(len(rows))
    kept = {
        *[n for n in numbers if any(role.startswith("LCP") for role in rows[n].roles)][:_NOTABLE],
        *[n for n in numbers if rows[n].request.blocking][:_NOTABLE],
        *heapq.nlargest(_NOTABLE, numbers, key=lambda n: sum(task.duration for task in rows[n].tasks)),
        *[n for n in numbers if rows[n].request.failed][:_NOTABLE],
        *heapq.nlargest(_NOTABLE, numbers, key=lambda n: rows[n].end - rows[n].request.start),
        *heapq.nlargest(_NOTABLE, numbers, key=lambda n: rows[n].request.bytes),
    }
    kept.update([n for n in numbers if n not in kept][: MOST_ROWS - len(kept)])
    return [rows[n] for n in sorted(kept)]


def round_up(value: float) -> float:
    """Return the next round number, for an axis."""
    if value <= 0:
        return 1
    scale = 10.0 ** floor(log10(value))
    return next(step * scale for step in (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10) if step * scale >= value)
