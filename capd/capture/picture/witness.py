"""The screen as a witness: photographs that are taken while a page is scrolled, to check its picture by."""

from typing import NamedTuple

import msgspec
from msgspec import Struct

from ...page.inpage import picture
from ...page.javascript import Handle
from ...wire.operations.stills import Screenshot
from .area import Area, Box, layout_of, nearest
from .documents import EditedDocuments
from .elements import Element, Inventory, withhold_from
from .foreign_frames import sharpened
from .layers import Edges, Evidence, Photograph, Role
from .masks import MaskedTexts, Masks, masked
from .pixels import box_picture


class _Placed(Struct):
    role: Role
    shift: tuple[float, float]
    boxes: list[Box]


class _Placing(Struct):
    """What `witness.js` says once the page is as in the picture. Boxes are of the viewport."""

    photographs: list[_Placed | None]  # none for a photograph of something that has gone
    kept: list[Box]
    blocks: list[Box]
    trails: list[Box]
    undrawn: list[Box]
    overfull: list[Box]
    background: str


class _Taken(NamedTuple):
    area: Area
    png: bytes
    masks: Masks
    elements: list[Element]


class Testimony(NamedTuple):
    evidence: Evidence
    elements: dict[int, list[Element]]  # of each photograph, in the picture's pixels
    overfull: list[Box]  # sections that show more, in turn, than one picture of them can


class Witness:
    """Each photograph has the masks that the picture has, and fails as that would."""

    def __init__(self, documents: EditedDocuments, operation: Screenshot) -> None:
        self._documents, self._operation = documents, operation
        self._script: Handle | None = None
        self._taken: dict[int, _Taken] = {}
        self.has_toured = False  # a plain document is not, and needs no check
        self.unseen_from: float | None = None  # where the time for photographs ran out

    @property
    def has_seen(self) -> bool:
        return bool(self._taken)

    @property
    def masks(self) -> list[Masks]:
        return [taken.masks for taken in self._taken.values()]

    async def photograph_screen(self) -> None:
        await self._photograph("planScreen")

    async def photograph_popups(self) -> None:
        await self._photograph("planPopups")

    async def photograph_first_screen(self) -> None:
        await self._photograph("planFirstScreen")

    async def discard_needless(self) -> None:
        """A picture with no photograph needs no joining."""
        for number in await self._script.method("needless") if self._script else []:
            self._taken.pop(number, None)

    def withhold(self, texts: MaskedTexts) -> None:
        """What is masked on one screen must not be named on another."""
        for taken in self._taken.values():
            withhold_from(taken.elements, texts)

    async def testimony(self, area: Area) -> Testimony | None:
        if not (self._script and self._taken):
            return None
        placing = msgspec.convert(await self._script.method("place"), _Placing)

        def edges_of(boxes: list[Box]) -> list[Edges]:
            return [area.in_picture(box).outward().edges for box in boxes]

        photographs, elements = [], {}
        for number, taken in self._taken.items():
            placed, box = placing.photographs[number], taken.area.in_viewport_terms
            if not placed:
                continue
            x, y = area.offset_of(box.x + placed.shift[0], box.y + placed.shift[1])
            edges = Box(nearest(x), nearest(y), *taken.area.size).edges
            masks = [taken.area.in_picture(box).outward().edges for box in taken.masks.boxes]
            photographs.append(
                Photograph(number, placed.role, edges, taken.png, masks, edges_of(placed.boxes))
            )
            elements[number] = [_moved(element, *edges[:2]) for element in taken.elements]
        [on_screen] = edges_of([area.layout.view._replace(x=0, y=0)])
        background = "#0000" if self._operation.transparent else placing.background
        kept, blocks, undrawn = map(edges_of, (placing.kept, placing.blocks, placing.undrawn))
        trails, ratio = edges_of(placing.trails), area.layout.ratio
        evidence = Evidence(photographs, kept, blocks, undrawn, on_screen, background, ratio, trails)
        return Testimony(evidence, elements, placing.overfull)

    async def _photograph(self, plan: str) -> None:
        documents = self._documents
        self._script = self._script or await documents.keep(picture.begin_witness(documents.top.edits))
        for number, rectangle in await self._script.method(plan):
            await self._script.method("arrange", number)
            layout = await layout_of(documents.tab)
            box = layout.on_page(Box.of(rectangle)).within(layout.view.inward(1))
            if box.width and box.height:
                self._taken[number] = await self._take(Area(box, layout))
        await self._script.method("arrange", None)

    async def _take(self, area: Area) -> _Taken:
        elements = []
        tab = self._documents.tab
        async with sharpened(tab, area.layout), masked(self._documents, self._operation.mask) as masks:
            inventory = await Inventory.measure(masks.documents, area) if self._operation.elements else None
            png = await box_picture(tab, area.box, area.layout)
            if inventory:
                elements = await inventory.elements(masks.texts)
        return _Taken(area, png, masks, elements)


def _moved(element: Element, right: int, down: int) -> Element:
    x, y, width, height = element.box
    return msgspec.structs.replace(element, box=(x + right, y + down, width, height))
