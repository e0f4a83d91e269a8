"""The events of a trace that explain a page, gathered in one pass and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

from ..wire.errors import CapdError
from .events import Event, read_events
from .records import (
    Commit,
    ImagePaint,
    InputEvent,
    Mark,
    Marker,
    Node,
    Record,
    RequestEvent,
    Screenshot,
    Shift,
    SoftNavigation,
    Stamp,
    Thread,
    TracingStarted,
)
from .work import Work

R = TypeVar("R", bound=Record)

MOST_OF_A_KIND = 50_000

# A page can give its own marks and timers any name. Chrome's marks among them have the phase `R`.
_PAGES_OWN = ("blink.user_timing", "blink.console")


class _Arguments(Struct, Generic[R], rename="camel"):
    """Events differ in what they call their payload."""

    frame: str = ""
    data: R | None = None
    end_data: R | None = None
    context: R | None = None


class TraceIndex:
    """Each list is in the order of time. Screenshots are kept only if asked for."""

    def __init__(self, batches: Iterable[list[Event]], *, screenshots: bool = False) -> None:
        self.work = Work()
        self.overflowed: set[str] = set()  # the names of events of which there were too many to keep
        self.categories: set[str] = set()
        self._takers: dict[str, Callable[[Event], None]] = {
            **self.work.takers,
            "thread_name": self._take_name,
        }
        self._lists: list[list[Any]] = []
        self._main_threads: set[Thread] = set()
        self.started = self._keep(TracingStarted, "TracingStartedInBrowser")
        self.commits = self._keep(Commit, "FrameCommittedInBrowser", "CommitLoad")
        self.navigations = self._keep(Mark, "navigationStart")
        self.soft_navigations = self._keep(SoftNavigation, "SoftNavigationStart")
        self.first_paints = self._keep(Mark, "firstPaint")
        self.contentful_paints = self._keep(Mark, "firstContentfulPaint")
        self.largest_paints = self._keep(Mark, "largestContentfulPaint::Candidate")
        self.soft_largest_paints = self._keep(Mark, "largestContentfulPaint::CandidateForSoftNavigation")
        self.image_paints = self._keep(ImagePaint, "LargestImagePaint::Candidate")
        self.loads = self._keep(Mark, "loadEventEnd")
        self.shifts = self._keep(Shift, "LayoutShift")
        self.inputs = self._keep(InputEvent, "EventTiming", only=attrgetter("interaction_id"))
        self.hits = self._keep(Node, "HitTest")
        self.stamps = self._keep(Stamp, "TimeStamp", only=lambda stamp: stamp.message.startswith("capd "))
        self.will_sends = self._keep(RequestEvent, "ResourceWillSendRequest")
        self.sends = self._keep(RequestEvent, "ResourceSendRequest", only=lambda r: r.url[:5] != "data:")
        self.responses = self._keep(RequestEvent, "ResourceReceiveResponse")
        self.finishes = self._keep(RequestEvent, "ResourceFinish")
        self.markers = self._keep(Marker, "clock_sync", flat=True)
        self.screenshots = self._keep(Screenshot, "Screenshot", flat=True) if screenshots else []
        self.first_time = self._take_all(batches)
        for records in self._lists:
            records.sort(key=attrgetter("time"))

    @classmethod
    def read(cls, path: Path, *, screenshots: bool = False) -> "TraceIndex":
        """Raises BAD_REQUEST for a file that is not a whole trace."""
        index = cls(read_events(path), screenshots=screenshots)
        if index.first_time is None:
            raise CapdError("BAD_REQUEST", f"{path} is not a Chrome trace: it holds no trace events")
        return index

    def has_category(self, name: str) -> bool:
        """An event of several categories proves none of them."""
        return name in self.categories

    def frames(self) -> Iterator[Commit]:
        """The frames that were there at the start, and then each new document."""
        for started in self.started:
            yield from started.frames
        yield from self.commits

    def is_under(self, frame: str, top: str) -> bool:
        """Whether a frame is `top` or inside it. One of which the trace says nothing is taken to be."""
        seen = set()
        while frame != top and frame not in seen and (parent := self._parents.get(frame)):
            seen.add(frame)
            frame = parent
        return frame == top or frame not in self._parents

    def main_threads(self, is_wanted: Callable[[str], bool]) -> set[Thread]:
        """The main threads of the processes that ever held one of the wanted frames."""
        pids = {commit.process_id or commit.pid for commit in self.frames() if is_wanted(commit.frame)}
        navigated = {start.thread for start in self.navigations if is_wanted(start.frame)}
        return navigated | {thread for thread in self._main_threads if thread[0] in pids}

    @cached_property
    def _parents(self) -> dict[str, str]:
        parents: dict[str, str] = {}
        for commit in self.frames():
            parents[commit.frame] = commit.parent or parents.get(commit.frame, "")
        return parents

    def _take_all(self, batches: Iterable[list[Event]]) -> float | None:
        """Returns the time of the first event that has one."""
        takers, first = self._takers, None
        for batch in batches:
            self.categories.update(map(attrgetter("cat"), batch))
            if first is None:
                first = next((event.ts / 1000 for event in batch if event.ts and event.ph), None)
            for event in batch:
                if (take := takers.get(event.name)) and (event.ph == "R" or event.cat not in _PAGES_OWN):
                    try:
                        take(event)
                    except ValueError:
                        continue  # another program's event of the same name
        return first

    def _keep(
        self, kind: type[R], *names: str, flat: bool = False, only: Callable[[R], object] = bool
    ) -> list[R]:
        """Return the list that these events will fill. The arguments of a `flat` one have no `data`."""
        records: list[R] = []
        decode = msgspec.json.Decoder(kind if flat else _Arguments[kind]).decode  # type: ignore[valid-type]

        def take(event: Event) -> None:
            if len(records) >= MOST_OF_A_KIND:
                self.overflowed.add(event.name)
                return
            arguments: Any = decode(event.args)
            record = (
                arguments if flat else arguments.data or arguments.end_data or arguments.context or kind()
            )
            if only(record):
                record.time, record.pid, record.tid = event.ts / 1000, event.pid, event.tid
                record.frame = record.frame or arguments.frame
                records.append(record)

        self._lists.append(records)
        self._takers |= dict.fromkeys(names, take)
        return records

    def _take_name(self, event: Event) -> None:
        if b'"CrRendererMain"' in bytes(event.args):
            self._main_threads.add((event.pid, event.tid))
