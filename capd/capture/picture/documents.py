"""The document in each of a tab's frames, with what a picture has changed in it and must take back."""

import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import trio

from ...page.inpage import picture
from ...page.javascript import Frame, Handle, handle_of_node
from ...page.tabs.frames import frames_of
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from .area import EVERYWHERE, Box

T = TypeVar("T")
F = TypeVar("F", Frame, "EditedDocument")

_FRAME_SECONDS = 2
_UNDO_SECONDS = 2


class Window(NamedTuple):
    """Where a frame's viewport lies in the main frame's, and the part of it that shows."""

    x: float = 0
    y: float = 0
    scale: float = 1
    shown: Box = EVERYWHERE

    def place(self, box: Box) -> Box:
        """Move a box of the frame's viewport into the main frame's."""
        x, y, width, height = (length * self.scale for length in box)
        return Box(self.x + x, self.y + y, width, height).within(self.shown)

    def local(self, box: Box) -> Box:
        """The reverse of `place`."""
        return Box(*(length / self.scale for length in (box.x - self.x, box.y - self.y, *box[2:])))


@dataclass(eq=False)
class EditedDocument:
    frame: Frame
    edits: Handle
    is_lost: bool = False
    children: list["EditedDocument"] = field(default_factory=list, init=False)

    async def introduce_owners(self) -> None:
        """Tell the document which of its <iframe>s holds which child."""
        for child in self.children:
            channel = self.frame.channel
            with suppress(CapdError):  # the frame has just gone
                owner = await channel.call("DOM.getFrameOwner", frameId=child.frame.id)
                with await handle_of_node(channel, owner["backendNodeId"], self.frame.id) as element:
                    await picture.introduce_owner(element, child.frame.id)


class EditedDocuments:
    """A frame that goes away is left out. So is one that is stuck, unless it `is_patient`."""

    def __init__(self, tab: Tab, top: EditedDocument, *, is_patient: bool) -> None:
        self.tab, self.top = tab, top
        self._patience = math.inf if is_patient else _FRAME_SECONDS
        self.all = [top]
        self._kept: list[Handle] = []
        self.on_screenful: Callable[[EditedDocument], Awaitable[object]] | None = None  # told by each tour

    async def keep(self, deriving: Awaitable[Handle]) -> Handle:
        """Hold an object of the page until the picture is taken."""
        self._kept.append(await deriving)
        return self._kept[-1]

    async def each(self, work: Callable[[EditedDocument], Awaitable[T]]) -> dict[EditedDocument, T]:
        results = {self.top: await work(self.top)}
        results |= await self._in_subframes(work, [each for each in self.all[1:] if not each.is_lost])
        for document in self.all:
            document.is_lost = document not in results
        return results

    async def windows(self) -> dict[EditedDocument, Window]:
        """Each frame that is in the page, parents first."""
        windows = {self.top: Window()}
        for document in (parents := [self.top]):
            await document.introduce_owners()
            for child in document.children:
                where = await picture.frame_window(document.edits, child.frame.id)
                if where and where["scale"] and not child.is_lost:
                    outer = windows[document]
                    x, y = outer.x + where["x"] * outer.scale, outer.y + where["y"] * outer.scale
                    shown = outer.place(Box.of(where["shown"]))
                    windows[child] = Window(x, y, outer.scale * where["scale"], shown)
                    parents.append(child)
        return windows

    async def enter_subframes(self) -> None:
        """Begin edits in each frame that has none yet."""
        if len(self.tab.frame_ids) == 1 and self._patience < math.inf:
            return
        known = {document.frame.id for document in self.all}
        frames = []
        with trio.move_on_after(self._patience):
            frames = [frame for frame in (await frames_of(self.tab)).values() if frame.id not in known]
        self.all += (await self._in_subframes(_begin_edits, frames)).values()
        for document in self.all:
            document.children = [child for child in self.all if child.frame.parent_id == document.frame.id]

    async def undo(self) -> None:
        async def undo(document: EditedDocument) -> None:
            with suppress(CapdError):
                await document.edits.method("undo")

        with trio.move_on_after(_UNDO_SECONDS, shield=True):
            async with trio.open_nursery() as nursery:
                for document in self.all:
                    nursery.start_soon(undo, document)
        for handle in (*(document.edits for document in self.all), *self._kept):
            handle.release()

    async def _in_subframes(self, work: Callable[[F], Awaitable[T]], frames: list[F]) -> dict[F, T]:
        results: dict[F, T] = {}

        async def attempt(frame: F) -> None:
            with suppress(CapdError):
                results[frame] = await work(frame)

        if frames:
            with trio.move_on_after(self._patience):
                async with trio.open_nursery() as nursery:
                    for frame in frames:
                        nursery.start_soon(attempt, frame)
        return results


async def _begin_edits(frame: Frame) -> EditedDocument:
    return EditedDocument(frame, await picture.begin_edits(frame))


@asynccontextmanager
async def editing(tab: Tab, *, is_patient: bool) -> AsyncIterator[EditedDocuments]:
    """Leaves every frame as it was."""
    top = await _begin_edits(Frame(tab.channel, tab.target_id))
    documents = EditedDocuments(tab, top, is_patient=is_patient)
    try:
        await documents.enter_subframes()
        yield documents
    finally:
        await documents.undo()
