"""What each thread was busy with, and so which script is to blame for a stretch of time.

Chrome names scripts in three ways, none of which is in every trace or covers every task: the timeline's
calls, the scripts of long animation frames, and the profiler's samples. All three give the script that was
entered, not the library that it called. Failing all three, a timer's work is that of the script that set it.
"""

import sys
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from .events import Event
from .records import Thread

LONG_TASK_MS = 50

_SHORTEST_MS = 0.2  # briefer calls are very many, and explain nothing
_MOST_ACTIVITIES = 100_000  # further functions go unnamed
_MOST_TIMER_RUNS = 10_000
_LEAST_SHARE = 0.2  # of a stretch, for something to be blamed for it
# An animation frame's script, like a timer, takes in the promises that it resolves, even other scripts'.
_DOUBT = {"timeline": 0, "samples": 0, "animation frame": 1, "timer": 2}
_BROWSER_WORK = {
    "Layout": "layout",
    "UpdateLayoutTree": "style",
    "PrePaint": "paint",
    "Paint": "paint",
    "ParseHTML": "parsing HTML",
    "ParseAuthorStyleSheet": "parsing CSS",
    "MajorGC": "garbage collection",
    "MinorGC": "garbage collection",
    "RunMicrotasks": "script",
    "v8.evaluateModule": "script",
}


class Activity(NamedTuple):
    source: Literal["timeline", "samples", "animation frame", "timer"]
    kind: str
    url: str = ""
    function: str = ""


class _Call(Struct, rename="camel"):
    url: str = ""
    function_name: str = ""


class _Timer(Struct, rename="camel"):
    timer_id: int
    frame: str = ""
    stack_trace: list[_Call] = []


class _TimerArguments(Struct):
    data: _Timer


class _FrameScript(Struct):
    source_location_url: str = ""
    source_location_function_name: str = ""
    invoker_type: str = ""
    class_like_name: str = ""


class _Arguments(Struct):
    data: _Call = msgspec.field(default_factory=_Call)
    animation_frame_script_timing_info: _FrameScript = msgspec.field(default_factory=_FrameScript)


class _ProfileNode(Struct, rename="camel"):
    id: int
    call_frame: _Call
    parent: int = 0


class _Samples(Struct):
    nodes: list[_ProfileNode] = []
    samples: list[int] = []


class _Chunk(Struct, rename="camel"):
    cpu_profile: _Samples = msgspec.field(default_factory=_Samples)
    time_deltas: list[float] = []
    start_time: float = 0


class _ProfileArguments(Struct):
    data: _Chunk


_decode_arguments = msgspec.json.Decoder(_Arguments).decode
_decode_timer = msgspec.json.Decoder(_TimerArguments).decode
_decode_profile = msgspec.json.Decoder(_ProfileArguments).decode


class _Profile(Struct):
    thread: Thread
    clock: float  # microseconds, at the latest sample
    entries: dict[int, Activity] = {}  # by node: the outermost script on its stack


class Spans:
    """Stretches of one thread's time, each with a number. Arrays, since there can be millions."""

    def __init__(self) -> None:
        self.starts, self.ends, self.numbers = array("d"), array("d"), array("I")

    def add(self, start: float, end: float, number: int = 0) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.numbers.append(number)


class Work:
    """Give each event to its function in `takers`, and then ask."""

    def __init__(self) -> None:
        self.long_tasks: dict[Thread, Spans] = defaultdict(Spans)
        self.has_tasks = False
        self.listeners: dict[Thread, Spans] = defaultdict(Spans)
        self._spans: dict[Thread, Spans] = defaultdict(Spans)
        self._numbers: dict[Activity, int] = {}
        self._open_scripts: dict[Thread, tuple[float, _FrameScript]] = {}
        self._profiles: dict[tuple[int, str | int], _Profile] = {}
        self._timers: dict[tuple[str, int], Activity] = {}
        self._timers_set_at: dict[tuple[str, int], float] = {}
        self._timer_runs: dict[Thread, list[tuple[float, float, float]]] = defaultdict(list)
        self.takers = {
            "RunTask": self._take_task,
            "EvaluateScript": self._take_call,
            "FunctionCall": self._take_call,
            "AnimationFrame::Script::Execute": self._take_frame_script,
            "TimerInstall": self._take_timer,
            "TimerFire": self._take_timer_work,
            "Profile": self._take_profile,
            "ProfileChunk": self._take_samples,
        } | dict.fromkeys(_BROWSER_WORK, self._take_browser_work)

    def blame(self, thread: Thread, stretches: list[tuple[float, float]]) -> list[Activity | None]:
        """What filled each of these stretches, which must not overlap: a script, or else the browser."""
        order = sorted(range(len(stretches)), key=stretches.__getitem__)
        ends = [stretches[n][1] for n in order]
        shares: list[dict[int, float]] = [defaultdict(float) for _ in stretches]
        spans = self._spans[thread]
        for start, end, number in zip(spans.starts, spans.ends, spans.numbers, strict=True):
            at = bisect_left(ends, start)
            while at < len(order) and (stretch := stretches[order[at]])[0] < end:
                shares[order[at]][number] += min(end, stretch[1]) - max(start, stretch[0])
                at += 1
        activities = list(self._numbers)
        return [
            _culprit({activities[number]: ms for number, ms in share.items()}, end - start)
            for share, (start, end) in zip(shares, stretches, strict=True)
        ]

    def listening_elements(self, thread: Thread, start: float, end: float) -> Iterator[str]:
        """The elements whose listeners ran in this stretch, as in `BUTTON#go`."""
        spans, activities = self.listeners[thread], list(self._numbers)
        for began, ended, number in zip(spans.starts, spans.ends, spans.numbers, strict=True):
            if began < end and ended > start:
                yield activities[number].kind

    def timer_set_at(self, threads: set[Thread], time: float) -> float | None:
        """When the timer was set that was running at this time, if one was."""
        runs = (run for thread in threads for run in self._timer_runs[thread])
        return next((set_at for start, end, set_at in runs if start <= time <= end), None)

    def _number(self, activity: Activity) -> int:
        if len(self._numbers) >= _MOST_ACTIVITIES and activity not in self._numbers:
            activity = Activity(activity.source, activity.kind)
        return self._numbers.setdefault(activity, len(self._numbers))

    def _add(self, event: Event, activity: Activity) -> None:
        start = event.ts / 1000
        self._spans[event.pid, event.tid].add(start, start + event.dur / 1000, self._number(activity))

    def _take_task(self, event: Event) -> None:
        self.has_tasks = True
        if event.dur > LONG_TASK_MS * 1000:
            self.long_tasks[event.pid, event.tid].add(event.ts / 1000, (event.ts + event.dur) / 1000)

    def _take_call(self, event: Event) -> None:
        if event.dur >= _SHORTEST_MS * 1000:
            call = _decode_arguments(event.args).data
            self._add(event, Activity("timeline", "script", call.url, call.function_name))

    def _take_browser_work(self, event: Event) -> None:
        if event.dur >= _SHORTEST_MS * 1000:
            self._add(event, Activity("timeline", _BROWSER_WORK[event.name]))

    def _take_frame_script(self, event: Event) -> None:
        thread, now = (event.pid, event.tid), event.ts / 1000
        if event.ph == "b":
            self._open_scripts[thread] = now, _decode_arguments(event.args).animation_frame_script_timing_info
        elif opened := self._open_scripts.pop(thread, None):
            start, script = opened
            source = script.source_location_url, script.source_location_function_name
            self._spans[thread].add(start, now, self._number(Activity("animation frame", "script", *source)))
            if script.invoker_type == "EVENT_HANDLER":
                listener = Activity("animation frame", script.class_like_name)
                self.listeners[thread].add(start, now, self._number(listener))

    def _take_timer(self, event: Event) -> None:
        timer = _decode_timer(event.args).data
        if len(self._timers) >= _MOST_ACTIVITIES:
            self._timers.clear()
        if len(self._timers_set_at) >= _MOST_ACTIVITIES:
            self._timers_set_at.clear()
        self._timers_set_at[timer.frame, timer.timer_id] = event.ts / 1000
        if url := next((call.url for call in reversed(timer.stack_trace) if call.url), None):
            self._timers[timer.frame, timer.timer_id] = Activity("timer", "script", sys.intern(url))

    def _take_timer_work(self, event: Event) -> None:
        if event.dur >= _SHORTEST_MS * 1000:
            timer = _decode_timer(event.args).data
            if activity := self._timers.get((timer.frame, timer.timer_id)):
                self._add(event, activity)
            runs, set_at = (
                self._timer_runs[event.pid, event.tid],
                self._timers_set_at.get((timer.frame, timer.timer_id)),
            )
            if set_at and len(runs) < _MOST_TIMER_RUNS:
                runs.append((event.ts / 1000, (event.ts + event.dur) / 1000, set_at))

    def _take_profile(self, event: Event) -> None:
        start = _decode_profile(event.args).data.start_time or event.ts
        self._profiles[event.pid, event.id] = _Profile((event.pid, event.tid), start)

    def _take_samples(self, event: Event) -> None:
        if not (profile := self._profiles.get((event.pid, event.id))):
            return
        chunk, entries = _decode_profile(event.args).data, profile.entries
        for node in chunk.cpu_profile.nodes:
            if outer := entries.get(node.parent):
                entries[node.id] = outer
            elif node.call_frame.url:
                entries[node.id] = Activity("samples", "script", *msgspec.structs.astuple(node.call_frame))
        times = list(accumulate(chunk.time_deltas, initial=profile.clock))
        profile.clock, at = times[-1], 0
        for activity, run in groupby(chunk.cpu_profile.samples[: len(times) - 1], entries.get):
            start, at = times[at] / 1000, at + len(list(run))
            if activity and (end := times[at] / 1000) - start >= _SHORTEST_MS:
                self._spans[profile.thread].add(start, end, self._number(activity))


def _culprit(shares: dict[Activity, float], total: float) -> Activity | None:
    """The script with the largest share, by its longest function. Failing that, the largest other work."""
    sums: Counter[Activity] = Counter()
    for activity, ms in shares.items():
        sums[activity._replace(function="")] += ms  # type: ignore[assignment]
    large = [activity for activity, ms in sums.most_common() if ms >= _LEAST_SHARE * total]
    if not (scripts := [activity for activity in large if activity.url]):
        return next(iter(large), None)
    script = min(scripts, key=lambda activity: _DOUBT[activity.source])
    return max((a for a in shares if a._replace(function="") == script), key=shares.__getitem__)
