"""Reads a document's title, HTML and text, and holds the page still so that a picture can agree with them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from ...wire import Json
from ...wire.errors import CapdError
from ..inpage import read
from ..javascript import Frame, is_paused
from ..tabs.frames import reveal_closed_roots
from ..tabs.tab import Tab

_MOST_CHARACTERS = 64_000_000


@asynccontextmanager
async def paused(tab: Tab, frame_id: str | None = None) -> AsyncIterator[None]:
    """Stop the page's scripts for the length of the block. It still draws, but no promise is resolved.

    A frame in another process is paused apart, by its `frame_id`.
    The debugger does this and nothing else. Turning scripts off would lose timers and blank every canvas.
    """
    channel = await tab.side_channel(frame_id)
    was_paused = is_paused.set(True)
    try:
        with trio.CancelScope() as running:
            channel.listeners.add(
                lambda event: running.cancel() if event.method == "Debugger.paused" else None
            )
            channel.post("Debugger.enable", maxScriptsCacheSize=0)
            await channel.call(
                "Runtime.evaluate", expression="debugger"
            )  # answered only where no script may run
        yield
    finally:
        is_paused.reset(was_paused)
        tab.detach(channel)


async def read_content(tab: Tab, **wanted: bool) -> Json:
    """Return `title`, `contentType`, and each form of `content.js` that is wanted. The page may be paused."""
    if not any(wanted.values()):
        return await read.title_and_type(tab.channel)
    await reveal_closed_roots(Frame(tab.channel, tab.target_id))
    content = await read.content(tab.channel, wanted, _MOST_CHARACTERS)
    if form := content.get("tooLarge"):
        raise CapdError(
            "TOO_LARGE", f"the page's {form} is past the limit of {_MOST_CHARACTERS:,} characters"
        )
    return content
