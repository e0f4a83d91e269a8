"""Has all of a picture's area drawn, and leaves the page as it was."""

import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from functools import partial
from typing import NamedTuple

from ...page.inpage import picture
from ...page.inpage.dom import next_frames
from ...page.inpage.picture import Panel
from ...page.javascript import Handle
from ...page.reading.elements import visible_element
from ...page.tabs.frames import reveal_closed_roots
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.notes import Note, merged
from ...wire.operations.stills import Screenshot
from ...wire.remedies import MORE_TIME, Remedy
from .area import Area, layout_of
from .documents import EditedDocuments, editing
from .files import PictureLimits
from .foreign_frames import has_coarse_frames
from .framing import Framing
from .masks import check_selectors
from .notes import covering, missing_fonts
from .pixels import without_pointer
from .reach import empty_frames, out_of_reach, unseen
from .readiness import fonts_and_images, patience
from .scrolling import Toured, find_panel, requested_content, tour, unroll
from .tiles import tiles_of
from .witness import Witness

_TALLEST_PRINTED_PANEL = 200_000

_LATE_IMAGE = Note("UNSETTLED", "an image had not come in time", (MORE_TIME,))
_CUTS: dict[str, tuple[str, tuple[Remedy, ...]]] = {
    "limit": ("the picture stops at {height:,.0f} px", (Remedy("maxHeight", "raise {} for more"),)),
    "endless": (
        "the page went on after {height:,.0f} px",
        (Remedy("maxHeight", "set {} to follow it"), MORE_TIME),
    ),
    "element": (
        "a container or a frame clips the element",
        (Remedy("selector", "give the container as {}"),),
    ),
    "clip": ("`clip` reaches beyond the page", ()),
    "virtual": (
        "a list draws only the rows that are on the screen",
        (Remedy("viewport", "a taller {} shows more of them"),),
    ),
    "tall": ("the page scrolls in a panel, which goes on below the picture's end", ()),
}


class Scene(NamedTuple):
    """A page that is ready for its pixels to be taken."""

    documents: EditedDocuments
    framing: Framing
    witness: Witness
    area: Area | None  # none for a plain picture of the viewport
    notes: tuple[Note, ...]
    has_panel: bool


def report(tab: Tab, notes: list[Note]) -> Json:
    codes = {note.code for note in notes}
    flags = {"truncated": "CUT" in codes, "partial": "UNSETTLED" in codes}
    return {"url": tab.loading.document.url, "notes": notes, **{name: True for name in flags if flags[name]}}


async def hold_animations(documents: EditedDocuments, operation: Screenshot) -> None:
    if operation.animations == "finish":
        await documents.each(lambda document: picture.hold_animations(document.edits))


class PreparedPage:
    """Arranges a page for one picture, PDF or reading."""

    def __init__(
        self, documents: EditedDocuments, operation: Screenshot, subjects: list[Handle], *, for_paper: bool
    ) -> None:
        self.documents = documents
        self.notes: list[Note] = []
        self._tab, self._top, self._operation = documents.tab, documents.top, operation
        self._subjects = subjects  # a `subject.js` in each frame, from the element's up
        self._for_paper = for_paper
        self._limits = PictureLimits(operation.image_format)
        self._framing = Framing(documents, operation, subjects, for_paper=for_paper)
        self._witness: Witness | None = None  # only a picture has one
        self._has_panel = False

    def note(self, note: Note | None) -> None:
        if note:
            self.notes = merged(self.notes, [note])

    def report(self) -> Json:
        return report(self._tab, self.notes)

    async def for_picture(self) -> Scene:
        """Arrange and inspect the page. Whoever takes the pixels needs only what this returns."""
        operation, area = self._operation, None
        witness = self._witness = Witness(self.documents, operation)
        if operation.is_of_viewport:
            await hold_animations(self.documents, operation)
            is_clipped = has_coarse_frames(self._tab) and operation.via != "screencast"
            if operation.mask or operation.elements or is_clipped:
                area, _ = await self._framing.measure()
        else:
            area = await self.arrange()
        await self.inspect()
        return Scene(self.documents, self._framing, witness, area, tuple(self.notes), self._has_panel)

    async def arrange(self) -> Area:
        operation, witness = self._operation, self._witness
        await picture.prepare_shield(self._top.edits)
        await hold_animations(self.documents, self._operation)
        if self._tab.inputs_given and not operation.selector:
            await picture.keep_menus_open(self._top.edits)
            if witness:
                await witness.photograph_popups()
        panel = None
        if operation.full_page or len(self._subjects) == 1:
            panel = await self._unroll()
        if operation.selector:
            await self._bring_into_view()
        elif operation.full_page and witness:
            await picture.extend_sidebars(self._top.edits, not panel)
        area, cut = await self._framing.measure()  # before any slow work
        if panel or not area.in_viewport:
            area, cut = await self._draw_all(area, panel)
        if cut:
            self._cut(cut, area.box.height)
        if self._for_paper and await picture.has_virtual_list(self._top.edits):
            self._cut("virtual")
        if operation.full_page:
            self.notes = merged(self.notes, await out_of_reach(self.documents, area if witness else None))
        if panel and witness:
            self._has_panel = True
            await picture.note_panel(self._top.edits)
        if not area.in_viewport:
            await picture.raise_shield(self._top.edits)
        return area

    async def inspect(self) -> None:
        """Note what lies over the page, and text that has no font."""
        operation = self._operation
        if operation.selector or operation.clip:
            await picture.uncover_now(self._top.edits)
        else:
            self.note(await covering(self.documents))
        if len(self._tab.frame_ids) > 1:
            area = None if self._for_paper else (await self._framing.measure())[0]
            self.note(await empty_frames(self.documents, area))
        self.note(await missing_fonts(self.documents, viewport_only=not operation.full_page))

    def _cut(self, why: str, height: float = 0) -> None:
        cause, remedies = _CUTS[why]
        self.note(Note("CUT", cause.format(height=height), remedies))

    @asynccontextmanager
    async def _keeping_scrollers(self) -> AsyncIterator[None]:
        """Put back what the page scrolls in answer to a tour."""
        scrollers = await self.documents.keep(picture.note_scrollers(self._top.edits))
        yield
        await scrollers.method("restore")

    async def _unroll(self) -> Panel | None:
        if not (panel := await find_panel(self.documents, self._top)):
            return None
        if self._operation.full_page:
            self.note(await covering(self.documents))  # now, since a banner goes down with the panel's end
        layout = await layout_of(self._tab)
        if panel != "locked" and self._operation.full_page and layout.page.height > 1.25 * layout.view.height:
            await tour(self.documents, self._top, most=layout.page.height)  # what lies under the panel
        tallest = _TALLEST_PRINTED_PANEL if self._for_paper else self._limits.tallest(layout)
        room = tallest - int(layout.page.height)
        room = min(room, (self._operation.max_height or room) + 1)
        async with self._keeping_scrollers():
            shortfall = await unroll(
                self.documents, self._top, panel, room, for_paper=self._for_paper, witness=self._witness
            )
        if shortfall and not (shortfall == "tall" and self._operation.max_height):
            self._cut(shortfall)
        return panel

    async def _draw_all(self, area: Area, panel: Panel | None) -> tuple[Area, str | None]:
        """Have what is off the screen drawn, and measure again."""
        is_page, toured = not self._operation.selector, Toured()
        if is_plain := not panel and await picture.ignores_scrolling(self._top.edits, is_page):
            self.note(None if await fonts_and_images(self._tab) else _LATE_IMAGE)
        else:
            has_furniture = is_page and not panel and await picture.watch_furniture(self._top.edits)
            if has_furniture and self._witness:
                await self._witness.photograph_first_screen()
            async with nullcontext() if panel in ("scroller", "frame") else self._keeping_scrollers():
                toured = await self._tour(area, panel)
            if has_furniture:
                await picture.restore_furniture(self._top.edits)
            await self._let_content_appear()
            if self._witness:
                await self._witness.discard_needless()
                if self._operation.full_page and not panel:  # the page may have grown
                    await picture.extend_sidebars(self._top.edits, False)
        has_floaters = is_page and await picture.stretch_backdrops(self._top.edits)
        if has_floaters and self._operation.full_page and self._witness:
            await picture.lower_bars(self._top.edits)
        area, cut = await self._framing.measure(toured.reached)
        if toured.unseen_from is not None:
            self.note(unseen(area, toured.unseen_from, has_boxes=self._witness is not None))
        is_in_software = self._tab.group.targets.in_headless_shell  # so no texture limits its size
        if is_plain and is_in_software and self._witness and len(tiles_of(area)) > 1:
            area.is_flat = await picture.is_flat(self._tab.channel)
        return area, cut

    async def _tour(self, area: Area, panel: Panel | None) -> Toured:
        operation = self._operation
        is_toured = panel in ("scroller", "frame")
        if is_toured and not (self._witness and len(self._tab.frame_ids) > 1):
            return Toured()
        go = partial(tour, self.documents, self._top, frames_only=is_toured, witness=self._witness)
        if operation.full_page:
            return await go(most=operation.max_height or math.inf, is_asked=bool(operation.max_height))
        home = (None, area.layout.scroll_y) if operation.selector else (0, 0)
        toured = await go(top=area.box.y, most=area.box.y + area.box.height, home=home)
        return toured._replace(reached=None)

    async def _let_content_appear(self) -> None:
        if not await fonts_and_images(self._tab):
            self.note(_LATE_IMAGE)
        if self._operation.animations == "finish":
            await self.documents.enter_subframes()
            await hold_animations(self.documents, self._operation)
        else:
            await picture.let_appear(self._top.edits, patience() * 1000)

    async def _bring_into_view(self) -> None:
        subject = self._subjects[0]
        if await subject.method("bringIntoView") or len(self._subjects) > 1:
            await next_frames(self._tab.channel)  # another process's frame scrolls its parents a little later
            await requested_content(self._tab)
            await picture.let_appear(subject, patience() * 1000)
        await self._let_content_appear()
        await subject.method("bringIntoView")  # what has loaded may have moved it


@asynccontextmanager
async def prepared(
    tab: Tab, operation: Screenshot, *, for_paper: bool = False
) -> AsyncIterator[PreparedPage]:
    """The waits that change nothing come first, since a cast looks away while the page is prepared."""
    async with AsyncExitStack() as stack:
        element = []
        if operation.selector:
            element = await stack.enter_async_context(visible_element(tab, operation.selector))
        complete = bool(element) or await fonts_and_images(tab)
        await check_selectors(tab, operation.mask)
        await stack.enter_async_context(tab.camera)
        await stack.enter_async_context(without_pointer(tab))
        documents = await stack.enter_async_context(editing(tab, is_patient=len(element) > 1))
        if operation.mask or operation.elements:
            await documents.each(lambda document: reveal_closed_roots(document.frame))
        subjects = [await documents.keep(picture.subject_of(each)) for each in element]
        page = PreparedPage(documents, operation, subjects, for_paper=for_paper)
        page.note(None if complete else _LATE_IMAGE)
        yield page
