"""The Unix socket: JSON Lines in, replies or a stream out."""

import logging
import os
import socket
from contextlib import suppress

import msgspec
import trio
from msgspec import Raw

from ...capture.permissions import client_pid
from ...common.waiting import Signal
from ...settings.sockets import has_departed, peer_pid, peer_uid
from ...wire import limits, replies
from ...wire.errors import CapdError
from ...wire.requests import Follow, Request, parse_request, request_id
from ...wire.steps import Step, admit
from ..batch import run_batch
from ..callers import Caller
from ..core import Core
from ..events.spool_reading import Filter
from .following import Followers
from .listener import Listener
from .peer import Peer

_LINGER_SECONDS = 1
_WORTH_A_THREAD = 1 << 20
_DEPARTURE_CHECK_SECONDS = 0.1

_log = logging.getLogger(__name__)


class Server:
    def __init__(self, core: Core, listener: Listener) -> None:
        self._core, self._listener = core, listener
        self._followers = Followers(core.events)
        self._peers: set[Peer] = set()
        self._answering: dict[Peer, trio.CancelScope] = {}
        self._began_answering = Signal()
        self._accepting = trio.CancelScope()
        self._last_departure = trio.current_time()

    async def serve(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch_for_departures)
            with self._accepting:
                while True:
                    try:
                        nursery.start_soon(self._attend, await self._listener.accept())
                    except OSError:
                        await trio.sleep(_DEPARTURE_CHECK_SECONDS)  # out of descriptors, for now
            self._listener.socket.close()

    def stop_receiving(self) -> None:
        """Take no more requests, but let those under way finish. New clients wait for the next daemon."""
        if not self._accepting.cancel_called:
            self._accepting.cancel()
            for stream in (self._listener.socket, *(peer.stream for peer in self._peers)):
                with suppress(OSError):
                    stream.shutdown(socket.SHUT_RD)

    @property
    def has_clients(self) -> bool:
        return bool(self._peers)

    def seconds_unattended(self) -> float:
        return 0 if self._peers else trio.current_time() - self._last_departure

    async def _watch_for_departures(self) -> None:
        while True:
            await self._began_answering.until(lambda: self._answering)
            await trio.sleep(_DEPARTURE_CHECK_SECONDS)
            self._cancel_for_the_departed()

    def _cancel_for_the_departed(self) -> None:
        """Cancel the batches of clients that have left. One that only half-closes still wants its reply."""
        for peer, scope in self._answering.items():
            if has_departed(peer.stream):
                scope.cancel()

    async def _attend(self, stream: socket.socket) -> None:
        try:
            with stream, suppress(ConnectionError):
                if peer_uid(stream) != os.getuid():
                    return
                if len(self._peers) < limits.CONNECTIONS:
                    await self._converse(Peer(stream))
                else:
                    await self._turn_away(Peer(stream))
        except Exception:
            _log.exception("a connection failed")

    async def _turn_away(self, peer: Peer) -> None:
        refusal = CapdError("TOO_LARGE", f"the limit is {limits.CONNECTIONS:,} connections")
        await peer.send(replies.failure(Raw(), refusal, self._core.spool.cursor()))
        with trio.move_on_after(_LINGER_SECONDS):  # or its request would hit a closed socket, unexplained
            await peer.next_line()

    async def _converse(self, peer: Peer) -> None:
        caller = Caller()
        client_pid.set(peer_pid(peer.stream))
        self._peers.add(peer)
        try:
            with trio.CancelScope() as scope:
                while (line := await peer.next_line()) is not None:
                    self._cancel_for_the_departed()  # or this request could let an abandoned action go on
                    self._answering[peer] = scope
                    self._began_answering.fire()
                    await self._answer(peer, caller, line)
                    del self._answering[peer], line
        finally:
            self._answering.pop(peer, None)
            self._peers.remove(peer)
            self._last_departure = trio.current_time()
            self._core.nursery.start_soon(self._core.caller_left, caller)

    async def _answer(self, peer: Peer, caller: Caller, line: bytes | CapdError) -> None:
        try:
            if isinstance(line, CapdError):
                raise line
            large = len(line) > _WORTH_A_THREAD
            request, steps = await trio.to_thread.run_sync(_admit, line) if large else _admit(line)
            if request.follow is not None:
                await self._stream(peer, request, request.follow)
            reply = await run_batch(self._core, caller, request, steps, len(line))
        except CapdError as error:
            identity = request_id(line) if isinstance(line, bytes) else Raw()
            reply = replies.failure(identity, error, self._core.spool.cursor())
        if self._core.shutdown_asked.is_set():
            self.stop_receiving()  # before the reply, so that the client's next batch goes to a new daemon
        await peer.send(reply)

    async def _stream(self, peer: Peer, request: Request, wanted: Follow) -> None:
        spool = self._core.spool
        after = spool.last_seq if wanted.replay_from is None else spool.position(wanted.replay_from)
        greeting = {"id": request.id} if len(request.id) else {}
        await peer.send(
            msgspec.json.encode({**greeting, "status": "success", "cursor": spool.cursor(after)}) + b"\n"
        )
        await self._followers.follow(
            after, Filter(wanted.events, wanted.session), peer.send, with_cursors=wanted.cursors
        )


def _admit(line: bytes) -> tuple[Request, list[Step]]:
    request = parse_request(line)
    return request, admit(request.operations or [])
