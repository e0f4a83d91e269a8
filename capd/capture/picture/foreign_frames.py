"""Frames in other processes. Chrome draws them only on the screen, and ignores an emulated scale."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from ...browser.connection import Channel
from ...page.inpage.dom import next_frames
from ...page.tabs.frames import frame_channels
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from .area import Layout

_DRAW_SECONDS = 0.25


async def let_frames_draw(tab: Tab) -> None:
    async def draw(channel: Channel) -> None:
        with suppress(CapdError):
            await next_frames(channel)

    await next_frames(tab.channel)
    # A frame that is still off screen will not answer.
    with trio.move_on_after(_DRAW_SECONDS):
        async with trio.open_nursery() as nursery:
            for channel in frame_channels(tab):
                nursery.start_soon(draw, channel)


def has_coarse_frames(tab: Tab) -> bool:
    return bool(tab.viewport and (tab.viewport.scale or 1) > 1 and frame_channels(tab))


@asynccontextmanager
async def sharpened(tab: Tab, layout: Layout) -> AsyncIterator[None]:
    """Such frames do follow a pinch zoom, which moves nothing, and which a capture's clip cancels out.

    It is sure to hold only for a capture of the screen. One beyond the viewport shrinks that for a moment,
    and a phone's zoom with it. A frame learns of each change from its parent, so a nested one may be late.
    """
    if not has_coarse_frames(tab):
        yield
        return
    try:
        await tab.channel.call("Emulation.setPageScaleFactor", pageScaleFactor=layout.ratio)
        await let_frames_draw(tab)
        yield
    finally:
        tab.channel.post("Emulation.setPageScaleFactor", pageScaleFactor=layout.zoom)
