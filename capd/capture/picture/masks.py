"""`mask`: matches are not drawn, and their boxes are painted over in the picture."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ...page.inpage import picture, read
from ...wire.errors import CapdError
from ...wire.notes import Note
from .area import Area, Box
from .documents import EditedDocuments


class Masks(NamedTuple):
    boxes: list[Box]  # in the picture's pixels
    note: Note | None


async def check_selectors(documents: EditedDocuments, selectors: Sequence[str]) -> None:
    if invalid := await read.invalid_selector(documents.tab.channel, selectors):
        raise CapdError("BAD_REQUEST", f"`mask`: {invalid!r} is not a valid CSS selector")


async def apply_masks(documents: EditedDocuments, selectors: Sequence[str], area: Area) -> Masks:
    """Also in frames that have appeared since the last call."""
    if not selectors:
        return Masks([], None)
    await documents.enter_subframes()
    found = await documents.each(lambda document: picture.mask(document.edits, selectors))
    boxes = [
        area.in_picture(window.place(Box.of(box)))
        for document, window in (await documents.windows()).items()
        for box in found[document]["boxes"]
    ]
    matched = zip(selectors, *(each["matched"] for each in found.values()), strict=True)
    unmatched = ", ".join(repr(selector) for selector, *frames in matched if not any(frames))
    note = Note("NO_MATCH", f"nothing matches `mask` {unmatched}, so what it should hide may show")
    return Masks([_outward(box) for box in boxes if box.width and box.height], note if unmatched else None)


def _outward(box: Box) -> Box:
    x, y = math.floor(round(box.x, 2)), math.floor(round(box.y, 2))
    right, bottom = math.ceil(round(box.x + box.width, 2)), math.ceil(round(box.y + box.height, 2))
    return Box(x, y, right - x, bottom - y)
