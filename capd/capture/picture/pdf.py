"""`pdf`."""

import base64
import hashlib
from functools import partial
from pathlib import Path

import trio

from ...browser.streams import read_stream
from ...common.waiting import time_left
from ...page.inpage import picture, read
from ...page.network.exchanges import Exchange
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.notes import Note
from ...wire.operations.stills import Pdf, Screenshot
from ...wire.remedies import MORE_TIME, Remedy
from ..artifacts import Artifacts
from .area import Area, Box, layout_of
from .files import blank_note, describe, only_colour
from .moving import moving_in_page
from .notes import uncovered
from .pixels import box_picture
from .preparation import PreparedPage, prepared
from .readiness import of_one_document, patience

_PRINTS = 3
_CUT = Note(
    "CUT",
    "a part of the page does not fit on the paper",
    (Remedy("landscape", "{} gives it more room"), Remedy("scale", "lower {}")),
)
_LATE = Note("UNSETTLED", "an image or a font that only the paper has did not come in time", (MORE_TIME,))
_INCHES = {
    "letter": (8.5, 11),
    "legal": (8.5, 14),
    "tabloid": (11, 17),
    "a3": (11.69, 16.54),
    "a4": (8.27, 11.69),
    "a5": (5.83, 8.27),
}


async def pdf(tab: Tab, operation: Pdf, artifacts: Artifacts) -> Json:
    with artifacts.creating(operation.path, "page", ".pdf") as artifact:
        facts = await of_one_document(tab, partial(_print, tab, operation, artifact.draft))
        facts["notes"] += await moving_in_page(tab)
        facts |= await uncovered(tab)
    return {"id": artifact.id, "path": str(artifact.path), **facts}


async def _print(tab: Tab, operation: Pdf, file: Path) -> Json:
    whole_page = Screenshot(full_page=True, animations=operation.animations)
    async with prepared(tab, whole_page, for_paper=True) as page:
        area = await page.arrange()
        await page.inspect()
        await _note_if_blank(page, area, file)
        await _stand_in_for_canvases(page)
        printed = await _print_until_whole(page, operation)
        return await _save(tab, printed, file) | page.report()


async def _print_until_whole(page: PreparedPage, operation: Pdf) -> str:
    """Only printing shows what paper would cut off, and which images and fonts it needs. Returns a stream."""
    tab, prints_left = page.documents.tab, _PRINTS
    watch = await page.documents.keep(picture.watch_printing(page.documents.top.edits))
    while True:
        prints_left -= 1
        requests: list[Exchange] = []
        began = trio.current_time()
        with tab.network.listeners.listening(requests.append):
            stream = await _print_once(tab, operation)
            outcome = await watch.method("outcome")
        is_stale = outcome["isMended"] or any(each.kind in ("Image", "Font") for each in requests)
        has_time = time_left() > 3 * (trio.current_time() - began)
        if not (is_stale and prints_left and has_time):
            page.note(_CUT if outcome["isCut"] or outcome["isMended"] else None)
            return stream
        tab.channel.post("IO.close", handle=stream)
        with trio.move_on_after(patience()) as waiting:
            await tab.loading.until_time(lambda: tab.loading.document.traffic.busy_until(("Image", "Font")))
        page.note(_LATE if waiting.cancelled_caught else None)


async def _note_if_blank(page: PreparedPage, area: Area, scratch: Path) -> None:
    tab = page.documents.tab
    if area.in_viewport and not await read.has_text(tab.channel):
        scratch.write_bytes(await box_picture(tab, area.box, area.layout))
        page.note(blank_note(await only_colour(scratch, await describe(scratch))))


async def _stand_in_for_canvases(page: PreparedPage) -> None:
    tab, top = page.documents.tab, page.documents.top
    canvases = await page.documents.keep(picture.webgl_canvases(top.edits))
    layout = await layout_of(tab)
    for index, rectangle in enumerate(await canvases.method("boxes")):
        box = layout.on_page(Box.of(rectangle))
        if box.width and box.height:
            png = base64.b64encode(await box_picture(tab, box, layout)).decode()
            await canvases.method("replace", index, f"data:image/png;base64,{png}")


async def _print_once(tab: Tab, operation: Pdf) -> str:
    width, height = _INCHES[operation.paper or "letter"]
    printed = await tab.channel.call(
        "Page.printToPDF",
        transferMode="ReturnAsStream",
        paperWidth=operation.paper_width or width,
        paperHeight=operation.paper_height or height,
        preferCSSPageSize=not (operation.paper or operation.paper_width or operation.paper_height),
        landscape=operation.landscape,
        scale=operation.scale,
        printBackground=operation.print_background,
        pageRanges=operation.page_ranges,
        **{f"margin{side}": operation.margin for side in ("Top", "Right", "Bottom", "Left")},
    )
    return str(printed["stream"])


async def _save(tab: Tab, printed: str, file: Path) -> Json:
    with file.open("w+b") as stream:
        await read_stream(tab.channel, printed, stream.write)
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return {"bytes": stream.tell(), "sha256": digest}
