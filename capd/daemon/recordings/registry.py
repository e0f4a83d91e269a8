"""The recordings. Each runs as a task of the daemon's, so no client's leaving or timeout can cut it short."""

import logging
from collections.abc import Hashable
from dataclasses import dataclass, field

import trio

from ...capture.control import Control, Record
from ...common.waiting import on_timeout
from ...wire import Json, limits
from ...wire.errors import CapdError, fresh
from ..events.hub import EventHub

# A trace whose client has been gone for this long gives way to another.
ABANDONED_SECONDS = 600

_log = logging.getLogger(__name__)


@dataclass
class _Recording:
    session: str
    kind: str
    caller: Hashable
    control: Control = field(default_factory=Control)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    over: trio.Event = field(default_factory=trio.Event)
    outcome: Json | CapdError = field(default_factory=lambda: CapdError("CAPTURE_FAILED", "it was cancelled"))
    caller_left_at: float | None = None

    def result(self) -> Json:
        if isinstance(self.outcome, CapdError):
            raise fresh(self.outcome)
        return self.outcome

    def is_abandoned(self) -> bool:
        left_at = self.caller_left_at
        return left_at is not None and trio.current_time() - left_at > ABANDONED_SECONDS


class Recordings:
    def __init__(self, nursery: trio.Nursery, events: EventHub) -> None:
        self._nursery, self._events = nursery, events
        self._running: dict[tuple[str, str], _Recording] = {}
        self._unclaimed: dict[tuple[str, str], _Recording] = {}  # over, but no `.stop` has been told

    def describe(self) -> list[Json]:
        return [
            {
                "session": each.session,
                "kind": each.kind,
                **each.control.facts,
                "finishing": each.control.stopping.is_set(),
            }
            for each in self._running.values()
        ]

    def has_any(self, session: str) -> bool:
        return any(each.session == session for each in self._running.values())

    async def start(self, session: str, kind: str, caller: Hashable, record: Record) -> Json:
        await self._make_room(session, kind)
        self._unclaimed.pop((session, kind), None)
        recording = self._running[session, kind] = _Recording(session, kind, caller)
        self._nursery.start_soon(self._run, recording, record)
        try:
            await recording.control.begun.wait()
        except trio.Cancelled:
            recording.scope.cancel()
            raise
        return recording.control.facts or recording.result()

    async def stop(self, session: str, kind: str) -> Json:
        key = session, kind
        if not (recording := self._running.get(key) or self._unclaimed.get(key)):
            others = [each.session for each in self._running.values() if each.kind == kind]
            hint = f"session {others[0]!r} has one" if others else f"`{kind}.start` begins one"
            raise CapdError("NOT_FOUND", f"session {session!r} has no {kind} to stop; {hint}")
        recording.control.stopping.set()
        late = f"the {kind} has stopped, but is still being written; send `{kind}.stop` again to wait for it"
        with on_timeout(lambda: CapdError("TIMEOUT", late)):
            await recording.over.wait()
        if self._unclaimed.get(key) is recording:
            del self._unclaimed[key]
        return recording.result()

    async def finish(self, session: str | None = None) -> None:
        """Finish one session's recordings, or everybody's."""
        chosen = [each for each in self._running.values() if session in (None, each.session)]
        for recording in chosen:
            recording.control.stopping.set()
        for recording in chosen:
            await recording.over.wait()

    def caller_left(self, caller: Hashable) -> None:
        for recording in self._running.values():
            if recording.caller is caller:
                recording.caller_left_at = trio.current_time()

    async def _make_room(self, session: str, kind: str) -> None:
        """Wait for a rival to end, or raise BUSY. A session has one of a kind, the browser one trace."""
        while rival := next(
            (
                r
                for r in self._running.values()
                if r.kind == kind and (kind == "trace" or r.session == session)
            ),
            None,
        ):
            if rival.session != session and rival.is_abandoned():
                rival.control.stopping.set()
            if not (rival.control.stopping.is_set() or rival.scope.cancel_called):
                place = "".join(f" to {value}" for value in rival.control.facts.values())
                raise CapdError(
                    "BUSY",
                    f"session {rival.session!r} is already recording a {kind}{place}; "
                    f"`{kind}.stop` in that session ends it",
                )
            await rival.over.wait()

    async def _run(self, recording: _Recording, record: Record) -> None:
        key = recording.session, recording.kind
        try:
            with recording.scope:
                recording.outcome = await record(recording.control)
        except CapdError as error:
            recording.outcome = fresh(error)
        except Exception as error:
            _log.exception("a %s failed", recording.kind)
            recording.outcome = CapdError(
                "INTERNAL", f"a fault in capd, which the daemon's log shows: {error!r}"
            )
        finally:
            del self._running[key]
            recording.over.set()
            recording.control.begun.set()  # wakes a `start` that is still waiting
        if recording.control.facts:
            self._unclaimed[key] = recording
            if len(self._unclaimed) > limits.SESSIONS:
                del self._unclaimed[next(iter(self._unclaimed))]
            if not recording.kind.startswith("job."):  # its result is for its job alone, and may be huge
                self._announce(recording)

    def _announce(self, recording: _Recording) -> None:
        outcome = recording.outcome
        if isinstance(outcome, CapdError):
            outcome = {"code": outcome.code, "error": outcome.message, **outcome.details}
        self._events.announce("recordingEnded", recording.session, kind=recording.kind, **outcome)
