"""The dashboard's WebSockets: the list's rows, plain events, and the live view.

Each sends a message only when the viewer has answered the last. Nothing queues up for a slow viewer: its
cursor falls behind, and its cast is stopped.
"""

import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from ..capture.video.cast import casting
from ..capture.video.pacing import Frame
from ..daemon.core import Core
from ..daemon.events.spool_reading import Filter, decode_head
from ..daemon.socket.following import Followers
from ..page.network.exchanges import Exchange
from ..page.tabs.tab import Tab
from ..wire.errors import CapdError
from .listing import Listing, Search

_RECENT_EVENTS = 1_000
_MESSAGE_SECONDS = 0.1
_PATIENCE_SECONDS = 0.3
_CAST: dict[str, Any] = {
    "format": "jpeg",
    "quality": 70,
    "maxWidth": 1600,
    "maxHeight": 1600,
    "maxFramesInFlight": 2,
}
# Hypercorn shuts a socket that the viewer has left without taking its turn to send.
_LEAVING = WebSocketDisconnect, trio.BusyResourceError


class _Viewer:
    def __init__(self, socket: WebSocket) -> None:
        self.is_slow = False
        self._socket = socket
        self._answered = trio.Event()
        self._sent_at = 0.0

    async def listen(self) -> None:
        """Returns when the viewer has left."""
        while (await self._socket.receive())["type"] != "websocket.disconnect":
            self.is_slow = trio.current_time() - self._sent_at > _PATIENCE_SECONDS
            self._answered.set()

    async def send(self, message: str | bytes) -> None:
        self._answered, self._sent_at = trio.Event(), trio.current_time()
        with suppress(*_LEAVING):  # `listen` is about to learn of it
            await self._socket.send(
                {"type": "websocket.send", "text" if isinstance(message, str) else "bytes": message}
            )

    async def ready(self) -> None:
        await self._answered.wait()
        await trio.sleep_until(self._sent_at + _MESSAGE_SECONDS)


async def events(core: Core, socket: WebSocket) -> None:
    """Lines as a follower on the Unix socket gets them, the first being the cursor that they come after."""
    query, spool = socket.query_params, core.spool
    async with _viewer(core, socket) as viewer:

        async def show_lines(lines: bytes) -> None:
            if lines:
                await viewer.send(lines.decode(errors="replace"))
                await viewer.ready()

        try:
            recent = max(spool.last_seq - _RECENT_EVENTS, spool.usage().first_seq - 1)
            after = spool.position(query["from"]) if query.get("from") else recent
        except CapdError as error:
            await show_lines(msgspec.json.encode({"error": error.message}))
            return
        await show_lines(msgspec.json.encode({"cursor": spool.cursor(after)}))
        wanted = Filter(query.get("events", "").split() or None, query.get("session") or None)
        await Followers(core.events).follow(after, wanted, show_lines)


async def rows(core: Core, socket: WebSocket) -> None:
    """Send the latest page of rows, or all after the cursor `from`, and then each new one."""
    query, spool = socket.query_params, core.spool
    listing = Listing(search := Search(query))

    def find_request(session: str, request_id: str) -> Exchange | None:
        tab = core.sessions.last_tab(session)
        return tab.group.find_request(request_id) if tab else None

    async with _viewer(core, socket) as viewer:

        async def show(**message: object) -> None:
            await viewer.send(msgspec.json.encode(message).decode())
            await viewer.ready()

        async def show_lines(block: bytes) -> None:
            if block.startswith(b'{"gap"'):
                gap = msgspec.json.decode(block)["gap"]
                await show(gap=gap, cursor=spool.cursor(gap["to"]))
            elif block.startswith(b'{"cursor"'):
                await show(**msgspec.json.decode(block))
            elif lines := block.splitlines():
                listing.take_lines(lines, find_request)
                if found := listing.drain():
                    await show(rows=found, cursor=spool.cursor(decode_head(lines[-1]).seq))

        try:
            after = spool.position(query["from"]) if query.get("from") else spool.last_seq
        except CapdError as error:
            await show(error=error.message)
            return
        if query.get("from"):
            await show(cursor=spool.cursor(after))
        else:
            earlier = await listing.read_page(spool, after + 1)
            await show(rows=listing.drain(), earlier=earlier, cursor=spool.cursor(after))
        await listing.resume(spool, after)
        await Followers(core.events).follow(after, search.in_session, show_lines)


async def live(core: Core, socket: WebSocket) -> None:
    """JPEG frames of a session's tab, until that ends. Watching never opens a session."""
    async with _viewer(core, socket) as viewer:
        if tab := core.sessions.live_tab(socket.query_params.get("session", "")):
            # The viewer connects again, and so gets the popup that has been selected.
            with (
                trio.CancelScope() as selection,
                tab.group.selected.listening(lambda _: selection.cancel()),
                suppress(CapdError),
            ):
                await _cast(tab, viewer)


async def _cast(tab: Tab, viewer: _Viewer) -> None:
    """Chrome copies every frame even for a cast that waits for an ack, so none waits for long."""
    shown = b""

    async def show(frame: Frame) -> None:
        nonlocal shown
        if frame.data != shown:
            await viewer.send(shown := frame.data)
            cast.relative_deadline = 0 if viewer.is_slow else _PATIENCE_SECONDS
            await viewer.ready()
            cast.relative_deadline = math.inf

    while True:
        with trio.CancelScope() as cast:
            async with casting(tab, show, fps=1 / _MESSAGE_SECONDS, **_CAST):
                await trio.sleep_forever()
        await viewer.ready()


@asynccontextmanager
async def _viewer(core: Core, socket: WebSocket) -> AsyncIterator[_Viewer]:
    """The block ends if the viewer leaves."""

    async def end_on_leaving() -> None:
        await viewer.listen()
        nursery.cancel_scope.cancel()

    await socket.accept()
    viewer = _Viewer(socket)
    core.dashboard.viewers += 1
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(end_on_leaving)
            yield viewer
            with suppress(*_LEAVING):
                await socket.close()
            nursery.cancel_scope.cancel()
    finally:
        core.dashboard.viewers -= 1
