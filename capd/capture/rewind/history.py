"""One session's last seconds of activity: its frames, events, steps and requests, each in a track of its own.

So a page that floods its console loses old messages, but no picture and no step.
"""

import logging
import math
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Literal

import msgspec
import trio

from ...browser.connection import Message
from ...common.scratch import scratch_folder
from ...common.waiting import plain_nursery
from ...page.tabs.tab import Tab, TabGroup
from ...secrets.known import Secrets
from ...wire import Json, limits
from ...wire.errors import CapdError
from ..artifacts import writing
from ..timeline import has_failed
from ..video.cast import casting, one_frame
from ..video.pacing import Frame
from .activity import Activity
from .request_log import RequestLog
from .track import Track

TrackName = Literal["frames", "requests", "events", "steps"]

_FPS = 5
_SHARES: dict[TrackName, float] = {"frames": 0.5, "requests": 0.3, "events": 0.17, "steps": 0.03}
_SIDE = 1920
_CATCH_UP_SECONDS = 2.5
_RETRY_SECONDS = 1
_AFTERMATH_SECONDS = 2  # the operation that a crash ends is told of after the crash
_WITH_THE_STEPS = ("capd.", "Page.frameNavigated", "Inspector.")
_NOT_KEPT = ("Fetch.", "Page.screencastFrame")

_log = logging.getLogger(__name__)


class History:
    def __init__(self, session: str, grew: Callable[[int], None]) -> None:
        self.session = session
        self.activity = Activity()
        self.began = time.time()
        self.ended_at = math.inf
        self.ended: str | None = None  # why
        self.closed = False  # on purpose, so that the name's next session is another one
        self.secrets = Secrets()
        self.group: TabGroup | None = None
        self.has_console = True
        self.oversized_at = 0.0
        self.step_count = self.failed_request_count = 0  # of all time, to tell what has aged out
        self._grew = grew
        self._folder = ExitStack()
        with writing("a temporary folder for `rewind`"):
            folder = self._folder.enter_context(scratch_folder("rewind-"))
        self.requests = RequestLog(self._add_request)
        self.tracks = {
            name: Track(folder / name, int(limits.REWIND_BYTES * share)) for name, share in _SHARES.items()
        }
        self._following = trio.CancelScope()

    @property
    def size(self) -> int:
        return sum(track.size for track in self.tracks.values())

    @property
    def end(self) -> float:
        """The time from which the seconds count back."""
        return min(time.time(), self.ended_at)

    def follow(self, group: TabGroup, nursery: trio.Nursery) -> None:
        """Record a session's tabs from this moment, until its own tab ends."""
        self.activity.seconds = group.current.options.rewind or 0
        self.has_console = "Runtime" in group.current.options.spooled_domains()
        self.secrets = group.secrets
        if group is not self.group:
            self.stop("its tab was replaced")
            self.group, self.ended_at, self.ended = group, math.inf, None
            self._following, listening = trio.CancelScope(), ExitStack()
            listening.enter_context(group.listeners.listening(self.add_event))
            listening.enter_context(self.requests.watching(group))
            nursery.start_soon(self._record, group, listening, self._following)

    def stop(self, why: str) -> None:
        if self.group:
            self.requests.flush(self.activity.kept_from)
            self.group, self.ended_at, self.ended = None, time.time(), why
            self._following.cancel()

    def discard(self) -> None:
        self.stop("it was turned off")
        self._folder.close()

    async def catch_up(self) -> None:
        """Add the page's present picture, and the bodies that have not been fetched yet."""
        if self.group:
            with trio.move_on_after(_CATCH_UP_SECONDS), suppress(CapdError):
                async with plain_nursery() as nursery:
                    nursery.start_soon(self.requests.catch_up)
                    picture = await one_frame(
                        self.group.current, format="png", maxWidth=_SIDE, maxHeight=_SIDE
                    )
                    self.add_frame(time.time(), picture)

    def note_step(self) -> None:
        """A step begins or ends."""
        if self.group:
            self.activity.note(time.time())

    def add_frame(self, at: float, picture: bytes) -> None:
        self._append("frames", at, picture)

    def add_event(self, event: Message) -> None:
        if event.method.startswith(_NOT_KEPT) or event.time > self.ended_at + _AFTERMATH_SECONDS:
            return
        line: Json = {
            "seq": event.seq or None,
            "time": event.time,
            "session": event.session,
            "sessionId": event.session_id,
            "method": event.method,
            "params": event.params,
        }
        if len(event.params) > limits.REWIND_EVENT_BYTES:
            line["params"], self.oversized_at = {"omittedBytes": len(event.params)}, event.time
        track: TrackName = "steps" if event.method.startswith(_WITH_THE_STEPS) else "events"
        self.step_count += event.method == "capd.operation"
        self._append(track, event.time, msgspec.json.encode(line))

    def _add_request(self, entry: Json, began: float) -> None:
        """A request that a step has caused belongs to the activity, however late it ends."""
        self.failed_request_count += has_failed(entry)
        self._append("requests", time.time(), msgspec.json.encode(entry), began)

    def _append(self, track: TrackName, at: float, data: bytes, began: float | None = None) -> None:
        is_active = self.activity.covers(began or at)
        self.tracks[track].append(at, data, self.activity.kept_from, is_active=is_active)
        self._grew(len(data))

    async def _record(self, group: TabGroup, listening: ExitStack, scope: trio.CancelScope) -> None:
        own = group.tabs[0]
        try:
            with listening, scope:
                async with plain_nursery() as nursery:
                    nursery.start_soon(self.requests.bodies.run)
                    nursery.start_soon(self._film, group)
                    await own.ended.until(lambda: own.end_error)
                    if self.group is group:
                        self.stop(str(own.end_error))
        except Exception:  # the session, and the daemon, carry on without it
            _log.exception("the rewind of %r failed", self.session)
            self.group, self.ended_at = None, time.time()
            self.ended = "its recording failed, as the daemon's log shows"

    async def _film(self, group: TabGroup) -> None:
        """Film whichever tab is current."""
        while True:
            with trio.CancelScope() as selection, group.selected.listening(lambda _: selection.cancel()):
                with suppress(CapdError):  # the tab has ended, or is between two renderers
                    await self._film_tab(group.current)
                await trio.sleep(_RETRY_SECONDS)

    async def _film_tab(self, tab: Tab) -> None:
        async def keep(frame: Frame) -> None:
            self.add_frame(time.time(), frame.data)

        async with casting(
            tab, keep, fps=_FPS, sampled=True, format="jpeg", quality=70, maxWidth=_SIDE, maxHeight=_SIDE
        ):
            await trio.sleep_forever()
