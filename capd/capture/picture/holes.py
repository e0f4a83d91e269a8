"""Checks that a full page has ink where the document has laid out texts or images."""

from itertools import compress, groupby
from typing import NamedTuple

from ...page.inpage import picture
from ...page.inpage.picture import ExpectedInk
from ...wire.notes import Note
from .area import Area, Box
from .documents import EditedDocument, EditedDocuments
from .layers import Probe, Probes
from .reach import located

_HOLE = Note("CUT", "the page has laid out text or images where the picture shows nothing")
_FEWEST_TEXTS = 4
_LARGE = 1 / 3  # of the screen's height


class Holes(NamedTuple):
    note: Note | None = None
    may_be_late: bool = False  # on a busy machine, Chrome may not have painted a part yet


async def expected_ink(documents: EditedDocuments, area: Area, *, with_texts: bool) -> list[ExpectedInk]:
    """From the top down."""
    expected = await picture.expected_ink(documents.top.edits, with_texts)
    if with_texts and len(documents.all) > 1:
        expected += await _texts_in_frames(documents, area)
    in_picture = (each for each in expected if min(area.in_picture(Box.of(each.box))[2:]) >= 1)
    return sorted(in_picture, key=lambda each: each.box["y"])


async def _texts_in_frames(documents: EditedDocuments, area: Area) -> list[ExpectedInk]:
    """Those that show whole, below the first screen. Like a scroller, a frame is painted apart."""
    windows, texts, fold = await documents.windows(), [], area.layout.view.height

    async def search(document: EditedDocument) -> None:
        window = windows.get(document)
        if document is documents.top or not window or window.shown.y + window.shown.height <= fold:
            return
        for text in await picture.expected_ink_in_frame(document.edits):
            whole = Box.of(text.box)
            box = window.place(whole)
            if box.y >= fold and box.width * box.height > 0.9 * whole.width * whole.height:
                texts.append(ExpectedInk(box._asdict(), text.ink, in_scroller=True))

    await documents.each(search)
    return texts


def probes_for(expected: list[ExpectedInk], area: Area) -> Probes:
    return Probes([Probe(area.in_picture(Box.of(each.box)).outward().edges, each.ink) for each in expected])


def holes_among(expected: list[ExpectedInk], are_empty: list[bool], area: Area) -> Holes:
    empty = list(compress(expected, are_empty))
    hidden = [Box.of(each.box) for each in empty if each.ink is None]
    inkless = _inkless_runs(expected, are_empty, _LARGE * area.layout.view.height)
    may_be_late = bool(inkless) or any(each.in_scroller for each in empty)  # which is painted apart
    return Holes(located(_HOLE, hidden + inkless, area), may_be_late)


def _inkless_runs(expected: list[ExpectedInk], are_empty: list[bool], least: float) -> list[Box]:
    """Tall stretches in which no text has left ink. A single text may just lie under something."""
    pairs = zip(expected, are_empty, strict=True)
    texts = [(Box.of(each.box), is_empty) for each, is_empty in pairs if each.ink is not None]
    runs = []
    for is_empty, run in groupby(texts, key=lambda text: text[1]):
        lefts, tops, rights, bottoms = zip(*(box.edges for box, _ in run), strict=True)
        box = Box(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
        if is_empty and len(tops) >= _FEWEST_TEXTS and box.height >= least:
            runs.append(box)
    return runs
