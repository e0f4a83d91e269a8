"""The histories of the sessions that have `rewind`, and of those that had it until lately."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import trio

from ...browser.connection import Message
from ...capture.rewind.history import History
from ...page.tabs.tab import TabGroup
from ...wire import Json, limits
from ...wire.errors import CapdError
from ...wire.operations import Operation
from ...wire.operations.control import Command
from ..events.hub import EventHub
from ..events.operation_log import is_on_a_page

KEPT_SECONDS = 600

_NEWS = ("operation", "sessionOpened", "sessionClosed", "recordingEnded", "chromeExited")


class Rewinds:
    def __init__(self, nursery: trio.Nursery, default_seconds: Callable[[], float]) -> None:
        self.default_seconds = default_seconds
        self._nursery = nursery
        self._by_session: dict[str, History] = {}
        self._grown_bytes = 0

    @contextmanager
    def listen(self, events: EventHub) -> Iterator[None]:
        """Hear the daemon's own news for the length of the block, and then remove every history."""
        with ExitStack() as stack:
            for news in _NEWS:
                stack.enter_context(events.listening(f"capd.{news}", self._hear))
            try:
                yield
            finally:
                for session in list(self._by_session):
                    self._drop(session)

    def update(self, session: str, group: TabGroup) -> None:
        """Start, change or stop a session's history, as its options say."""
        history, seconds = self._by_session.get(session), group.current.options.rewind
        if history and (history.closed or not seconds):
            self._drop(session)
        if seconds:
            if session not in self._by_session:
                self._by_session[session] = History(session, self._grew)
            self._by_session[session].follow(group, self._nursery)

    @contextmanager
    def stepping(self, session: str, operation: Operation) -> Iterator[None]:
        """Tell a session's history of the beginning and the end of an operation, if that is activity."""
        history = self._by_session.get(session)
        is_step = is_on_a_page(operation) or isinstance(operation, Command)
        if not (history and is_step and history.activity.counts(operation)):
            yield
            return
        history.note_step()
        try:
            yield
        finally:
            history.note_step()

    async def close(self, session: str, why: str) -> None:
        """Take the last picture of a session that is about to be closed."""
        if history := self._by_session.get(session):
            await history.catch_up()
            history.stop(why)
            history.closed = True
            self.expire()

    async def close_all(self) -> None:
        async with trio.open_nursery() as nursery:
            for session in self._by_session:
                nursery.start_soon(self.close, session, "Chrome was closed")

    def find(self, session: str) -> History:
        self.expire()
        if history := self._by_session.get(session):
            return history
        others = (
            f"; these have one: {', '.join(map(repr, [*self._by_session][-5:]))}" if self._by_session else ""
        )
        raise CapdError(
            "NOT_FOUND",
            f"session {session!r} has no rewind. `open` with `rewind`, or the setting `rewind`, starts one, "
            f"and it is kept for {KEPT_SECONDS // 60} minutes after the session's end{others}",
        )

    def describe(self) -> list[Json]:
        return [
            {"session": name, "seconds": each.activity.seconds, "bytes": each.size, "ended": each.ended}
            for name, each in self._by_session.items()
        ]

    def expire(self) -> None:
        for place, history in enumerate(sorted(self._ended(), key=lambda each: -each.ended_at)):
            if place >= limits.SESSIONS or time.time() - history.ended_at > KEPT_SECONDS:
                self._drop(history.session)

    def _ended(self) -> list[History]:
        return [history for history in self._by_session.values() if history.ended]

    def _drop(self, session: str) -> None:
        self._by_session.pop(session).discard()

    def _hear(self, event: Message) -> None:
        for session in self._by_session if event.session is None else [event.session]:
            if history := self._by_session.get(session):
                history.add_event(event)

    def _grew(self, size: int) -> None:
        """Keep all tracks within their limit, at the cost of the largest. They are summed once a MiB."""
        self._grown_bytes += size
        if self._grown_bytes >= limits.MIB:
            self._grown_bytes = 0
            tracks = [track for history in self._by_session.values() for track in history.tracks.values()]
            while sum(track.size for track in tracks) > limits.REWINDS_BYTES - limits.MIB:
                max(tracks, key=lambda track: track.size).make_room()
