"""The dashboard's two WebSockets: events, and the live view.

Each sends a message only when the viewer has answered the last. Nothing queues up for a slow viewer: its
cursor falls behind, and its cast stands still.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import msgspec
import trio
from starlette.websockets import WebSocket, WebSocketDisconnect

from ..capture.cast import casting
from ..daemon.core import Core
from ..daemon.following import Followers
from ..daemon.history import Filter
from ..wire.errors import CapdError

_RECENT_EVENTS = 1_000
_MESSAGE_SECONDS = 0.1
_CAST: dict[str, Any] = {
    "format": "jpeg",
    "quality": 70,
    "maxWidth": 1600,
    "maxHeight": 1600,
    "maxFramesInFlight": 2,
}


async def events(core: Core, socket: WebSocket) -> None:
    """Lines as a follower on the Unix socket gets them, the first being the cursor that they come after."""
    query, spool = socket.query_params, core.spool
    async with _viewer(core, socket) as show:

        async def show_lines(lines: bytes) -> None:
            if lines:
                await show(lines.decode(errors="replace"))

        try:
            recent = max(spool.last_seq - _RECENT_EVENTS, spool.usage().first_seq - 1)
            after = spool.position(query["from"]) if query.get("from") else recent
        except CapdError as error:
            await show_lines(msgspec.json.encode({"error": error.message}))
            return
        await show_lines(msgspec.json.encode({"cursor": spool.cursor(after)}))
        wanted = Filter(query.get("events", "").split() or None, query.get("session") or None)
        await Followers(core.journal).follow(after, wanted, show_lines)


async def live(core: Core, socket: WebSocket) -> None:
    """JPEG frames of a session's tab, until that ends. Watching never opens a session."""
    async with _viewer(core, socket) as show:
        if tab := core.sessions.live_tab(socket.query_params.get("session", "")):
            with suppress(CapdError):
                async with casting(tab, lambda frame: show(frame.data), fps=1 / _MESSAGE_SECONDS, **_CAST):
                    await trio.sleep_forever()


@asynccontextmanager
async def _viewer(core: Core, socket: WebSocket) -> AsyncIterator[Callable[[str | bytes], Awaitable[None]]]:
    """Gives a function that returns when the viewer is ready for more. The block ends if they leave."""
    answered = trio.Event()

    async def listen() -> None:
        while (await socket.receive())["type"] != "websocket.disconnect":
            answered.set()
        nursery.cancel_scope.cancel()

    async def show(message: str | bytes) -> None:
        nonlocal answered
        answered, not_before = trio.Event(), trio.current_time() + _MESSAGE_SECONDS
        with suppress(WebSocketDisconnect):  # `listen` is about to learn of it
            await (socket.send_text(message) if isinstance(message, str) else socket.send_bytes(message))
        await answered.wait()
        await trio.sleep_until(not_before)

    await socket.accept()
    core.dashboard.viewers += 1
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(listen)
            yield show
            await socket.close()
            nursery.cancel_scope.cancel()
    finally:
        core.dashboard.viewers -= 1
