"""Finds the area of the page that a picture asks for."""

from ...page.inpage import picture
from ...page.javascript import Handle
from ...wire.errors import CapdError
from ...wire.operations.stills import Screenshot
from .area import Area, Box, Layout, layout_of
from .documents import EditedDocuments
from .files import PictureLimits


class Framing:
    def __init__(
        self, documents: EditedDocuments, operation: Screenshot, subjects: list[Handle], *, for_paper: bool
    ) -> None:
        self._tab, self._top, self._operation = documents.tab, documents.top, operation
        self._subjects, self._for_paper = subjects, for_paper

    async def measure(self, reached: int | None = None) -> tuple[Area, str | None]:
        """Returns the area, and why it is less than what was asked for, if it is. Refuses one too large."""
        operation = self._operation
        box, layout, cut = await (self._element() if operation.selector else self._part_of_page())
        if reached and reached < min(box.height, operation.max_height or box.height + 1):
            box, cut = box._replace(height=reached), "endless"
        elif operation.max_height and operation.max_height < box.height:
            box, cut = box._replace(height=operation.max_height), "limit"
        area = Area(box, layout)
        if not self._for_paper:  # there are always more sheets
            PictureLimits(operation.image_format).check(area)
        return area, cut

    async def _element(self) -> tuple[Box, Layout, str | None]:
        exposed = None
        for subject in self._subjects:
            exposed = await subject.method("expose", exposed)
        assert exposed is not None
        layout = await layout_of(self._tab)
        box = layout.on_page(Box.of(exposed))
        if not min((pixels := box.inward(layout.ratio)).width, pixels.height):
            raise CapdError("CAPTURE_FAILED", f"the element {self._operation.selector!r} has no visible area")
        cut = exposed["cut"] or max(exposed["width"] - box.width, exposed["height"] - box.height) > 1
        if padding := self._operation.padding:
            pixels = box.grown(padding).within(layout.page).inward(layout.ratio)
        return pixels, layout, "element" if cut else None

    async def _full_page(self, layout: Layout) -> Box:
        page = layout.page
        if layout.shows(page):
            return page
        width, height = await picture.locked_size(self._top.edits)
        return page.within(Box(0, 0, width or page.width, height or page.height))

    async def _part_of_page(self) -> tuple[Box, Layout, str | None]:
        layout = await layout_of(self._tab)
        if self._operation.full_page:
            return await self._full_page(layout), layout, None
        if not (clip := self._operation.clip):
            return layout.view.snapped(), layout, None
        asked = Box(clip.x, clip.y, clip.width, clip.height).snapped()
        box = asked.within(layout.page)
        if not (box.width and box.height):
            raise CapdError(
                "BAD_REQUEST", f"`clip` lies outside the page of {layout.page.width}x{layout.page.height}"
            )
        return box, layout, "clip" if box != asked else None
