"""Showing all of an app shell: a page that scrolls in a panel or a frame, rather than as a whole."""

from typing import Literal

from ..javascript import script
from .stages import Stage, Stages
from .touring import tour

Panel = Literal["scroller", "frame", "locked"]
# Why some of a panel's content still does not show.
Shortfall = Literal["virtual", "tall", "wide"]

_OWNED_FRAME = "stage => [...stage.owners].find(([, owner]) => owner === stage.panel)?.[0] ?? null"
_FITS = "() => (document.scrollingElement ?? document.documentElement).scrollHeight <= innerHeight + 1"


async def find_panel(stages: Stages, stage: Stage) -> Panel | None:
    options = stages.tab.options
    panel: Panel | None = await stage.run("panel", bool(options.hide or options.uncover))
    return panel


async def unroll(
    stages: Stages, stage: Stage, panel: Panel, room: int, *, for_paper: bool = False
) -> Shortfall | None:
    """Make the panel that was found as tall as its content, up to `room`."""
    if panel == "frame":
        return await _unroll_frame(stages, stage, room)
    if panel == "scroller":
        await tour(stages, stage, most=room, in_panel=True)
    roll = await stages.keep(stage.handle.derive(script("unroll")))
    shortfall: Shortfall | None = await (roll.method("flow") if for_paper else roll.method("grow", room))
    return shortfall


async def _unroll_frame(stages: Stages, stage: Stage, room: int) -> Shortfall | None:
    await stages.enter_subframes()
    await stage.introduce_owners()
    frame_id = await stage.handle.call(_OWNED_FRAME)
    if not (inner := next((child for child in stage.children if child.frame.id == frame_id), None)):
        return None
    panel = await find_panel(stages, inner)
    shortfall = panel and await unroll(stages, inner, panel, room)
    if await inner.handle.call(_FITS):
        return shortfall
    if panel != "scroller":
        await tour(stages, inner, most=room)
    content = await stages.keep(inner.handle.derive(script("unroll")))
    height = await content.method("holdHeights")
    roll = await stages.keep(stage.handle.derive(script("unroll")))
    outer: Shortfall | None = await roll.method("grow", room, height)
    return await content.method("restoreHeights") or shortfall or outer
