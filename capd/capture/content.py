"""`job.content`: a page's URL, title, pixels, PDF, HTML and text, all of one document."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress

from msgspec.structs import replace

from ..browser.refusals import DocumentGone
from ..page.content import paused, read_content
from ..page.frames import reveal_closed_roots
from ..page.javascript import Frame
from ..page.navigation import current_notes, require_loaded
from ..page.tab import Tab
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import Note
from ..wire.operations.jobs import Content
from ..wire.operations.stills import Screenshot
from .artifacts import Artifacts
from .markdown import to_markdown
from .picture.area import layout_of
from .picture.pdf import pdf
from .picture.screenshot import Still, screenshot

_MOVES = 4  # how often a page may go elsewhere during its captures


async def content(tab: Tab, operation: Content, artifacts: Artifacts) -> Json:
    loading, moves = tab.loading, 0
    while moves <= _MOVES:
        notes = await current_notes(tab, operation.wait_until)
        document, url = loading.document, loading.document.url
        with loading.departed.interrupting(), suppress(DocumentGone):
            require_loaded(document)
            if document.mime_type == "application/pdf" and operation.pdf and not operation.screenshot:
                message = "the URL serves a PDF, and Chrome would print only its viewer"
                raise CapdError("NAVIGATION_FAILED", message, download=True, mimeType=document.mime_type)
            captured = await _capture(tab, operation, artifacts)
            # A page that rewrites its URL all the time is still one document.
            if loading.document is document and (document.url == url or moves == _MOVES):
                return {"url": document.url, "httpStatus": document.http_status, "notes": notes, **captured}
        await loading.changed.until(lambda: not loading.leaving)
        moves += loading.document is not document or document.url != url  # a download is no move
    raise CapdError("CAPTURE_FAILED", "the page kept replacing itself with another while it was captured")


async def _capture(tab: Tab, operation: Content, artifacts: Artifacts) -> Json:
    captured: Json = {}
    forms = {"html": operation.html, "text": operation.text, "markdown": operation.markdown}

    async def find_closed_roots() -> None:
        if any(forms.values()):
            await reveal_closed_roots(Frame(tab.channel, tab.target_id))

    @asynccontextmanager
    async def paused_and_read() -> AsyncIterator[None]:
        await find_closed_roots()
        async with paused(tab):
            yield
            captured.update(await read_content(tab, **forms))

    if operation.screenshot:
        still = paused_and_read if any(forms.values()) else nullcontext
        captured["screenshot"] = await _picture(tab, operation.screenshot, artifacts, still)
    if operation.pdf:
        captured["pdf"] = await pdf(tab, operation.pdf, artifacts)
    if "title" not in captured:
        await find_closed_roots()
        captured.update(await read_content(tab, **forms))
    if "markdown" in captured:
        captured["markdown"] = await to_markdown(captured["markdown"])
    return captured


async def _picture(tab: Tab, operation: Screenshot, artifacts: Artifacts, still: Still) -> Json:
    """Take a screenshot, or as much of it as one picture can hold. `CUT` means less than was asked for."""
    try:
        picture = await screenshot(tab, operation, artifacts, still)
    except CapdError as error:
        if error.code != "TOO_LARGE" or not (height := error.details.get("maxHeight")):
            raise
        picture = await screenshot(tab, replace(operation, max_height=height), artifacts, still)
        problem = f"the page is too large for one {operation.image_format} picture"
        return _with_cut(picture, Note("CUT", f"{problem}, so the picture stops at {height:,} px"))
    if picture.get("truncated") and operation.max_height:
        pixels_asked_for = int(operation.max_height * (await layout_of(tab)).ratio)
        return _with_cut(picture) if picture["height"] >= pixels_asked_for else picture
    return picture


def _with_cut(picture: Json, *cut: Note) -> Json:
    return {**picture, "notes": [*cut, *(note for note in picture["notes"] if note.code != "CUT")]}
