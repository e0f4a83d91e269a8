"""Measures a load and the steps after it, from their trace.

Times are in ms of Chrome's monotonic clock, which its network events share.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from ...traces.explanation import Explainer
from ...traces.findings import short_url
from ...traces.index import TraceIndex
from ...traces.page import LongTask, PageTrace
from ...traces.work import LONG_TASK_MS
from ...wire.errors import CapdError
from .metrics import Parts, Values, rounded
from .records import Step

# What DevTools draws, less the sampling profiler, which would lengthen the tasks that are measured.
CATEGORIES = (
    "blink.console",
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-layout_shift.debug",
    "latencyInfo",
    "loading",
    "v8",
    "v8.execute",
)
END_OF_STEPS = "capd: end of the steps"

_INTERACTIONS_AN_OUTLIER = 50
_KEPT_SCRIPTS = 10
_NEVER = float("inf")


def step_marker(label: str) -> str:
    """Return the id of the clock marker that stands in the trace where a labelled step begins."""
    return f"capd step: {label}"


class Timeline:
    """The load of the document with this loader's id, and all that followed it in the same tab."""

    def __init__(
        self, index: TraceIndex, loader_id: str, quiet_after: float, first_byte: float | None = None
    ) -> None:
        """`quiet_after` is how long the load took, with its wait for quiet. Any steps began then."""
        self._index, self._page = index, PageTrace(index, loader_id)
        if self._page.load is None:
            raise CapdError("CAPTURE_FAILED", "the trace does not hold the page's navigation")
        self._load, self.origin = self._page.load, self._page.origin
        self._quiet, self._first_byte = self.origin + quiet_after, first_byte
        self._explainer = Explainer(self._page, painted_by=self._quiet, first_byte=first_byte)
        self.explanation = self._explainer.explanation()
        paints = self._page.marks(index.contentful_paints)
        self._first_paint = paints[0].time if paints and paints[0].time <= self._quiet else None

    def metrics(self) -> Values:
        fcp, lcp = self._first_paint, self.explanation.lcp
        loads = [
            load.time
            for load in self._index.loads
            if load.frame == self._load.frame and self.origin <= load.time <= self._quiet
        ]
        return {
            "ttfb": None if self._first_byte is None else self._first_byte - self.origin,
            "fcp": None if fcp is None else fcp - self.origin,
            "lcp": lcp.ms if lcp else None,
            "tbt": None if fcp is None else _blocking_time(self._load_tasks()),
            "cls": None if fcp is None else self._page.layout_shift(self.origin),
            "inp": self._inp(self.origin, _NEVER)[0],
            "load": loads[-1] - self.origin if loads else None,
        }

    def parts(self) -> Parts:
        """Return what LCP, TBT and INP are made of."""
        lcp = self.explanation.lcp
        parts = self._parts(self._load_tasks(), self.origin, _NEVER)
        return parts | ({"lcp": lcp.parts} if lcp and lcp.parts else {})

    def steps(self, labels: Sequence[str], request_ends: Iterable[float]) -> list[Step]:
        """Measure each labelled step until the next begins, and the last until the page's last activity."""
        if not labels:
            return []
        markers = {marker.id: marker.time for marker in self._index.markers}
        try:
            starts, finished = [markers[step_marker(label)] for label in labels], markers[END_OF_STEPS]
        except KeyError:
            raise CapdError("CAPTURE_FAILED", "the trace does not hold the start of each step") from None
        last = max([finished, *request_ends, *self._activity()])
        stretches = pairwise([*starts, last])
        return [self._step(label, *stretch, last) for label, stretch in zip(labels, stretches, strict=True)]

    def _step(self, label: str, start: float, end: float, last: float) -> Step:
        until = _NEVER if end == last else end
        tasks = [task for task in self._page.long_tasks(self._page.threads) if start <= task.start < until]
        visits = [visit for visit in self._page.visits() if start <= visit.start < until]
        visit = visits[-1] if visits else None
        values = {
            "duration": end - start,
            "inp": self._inp(start, until)[0],
            "cls": self._page.layout_shift(start, until),
            "tbt": _blocking_time(tasks),
            "lcp": visit.painted - visit.start if visit and visit.painted else None,
        }
        return Step(
            label=label,
            start=round(start - self.origin, 1),
            **rounded(values),
            url=visit and visit.url,
            soft=bool(visit and visit.is_soft),
            parts=self._parts(tasks, start, until),
            findings=self._explainer.between(self.explanation, start, until, end - start).shortened(),
        )

    def _activity(self) -> list[float]:
        """Return the times at which the page finished something that a user would notice."""
        page = self._page
        return [
            *(task.end for task in page.long_tasks(page.threads)),
            *(event.time + event.duration for event in page.inputs),
            *(shift.time for shift, _ in page.shifts),
            *(visit.painted for visit in page.visits() if visit.painted),
        ]

    def _load_tasks(self) -> list[LongTask]:
        """Return the tasks that count for the load's TBT. One that began before FCP counts from there."""
        if (start := self._first_paint) is None:
            return []
        return [
            LongTask(max(task.start, start), min(task.end, self._quiet), task.thread)
            for task in self._page.long_tasks({self._load.thread})
            if min(task.end, self._quiet) - max(task.start, start) > LONG_TASK_MS
        ]

    def _inp(self, start: float, end: float) -> tuple[float | None, dict[str, float]]:
        """Return INP between two times, and its parts."""
        if not (slowest_first := self._page.interactions(start, end)):
            return None, {}
        event = slowest_first[len(slowest_first) // _INTERACTIONS_AN_OUTLIER]
        return event.duration, self._explainer.interaction(event).parts

    def _parts(self, tasks: list[LongTask], start: float, end: float) -> Parts:
        blocking: Counter[str] = Counter()
        for task, culprit in zip(tasks, self._explainer.blamed(tasks), strict=True):
            name = culprit.kind if culprit else "other"
            if culprit and culprit.url:  # without its host, so that a preview's pairs with the live site's
                name = short_url(culprit.url, self.explanation.url).partition("?")[0][:200]
            blocking[name] += round(task.duration - LONG_TASK_MS)
        parts: Parts = {"tbt": dict(blocking.most_common(_KEPT_SCRIPTS))}
        if inp := self._inp(start, end)[1]:
            parts["inp"] = inp
        return parts


def _blocking_time(tasks: Iterable[LongTask]) -> float:
    return sum(task.duration - LONG_TASK_MS for task in tasks)
