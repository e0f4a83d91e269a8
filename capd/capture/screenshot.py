"""`screenshot`."""

import math
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import msgspec
import trio

from ..browser.connection import Message
from ..common.waiting import on_timeout
from ..page.area import Area, Box, Layout
from ..page.javascript import next_frames
from ..page.masks import apply_masks
from ..page.readiness import of_one_document
from ..page.staging import Scene, staged
from ..page.tab import Tab
from ..page.touch import touch_kept
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import Note
from ..wire.operations.stills import Screenshot
from .artifacts import Artifacts
from .picture_files import BLANK, PictureLimits, describe, is_blank
from .tiles import Stitcher, stitching, tiles_of

_NO_FRAME = "Chrome drew no picture in time: the page is busy, large or has no body yet; raise `timeoutMs`"
_TAKES = 3
_MOVED = Note(
    "UNSETTLED", "the page kept moving, so a box may lie beside its pixels; let it come to rest first"
)

# Entered around the taking of the pixels, for what else must be of that moment.
Still = Callable[[], AbstractAsyncContextManager[object]]


class _Image(msgspec.Struct):
    data: bytes


async def screenshot(
    tab: Tab, operation: Screenshot, artifacts: Artifacts, still: Still = nullcontext
) -> Json:
    suffix = {"jpeg": ".jpg"}.get(operation.image_format, f".{operation.image_format}")
    with artifacts.creating(operation.path, "screenshot", suffix) as artifact:
        report = await of_one_document(tab, partial(_take, tab, operation, artifact.draft, still))
        facts = await describe(artifact.draft)
        if not (operation.selector or operation.clip) and await is_blank(artifact.draft, facts):
            report["notes"].append(BLANK)
    return {"id": artifact.id, "path": str(artifact.path), **facts, **report}


async def _take(tab: Tab, operation: Screenshot, file: Path, still: Still) -> Json:
    limits = PictureLimits(operation.image_format)
    async with staged(tab, operation) as scene:
        with _background(tab, transparent=operation.transparent):
            if _is_viewport(operation):
                if (viewport := tab.viewport) and viewport.scale:
                    limits.check_size(
                        round(viewport.width * viewport.scale), round(viewport.height * viewport.scale)
                    )
                await scene.freeze()
                area = (await scene.measure())[0] if operation.mask else None
            else:
                area = await scene.arrange(limits)
            await scene.inspect()
            if area:
                await _save_until_steady(scene, operation, area, file, still)
            else:
                async with still():
                    file.write_bytes(await _viewport(tab, operation))
        return scene.report()


def _is_viewport(operation: Screenshot) -> bool:
    return not (operation.full_page or operation.selector or operation.clip or operation.max_height)


async def _save_until_steady(
    scene: Scene, operation: Screenshot, area: Area, file: Path, still: Still
) -> None:
    """Take the picture again if the page moved meanwhile."""
    tab, undrawn = scene.stages.tab, await scene.undrawn_parts(area)
    for takes_left in reversed(range(_TAKES)):
        masks = await apply_masks(scene.stages, operation.mask, area)
        async with _picture(tab, operation, area, file, joined=bool(masks.boxes or undrawn)) as picture:
            async with still():
                await picture.take_tiles()
            has_moved = masks != await apply_masks(scene.stages, operation.mask, area)
            if (has_moved or await scene.was_shaken()) and takes_left:
                await next_frames(tab.channel)
                await scene.freeze()
                continue
            for part in undrawn:
                await scene.show(part, picture.take_on_screen)
            await picture.paint_over(masks.boxes)
        scene.note(masks.note)
        scene.note(_MOVED if has_moved else None)
        return


class _Picture:
    """An area's pixels. They go straight to the file, unless there is a `stitcher`."""

    def __init__(
        self, tab: Tab, operation: Screenshot, area: Area, file: Path, stitcher: Stitcher | None
    ) -> None:
        self._tab, self._operation, self._area, self._file, self._stitcher = (
            tab,
            operation,
            area,
            file,
            stitcher,
        )

    async def take_tiles(self) -> None:
        for tile in tiles_of(self._area):
            await self._take(tile, on_screen=self._area.in_viewport)

    async def take_on_screen(self, box: Box) -> None:
        await self._take(box, on_screen=True)

    async def paint_over(self, boxes: list[Box]) -> None:
        for box in boxes:
            assert self._stitcher is not None
            await self._stitcher.mask(box)

    async def _take(self, box: Box, *, on_screen: bool) -> None:
        area, clip = self._area, {}
        if not _is_viewport(self._operation):
            clip = {
                "clip": {**box._asdict(), "scale": area.layout.zoom},
                "captureBeyondViewport": not on_screen,
            }
        if self._stitcher:
            x, y = area.pixels(box.x - area.box.x), area.pixels(box.y - area.box.y)
            await self._stitcher.paste(x, y, await _capture(self._tab, **clip))
        else:
            self._file.write_bytes(await _capture(self._tab, **_encoding(self._operation), **clip))


@asynccontextmanager
async def _picture(
    tab: Tab, operation: Screenshot, area: Area, file: Path, *, joined: bool
) -> AsyncIterator[_Picture]:
    is_joined = joined or tiles_of(area) != [area.box]
    async with stitching(operation, area, file) if is_joined else nullcontext() as stitcher:
        yield _Picture(tab, operation, area, file, stitcher)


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


def _encoding(operation: Screenshot) -> Json:
    if operation.image_format == "png":
        return {"format": "png"}
    return {"format": operation.image_format, "quality": operation.image_quality}


async def _viewport(tab: Tab, operation: Screenshot) -> bytes:
    if operation.via == "screencast":
        return await _cast_frame(tab, operation)
    return await _capture(tab, **_encoding(operation))


async def picture_of(tab: Tab, box: Box, layout: Layout) -> bytes:
    """A PNG of a small part of a staged page."""
    clip = {**box._asdict(), "scale": layout.zoom}
    return await _capture(tab, clip=clip, captureBeyondViewport=not layout.shows(box))


async def _capture(tab: Tab, **params: object) -> bytes:
    # Speed costs only some size: the pixels are the same.
    with on_timeout(lambda: CapdError("TIMEOUT", _NO_FRAME)):
        call = tab.channel.send("Page.captureScreenshot", optimizeForSpeed=True, **params)
        with touch_kept(tab) if params.get("captureBeyondViewport") else nullcontext():
            reply = await call.raw()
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
