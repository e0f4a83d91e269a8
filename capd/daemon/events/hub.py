"""The one door for events: each is stamped, spooled, and offered to the waits that are armed for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec
from msgspec import Raw, Struct

from ...browser.connection import Message
from ...common.listeners import Listeners
from ...common.waiting import Signal
from ...spool import Spool


class _Line(Struct, rename="camel", gc=False):
    """An event's line, but for the `seq` that the spool puts in front."""

    time: float
    session: str | None
    session_id: str | None
    method: str
    params: Raw


_encode = msgspec.json.Encoder().encode


def as_line(event: Message) -> dict[str, object]:
    line = _Line(event.time, event.session, event.session_id, event.method, event.params)
    return {"seq": event.seq or None, **msgspec.json.decode(_encode(line), type=dict[str, Raw])}


class EventHub:
    def __init__(self, spool: Spool) -> None:
        self.spool = spool
        self.moved = Signal()
        self._listeners: dict[str, Listeners[Message]] = {}

    @contextmanager
    def listening(self, method: str, listener: Callable[[Message], object]) -> Iterator[None]:
        """Hear one method's events, from every session, for the length of the block."""
        listeners = self._listeners.setdefault(method, Listeners())
        try:
            with listeners.listening(listener):
                yield
        finally:
            if not listeners:
                del self._listeners[method]

    def record(self, events: list[Message]) -> None:
        now = round(time.time(), 6)
        if kept := [event for event in events if not event.muted]:
            tails = [
                b"%b\n" % _encode(_Line(now, e.session, e.session_id, e.method, e.params))[1:] for e in kept
            ]
            for seq, event in enumerate(kept, self.spool.append(tails)):
                event.seq = seq
            self.moved.fire()
        for event in events:
            event.time = now
            if event.method in self._listeners:
                self._listeners[event.method].notify(event)

    def announce(self, news: str, session: str | None = None, /, **params: object) -> None:
        """Record the daemon's own news, as the event `capd.NEWS`."""
        self.record([Message(f"capd.{news}", Raw(_encode(params)), session=session)])
