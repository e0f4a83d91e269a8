"""Reads paints, tasks, layout shifts, interactions and screenshots out of a trace.

Times are in ms of Chrome's monotonic clock, which its network events share.
"""

import gzip
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ...wire.errors import CapdError
from .metrics import Values
from .records import Frame

# What DevTools draws, less the sampling profiler, which would lengthen the tasks that are measured.
CATEGORIES = (
    "blink.console",
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "latencyInfo",
    "loading",
    "v8",
    "v8.execute",
)

_LONG_TASK_MS = 50
_SHIFT_GAP_MS, _SHIFT_WINDOW_MS = 1_000, 5_000
_INTERACTIONS_AN_OUTLIER = 50
_FILMSTRIP_FRAMES = 10


class Event(Struct, dict=True):
    name: str = ""
    ts: float = 0
    dur: float = 0
    pid: int = 0
    tid: int = 0
    args: Raw = Raw(b"{}")

    @property
    def time(self) -> float:
        return self.ts / 1000

    @cached_property
    def data(self) -> dict[str, Any]:
        """Chrome puts some fields in `args`, and some in `args.data`."""
        args: dict[str, Any] = msgspec.json.decode(self.args)
        return {**args, **args.get("data", {})}


class _Trace(Struct, rename="camel"):
    trace_events: list[Event]


def read_events(trace: Path) -> list[Event]:
    return msgspec.json.decode(gzip.decompress(trace.read_bytes()), type=_Trace).trace_events


class Timeline:
    """The load of the document with this loader's id, and all that followed it in `frames`."""

    def __init__(self, events: Iterable[Event], loader_id: str, frames: Container[str]) -> None:
        self._named: dict[str, list[Event]] = defaultdict(list)
        for event in sorted(events, key=lambda event: event.ts):
            self._named[event.name].append(event)
        self._loader_id, self._frames = loader_id, frames
        if not (starts := self._of_document("navigationStart")):
            raise CapdError("CAPTURE_FAILED", "the trace does not hold the page's navigation")
        self._start = starts[-1]
        self.origin = self._start.time
        self._later_documents = [
            event.time
            for event in self._since_start("navigationStart")
            if event.data["frame"] == self._start.data["frame"] and event.ts > self._start.ts
        ]

    def metrics(self, settled_at: float) -> Values:
        """`settled_at` is when the load was over and any steps began, in ms from the origin."""
        settled = self.origin + settled_at
        paints = self._of_document("firstContentfulPaint")
        candidates = [e for e in self._of_document("largestContentfulPaint::Candidate") if e.time <= settled]
        loads = [
            event
            for event in self._since_start("loadEventEnd")
            if event.data["frame"] == self._start.data["frame"] and event.time <= settled
        ]
        fcp = paints[0].time if paints and paints[0].time <= settled else None
        return {
            "fcp": None if fcp is None else fcp - self.origin,
            "lcp": candidates[-1].time - self.origin if candidates else None,
            "tbt": None if fcp is None else self._blocking_time(fcp, settled),
            "cls": None if fcp is None else self._layout_shift(),
            "inp": self._slow_interaction(),
            "load": loads[-1].time - self.origin if loads else None,
        }

    def filmstrip(self) -> list[Frame]:
        """Even steps from the start to the last change of the picture."""
        shots = self._named["Screenshot"]
        changes = [
            shot
            for shot, before in zip(shots, [None, *shots], strict=False)
            if before is None or shot.data["snapshot"] != before.data["snapshot"]
        ]
        if not changes or changes[-1].time <= self.origin:
            return []
        times = [shot.time - self.origin for shot in changes]
        steps = [times[-1] * (step / _FILMSTRIP_FRAMES) for step in range(1, _FILMSTRIP_FRAMES + 1)]
        return [
            Frame(round(time, 1), msgspec.convert(changes[shown - 1].data["snapshot"], bytes))
            for time in steps
            if (shown := bisect_right(times, time))
        ]

    def _blocking_time(self, start: float, end: float) -> float:
        """A task that began before `start` counts from there."""
        thread = self._start.pid, self._start.tid
        return sum(
            max(0, min(task.time + task.dur / 1000, end) - max(task.time, start) - _LONG_TASK_MS)
            for task in self._named["RunTask"]
            if (task.pid, task.tid) == thread
        )

    def _layout_shift(self) -> float:
        """The largest session window of any document."""
        first_inputs: dict[int, float] = {}
        for event in self._interactions():
            first_inputs.setdefault(self._document_at(event.time), event.time)
        worst = window = 0.0
        first = last = float("-inf")
        for shift in self._since_start("LayoutShift"):
            document = self._document_at(shift.time)
            # Mobile emulation resizes each new document, which Chrome takes for input as well.
            if shift.data["had_recent_input"] and first_inputs.get(document, float("inf")) <= shift.time:
                continue
            is_over = shift.time - last > _SHIFT_GAP_MS or shift.time - first > _SHIFT_WINDOW_MS
            if is_over or document != self._document_at(last):
                first, window = shift.time, 0
            last = shift.time
            window += shift.data["weighted_score_delta"]
            worst = max(worst, window)
        return worst

    def _slow_interaction(self) -> float | None:
        longest: dict[tuple[int, str, int], float] = defaultdict(float)
        for event in self._interactions():
            key = self._document_at(event.time), event.data["frame"], event.data["interactionId"]
            longest[key] = max(longest[key], event.data["duration"])
        slowest_first = sorted(longest.values(), reverse=True)
        return slowest_first[len(longest) // _INTERACTIONS_AN_OUTLIER] if longest else None

    def _interactions(self) -> list[Event]:
        return [event for event in self._since_start("EventTiming") if event.data.get("interactionId")]

    def _document_at(self, time: float) -> int:
        return bisect_right(self._later_documents, time)

    def _of_document(self, name: str) -> list[Event]:
        return [event for event in self._named[name] if event.data.get("navigationId") == self._loader_id]

    def _since_start(self, name: str) -> list[Event]:
        return [e for e in self._named[name] if e.time >= self.origin and e.data.get("frame") in self._frames]
