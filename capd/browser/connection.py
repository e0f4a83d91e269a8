"""The CDP connection: commands out, replies and events in.

The reader never waits for anyone. For each read it runs one synchronous function that decodes only the
envelopes, has the events recorded in one go, and then hands each message to whoever it is for.
"""

import logging
from collections.abc import Callable
from itertools import count
from typing import Any, Protocol
from weakref import WeakValueDictionary

import msgspec
import trio
from msgspec import Raw, Struct

from ..common.listeners import Listeners
from ..wire import Json
from ..wire.errors import CapdError
from .refusals import refusal
from .surrogates import without_lone_surrogates

_log = logging.getLogger(__name__)


class Transport(Protocol):
    def send(self, message: bytes) -> None:
        """Queue a message. Never blocks, so a cancelled caller cannot leave half of one behind."""

    async def receive(self) -> list[bytes]:
        """The next whole messages. Raises trio.EndOfChannel when the browser is gone."""


class _Failure(Struct):
    code: int = 0
    message: str = ""
    data: Any = None


class Message(Struct, rename="camel", gc=False):
    """An event (it has a `method`) or a reply (it has an `id`)."""

    method: str = ""
    params: Raw = Raw(b"{}")
    session_id: str | None = None
    id: int = 0
    result: Raw = Raw(b"{}")
    error: _Failure | None = None
    # What capd adds to an event. One that is `muted` is not spooled, and keeps a `seq` of 0.
    session: str | None = None
    muted: bool = False
    time: float = 0
    seq: int = 0

    def decoded(self) -> Json:
        params: Json = msgspec.json.decode(self.params)
        return params


Recorder = Callable[[list[Message]], None]

_decode = msgspec.json.Decoder(Message).decode
_encode = msgspec.json.Encoder().encode
_NO_SUCH_SESSION = -32001
_NO_SUCH_METHOD = -32601


def _decode_repairing(data: bytes) -> Message:
    try:
        return _decode(data)
    except msgspec.DecodeError:
        return _decode(without_lone_surrogates(data))


class Call:
    """A command that has been sent. Several may be under way before the first is awaited."""

    def __init__(self, method: str, session_id: str | None) -> None:
        self.method = method
        self.session_id = session_id
        self._answered = trio.Event()
        self._outcome: Raw | CapdError

    def settle(self, outcome: Raw | CapdError) -> None:
        self._outcome = outcome
        self._answered.set()

    @property
    def succeeded(self) -> bool:
        """Whether it has been answered by now, and not refused."""
        return self._answered.is_set() and not isinstance(self._outcome, CapdError)

    async def raw(self) -> Raw:
        await self._answered.wait()
        if isinstance(self._outcome, CapdError):
            raise self._outcome
        return self._outcome

    async def result(self) -> Json:
        result: Json = msgspec.json.decode(await self.raw())
        return result


class Channel:
    """One CDP session. Its events are recorded under `session`, unless the channel is `private`."""

    def __init__(self, connection: "Connection", session_id: str | None) -> None:
        self.connection = connection
        self.id = session_id
        self.session: str | None = None
        self.frame_id: str | None = None  # of the page or frame that it is attached to
        self.private = False
        self.client_intercepts = False  # a client sent `Fetch.enable`, and answers what that pauses
        self.muted_domains: set[str] = set()
        self.listeners = Listeners[Message]()
        # capd's own world in each frame, if somebody forgets them when their documents go.
        self.worlds: dict[str | None, Any] | None = None

    def send(self, method: str, /, **params: Any) -> Call:
        return self.connection.send(method, params, self.id)

    async def call(self, method: str, /, **params: Any) -> Json:
        return await self.send(method, **params).result()

    def post(self, method: str, /, **params: Any) -> None:
        """Send a command whose answer, or failure, does not matter."""
        self.connection.post(method, params, self.id)


class Connection:
    def __init__(self, transport: Transport, record: Recorder) -> None:
        self.record = record
        self.root = Channel(self, None)
        self.channels: dict[str | None, Channel] = {None: self.root}
        self.closed = False
        self.runs_slid_windows: bool | None = None  # whether a window that is nearly off screen gets frames
        self.audio_service_turn = trio.Lock()  # or one recording would resume it during another's stop
        self._transport = transport
        self._ids = count(1)
        # Weak, so that a call is forgotten once its caller has given up: Chrome may never answer it.
        self._calls = WeakValueDictionary[int, Call]()

    def channel(self, session_id: str, *, session: str | None = None, private: bool = False) -> Channel:
        """Start routing a CDP session's events. That ends when Chrome detaches it."""
        channel = self.channels[session_id] = Channel(self, session_id)
        channel.session, channel.private = session, private
        return channel

    def post(self, method: str, params: Json | Raw, session_id: str | None) -> int:
        command = {"id": (number := next(self._ids)), "method": method, "params": params}
        if session_id is not None:
            command["sessionId"] = session_id
        if not self.closed:
            self._transport.send(_encode(command))
        return number

    def send(self, method: str, params: Json | Raw, session_id: str | None) -> Call:
        call = Call(method, session_id)
        if self.closed:
            call.settle(_exited(method))
        else:
            self._calls[self.post(method, params, session_id)] = call
        return call

    async def read(self) -> None:
        """Deliver replies and events until the browser is gone."""
        try:
            while True:
                self._deliver(await self._transport.receive())
        except trio.EndOfChannel:
            pass
        finally:
            self.closed = True
            for call in self._calls.values():
                call.settle(_exited(call.method))
            self._calls.clear()

    def _deliver(self, batch: list[bytes]) -> None:
        messages, events = [], []
        for data in batch:
            try:
                message = _decode_repairing(data)
            except (ValueError, RecursionError):
                _log.exception("dropped a message of %d bytes that does not parse", len(data))
                continue
            messages.append(message)
            if not message.method:
                continue
            if channel := self.channels.get(message.session_id):
                if channel.private:
                    continue
                message.session = channel.session
                message.muted = message.method.partition(".")[0] in channel.muted_domains
            events.append(message)
        if events:
            self.record(events)
        for message in messages:
            if message.method:
                self._dispatch(message)
            elif call := self._calls.pop(message.id, None):
                call.settle(_refusal(call, message.error) if message.error else message.result)

    def _dispatch(self, event: Message) -> None:
        if channel := self.channels.get(event.session_id):
            channel.listeners.notify(event)
        # Chrome never answers a call that was pending on a target when it went.
        if event.method == "Inspector.targetCrashed":
            self._abandon(event.session_id, "crashed")
        elif event.method == "Target.detachedFromTarget":
            session_id = event.decoded()["sessionId"]
            self.channels.pop(session_id, None)
            self._abandon(session_id, "was closed")

    def _abandon(self, session_id: str | None, how: str) -> None:
        for number, call in list(self._calls.items()):
            if call.session_id == session_id:
                del self._calls[number]
                call.settle(CapdError("TARGET_GONE", f"the target {how} before it answered {call.method}"))


def _exited(method: str) -> CapdError:
    return CapdError("CHROME_EXITED", f"Chrome went away before it answered {method}")


def _refusal(call: Call, failure: _Failure) -> CapdError:
    message = f"{call.method}: {failure.message}" + (f" ({failure.data})" if failure.data else "")
    if failure.code == _NO_SUCH_METHOD and call.session_id is None:
        message += "; a page's method needs the `sessionId` that `open` returns"
    gone = failure.code == _NO_SUCH_SESSION or failure.message == "Target crashed"
    return CapdError("TARGET_GONE", message) if gone else refusal(message)
