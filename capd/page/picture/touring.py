"""Scrolling through a page or its panel, since much content waits to be on the screen."""

import trio

from ...common.waiting import time_left
from ..inpage import picture
from ..tab import Tab
from .readiness import patience
from .stages import Stage, Stages

# How far a page that keeps growing is followed.
_GROWTH_PX = 20_000
_MORE_CONTENT_SECONDS = 2


async def tour(
    stages: Stages,
    stage: Stage,
    *,
    top: float = 0,
    most: float,
    home: tuple[float | None, float] = (0, 0),
    in_panel: bool = False,
    is_asked: bool = False,
) -> int | None:
    """Put each part from `top` down to `most` on the screen, then go `home`.

    A page that keeps growing is followed only so far, unless that depth `is_asked` for.
    Returns the height that was seen, if the page went on from there.
    """
    tab, give_up = stages.tab, trio.current_time() + time_left() / 2
    guide = await stages.keep(picture.plan_tour(stage.handle, in_panel))

    async def visit(y: float, *, slowly: bool = False) -> float:
        tab.loading.document.traffic.forget_repeats()  # what a scroll asks for is no poll
        height: float = await guide.method("visit", y, slowly)
        return height

    screenful, height = await guide.method("begin")
    y, bottom = top, most if is_asked else min(most, height + _GROWTH_PX)
    while True:
        height = await visit(y)
        if y + screenful >= min(height, bottom):
            await requested_content(tab)
            height = await visit(y)
        seen = min(y + screenful, height)
        if seen >= min(height, bottom) or trio.current_time() > give_up:
            break
        y = min(y + screenful / 2, height - screenful)  # some observers watch only the middle

    doubtful = await guide.method("goHome", *home)
    for place in doubtful:
        if top - screenful <= place <= bottom and trio.current_time() < give_up:
            await visit(place, slowly=True)
    await guide.method("end", bool(doubtful))
    return int(min(seen, bottom)) if seen < height else None


async def requested_content(tab: Tab) -> None:
    """Wait a little for what the scrolling has made the page ask for."""
    with trio.move_on_after(min(_MORE_CONTENT_SECONDS, patience())):
        await tab.loading.until_time(tab.loading.document.traffic.busy_until)
