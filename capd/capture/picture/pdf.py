"""`pdf`."""

import base64
import hashlib
from functools import partial
from pathlib import Path

from ...browser.streams import read_stream
from ...page.inpage import picture, read
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.operations.stills import Pdf, Screenshot
from ..artifacts import Artifacts
from .area import Area, Box, layout_of
from .files import blank_note, describe, only_colour
from .pixels import box_picture
from .preparation import PreparedPage, prepared
from .readiness import of_one_document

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
    return {"id": artifact.id, "path": str(artifact.path), **facts}


async def _print(tab: Tab, operation: Pdf, file: Path) -> Json:
    whole_page = Screenshot(full_page=True, animations=operation.animations)
    async with prepared(tab, whole_page, for_paper=True) as page:
        area = await page.arrange()
        await page.inspect()
        await _note_if_blank(page, area, file)
        await _stand_in_for_canvases(page)
        return await _save(tab, operation, file) | page.report()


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


async def _save(tab: Tab, operation: Pdf, file: Path) -> Json:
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
    with file.open("w+b") as stream:
        await read_stream(tab.channel, printed["stream"], stream.write)
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return {"bytes": stream.tell(), "sha256": digest}
