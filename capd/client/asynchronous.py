"""The client for asyncio and Trio."""

import socket as sockets
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from functools import partial
from math import inf
from typing import Any, Self, TypeVar

import anyio
import msgspec

from ..settings.places import find_places
from ..settings.sockets import has_departed
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.lines import Splitter
from ..wire.replies import checked, only_result
from ..wire.requests import request_line
from ..wire.wording import FrontEnd
from . import core, deadlines
from .blocking import explain_refusal
from .core import PathLike
from .identity import Identity
from .start import RETRY_SECONDS, connect, try_reconnect
from .typed import AsyncMethods

_STOP_SECONDS = 30

_Reached = TypeVar("_Reached", sockets.socket, sockets.socket | None)


class AsyncClient(AsyncMethods):
    """`Client` for asyncio and Trio, with the same arguments. Tasks that share one take turns.

    Cancelling a call cancels its batch in the daemon, and leaves the client's sessions as they are.
    """

    def __init__(
        self,
        socket: PathLike | None = None,
        *,
        session: str | None = None,
        name: str | None = None,
        start: bool = True,
        front_end: FrontEnd = "fields",
    ) -> None:
        self._places = find_places(socket)
        self._identity = Identity(front_end)
        self.session = self._identity.owner if session is None else session
        self._name, self._start = name, start
        self._socket: sockets.socket | None = None
        self._turn = anyio.Lock(fast_acquire=True)  # the wait for a reply lets other tasks run

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Disconnect, which ends its own tab and its ephemeral sessions. The daemon and Chrome stay."""
        self._disconnect()
        self._identity.leave()

    async def run(self, operations: Iterable[Mapping[str, Any]], *, session: str | None = None) -> Json:
        """Run a batch and return its reply. Raises CapdError if an operation fails."""
        batch = core.batch(operations, session or self.session, self._name)
        async with self._turn:
            request = self._identity.sign(batch)
            if self._identity.needs_anchor(request):
                self._identity.anchor(await self._connect())
            reply = await self._exchange(request)
            self._identity.learn(request, reply)
        if reply.get("code") == "BAD_REQUEST":
            reply = await anyio.to_thread.run_sync(
                explain_refusal, self._places, reply, abandon_on_cancel=True
            )
        return checked(reply)

    async def follow(
        self,
        replay_from: str | int | None = None,
        *,
        events: Iterable[str] | None = None,
        session: str | None = None,
    ) -> AsyncGenerator[Json, None]:
        """Yield events and gaps, each with its `cursor`, for ever: also across a restart of the daemon."""
        following = core.Following(replay_from, events, session)
        stream = await self._connect()
        while True:
            with stream, suppress(ConnectionError):
                await _send(stream, following.request(), deadlines.MARGIN_SECONDS)
                splitter = Splitter(b"\n")
                greeting, *lines = await _receive_lines(stream, splitter, deadlines.MARGIN_SECONDS)
                following.greeted(greeting)
                while True:
                    for item in following.items(lines):
                        yield item
                    lines = await _receive_lines(stream, splitter, inf)
            stream = await self._reconnect()

    async def _exchange(self, request: Json) -> Json:
        line, seconds = request_line(request), deadlines.reply_seconds(request)
        if self._socket is None or has_departed(self._socket):
            self._disconnect()
            self._socket = await self._connect()
        stream = self._socket
        try:
            await _send(stream, line, seconds)
            lines = await _receive_lines(stream, Splitter(b"\n"), seconds)
        except BaseException as error:
            self._disconnect()  # or the next batch would get this one's reply
            if isinstance(error, ConnectionError | anyio.ClosedResourceError):
                raise core.connection_lost() from None
            raise
        reply: Json = msgspec.json.decode(lines[0])
        return reply

    async def _connect(self) -> sockets.socket:
        return await _reach_in_thread(partial(connect, self._places, start=self._start))

    async def _reconnect(self) -> sockets.socket:
        attempt = partial(try_reconnect, self._places, start=self._start, lost_at=time.monotonic())
        while not (stream := await _reach_in_thread(attempt)):  # noqa: ASYNC110
            await anyio.sleep(RETRY_SECONDS)
        return stream

    def _disconnect(self) -> None:
        if self._socket is not None:
            anyio.notify_closing(self._socket)
            self._socket.close()
            self._socket = None

    async def _one(self, operation: Json) -> Json:
        return only_result(await self.run([operation]))

    @asynccontextmanager
    async def _recording(self, start: Json, stop: Json) -> AsyncIterator[Json]:
        result = await self._one(start)
        try:
            yield result
        except BaseException as error:
            if not deadlines.went_unanswered(error):
                with anyio.move_on_after(_STOP_SECONDS, shield=True), suppress(CapdError):
                    result.update(await self._one(stop))
            raise
        result.update(await self._one(stop))

    @asynccontextmanager
    async def _saving_on_failure(self, start: Json, save: Json) -> AsyncIterator[Json]:
        await self._one(start)
        result: Json = {}
        try:
            yield result
        except BaseException as error:
            with anyio.CancelScope(shield=True), core.saving_rewind(save, error, result) as explained:
                result.update(await self._one(explained))
            raise


async def _reach_in_thread(reach: Callable[[], _Reached]) -> _Reached:
    """Connect, which may start a daemon. A cancelled call does not wait for that, and leaks no socket."""
    reached = Future[_Reached]()

    def close_unwanted(_: object) -> None:
        if stream := reached.result():
            stream.close()

    try:
        await anyio.to_thread.run_sync(lambda: reached.set_result(reach()), abandon_on_cancel=True)
    except anyio.get_cancelled_exc_class():
        reached.add_done_callback(close_unwanted)
        raise
    if stream := reached.result():
        stream.setblocking(False)
    return stream


# A plain socket, because anyio's spends a turn of the scheduler on each call, even one that need not wait.
async def _send(stream: sockets.socket, data: bytes, seconds: float) -> None:
    unsent = memoryview(data)
    while unsent:
        try:
            unsent = unsent[stream.send(unsent) :]
        except BlockingIOError:
            with anyio.move_on_after(seconds) as waiting:
                await anyio.wait_writable(stream)
            if waiting.cancelled_caught:
                raise deadlines.no_answer(seconds) from None


async def _receive_lines(stream: sockets.socket, splitter: Splitter, seconds: float) -> list[bytes]:
    while True:
        with anyio.move_on_after(seconds):
            await anyio.wait_readable(stream)
        try:  # also after the deadline, since it may be this process that was suspended
            chunk = stream.recv(core.RECEIVE_BYTES)
        except BlockingIOError:
            raise deadlines.no_answer(seconds) from None
        if not chunk:
            raise ConnectionResetError
        if lines := splitter.feed(chunk):
            return lines
