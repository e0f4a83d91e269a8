"""Getting all of a page drawn: scrolling through it, and unrolling an application's scrolling panel."""

from typing import Literal, NamedTuple

import trio

from ...common.waiting import time_left
from ...page.inpage import picture
from ...page.inpage.picture import Panel
from ...page.javascript import Handle
from ...page.tabs.tab import Tab
from .documents import EditedDocument, EditedDocuments
from .foreign_frames import has_coarse_frames, let_frames_draw
from .readiness import patience
from .witness import Witness

# How far a page that keeps growing is followed.
_GROWTH_PX = 20_000
_MORE_CONTENT_SECONDS = 2
_DEEPEST_PANEL_VISIT_PX = 20_000  # as far as `unroll.js` unrolls a virtual list
_NO_END_PX = 1e9

# Why some of a panel's content still does not show.
Shortfall = Literal["virtual", "tall"]


class Toured(NamedTuple):
    reached: int | None = None  # the height that was seen, if the page went on from there
    unseen_from: float | None = None  # where the time for slow visits ran out, if content is missing for that


async def tour(
    documents: EditedDocuments,
    document: EditedDocument,
    *,
    top: float = 0,
    most: float,
    home: tuple[float | None, float] = (0, 0),
    in_panel: bool = False,
    is_asked: bool = False,
    frames_only: bool = False,
    witness: Witness | None = None,
) -> Toured:
    """Put each part from `top` down to `most` on the screen, then go `home`.

    A page that keeps growing is followed only so far, unless that depth `is_asked` for. Where it reacts to
    the scrolling, it is visited again, slowly, and the `witness` photographs it. With `frames_only`, just
    the frames of other origins are visited.
    """
    if witness:
        witness.has_toured = True
    unseen_by_wheel = None
    if not (in_panel or frames_only):
        unseen_by_wheel = await picture.follow_wheel(document.edits, time_left() / 3 * 1000)
    guide = await documents.keep(picture.plan_tour(document.edits, in_panel))
    reached = None if frames_only else await _skim(documents, document, guide, top, most, is_asked=is_asked)
    await guide.method("goHome", *home)
    bottom = min(reached or most, _DEEPEST_PANEL_VISIT_PX if in_panel else _NO_END_PX)
    all_frames = witness is not None and has_coarse_frames(documents.tab)  # see `sharpened`
    if not (stops := await guide.method("stops", top, bottom, frames_only, all_frames)):
        return Toured(reached, unseen_by_wheel)

    give_up, last_visit = trio.current_time() + time_left() / 2, 0.0
    while stops and (began := trio.current_time()) + last_visit < give_up:
        documents.tab.loading.document.traffic.forget_repeats()
        if await _linger(documents, guide, *stops.pop(0)):
            if documents.on_screenful:
                await documents.on_screenful(document)
            if witness:
                await witness.photograph_screen()
        last_visit = trio.current_time() - began
    is_needed = await guide.method("end")
    if witness and stops:
        witness.unseen_from = stops[0][0]
    unseen = (y for y, _, reason in stops if is_needed or reason == "foreign")
    return Toured(reached, next(unseen, unseen_by_wheel))


async def _skim(
    documents: EditedDocuments,
    document: EditedDocument,
    guide: Handle,
    top: float,
    most: float,
    *,
    is_asked: bool,
) -> int | None:
    tab, give_up = documents.tab, trio.current_time() + time_left() / 2

    async def visit(y: float) -> float:
        tab.loading.document.traffic.forget_repeats()  # what a scroll asks for is no poll
        height: float = await guide.method("visit", y)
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
            return int(min(seen, bottom)) if seen < height else None
        y = min(y + screenful / 2, height - screenful)  # some observers watch only the middle


async def _linger(documents: EditedDocuments, guide: Handle, y: float, x: float, reason: str) -> bool:
    """Show a place until it is at rest. Returns whether there is anything to see there."""
    tab = documents.tab
    if not await guide.method("linger", y, x, reason):
        return False
    if reason != "restyled" and tab.loading.document.traffic.busy_until() > trio.current_time():
        await requested_content(tab)
        await guide.method("linger", y, x, "undone")
    if reason == "foreign":
        await let_frames_draw(tab)
    return True


async def requested_content(tab: Tab) -> None:
    """Wait a little for what the scrolling has made the page ask for."""
    with trio.move_on_after(min(_MORE_CONTENT_SECONDS, patience())):
        await tab.loading.until_time(tab.loading.document.traffic.busy_until)


async def find_panel(documents: EditedDocuments, document: EditedDocument) -> Panel | None:
    options = documents.tab.options
    return await picture.find_panel(document.edits, bool(options.hide or options.uncover))


async def unroll(
    documents: EditedDocuments,
    document: EditedDocument,
    panel: Panel,
    room: int,
    *,
    for_paper: bool = False,
    witness: Witness | None = None,
) -> Shortfall | None:
    """Make the panel that was found as tall as its content, up to `room`."""
    if panel == "frame":
        return await _unroll_frame(documents, document, room)
    toured = Toured()
    if panel == "scroller":
        toured = await tour(documents, document, most=room, in_panel=True, witness=witness)
    roll = await documents.keep(picture.plan_unrolling(document.edits))
    is_photographed = panel == "scroller" and witness is not None and toured.unseen_from is None
    growing = roll.method("flow") if for_paper else roll.method("grow", room, None, is_photographed)
    shortfall: Shortfall | None = await growing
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
