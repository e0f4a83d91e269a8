"""`screenshot`."""

import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec
import trio

from ..browser.connection import Message
from ..common.waiting import on_timeout
from ..page.area import Area, Box
from ..page.javascript import next_frames
from ..page.readiness import fonts_and_images, of_one_document
from ..page.staging import Stage, staged
from ..page.tab import Tab
from ..wire import Json, limits
from ..wire.errors import CapdError
from ..wire.notes import Note
from ..wire.operations.stills import Screenshot, format_of
from .artifacts import Artifacts
from .tiles import stitching, tiles_of

_LONGEST_SIDE = {"webp": 16_383, "jpeg": 65_500}  # past these, Chrome succeeds with empty data
_WORTH_A_THREAD = 1 << 20
_NO_FRAME = "Chrome drew no picture in time: the page is busy, large or has no body yet; raise `timeoutMs`"
_NOTES = {
    "truncated": Note("CUT", "the picture shows only part of what was asked for"),
    "partial": Note("UNSETTLED", "an image had not come in time; raise `timeoutMs`"),
}


class _Image(msgspec.Struct):
    data: bytes


async def screenshot(tab: Tab, operation: Screenshot, artifacts: Artifacts) -> Json:
    suffix = {"jpeg": ".jpg"}.get(operation.image_format, f".{operation.image_format}")
    with artifacts.creating(operation.path, "screenshot", suffix) as artifact:
        notes = await of_one_document(tab, partial(_take, tab, operation, artifact.draft))
        if artifact.draft.stat().st_size > _WORTH_A_THREAD:
            facts = await trio.to_thread.run_sync(_facts, artifact.draft)
        else:
            facts = _facts(artifact.draft)
    return {"id": artifact.id, "path": str(artifact.path), **facts, **notes}


async def _take(tab: Tab, operation: Screenshot, file: Path) -> Json:
    with _background(tab, transparent=operation.transparent):
        if operation.full_page or operation.selector or operation.clip or operation.max_height:
            async with staged(tab, operation) as stage:
                area = await stage.arrange(lambda area: _check_size(*area.size, operation))
                await _save_area(tab, operation, stage, area, file)
            notes = {"truncated": area.truncated, "partial": area.partial}
        else:
            notes = {"partial": not await fonts_and_images(tab)}
            await _save_viewport(tab, operation, file)
    flags = {name: True for name, applies in notes.items() if applies}
    return {"url": tab.loading.document.url, "notes": [_NOTES[name] for name in flags], **flags}


@contextmanager
def _background(tab: Tab, *, transparent: bool) -> Iterator[None]:
    if transparent:
        tab.channel.post(
            "Emulation.setDefaultBackgroundColorOverride", color={"r": 0, "g": 0, "b": 0, "a": 0}
        )
    try:
        yield
    finally:
        if transparent:
            tab.channel.post("Emulation.setDefaultBackgroundColorOverride")


def _check_size(width: int, height: int, operation: Screenshot) -> None:
    if width * height > limits.SCREENSHOT_PIXELS:
        limit = f"{limits.SCREENSHOT_PIXELS // 1_000_000} megapixels; set `maxHeight` or a lower scale"
    elif max(width, height) > _LONGEST_SIDE.get(operation.image_format, math.inf):
        side = _LONGEST_SIDE[operation.image_format]
        limit = f"{side:,} px a side for {operation.image_format}; use PNG, or set `maxHeight`"
    else:
        return
    raise CapdError("TOO_LARGE", f"the screenshot would be {width}x{height}, past the limit of {limit}")


def _encoding(operation: Screenshot) -> Json:
    if operation.image_format == "png":
        return {"format": "png"}
    return {"format": operation.image_format, "quality": operation.image_quality}


async def _save_viewport(tab: Tab, operation: Screenshot, file: Path) -> None:
    if (viewport := tab.viewport) and viewport.scale:
        _check_size(
            round(viewport.width * viewport.scale), round(viewport.height * viewport.scale), operation
        )
    if operation.via == "capture":
        file.write_bytes(await _capture(tab, **_encoding(operation)))
    else:
        file.write_bytes(await _cast_frame(tab, operation))


async def _save_area(tab: Tab, operation: Screenshot, stage: Stage, area: Area, file: Path) -> None:
    def clip(box: Box, *, on_screen: bool) -> Json:
        return {"clip": {**box._asdict(), "scale": area.layout.zoom}, "captureBeyondViewport": not on_screen}

    tiles, frames = tiles_of(area), await stage.foreign_frames(area)
    if tiles == [area.box] and not frames:
        file.write_bytes(
            await _capture(tab, **_encoding(operation), **clip(area.box, on_screen=area.in_viewport))
        )
        return
    async with stitching(operation, area, file) as paste:

        async def add(box: Box, on_screen: bool = True) -> None:
            tile = await _capture(tab, **clip(box, on_screen=on_screen))
            await paste(area.pixels(box.x - area.box.x), area.pixels(box.y - area.box.y), tile)

        for tile in tiles:
            await add(tile, on_screen=area.in_viewport)
        for frame in frames:
            await stage.show(frame, add)


async def _capture(tab: Tab, **params: object) -> bytes:
    # Speed costs only some size: the pixels are the same.
    with on_timeout(lambda: CapdError("TIMEOUT", _NO_FRAME)):
        reply = await tab.channel.send("Page.captureScreenshot", optimizeForSpeed=True, **params).raw()
    if not (data := msgspec.json.decode(reply, type=_Image).data):
        raise CapdError("CAPTURE_FAILED", "Chrome returned an empty picture")
    return data


async def _cast_frame(tab: Tab, operation: Screenshot) -> bytes:
    send, frames = trio.open_memory_channel[Message](math.inf)
    await next_frames(tab.channel)  # or the first frame may be stale or white
    channel = await tab.side_channel()
    try:
        with channel.listeners.listening(send.send_nowait):
            await channel.call("Page.startScreencast", **_encoding(operation))
            while (event := await frames.receive()).method != "Page.screencastFrame":
                pass
        return msgspec.json.decode(event.params, type=_Image).data
    finally:
        tab.detach(channel)


def _facts(file: Path) -> Json:
    """Measured on the file itself, so that the result cannot differ from it."""
    from PIL import ImageFile, JpegImagePlugin, PngImagePlugin, WebPImagePlugin

    # Not Image.open, which takes a very tall picture for an attack.
    readers: dict[str, Callable[[BinaryIO], ImageFile.ImageFile]] = {
        "png": PngImagePlugin.PngImageFile,
        "jpeg": JpegImagePlugin.JpegImageFile,
        "webp": WebPImagePlugin.WebPImageFile,
    }
    with file.open("rb") as stream:
        width, height = readers[format_of(stream.peek(1))](stream).size
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return {"width": width, "height": height, "bytes": stream.tell(), "sha256": digest}
