"""Checks that a capture of the whole page has all that the page has laid out."""

from collections.abc import Iterable

from ...page.inpage import picture, read
from ...page.inpage.picture import Obstacle
from ...wire.notes import Note
from ...wire.remedies import MORE_TIME, Remedy
from .area import Area, Box
from .documents import EditedDocument, EditedDocuments, Window

BY_WHEEL = Note(
    "CUT",
    "the page moves its content by the mouse wheel, and has more than it shows",
    (Remedy("viewport", "a taller {} may show more of it"),),
)
_NOTES: dict[Obstacle, Note] = {
    "down": Note(
        "CUT",
        "a large part of the page scrolls by itself, and has more than it shows",
        (Remedy("selector", "give it as {}"),),
    ),
    "sideways": Note(
        "CUT",
        "a large part of the page scrolls sideways",
        (Remedy("viewport", "a wider {} shows more of it"),),
    ),
    "wheel": BY_WHEEL,
    "sidebar": Note(
        "CUT",
        "a sidebar scrolls by itself, and has more entries than the page has room for",
        (Remedy("selector", "give it as {}"),),
    ),
}
_UNSEEN = Note("CUT", "time ran out before all had been on the screen that shows only there", (MORE_TIME,))
_EMPTY_FRAME = Note(
    "CUT",
    "a frame is empty, since it holds a PDF or another file that this browser cannot show; "
    "full Chromium shows a PDF",
)


async def out_of_reach(documents: EditedDocuments, area: Area | None = None) -> list[Note]:
    """`CUT` for what a reader could scroll to in an arranged page, and its capture lacks.

    With the `area` of a picture, the notes have boxes, and are only for what lies in it. Without, only the
    wheel's counts: a PDF and text bring in what scrolls, and check that themselves.
    """
    boxes: dict[Obstacle, list[Box]] = {obstacle: [] for obstacle in _NOTES}
    windows = await _large_windows(documents)

    async def search(document: EditedDocument) -> None:
        if window := windows.get(document):
            for obstacle, box in await picture.out_of_reach(document.edits):
                boxes[obstacle].append(window.place(Box.of(box)))

    await documents.each(search)
    obstacles: Iterable[Obstacle] = _NOTES if area else ["wheel"]
    return [note for obstacle in obstacles if (note := located(_NOTES[obstacle], boxes[obstacle], area))]


async def _large_windows(documents: EditedDocuments) -> dict[EditedDocument, Window]:
    """The page, and each frame that is a pane: nearly as tall as the screen."""
    if len(documents.all) == 1:
        return {documents.top: Window()}
    width, height = await read.viewport_size(documents.tab.channel)
    return {
        document: window
        for document, window in (await documents.windows()).items()
        if window.shown.width >= width / 10 and window.shown.height >= 0.75 * height
    }


async def empty_frames(documents: EditedDocuments, area: Area | None) -> Note | None:
    return located(_EMPTY_FRAME, list(map(Box.of, await picture.empty_frames(documents.top.edits))), area)


def unseen(area: Area, top: float, *, has_boxes: bool = True) -> Note | None:
    """`CUT` for the rest of an area, from `top` on."""
    rest = area.in_viewport_terms._replace(y=top - area.layout.scroll_y)
    return located(_UNSEEN, [rest], area if has_boxes else None)


def located(note: Note, boxes: list[Box], area: Area | None) -> Note | None:
    """The note, if it is about any of these boxes of the viewport."""
    if area is None:
        return note if boxes else None
    shown = (map(int, area.in_picture(box).snapped()) for box in boxes)
    in_picture = tuple((x, y, width, height) for x, y, width, height in shown if width and height)
    return Note(note.code, note.text, note.remedies, in_picture) if in_picture else None
