"""`job.content`: a page's URL, title, pixels, PDF, HTML and text, all of one document."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from ..browser.refusals import DocumentGone
from ..common.waiting import time_left
from ..page.inpage import read
from ..page.reading.content import Gaps, read_content
from ..page.tabs.tab import Tab
from ..page.waiting.navigation import current_notes, require_loaded
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.notes import Note, merged
from ..wire.operations.jobs import Content
from ..wire.operations.stills import Screenshot
from ..wire.remedies import MORE_TIME, Remedy
from .artifacts import Artifacts
from .markdown import to_markdown
from .picture.area import layout_of
from .picture.moving import moving_in_page
from .picture.pdf import pdf
from .picture.preparation import prepared
from .picture.reach import BY_WHEEL
from .picture.readiness import of_one_document
from .picture.screenshot import Shot, screenshot

_MOVES = 4  # how often a page may go elsewhere during its captures
_GATHERING_SECONDS = 600
_SCROLLING = Remedy("fullPage", "{} scrolls through the page first")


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
                return page | captured | {"notes": _once(merged(notes, *stills, captured["notes"]))}
        await loading.changed.until(lambda: not loading.leaving)
        moves += loading.document is not document or document.url != url  # a download is no move
    raise CapdError("CAPTURE_FAILED", "the page kept replacing itself with another while it was captured")


def _once(notes: list[Note]) -> list[Note]:
    """What the picture says with boxes, a PDF or the text need not say again without."""
    boxed = {replace(note, boxes=()) for note in notes if note.boxes}
    return [note for note in notes if note not in boxed]


async def _capture(tab: Tab, operation: Content, artifacts: Artifacts) -> Json:
    captured: Json = {"notes": []}
    forms = {"html": operation.html, "text": operation.text, "markdown": operation.markdown}
    asked = operation.screenshot
    is_whole = operation.full_page or bool(asked and asked.full_page)
    if asked:
        # A title alone needs no pause, unless it may repeat what is masked.
        shot = await _picture(tab, asked, artifacts, forms if any(forms.values()) or asked.mask else {})
        captured |= {"screenshot": shot.result, "blank": shot.is_one_colour, **shot.content}
    elif is_whole and any(forms.values()):
        captured |= await of_one_document(tab, partial(_read_full_page, tab, operation, forms))
    if operation.pdf:
        captured["pdf"] = await pdf(tab, operation.pdf, artifacts)
    if "title" not in captured:
        captured.update(await read_content(tab, **forms))
    if "gaps" in captured:
        if (gathered := await _gather_rows(tab, captured["gaps"], operation, is_whole=is_whole)) and is_whole:
            captured.update(await read_content(tab, **forms))
        captured["notes"] += _cuts(captured.pop("gaps"), gathered, is_whole=is_whole)
    if "markdown" in captured:
        captured["markdown"], lost = await to_markdown(captured["markdown"])
        captured["notes"] += lost
    if not asked:
        captured["notes"] += await moving_in_page(tab)
    return captured


async def _read_full_page(tab: Tab, operation: Content, forms: dict[str, bool]) -> Json:
    """Read the page as it is for a picture of all of it, though none is taken."""

    async def read_down_to(height: int | None) -> Json:
        picture = Screenshot(full_page=True, max_height=height, animations=operation.animations)
        async with prepared(tab, picture) as page:
            await page.arrange()
            notes = list(filter(_holds_for_text, page.notes))
            return await read_content(tab, **forms) | {"notes": notes}

    try:
        return await read_down_to(operation.max_height)
    except CapdError as error:
        if error.code != "TOO_LARGE" or not (height := error.details.get("maxHeight")):
            raise
        return await read_down_to(height)


def _holds_for_text(note: Note) -> bool:
    """Where a picture stops, text goes on, unless the page has not brought the rest."""
    return note.code != "CUT" or MORE_TIME in note.remedies or note == BY_WHEEL


async def _gather_rows(tab: Tab, gaps: Gaps, operation: Content, *, is_whole: bool) -> set[str]:
    """Scroll through the virtual lists, or only find out whether there are any. Returns how far each got."""
    reached = set()
    for frame in gaps.suspects:
        with suppress(DocumentGone):
            async with tab.camera:
                ms = min(time_left() / 2, _GATHERING_SECONDS) * 1000 if is_whole else 0
                reached.add(await read.gather_rows(frame, ms, operation.max_height))
    return {each for each in reached if each != "none"}


def _cuts(gaps: Gaps, gathered: set[str], *, is_whole: bool) -> Iterator[Note]:
    if "some" in gathered:
        cause = "a list draws only the rows that are on the screen, and the text lacks others"
        yield Note("CUT", cause, (MORE_TIME if is_whole else _SCROLLING,))
    if gaps.awaits_scrolling and not is_whole:
        yield Note("CUT", "some images or frames load only once they are on the screen", (_SCROLLING,))
    if gaps.unread_frames:
        yield Note("CUT", "the text lacks a frame that shows a PDF, or that did not answer")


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
