"""Says what made a page slow: the one summariser of `capd explain`, `trace`, `perf` and the agents' tool.

The definitions are those of DevTools' Performance panel. Times are in ms from the start of the page's
navigation, or of the trace if it has none.
"""

import heapq
import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise
from math import isclose
from pathlib import Path
from typing import Any

import msgspec

from ..wire.urls import without_logins
from .chain import Chains, Link
from .index import MOST_OF_A_KIND, TraceIndex
from .network import Request
from .page import LongTask, PageTrace
from .records import InputEvent, Mark, Node
from .results import Download, Explanation, HoldUp, Interaction, Lcp, Shift, Task, Visit
from .work import Activity

MOST_LISTED = 1_000

_HEAVIEST = 10
_HOLD_UPS = 3
_LONGEST_TEXT = 2_000
_STAMP_MS = 2_000  # the pointer may glide to its target first
_STAMPS_A_FRAME = 10
_NEWCOMER = re.compile(r"capd shift (\d+(?:\.\d+)?) (.*)", re.DOTALL)
_PROMPT_PAINT_MS = 100
_SAME_FRAME_MS = 0.01
_ID = re.compile(r"#(.*)")
_TIMELINE = "devtools.timeline"


def explain(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Say what made LCP late, what shifted and which scripts blocked, from a Chrome trace in JSON.

    Returns what `capd explain --json` prints. Raises CapdError for a file that is not a whole trace.
    """
    result: dict[str, Any] = msgspec.to_builtins(explain_file(Path(path)))
    return result


def explain_file(path: Path) -> Explanation:
    return Explainer(PageTrace(TraceIndex.read(path))).explanation()


class _Missing(Exception):
    """The trace lacks something. The argument says why."""


class Explainer:
    def __init__(
        self, page: PageTrace, *, painted_by: float = float("inf"), first_byte: float | None = None
    ) -> None:
        """A caller that watched the load may know when it was over, and when its first byte really came."""
        self._page, self._index = page, page.index
        self._painted_by, self._first_byte = painted_by, first_byte
        self._warnings = [
            f"only the first {MOST_OF_A_KIND:,} `{name}` events were read"
            for name in sorted(page.index.overflowed - {"HitTest"})
        ]

    def explanation(self) -> Explanation:
        page = self._page
        at_start = (frame.url for frame in self._index.frames() if frame.frame == page.frame)
        url = page.url_of(page.load) if page.load else next(at_start, None)
        result = Explanation(url=_url(url), navigations=self._navigations(), warnings=self._warnings)
        parts = self._lcp, self._cls, self._shifts, self._tasks, self._blocking, self._inp, self._heaviest
        for find in parts:
            name = find.__name__.removeprefix("_")
            try:
                setattr(result, name, find())
            except _Missing as reason:
                result.missing[name] = str(reason)
        if result.lcp and result.lcp.parts is None:
            result.missing["lcp.parts"] = "the trace does not have the timing of the document's request"
        return result

    def between(self, whole: Explanation, start: float, end: float, duration: float) -> Explanation:
        """Return the part of an explanation that is about one stretch of the trace's clock."""
        chain = self._chains.longest_within(start, end)
        first, last = self._since(start), end - self._page.origin
        interactions = self._page.interactions(start, end)
        return Explanation(
            url=whole.url,
            shifts=[shift for shift in whole.shifts or () if first <= shift.ms < last],
            tasks=[task for task in whole.tasks or () if first <= task.ms < last],
            inp=self.interaction(interactions[0]) if interactions else None,
            waited=[
                Download(
                    _url(each.url) or "", round(until - each.start, 1), self._since(each.start), each.bytes
                )
                for each, until in reversed(chain)
                if until - each.start >= duration / 10
            ],
        )

    def blamed(self, tasks: list[LongTask]) -> list[Activity | None]:
        """What filled each of these tasks."""
        culprits: dict[LongTask, Activity | None] = {}
        for thread in {task.thread for task in tasks}:
            own = [task for task in tasks if task.thread == thread]
            culprits |= zip(own, self._index.work.blame(thread, [task[:2] for task in own]), strict=True)
        return [culprits[task] for task in tasks]

    def interaction(self, slowest: InputEvent) -> Interaction:
        """Split an interaction's time. All events that one frame answered count as its processing."""
        end = slowest.time + slowest.duration
        events = [
            event
            for event in self._page.inputs
            if event.thread == slowest.thread
            and abs(event.time + event.duration - end) < _SAME_FRAME_MS
            and event.type.startswith("key") == slowest.type.startswith("key")
        ]
        began = min(event.time + event.processing_start - event.time_stamp for event in events)
        ended = max(event.time + event.processing_end - event.time_stamp for event in events)
        parts = _split(slowest.time, inputDelay=began, processing=ended, presentationDelay=end)
        busiest = max(events, key=lambda event: event.processing_end - event.processing_start)
        stretches = list(pairwise((slowest.time, began, ended, end)))
        longest = max(stretches, key=lambda stretch: stretch[1] - stretch[0])
        (culprit,) = self._index.work.blame(slowest.thread, [longest])
        return Interaction(
            ms=round(slowest.duration, 1),
            at=self._since(slowest.time),
            type=busiest.type,
            target=self._target(busiest, events, began, ended),
            parts=parts,
            url=_url(culprit and culprit.url),
        )

    def _since(self, time: float) -> float:
        return round(time - self._page.origin, 1)

    def _need(self, category: str) -> None:
        if not self._index.has_category(category):
            raise _Missing(f"the trace was recorded without the category `{category}`")

    def _need_load(self) -> Mark:
        if not self._page.load:
            self._need("blink.user_timing" if self._index.commits else _TIMELINE)
            raise _Missing("the trace holds no page load: start it before the navigation")
        return self._page.load

    def _lcp(self) -> Lcp:
        load = self._need_load()
        paints = [p for p in self._page.marks(self._index.largest_paints) if p.time <= self._painted_by]
        if not paints:
            self._need("loading")
            raise _Missing("the page painted no text or image while it was traced")
        paint = paints[-1]
        url, image = self._image_of(paint)
        lcp = Lcp(self._since(paint.time), _text(paint.node_name), _url(url), None)
        if (first_byte := self._first_byte_of(load)) is None:
            return lcp
        asked, arrived = (image.start, image.arrived or paint.time) if image else (first_byte, first_byte)
        lcp.parts = _split(
            load.time, ttfb=first_byte, loadDelay=asked, loadTime=arrived, renderDelay=paint.time
        )
        ready = max(arrived, first_byte)
        is_first = all(
            paint.time <= first.time + 1 for first in self._page.marks(self._index.contentful_paints)
        )
        to_image = self._chains.before_request(image, first_byte) if image else []
        # An image that is painted as soon as it has come waited for nothing else.
        is_prompt = image is not None and paint.time - ready < _PROMPT_PAINT_MS
        to_paint = [] if is_prompt else self._chains.before_paint(paint.time, ready, is_first=is_first)
        held = [
            *self._hold_ups("loadDelay", first_byte, asked, to_image),
            *self._hold_ups("renderDelay", ready, paint.time, to_paint),
        ]
        lcp.held_by = sorted(held, key=lambda hold_up: -hold_up.duration)
        return lcp

    def _first_byte_of(self, load: Mark) -> float | None:
        if self._first_byte is not None or not (document := self._page.requests.get(load.navigation_id)):
            return self._first_byte
        return document.start if document.url.startswith("file:") else document.first_byte

    def _image_of(self, paint: Mark) -> tuple[str | None, Request | None]:
        """The URL and the request of the largest paint's image. Text has neither."""
        own = (i for i in self._index.image_paints if (i.pid, i.node_id) == (paint.pid, paint.node_id))
        urls = [image.image_url for image in own if self._page.origin <= image.time <= paint.time + 1]
        if paint.type == "text" or not urls or not urls[-1]:
            return None, None
        during = (r for r in self._page.requests.values() if self._page.origin <= r.start < paint.time)
        return urls[-1], next((request for request in during if urls[-1] in request.urls), None)

    def _hold_ups(self, part: str, start: float, end: float, chain: list[Link]) -> Iterator[HoldUp]:
        """The scripts, other work, blocking requests and links of a chain that cover most of a delay."""
        covered: Counter[tuple[str, str | None]] = Counter()
        clipped = (
            LongTask(max(task.start, start), min(task.end, end), task.thread)
            for task in self._page.long_tasks(self._page.threads)
            if task.start < end and task.end > start
        )
        tasks = heapq.nlargest(MOST_LISTED, clipped, key=lambda task: task.duration)
        for task, culprit in zip(tasks, self.blamed(tasks), strict=True):
            key = (culprit.kind, _url(culprit.url)) if culprit else ("other", None)
            covered[key] += task.duration  # type: ignore[assignment]
        blocking = [Link(request, request.arrived or end) for request in self._blocking_requests()]
        chained = [link for link in chain if all(link.request is not each.request for each in blocking)]
        for request, until in blocking + chained:
            overlap = min(until, end) - max(request.start, start)
            covered["request", _url(request.url)] += max(0, overlap)  # type: ignore[assignment]
        awaited = {("request", _url(link.request.url)) for link in chained}
        for (kind, url), ms in covered.most_common(_HOLD_UPS + len(chained)):
            if ms >= max(1, (end - start) / 10):
                yield HoldUp(part, kind, url, round(ms, 1), (kind, url) not in awaited)

    @cached_property
    def _chains(self) -> Chains:
        return Chains(self._page)

    def _cls(self) -> float:
        self._need("loading")
        return round(self._page.layout_shift(), 5)

    def _shifts(self) -> list[Shift]:
        self._need("loading")
        largest = heapq.nlargest(MOST_LISTED, self._page.shifts, key=lambda pair: pair[0].score)
        if (count := len(self._page.shifts)) > MOST_LISTED:
            self._warnings.append(f"only the largest {MOST_LISTED:,} of {count:,} layout shifts are listed")
        names = self._node_names
        return [
            Shift(
                self._since(shift.time),
                round(shift.score, 5),
                [
                    _text(n.debug_name or names.get((shift.pid, n.node_id))) or f"node {n.node_id}"
                    for n in shift.nodes
                ],
                is_excused,
                self._newcomer(shift.time, shift.score),
            )
            for shift, is_excused in sorted(largest, key=lambda pair: pair[0].time)
        ]

    def _newcomer(self, time: float, score: float) -> str | None:
        """Return the name that `capd perf` left in the trace just after a shift, under its score."""
        at = bisect_left(self._index.stamps, time, key=lambda stamp: stamp.time)
        for stamp in self._index.stamps[at : at + _STAMPS_A_FRAME]:
            if (named := _NEWCOMER.fullmatch(stamp.message)) and isclose(
                float(named[1]), score, rel_tol=1e-4
            ):
                return _text(named[2])
        return None

    def _tasks(self) -> list[Task]:
        if not self._index.work.has_tasks:
            raise _Missing(f"the trace was recorded without the category `disabled-by-default-{_TIMELINE}`")
        if not (threads := self._index.main_threads(self._page.has_frame)):
            raise _Missing("the trace does not say which thread is a page's")
        tasks = heapq.nlargest(MOST_LISTED + 1, self._page.long_tasks(threads), key=lambda t: t.duration)
        if len(tasks) > MOST_LISTED:
            self._warnings.append(f"only the longest {MOST_LISTED:,} long tasks are listed")
            tasks.pop()
        return [
            Task(
                ms=self._since(task.start),
                duration=round(task.duration, 1),
                url=_url(culprit and culprit.url),
                function=_text(culprit and culprit.function),
                kind=culprit.kind if culprit else "other",
                other_process=task.thread not in self._page.threads,
            )
            for task, culprit in zip(tasks, self.blamed(tasks), strict=True)
        ]

    def _blocking(self) -> list[Download]:
        self._need_load()
        self._need(_TIMELINE)
        if not self._page.marks(self._index.first_paints):
            raise _Missing("the page painted nothing while it was traced")
        longest = heapq.nlargest(MOST_LISTED, self._blocking_requests(), key=lambda r: r.duration or 0)
        return [self._download(request) for request in longest]

    def _blocking_requests(self) -> list[Request]:
        """Those of the top document that the first paint had to wait for."""
        page = self._page
        return [
            request
            for paint in page.marks(self._index.first_paints)[:1]
            for request in page.requests.values()
            if request.holds_rendering
            and request.frame == page.frame
            and request.start >= page.origin
            and request.arrived is not None
            and request.arrived <= paint.time
        ]

    def _heaviest(self) -> list[Download]:
        self._need(_TIMELINE)
        received = (request for request in self._page.requests.values() if request.bytes)
        return [self._download(r) for r in heapq.nlargest(_HEAVIEST, received, key=lambda r: r.bytes)]

    def _download(self, request: Request) -> Download:
        duration = None if request.duration is None else round(request.duration, 1)
        return Download(_url(request.url) or "", duration, self._since(request.start), request.bytes)

    def _inp(self) -> Interaction:
        self._need(_TIMELINE)
        if not (interactions := self._page.interactions()):
            raise _Missing("nobody clicked, tapped or pressed a key while the page was traced")
        return self.interaction(interactions[0])

    def _target(
        self, busiest: InputEvent, events: list[InputEvent], began: float, ended: float
    ) -> str | None:
        """Chrome gives the target's number, but its name only where another event happens to have it."""
        node_id = busiest.node_id or next((event.node_id for event in events if event.node_id), 0)
        listeners = self._index.work.listening_elements(busiest.thread, began, ended)
        listener = next((name for name in listeners if name[:2].isupper() and name != "DOMWindow"), None)
        name = self._node_names.get((busiest.pid, node_id)) or self._stamped_name(busiest, node_id)
        name = name or (listener and _ID.sub(r" id='\1'", listener))
        return _text(name) or (f"node {node_id}" if node_id else None)

    def _stamped_name(self, event: InputEvent, node_id: int) -> str | None:
        """Return the name that capd left just before it gave this input, or the first of a row of keys."""
        is_key = event.type.startswith("key")
        start = "capd focuses " if is_key else "capd clicks "
        stamps = [s for s in self._index.stamps if s.time < event.time and s.message.startswith(start)]
        if not stamps or stamps[-1].thread != event.thread:
            return None
        since = [each for each in self._page.inputs if stamps[-1].time < each.time <= event.time]
        if since[0].time - stamps[-1].time > _STAMP_MS or any(e.node_id not in (0, node_id) for e in since):
            return None
        return stamps[-1].message.removeprefix(start)

    @cached_property
    def _node_names(self) -> dict[tuple[int, int], str]:
        index = self._index
        named: list[Node | Mark] = [*index.hits, *index.largest_paints]
        names = {(node.pid, node.node_id): node.node_name for node in named if node.node_name}
        return names | {
            (s.pid, n.node_id): n.debug_name for s in index.shifts for n in s.nodes if n.debug_name
        }

    def _navigations(self) -> list[Visit]:
        page = self._page
        others = (visit for visit in page.visits() if visit.start != page.origin)
        return [
            Visit(
                _url(v.url) or "",
                self._since(v.start),
                v.is_soft,
                v.painted and round(v.painted - v.start, 1),
            )
            for v in islice(others, MOST_LISTED)
        ]


def _split(start: float, **ends: float) -> dict[str, float]:
    """Name the stretches from `start` to each end in turn. None is negative, and they sum to the whole."""
    parts, last = {}, list(ends.values())[-1]
    for name, end in ends.items():
        end = min(max(end, start), last)
        parts[name], start = round(end - start, 1), end
    return parts


def _text(text: str | None) -> str | None:
    return text[:_LONGEST_TEXT] if text else None


def _url(url: str | None) -> str | None:
    """Return a URL without its login, or a `data:` one without its data."""
    if url and url.startswith("data:"):
        return url.partition(",")[0][:100]
    return _text(url and without_logins(url[: 2 * _LONGEST_TEXT]))
