"""Getting all of a page drawn: scrolling through it, and unrolling an application's scrolling panel."""

from typing import Literal

import trio

from ...common.waiting import time_left
from ...page.inpage import picture
from ...page.inpage.picture import Panel
from ...page.tabs.tab import Tab
from .documents import EditedDocument, EditedDocuments
from .readiness import patience

# How far a page that keeps growing is followed.
_GROWTH_PX = 20_000
_MORE_CONTENT_SECONDS = 2

# Why some of a panel's content still does not show.
Shortfall = Literal["virtual", "tall", "wide"]


async def tour(
    documents: EditedDocuments,
    document: EditedDocument,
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
    tab, give_up = documents.tab, trio.current_time() + time_left() / 2
    guide = await documents.keep(picture.plan_tour(document.edits, in_panel))

    async def visit(y: float, *, slowly: bool = False) -> float:
        tab.loading.document.traffic.forget_repeats()  # what a scroll asks for is no poll
        height: float = await guide.method("visit", y, slowly)
        if documents.on_screenful:
            await documents.on_screenful(document)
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


async def find_panel(documents: EditedDocuments, document: EditedDocument) -> Panel | None:
    options = documents.tab.options
    return await picture.find_panel(document.edits, bool(options.hide or options.uncover))


async def unroll(
    documents: EditedDocuments, document: EditedDocument, panel: Panel, room: int, *, for_paper: bool = False
) -> Shortfall | None:
    """Make the panel that was found as tall as its content, up to `room`."""
    if panel == "frame":
        return await _unroll_frame(documents, document, room)
    if panel == "scroller":
        await tour(documents, document, most=room, in_panel=True)
    roll = await documents.keep(picture.plan_unrolling(document.edits))
    shortfall: Shortfall | None = await (roll.method("flow") if for_paper else roll.method("grow", room))
    return shortfall


async def _unroll_frame(documents: EditedDocuments, document: EditedDocument, room: int) -> Shortfall | None:
    await documents.enter_subframes()
    await document.introduce_owners()
    frame_id = await picture.panel_frame_id(document.edits)
    if not (inner := next((child for child in document.children if child.frame.id == frame_id), None)):
        return None
    panel = await find_panel(documents, inner)
    shortfall = panel and await unroll(documents, inner, panel, room)
    if await picture.fits_viewport(inner.edits):
        return shortfall
    if panel != "scroller":
        await tour(documents, inner, most=room)
    content = await documents.keep(picture.plan_unrolling(inner.edits))
    height = await content.method("holdHeights")
    roll = await documents.keep(picture.plan_unrolling(document.edits))
    outer: Shortfall | None = await roll.method("grow", room, height)
    return await content.method("restoreHeights") or shortfall or outer
