"""The `MOVING` note: where the page still changed by itself when capd stopped waiting for it."""

from ...page.tabs.tab import Tab
from ...page.waiting.settling import moving_boxes
from ...wire.notes import Note
from .area import Area, Box, layout_of
from .reach import located

_MOVING = Note("MOVING", "a part of the page kept changing by itself, and is captured as it happened to be")


async def moving_in_page(tab: Tab) -> list[Note]:
    """For a capture that has no pixels to point at."""
    return [_MOVING] if await moving_boxes(tab) else []


async def moving_in_picture(tab: Tab, area: Area | None) -> Note | None:
    """With no `area`, the picture is of the viewport."""
    if not (boxes := {Box.of(box).outward() for box in await moving_boxes(tab)}):
        return None
    outer = [box for box in boxes if not any(box.within(other) == box for other in boxes - {box})]
    layout = await layout_of(tab)  # as the page is scrolled now
    return located(_MOVING, sorted(outer), Area(area.box if area else layout.view.snapped(), layout))
