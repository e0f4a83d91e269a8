"""`pdf`."""

import hashlib
from functools import partial
from pathlib import Path

from ..browser.streams import read_stream
from ..page.readiness import fonts_and_images, of_one_document
from ..page.tab import Tab
from ..wire import Json
from ..wire.operations.stills import Pdf
from .artifacts import Artifacts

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
    await fonts_and_images(tab)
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
        return {"bytes": stream.tell(), "sha256": digest, "url": tab.loading.document.url, "notes": []}
