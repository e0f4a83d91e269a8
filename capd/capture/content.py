"""`job.content`: a page's URL, title, pixels, PDF, HTML and text, all of one document."""

from contextlib import suppress

from msgspec.structs import replace

from ..browser.refusals import DocumentGone
from ..page.reading.content import read_content
from ..page.tabs.tab import Tab
from ..page.waiting.navigation import current_notes, require_loaded
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import Note, merged
from ..wire.operations.jobs import Content
from ..wire.operations.stills import Screenshot
from .artifacts import Artifacts
from .markdown import to_markdown
from .picture.area import layout_of
from .picture.pdf import pdf
from .picture.screenshot import Shot, screenshot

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
                stills = (captured[kind].pop("notes") for kind in ("screenshot", "pdf") if kind in captured)
                page = {"url": document.url, "httpStatus": document.http_status}
                return page | captured | {"notes": merged(notes, *stills)}
        await loading.changed.until(lambda: not loading.leaving)
        moves += loading.document is not document or document.url != url  # a download is no move
    raise CapdError("CAPTURE_FAILED", "the page kept replacing itself with another while it was captured")


async def _capture(tab: Tab, operation: Content, artifacts: Artifacts) -> Json:
    captured: Json = {}
    forms = {"html": operation.html, "text": operation.text, "markdown": operation.markdown}
    if asked := operation.screenshot:
        # A title alone needs no pause, unless it may repeat what is masked.
        shot = await _picture(tab, asked, artifacts, forms if any(forms.values()) or asked.mask else {})
        captured = {"screenshot": shot.result, "blank": shot.is_one_colour, **shot.content}
    if operation.pdf:
        captured["pdf"] = await pdf(tab, operation.pdf, artifacts)
    if "title" not in captured:
        captured.update(await read_content(tab, **forms))
    if "markdown" in captured:
        captured["markdown"] = await to_markdown(captured["markdown"])
    return captured


async def _picture(tab: Tab, operation: Screenshot, artifacts: Artifacts, forms: dict[str, bool]) -> Shot:
    """Take a screenshot, or as much of it as one picture can hold. `CUT` means less than was asked for."""
    try:
        shot = await screenshot(tab, operation, artifacts, **forms)
    except CapdError as error:
        if error.code != "TOO_LARGE" or not (height := error.details.get("maxHeight")):
            raise
        shot = await screenshot(tab, replace(operation, max_height=height), artifacts, **forms)
        problem = f"the page is too large for one {operation.image_format} picture"
        return _with_cut(shot, Note("CUT", f"{problem}, so the picture stops at {height:,} px"))
    if shot.result.get("truncated") and operation.max_height:
        pixels_asked_for = int(operation.max_height * (await layout_of(tab)).ratio)
        return _with_cut(shot) if shot.result["height"] >= pixels_asked_for else shot
    return shot


def _with_cut(shot: Shot, *cut: Note) -> Shot:
    shot.result["notes"] = [*cut, *(note for note in shot.result["notes"] if note.code != "CUT")]
    return shot
