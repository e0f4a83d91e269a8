"""The Unix socket: JSON Lines in, replies or a stream out."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
import trio
from msgspec import Raw

from ..settings.places import private_folder
from ..settings.sockets import address_of, has_departed, peer_uid
from ..wire import limits, replies
from ..wire.errors import CapdError
from ..wire.requests import Follow, Request, parse_request, request_id
from ..wire.steps import Step, admit
from .batch import run_batch
from .core import Core
from .following import follow
from .history import Filter
from .pins import Caller

_RECEIVE_BYTES = 1 << 18
_WORTH_A_THREAD = 1 << 20
_DEPARTURE_CHECK_SECONDS = 0.1

_log = logging.getLogger(__name__)


@contextmanager
def listening(path: Path) -> Iterator[socket.socket]:
    """Call this with the spool locked: that is what makes it safe to remove a stale socket."""
    private_folder(path.parent)
    with socket.socket(socket.AF_UNIX) as listener, address_of(path) as address:
        if path.is_socket():
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(address) == 0:
                    raise CapdError("BUSY", f"another daemon is listening at {path}")
            path.unlink()
        listener.bind(address)
        try:
            path.chmod(0o600)
            listener.listen(limits.CONNECTIONS)
            listener.setblocking(False)
            yield listener
        finally:
            path.unlink(missing_ok=True)


class Server:
    def __init__(self, core: Core) -> None:
        self.connections = 0
        self._core = core
        self._busy: dict[socket.socket, trio.CancelScope] = {}

    async def serve(self, listener: socket.socket) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._cancel_for_the_departed)
            while True:
                await trio.lowlevel.wait_readable(listener)
                try:
                    nursery.start_soon(self._attend, listener.accept()[0])
                except OSError:
                    await trio.sleep(_DEPARTURE_CHECK_SECONDS)  # out of descriptors, for now

    async def _cancel_for_the_departed(self) -> None:
        while True:
            await trio.sleep(_DEPARTURE_CHECK_SECONDS)
            for peer, scope in self._busy.items():
                if has_departed(peer):
                    scope.cancel()

    async def _attend(self, peer: socket.socket) -> None:
        caller = Caller()
        self.connections += 1
        try:
            with peer, trio.CancelScope() as self._busy[peer], suppress(trio.BrokenResourceError):
                stream = trio.SocketStream(trio.socket.from_stdlib_socket(peer))
                if peer_uid(peer) != os.getuid():
                    return
                if self.connections > limits.CONNECTIONS:
                    refusal = CapdError("TOO_LARGE", f"the limit is {limits.CONNECTIONS:,} connections")
                    await stream.send_all(replies.failure(Raw(), refusal, self._core.spool.cursor()))
                    return
                lines = _RequestLines(stream)
                while (line := await lines.next()) is not None:
                    await self._answer(stream, caller, line)
        except Exception:
            _log.exception("a connection failed")
        finally:
            del self._busy[peer]
            self.connections -= 1
            self._core.nursery.start_soon(self._core.caller_left, caller)

    async def _answer(self, stream: trio.SocketStream, caller: Caller, line: bytes | CapdError) -> None:
        try:
            if isinstance(line, CapdError):
                raise line
            large = len(line) > _WORTH_A_THREAD
            request, steps = await trio.to_thread.run_sync(_admit, line) if large else _admit(line)
            if request.follow is not None:
                await self._stream(stream, request, request.follow)
            reply = await run_batch(self._core, caller, request, steps, len(line))
        except CapdError as error:
            reply = replies.failure(
                request_id(line) if isinstance(line, bytes) else Raw(), error, self._core.spool.cursor()
            )
        await stream.send_all(reply)

    async def _stream(self, stream: trio.SocketStream, request: Request, wanted: Follow) -> None:
        spool = self._core.spool
        after = spool.last_seq if wanted.replay_from is None else spool.position(wanted.replay_from)
        greeting = {"id": request.id} if len(request.id) else {}
        await stream.send_all(
            msgspec.json.encode({**greeting, "status": "success", "cursor": spool.cursor(after)}) + b"\n"
        )
        await follow(self._core.journal, after, Filter(wanted.events, wanted.session), stream.send_all)


def _admit(line: bytes) -> tuple[Request, list[Step]]:
    request = parse_request(line)
    return request, admit(request.operations or [])


class _RequestLines:
    """A connection's lines. One that is too long gives an error at once, and the rest of it is dropped."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream = stream
        self._buffer = bytearray()
        self._dropping = False

    async def next(self) -> bytes | CapdError | None:
        searched = 0
        while True:
            end = self._buffer.find(b"\n", searched)
            length = len(self._buffer) if end < 0 else end
            if self._dropping:
                del self._buffer[: length + 1]
                self._dropping = end < 0
            elif length > limits.REQUEST_BYTES:
                self._dropping = True
                return CapdError(
                    "TOO_LARGE", f"the request is past the limit of {limits.REQUEST_BYTES >> 20} MiB"
                )
            elif end >= 0:
                line = bytes(memoryview(self._buffer)[:end])
                del self._buffer[: end + 1]
                return line
            if end < 0:
                searched = len(self._buffer)
                chunk = await self._stream.receive_some(_RECEIVE_BYTES)
                if not chunk and not self._buffer:
                    return None
                self._buffer += chunk or b"\n"  # the last line needs no newline
            else:
                searched = 0
