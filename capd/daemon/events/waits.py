"""A batch's waits for events.

When a batch is admitted, it arms one bounded tap for each method that it will wait for. So a wait cannot
miss an event that came before its turn, and does not depend on the spool.
"""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import msgspec
from msgspec import Raw

from ...browser.connection import Message
from ...common.waiting import Signal, on_timeout
from ...page.tabs.tab import Tab
from ...spool import Gap
from ...wire import references
from ...wire.errors import CapdError
from ...wire.operations.control import Wait
from ...wire.remedies import MORE_TIME, Remedy
from ...wire.steps import Step
from . import spool_reading
from .hub import EventHub, as_line

Test = Callable[[Message], bool]

_TAP_BYTES = 8 << 20
_EVENT_OVERHEAD = 300
_MOST_PATTERNS = 16  # with more, trying each on every event costs more than keeping the event


def is_subset(pattern: Any, value: Any) -> bool:
    """An object matches by its keys, a list when each of its items matches some item, the rest by value."""
    if isinstance(pattern, dict):
        return isinstance(value, dict) and all(
            k in value and is_subset(v, value[k]) for k, v in pattern.items()
        )
    if isinstance(pattern, list):
        return isinstance(value, list) and all(any(is_subset(p, item) for item in value) for p in pattern)
    return bool(pattern == value) and isinstance(pattern, bool) == isinstance(value, bool)


def _matches(wait: Wait, session: str, event: Message) -> bool:
    if wait.session_id is not None:
        if event.session_id != wait.session_id:
            return False
    elif event.session != session and (event.session, event.session_id) != (None, None):
        return False  # the browser's own events are everybody's
    return not wait.match or is_subset(wait.match, event.decoded())


class _Tap:
    """Keeps the latest events of one method, each with the index of the operation that was running."""

    def __init__(self, wanted: Test, turn: Callable[[], int]) -> None:
        self.lost_during = -1
        self._wanted, self._turn = wanted, turn
        self._events: deque[tuple[int, Message]] = deque()
        self._bytes = 0
        self._awaited: Test | None = None
        self._caught: Message | None = None
        self._arrived = Signal()

    def __call__(self, event: Message) -> None:
        if self._awaited and self._awaited(event):  # before a flood can push it out
            self._awaited, self._caught = None, event
            self._arrived.fire()
        elif self._wanted(event):
            self._events.append((self._turn(), event))
            self._bytes += len(event.params) + _EVENT_OVERHEAD
            while self._bytes > _TAP_BYTES and len(self._events) > 1:
                self.lost_during = self._events[0][0]
                self._remove(0)

    async def take(self, since: int, satisfies: Test, source: Tab | None) -> Message | None:
        for index, (turn, event) in enumerate(self._events):
            if turn >= since and satisfies(event):
                self._remove(index)
                return event
        if source and source.end_error:
            return None
        self._awaited, self._caught = satisfies, None
        with source.ended.interrupting() if source else nullcontext():
            await self._arrived.wait()
        return self._caught

    def _remove(self, index: int) -> None:
        self._bytes -= len(self._events[index][1].params) + _EVENT_OVERHEAD
        del self._events[index]


class Waits:
    def __init__(self, events: EventHub, session: str, steps: list[Step]) -> None:
        self._events, self._session, self._steps = events, session, steps
        self._turn = self._latest_open = 0
        self._turns: dict[str, int] = {}
        self._taps: dict[str, _Tap] = {}
        self._used: set[int] = set()

    @contextmanager
    def armed(self) -> Iterator[None]:
        by_method: dict[str, list[Step]] = {}
        for step in self._steps:
            if step.event:
                by_method.setdefault(step.event, []).append(step)
        with ExitStack() as listening:
            for method, steps in by_method.items():
                self._taps[method] = _Tap(self._prefilter(steps), lambda: self._turn)
                listening.enter_context(self._events.listening(method, self._taps[method]))
            yield

    def begin(self, index: int) -> None:
        self._turn, step = index, self._steps[index]
        if step.label is not None:
            self._turns[step.label] = index
        if step.kind == "open":
            self._latest_open = index

    async def for_event(self, wait: Wait, source: Tab | None) -> dict[str, object] | None:
        """The event's line, or None if its `source` died first."""
        assert wait.event is not None
        tap, lost, scanned = self._taps[wait.event], False, 0
        since = self._turns[wait.after] if wait.after else self._latest_open

        def satisfies(event: Message) -> bool:
            is_new = not event.seq or (event.seq > scanned and event.seq not in self._used)
            return is_new and _matches(wait, self._session, event)

        def notes() -> dict[str, bool]:
            return {"lost": True} if lost or tap.lost_during >= since else {}

        event = None
        with on_timeout(lambda: _timeout(wait, **notes())):
            if wait.replay_from is not None:
                event, lost, scanned = await self._look_back(wait, satisfies)
                since, tap.lost_during = 0, -1  # the spool has answered for all until now
            event = event or await tap.take(since, satisfies, source)
        if event is None:
            return None
        self._used.add(event.seq)
        return as_line(event) | notes()

    async def _look_back(self, wait: Wait, satisfies: Test) -> tuple[Message | None, bool, int]:
        assert wait.event is not None and wait.replay_from is not None
        found: list[Message] = []
        gaps: list[Gap] = []

        def take(entry: bytes | Gap) -> bool:
            if isinstance(entry, Gap):
                gaps.append(entry)
            elif satisfies(event := spool_reading.decode_event(entry)):
                found.append(event)
            return bool(found)

        spool = self._events.spool
        scanned = await spool_reading.scan(
            spool, spool.position(wait.replay_from), spool_reading.Filter([wait.event], None), take
        )
        return (found[0] if found else None), bool(gaps), scanned

    def _prefilter(self, steps: list[Step]) -> Test:
        """Keep out of the tap what none of these waits could want, as far as that is known yet."""
        waits = [step.ready if isinstance(step.ready, Wait) else _known_part(step) for step in steps]
        if len(waits) > _MOST_PATTERNS or None in waits:
            return lambda _: True
        return lambda event: any(wait and _matches(wait, self._session, event) for wait in waits)


def _known_part(step: Step) -> Wait | None:
    """A wait that has references, without them."""
    if "sessionId" in step.fields:
        return None
    match = references.replace(step.fields.get("match", Raw(b"{}")), lambda _: references.OMIT)
    known = None if match is references.OMIT else msgspec.json.decode(msgspec.json.encode(match))
    return Wait(event=step.event, match=known)


def _timeout(wait: Wait, **notes: bool) -> CapdError:
    message = (
        f"no {wait.event}{' that fits `match`' if wait.match else ''} came within {wait.timeout_ms:g} ms"
    )
    if notes:
        return CapdError("TIMEOUT", f"{message}, but it may have been among events that are gone", **notes)
    return CapdError("TIMEOUT", message, Remedy("domains", "check that its domain is in {}"), MORE_TIME)
