"""Getting a prepared page's pixels from Chrome."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import trio

from ...browser.connection import Message
from ...common.waiting import on_timeout
from ...page.inpage import picture
from ...page.inpage.dom import next_frames
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.stills import Screenshot
from ...wire.remedies import MORE_TIME
from .area import Area, Box, Layout
from .foreign_frames import has_coarse_frames, sharpened
from .layers import Layer, Mask, Tile
from .tiles import Stitcher, stitching, tiles_of

_POINTER_SECONDS = 1
_NO_FRAME = "Chrome drew no picture in time: the page is busy, large or has no body yet"


class _Image(msgspec.Struct):
    data: bytes


@dataclass
class Picture:
    """An area's pixels. They go straight to the file, unless there is a `stitcher`."""

    tab: Tab
    operation: Screenshot
    area: Area
    file: Path
    stitcher: Stitcher | None

    async def take_tiles(self) -> None:
        area = self.area
        is_plain = self.operation.is_of_viewport and not has_coarse_frames(self.tab)
        for tile in tiles_of(area):
            clip = {} if is_plain else _clip(tile, area.layout, on_screen=area.in_viewport)
            if self.stitcher:
                x, y = area.pixels(tile.x - area.box.x), area.pixels(tile.y - area.box.y)
                await self.stitcher.add(Tile(x, y, await _capture(self.tab, **clip)))
            else:
                self.file.write_bytes(await _capture(self.tab, **_encoding(self.operation), **clip))

    async def paint_over(self, boxes: list[Box]) -> None:
        """The `boxes` are of the viewport."""
        for box in map(self.area.in_picture, boxes):
            if box.width and box.height:
                await self.add(Mask(box.outward().edges))

    async def add(self, layer: Layer) -> None:
        assert self.stitcher is not None
        await self.stitcher.add(layer)


@asynccontextmanager
async def composing(
    tab: Tab, operation: Screenshot, area: Area, file: Path, *, in_layers: bool
) -> AsyncIterator[Picture]:
    """The picture is in `file` when the block is over. `in_layers` says that more than tiles will come."""
    is_joined = in_layers or not (operation.is_of_viewport or tiles_of(area) == [area.box])
    joining = stitching(operation, area, file) if is_joined else nullcontext()
    async with joining as stitcher, sharpened(tab, area.layout):
        yield Picture(tab, operation, area, file, stitcher)


@asynccontextmanager
async def without_pointer(tab: Tab) -> AsyncIterator[None]:
    """Hide the pointer that capd draws for a video."""
    if not tab.pointer_shown:
        yield
        return
    try:
        await picture.show_pointer(tab.channel, False)
        yield
    finally:
        with trio.move_on_after(_POINTER_SECONDS, shield=True), suppress(CapdError):
            await picture.show_pointer(tab.channel, True)


def _clip(box: Box, layout: Layout, *, on_screen: bool) -> Json:
    return {"clip": {**box._asdict(), "scale": layout.zoom}, "captureBeyondViewport": not on_screen}


def _encoding(operation: Screenshot) -> Json:
    if operation.image_format == "png":
        return {"format": "png"}
    return {"format": operation.image_format, "quality": operation.image_quality}


async def viewport_picture(tab: Tab, operation: Screenshot) -> bytes:
    if operation.via == "screencast":
        return await _cast_frame(tab, operation)
    return await _capture(tab, **_encoding(operation))


async def box_picture(tab: Tab, box: Box, layout: Layout) -> bytes:
    """A PNG of a small part of a prepared page."""
    return await _capture(tab, **_clip(box, layout, on_screen=layout.shows(box)))


async def _capture(tab: Tab, **params: object) -> bytes:
    # Speed costs only some size: the pixels are the same.
    with on_timeout(lambda: CapdError("TIMEOUT", _NO_FRAME, MORE_TIME)):
        call = tab.channel.send("Page.captureScreenshot", optimizeForSpeed=True, **params)
        with _touch_kept(tab) if params.get("captureBeyondViewport") else nullcontext():
            reply = await call.raw()
    if not (data := msgspec.json.decode(reply, type=_Image).data):
        raise CapdError("CAPTURE_FAILED", "Chrome returned an empty picture")
    return data


@contextmanager
def _touch_kept(tab: Tab) -> Iterator[None]:
    """Keep a touch screen through a capture beyond the viewport, from its command to its answer.

    Chrome's flags give every page a mouse. Such a capture applies them again as it begins and as it ends.
    Commands that follow at once reach the page before its next frame.
    """
    _emulate_touch_again(tab)
    try:
        yield
    finally:
        _emulate_touch_again(tab)


def _emulate_touch_again(tab: Tab) -> None:
    if (viewport := tab.viewport) and viewport.mobile:
        for enabled in (False, True):
            tab.channel.post("Emulation.setTouchEmulationEnabled", enabled=enabled, maxTouchPoints=5)


async def _cast_frame(tab: Tab, operation: Screenshot) -> bytes:
    send, frames = trio.open_memory_channel[Message](math.inf)
    await next_frames(tab.channel)  # or the first frame may be stale or white
    async with tab.side_channel() as channel:
        with channel.listeners.listening(send.send_nowait):
            await channel.call("Page.startScreencast", **_encoding(operation))
            while (event := await frames.receive()).method != "Page.screencastFrame":
                pass
        return msgspec.json.decode(event.params, type=_Image).data
