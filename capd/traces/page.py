"""One page's part of a trace: its documents, its frames and threads, its shifts and its interactions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from .index import TraceIndex
from .network import Request, requests_of
from .records import InputEvent, Mark, Shift, Thread

_SHIFT_GAP_MS, _SHIFT_WINDOW_MS = 1_000, 5_000
_NO_PAGES = ("about:", "chrome:", "chrome-extension:", "devtools:")


class LongTask(NamedTuple):
    start: float
    end: float
    thread: Thread

    @property
    def duration(self) -> float:
        return self.end - self.start


class Navigation(NamedTuple):
    """A new document, or a soft navigation: an input after which a script changed the URL and the content."""

    start: float
    url: str
    is_soft: bool
    painted: float | None  # the time of its largest paint


class PageTrace:
    """The tab that was traced. `load` is the start of the document to explain, if the trace has one."""

    def __init__(self, index: TraceIndex, navigation_id: str | None = None) -> None:
        self.index = index
        named = [start for start in index.navigations if start.navigation_id == navigation_id]
        self.frame = named[-1].frame if named else _main_frame(index)
        self.documents = [start for start in index.navigations if start.frame == self.frame and start.url]
        self.inputs = [event for event in index.inputs if self.has_frame(event.frame)]
        self.load = (named[-1] if named else None) if navigation_id else self._landing()
        began = index.started[0].time if index.started else index.first_time
        self.origin = self.load.time if self.load else began or 0
        self._document_starts = [start.time for start in self.documents]

    def has_frame(self, frame: str) -> bool:
        return self.index.is_under(frame, self.frame)

    @cached_property
    def threads(self) -> set[Thread]:
        """The main threads of the top frame. It changes its process when it goes to another site."""
        return self.index.main_threads(lambda frame: frame == self.frame)

    @cached_property
    def requests(self) -> dict[str, Request]:
        return {key: each for key, each in requests_of(self.index).items() if self.has_frame(each.frame)}

    def url_of(self, document: Mark) -> str:
        """Where a navigation ended, after any HTTP redirects."""
        request = self.requests.get(document.navigation_id)
        return request.url if request else document.url

    def marks(self, marks: list[Mark], document: Mark | None = None) -> list[Mark]:
        """Those of one document: by default, of the one to explain."""
        document = document or self.load
        return [mark for mark in marks if document and mark.navigation_id == document.navigation_id]

    def visits(self) -> list[Navigation]:
        """The top frame's navigations, in order."""
        index = self.index
        painted = {paint.navigation_id: paint.time for paint in index.largest_paints}
        visits = [
            Navigation(start.time, self.url_of(start), False, painted.get(start.navigation_id))
            for start in self.documents
            if not start.url.startswith(_NO_PAGES)
        ]
        softly_painted = {(paint.pid, paint.number): paint.time for paint in index.soft_largest_paints}
        visits += [
            Navigation(start.time, start.url, True, softly_painted.get((start.pid, start.number)))
            for start in index.soft_navigations
            if start.frame == self.frame
        ]
        return sorted(visits, key=lambda visit: visit.start)

    def document_at(self, time: float) -> int:
        """A number that differs between the top frame's documents."""
        return bisect_right(self._document_starts, time)

    def long_tasks(self, threads: set[Thread]) -> Iterator[LongTask]:
        for thread in threads:
            spans = self.index.work.long_tasks[thread]
            for start, end in zip(spans.starts, spans.ends, strict=True):
                yield LongTask(start, end, thread)

    @cached_property
    def shifts(self) -> list[tuple[Shift, bool]]:
        """Each layout shift, and whether an input just before excuses it."""
        first_inputs: dict[int, float] = {}
        for event in self.inputs:
            first_inputs.setdefault(self.document_at(event.time), event.time)

        def is_excused(shift: Shift) -> bool:
            # Mobile emulation resizes each new document, which Chrome takes for input as well.
            first_input = first_inputs.get(self.document_at(shift.time), float("inf"))
            return shift.had_recent_input and first_input <= shift.time

        return [(shift, is_excused(shift)) for shift in self.index.shifts if self.has_frame(shift.frame)]

    def layout_shift(self, start: float = 0, end: float = float("inf")) -> float:
        """CLS between two times: the largest session window of any document."""
        worst = window = 0.0
        first = last = float("-inf")
        for shift, is_excused in self.shifts:
            if is_excused or not start <= shift.time < end:
                continue
            is_over = shift.time - last > _SHIFT_GAP_MS or shift.time - first > _SHIFT_WINDOW_MS
            if is_over or self.document_at(shift.time) != self.document_at(last):
                first, window = shift.time, 0
            last = shift.time
            window += shift.score
            worst = max(worst, window)
        return worst

    def interactions(self, start: float = 0, end: float = float("inf")) -> list[InputEvent]:
        """The longest event of each interaction that began between two times, slowest first."""
        events: dict[tuple[int, str, int], list[InputEvent]] = defaultdict(list)
        for event in self.inputs:
            events[self.document_at(event.time), event.frame, event.interaction_id].append(event)
        begun = (group for group in events.values() if start <= group[0].time < end)
        longest = (max(group, key=lambda event: event.duration) for group in begun)
        return sorted(longest, key=lambda event: -event.duration)

    def _landing(self) -> Mark | None:
        """The page that the user first acted on, or else the last. It is past any redirect by a script."""
        pages = [start for start in self.documents if not start.url.startswith(_NO_PAGES)]
        acted = self.inputs[0].time if self.inputs else float("inf")
        untouched = [start for start in pages if start.time < acted]
        return untouched[-1] if untouched else next(iter(pages), None)


def _main_frame(index: TraceIndex) -> str:
    """The traced tab's top frame. In a trace of the whole browser, the first that loads a page."""
    listed = (frame for started in index.started for frame in started.frames)
    tops = (frame.frame for frame in listed if not frame.parent and frame.is_in_primary_main_frame)
    loading = (s for s in index.navigations if s.is_loading_main_frame and s.url)
    loaded = (start.frame for start in loading if not start.url.startswith(_NO_PAGES))
    return next(tops, None) or next(loaded, "")
