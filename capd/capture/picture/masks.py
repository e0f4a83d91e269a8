"""`mask`, which fails closed.

Every frame's scripts are paused, so that the page cannot change between the search and the pixels. The
matches are kept from being drawn, and their boxes are painted over as well. Afterwards Chrome is asked what
frames and shadow roots there are, and whether it draws any match. A doubt means that there is no picture.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import NamedTuple
from urllib.parse import unquote_plus

import trio

from ...common.waiting import on_timeout
from ...page.inpage import picture, read
from ...page.reading.content import paused
from ...page.tabs.frames import frame_channels, frames_of, markup_of, reveal_closed_roots
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from ...wire.notes import Note
from .area import Box
from .documents import EditedDocument, EditedDocuments, Window, editing

_BUSY_FRAME = "a frame's script did not stop for `mask`, so no picture was saved; raise `timeoutMs`"
_DRAW_SECONDS = 2
_SHORTEST_TEXT = 4  # anything shorter is part of too many other texts


class MaskFailure(CapdError):
    @classmethod
    def because(cls, fault: str) -> "MaskFailure":
        return cls(
            "CAPTURE_FAILED",
            f"no picture was saved, since a mask may not hide all it should: {fault}",
        )


class MaskedTexts:
    """Keeps what is masked out of the words that are saved beside a picture."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._texts = {text for text in map(_plain, texts) if len(text) >= _SHORTEST_TEXT}
        self._lengths = defaultdict[str, set[int]](set)  # by how the texts begin
        for text in self._texts:
            self._lengths[text[:_SHORTEST_TEXT]].add(len(text))

    @classmethod
    def of_all(cls, several: Iterable["MaskedTexts"]) -> "MaskedTexts":
        return cls(text for each in several for text in each._texts)

    def withhold(self, words: str) -> str:
        """The words, or nothing if they repeat a masked text."""
        return "" if self._texts and self._are_in(_plain(words)) else words

    def _are_in(self, words: str) -> bool:
        return any(
            words[start : start + length] in self._texts
            for start in range(len(words))
            for length in self._lengths.get(words[start : start + _SHORTEST_TEXT], ())
        )


def _plain(text: str) -> str:
    """Alike, however a label or a URL spaces and spells it."""
    return "".join(filter(str.isalnum, unquote_plus(text).casefold()))


class Masks(NamedTuple):
    documents: EditedDocuments  # as they are while the masks hold
    boxes: list[Box]  # in the viewport
    texts: MaskedTexts
    note: Note | None


async def check_selectors(tab: Tab, selectors: Sequence[str]) -> None:
    if selectors and (invalid := await read.invalid_selector(tab.channel, selectors)):
        raise CapdError("BAD_REQUEST", f"the mask {invalid!r} is not a valid CSS selector")


@asynccontextmanager
async def masked(page: EditedDocuments, selectors: Sequence[str]) -> AsyncIterator[Masks]:
    """Pixels that are taken in the block show no match, or it ends with a `MaskFailure`."""
    if not selectors:
        yield Masks(page, [], MaskedTexts(), None)
        return
    # Edits of their own, which are taken back before the page's scripts could see them.
    async with _all_paused(page.tab), editing(page.tab, is_patient=True) as documents:
        await documents.each(lambda document: reveal_closed_roots(document.frame))
        windows = await documents.windows()
        found = await documents.each(lambda document: picture.hide_matches(document.edits, selectors))
        await _until_drawn(documents, windows, [each for each in found if any(found[each].matched)])
        boxes = [
            windows[document].place(Box.of(box))
            for document, matches in found.items()
            if document in windows
            for box in matches.boxes
        ]
        texts = MaskedTexts(text for matches in found.values() for text in matches.texts)
        yield Masks(documents, boxes, texts, _unmatched(selectors, found.values()))
        await _verify(documents, selectors)


@asynccontextmanager
async def _all_paused(tab: Tab) -> AsyncIterator[None]:
    async with paused(tab), AsyncExitStack() as frames:
        for channel in frame_channels(tab):
            # An error means that the frame has just gone.
            with on_timeout(lambda: CapdError("TIMEOUT", _BUSY_FRAME)), suppress(CapdError):
                await frames.enter_async_context(paused(tab, channel.frame_id))
        yield


async def _until_drawn(
    documents: EditedDocuments, windows: dict[EditedDocument, Window], changed: list[EditedDocument]
) -> None:
    """A capture shows the last frame that each process drew, which may be older than the masks."""
    view = Box(0, 0, *await read.viewport_size(documents.tab.channel))
    for document, window in windows.items():
        channel, shown = document.frame.channel, window.shown.within(view)
        if document.frame.id != channel.frame_id or not (shown.width and shown.height):
            continue
        has_match = any(each.frame.channel is channel for each in changed)
        with trio.move_on_after(_DRAW_SECONDS if has_match else _DRAW_SECONDS / 8) as waiting:
            frames = await documents.keep(picture.count_frames(document.edits))
            while await frames.method("count") < 2:  # noqa: ASYNC110 (a paused page can tell of nothing)
                await trio.sleep(0.005)
        if waiting.cancelled_caught and has_match:
            raise MaskFailure.because("a frame with a match was not drawn again")


async def _verify(documents: EditedDocuments, selectors: Sequence[str]) -> None:
    async def fault_in(document: EditedDocument) -> str | None:
        roots = (await markup_of(document.frame)).count(rb"shadowrootmode=\"")
        return await picture.find_mask_fault(document.edits, selectors, roots)

    faults = await documents.each(fault_in)
    if fault := next(filter(None, faults.values()), None):
        raise MaskFailure.because(fault)
    frames = set((await frames_of(documents.tab)).values())
    if len(faults) < len(documents.all) or frames != {document.frame for document in faults}:
        raise MaskFailure.because("a frame changed while the picture was taken")


def _unmatched(selectors: Sequence[str], found: Iterable[picture.Matches]) -> Note | None:
    matched = zip(selectors, *(matches.matched for matches in found), strict=True)
    if unmatched := ", ".join(repr(selector) for selector, *frames in matched if not any(frames)):
        return Note("NO_MATCH", f"nothing matches the mask {unmatched}, so what it should hide may show")
    return None
