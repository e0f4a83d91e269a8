"""Looking a prepared page over for what its picture's reader should be told."""

from ...page.inpage import picture
from ...page.tabs.frames import reveal_closed_roots
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.notes import Note
from ...wire.remedies import Remedy
from .documents import EditedDocuments

_CJK = (range(0x1100, 0x1200), range(0x2E80, 0xD7B0), range(0xF900, 0xFFF0), range(0x20000, 0x32400))
_EMOJI = (range(0x2300, 0x2C00), range(0x1F000, 0x1FB00))


async def covering(documents: EditedDocuments) -> Note | None:
    kinds = await picture.cover_kinds(documents.top.edits)
    if "closed" in kinds:
        await reveal_closed_roots(documents.top.frame)
        kinds = await picture.cover_kinds(documents.top.edits)
    if "banner" in kinds:
        return Note("COVERED", "a consent banner lies over the page", (Remedy("uncover", "{} hides it"),))
    if "dialog" in kinds:
        return Note(
            "COVERED", "a dialog lies over the page", (Remedy("hide", "close it first, or name it in {}"),)
        )
    return None


async def uncovered(tab: Tab, *, has_masks: bool = False) -> Json:
    """The field of a result that says what `uncover` hid. A banner's text may be among what is masked."""
    if not tab.options.uncover:
        return {}
    banners = await tab.loading.of_one_document(lambda: picture.hidden_banners(tab.channel))
    return {"uncovered": [{"element": each["element"]} if has_masks else each for each in banners]}


async def missing_fonts(documents: EditedDocuments, *, viewport_only: bool) -> Note | None:
    found = await documents.each(lambda document: picture.missing_glyphs(document.edits, viewport_only))
    missing = [point for points in found.values() for point in points]
    if not missing:
        return None
    packages = ", ".join(sorted({font_package(point) for point in missing}))
    return Note(
        "NO_FONT",
        f"some text is drawn as boxes, since no font on this machine has it; install {packages} "
        "(as Debian and Ubuntu name them), then run `capd stop`",
    )


def font_package(code_point: int) -> str:
    if any(code_point in block for block in _CJK):
        return "fonts-noto-cjk"
    return "fonts-noto-color-emoji" if any(code_point in block for block in _EMOJI) else "fonts-noto-core"
