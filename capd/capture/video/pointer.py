"""A visible mouse pointer for videos. Chrome paints none, so a script draws one in the page."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from ...common.waiting import plain_nursery
from ...page.inpage import picture, read
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from ..control import Control

_FRAME_SECONDS = 1 / 60
_REMOVAL_SECONDS = 1


@asynccontextmanager
async def showing_pointer(tab: Tab, control: Control) -> AsyncIterator[None]:
    if tab.mouse == (0, 0):
        width, height = await read.viewport_size(tab.channel)
        tab.mouse = (width / 2, height / 2)
    tab.pointer_shown = True
    try:
        await _draw(tab)
        async with plain_nursery() as nursery:
            nursery.start_soon(_follow, tab, control)
            yield
            nursery.cancel_scope.cancel()
    finally:
        tab.pointer_shown = False
        with trio.move_on_after(_REMOVAL_SECONDS, shield=True), suppress(CapdError):
            await picture.remove_pointer(tab.channel)


async def _follow(tab: Tab, control: Control) -> None:
    """The script cannot do this alone: it hears nothing over a frame, and is lost with its document."""
    drawn = None
    while not control.stopping.is_set():
        wanted = tab.mouse, tab.loading.document.loader_id, len(tab.loading.document.reached)
        if wanted != drawn and await _draw(tab):
            drawn = wanted
        await trio.sleep(_FRAME_SECONDS)


async def _draw(tab: Tab) -> bool:
    with suppress(CapdError):
        return await picture.draw_pointer(tab.channel, *tab.mouse)
    return False
