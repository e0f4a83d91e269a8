"""Showing all of an app shell: a page that scrolls in a panel or a frame, rather than as a whole."""

from typing import Literal

from ..inpage import picture
from ..inpage.picture import Panel
from .stages import Stage, Stages
from .touring import tour

# Why some of a panel's content still does not show.
Shortfall = Literal["virtual", "tall", "wide"]


async def find_panel(stages: Stages, stage: Stage) -> Panel | None:
    options = stages.tab.options
    return await picture.find_panel(stage.handle, bool(options.hide or options.uncover))


async def unroll(
    stages: Stages, stage: Stage, panel: Panel, room: int, *, for_paper: bool = False
) -> Shortfall | None:
    """Make the panel that was found as tall as its content, up to `room`."""
    if panel == "frame":
        return await _unroll_frame(stages, stage, room)
    if panel == "scroller":
        await tour(stages, stage, most=room, in_panel=True)
    roll = await stages.keep(picture.plan_unrolling(stage.handle))
    shortfall: Shortfall | None = await (roll.method("flow") if for_paper else roll.method("grow", room))
    return shortfall


async def _unroll_frame(stages: Stages, stage: Stage, room: int) -> Shortfall | None:
    await stages.enter_subframes()
    await stage.introduce_owners()
    frame_id = await picture.panel_frame_id(stage.handle)
    if not (inner := next((child for child in stage.children if child.frame.id == frame_id), None)):
        return None
    panel = await find_panel(stages, inner)
    shortfall = panel and await unroll(stages, inner, panel, room)
    if await picture.fits_viewport(inner.handle):
        return shortfall
    if panel != "scroller":
        await tour(stages, inner, most=room)
    content = await stages.keep(picture.plan_unrolling(inner.handle))
    height = await content.method("holdHeights")
    roll = await stages.keep(picture.plan_unrolling(stage.handle))
    outer: Shortfall | None = await roll.method("grow", room, height)
    return await content.method("restoreHeights") or shortfall or outer
