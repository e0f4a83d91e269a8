"""`screenshot`."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path

import msgspec

from ...page.inpage.dom import next_frames
from ...page.tab import Tab
from ...wire import Json
from ...wire.notes import Note
from ...wire.operations.stills import Screenshot
from ..artifacts import Artifacts
from .area import Area
from .elements import Element, Inventory
from .files import BLANK, PictureLimits, describe, is_blank
from .masks import apply_masks
from .pixels import composing, viewport_picture
from .preparation import PreparedPage, prepared
from .readiness import of_one_document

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
    async with prepared(tab, operation) as page:
        with _background(tab, transparent=operation.transparent):
            if operation.is_of_viewport:
                if (view := tab.viewport) and view.scale:
                    limits.check_size(round(view.width * view.scale), round(view.height * view.scale))
                await page.freeze()
                area = (await page.measure())[0] if operation.mask or operation.elements else None
            else:
                area = await page.arrange(limits)
            await page.inspect()
            if area:
                elements = await _save_when_steady(page, operation, area, file, still)
            else:
                async with still():
                    file.write_bytes(await viewport_picture(tab, operation))
        return page.report(), elements


async def _save_when_steady(
    page: PreparedPage, operation: Screenshot, area: Area, file: Path, still: Still
) -> list[Element]:
    """Take the picture between two measurements, and again if they differ. Returns its elements."""
    documents, takes_left = page.documents, _TAKES
    undrawn = await page.undrawn_parts(area)
    while True:
        takes_left -= 1
        masks = await apply_masks(documents, operation.mask, area)
        inventory = await Inventory.measure(documents, area) if operation.elements else None
        async with composing(
            documents.tab, operation, area, file, in_layers=bool(masks.boxes or undrawn)
        ) as picture:
            async with still():
                await picture.take_tiles()
            has_moved = masks != await apply_masks(documents, operation.mask, area)
            has_moved |= inventory is not None and await inventory.has_moved()
            if not (takes_left and (has_moved or await page.was_shaken())):
                page.note(masks.note)
                page.note(_MOVED if has_moved else None)
                elements = await inventory.elements() if inventory else []
                for part in undrawn:
                    await page.show(part, picture.take_on_screen)
                await picture.paint_over(masks.boxes)
                return elements
        await next_frames(documents.tab.channel)
        await page.freeze()
        if operation.is_of_viewport or operation.selector:
            area, _ = await page.measure()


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
