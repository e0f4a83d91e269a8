"""`screenshot`."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import msgspec

from ..page.inpage.dom import next_frames
from ..page.picture.area import Area
from ..page.picture.inventory import Element, Inventory
from ..page.picture.masks import apply_masks
from ..page.picture.readiness import of_one_document
from ..page.picture.staging import Scene, staged
from ..page.tab import Tab
from ..wire import Json
from ..wire.notes import Note
from ..wire.operations.stills import Screenshot
from .artifacts import Artifacts
from .picture_files import BLANK, PictureLimits, describe, is_blank
from .pixels import composing, viewport_picture

_ELEMENTS_VERSION = 1
_TAKES = 3
_MOVED = Note(
    "UNSETTLED", "the page kept moving, so masks or element boxes may be misplaced; wait until it is still"
)

# Entered around the taking of the pixels, for what else must be of that moment.
Still = Callable[[], AbstractAsyncContextManager[object]]


async def screenshot(
    tab: Tab, operation: Screenshot, artifacts: Artifacts, still: Still = nullcontext
) -> Json:
    suffix = {"jpeg": ".jpg"}.get(operation.image_format, f".{operation.image_format}")
    with ExitStack() as files:
        picture = files.enter_context(artifacts.creating(operation.path, "screenshot", suffix))
        if operation.elements is True:
            path = str(picture.path.with_suffix(".elements.json"))
            listing = files.enter_context(artifacts.creating(path, "", "", secret=picture.is_private))
        elif operation.elements:
            listing = files.enter_context(artifacts.creating(operation.elements, "", ""))
        report, elements = await of_one_document(tab, partial(_take, tab, operation, picture.draft, still))
        facts = await describe(picture.draft)
        if not (operation.selector or operation.clip) and await is_blank(picture.draft, facts):
            report["notes"].append(BLANK)
        if operation.elements:
            size = {"width": facts["width"], "height": facts["height"]}
            content = msgspec.json.encode({"version": _ELEMENTS_VERSION, **size, "elements": elements})
            listing.draft.write_bytes(content)
            facts |= {"elements": str(listing.path), "elementsSha256": hashlib.sha256(content).hexdigest()}
    return {"id": picture.id, "path": str(picture.path), **facts, **report}


async def _take(tab: Tab, operation: Screenshot, file: Path, still: Still) -> tuple[Json, list[Element]]:
    limits, elements = PictureLimits(operation.image_format), []
    async with staged(tab, operation) as scene:
        with _background(tab, transparent=operation.transparent):
            if operation.is_of_viewport:
                if (view := tab.viewport) and view.scale:
                    limits.check_size(round(view.width * view.scale), round(view.height * view.scale))
                await scene.freeze()
                area = (await scene.measure())[0] if operation.mask or operation.elements else None
            else:
                area = await scene.arrange(limits)
            await scene.inspect()
            if area:
                elements = await _save_when_steady(scene, operation, area, file, still)
            else:
                async with still():
                    file.write_bytes(await viewport_picture(tab, operation))
        return scene.report(), elements


async def _save_when_steady(
    scene: Scene, operation: Screenshot, area: Area, file: Path, still: Still
) -> list[Element]:
    """Take the picture between two measurements, and again if they differ. Returns its elements."""
    stages, takes_left = scene.stages, _TAKES
    undrawn = await scene.undrawn_parts(area)
    while True:
        takes_left -= 1
        masks = await apply_masks(stages, operation.mask, area)
        inventory = await Inventory.measure(stages, area) if operation.elements else None
        async with composing(
            stages.tab, operation, area, file, in_layers=bool(masks.boxes or undrawn)
        ) as picture:
            async with still():
                await picture.take_tiles()
            has_moved = masks != await apply_masks(stages, operation.mask, area)
            has_moved |= inventory is not None and await inventory.has_moved()
            if not (takes_left and (has_moved or await scene.was_shaken())):
                scene.note(masks.note)
                scene.note(_MOVED if has_moved else None)
                elements = await inventory.elements() if inventory else []
                for part in undrawn:
                    await scene.show(part, picture.take_on_screen)
                await picture.paint_over(masks.boxes)
                return elements
        await next_frames(stages.tab.channel)
        await scene.freeze()
        if operation.is_of_viewport or operation.selector:
            area, _ = await scene.measure()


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
