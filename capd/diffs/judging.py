"""The verdict on one page. Pixels decide, and elements explain."""

import hashlib
from pathlib import Path

from ..wire.errors import CapdError
from . import by_elements, by_pixels
from .boxes import PixelBox
from .elements import Element, read_listing
from .pages import Page
from .pictures import Pixels, bounds, read_pair, size_of
from .pixels import clusters
from .residue import Residue
from .results import Change, PageResult

_MOST_CHANGES = 200


def judge(before: Page | None, after: Page | None) -> PageResult:
    """A file that is damaged, missing or too large makes its own page `unjudged`, and no other."""
    try:
        return judge_or_raise(before, after)
    except (CapdError, OSError) as error:
        page = after or before
        assert page
        return PageResult(page.key, page.device, "unjudged", reason=str(error))


def judge_or_raise(before: Page | None, after: Page | None) -> PageResult:
    page = after or before
    assert page
    result = PageResult(page.key, page.device, "unjudged")
    if after and (fault := fault_of(after)):
        result.reason = fault
    elif not (before and after):
        result.verdict = "added" if after else "removed"
    elif fault := fault_of(before):
        result.reason = f"before: {fault}"
    else:
        result.ignored = list(dict.fromkeys([*before.moving, *after.moving]))
        changes = _changes(before, after, result.ignored)
        result.verdict = "changed" if changes else "same"
        result.changes, result.more_changes = changes[:_MOST_CHANGES], max(0, len(changes) - _MOST_CHANGES)
    return result


def fault_of(page: Page) -> str | None:
    """Why a page can be neither judged nor approved."""
    if page.picture and page.moving and not page.fault:
        whole = PixelBox(0, 0, *size_of(page.picture))
        if sum(box.within(whole).area for box in page.moving) * 2 > whole.area:
            return "MOVING: most of the picture kept changing by itself"
    return page.fault


def _changes(before: Page, after: Page, ignored: list[PixelBox]) -> list[Change]:
    assert before.picture and after.picture
    if _digest(before.picture) == _digest(after.picture):
        return []
    residue = Residue(*read_pair(before.picture, after.picture), ignored)
    old_size, new_size = bounds(residue.before), bounds(residue.after)
    old, new = _elements(before, residue.before), _elements(after, residue.after)
    if old is not None and new is not None:
        changes = by_elements.explain(residue, old, new, ignored)
    else:
        changes = by_pixels.explain(residue) if residue.differing.any() else []
    if old_size != new_size and all(change.kind == "pixels" for change in changes):
        changes.insert(0, Change("resized", None, new_size, old_size, new_size, old_size))
    return changes or [Change("pixels", None, box, before_box=box) for box in clusters(residue.differing)]


def _elements(page: Page, picture: Pixels) -> list[Element] | None:
    """None if it has no list, or one of another picture."""
    listing = page.elements and read_listing(page.elements)
    return listing.elements if listing and (listing.height, listing.width) == picture.shape else None


def _digest(file: Path) -> bytes:
    """Of the file as it is, since a manifest knows nothing of later edits or damage."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()
