"""`elements`: the box, role, name, selector and style of everything that a picture shows.

A script measures each frame, before and after the pixels are taken. Chrome's accessibility tree is then asked
about those elements alone. All of it travels in small parts, so that a huge page stalls no other client.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import NamedTuple

import msgspec
from msgspec import Struct

from ...browser.connection import Call
from ...page.inpage import picture
from ...page.javascript import Handle
from ...wire.errors import CapdError
from .area import Area, Box
from .documents import EditedDocument, EditedDocuments, Window
from .masks import MaskedTexts

_PART = 500
_OBJECT_GROUP = "capd-inventory"


class Element(Struct, omit_defaults=True, gc=False):
    box: tuple[int, int, int, int]
    role: str
    name: str
    tag: str
    interactive: bool
    covered: bool
    parent: int | None
    selector: str
    style: dict[str, str]
    href: str = ""
    text: str = ""


class _Item(Struct, array_like=True, gc=False):
    """What `inventory.js` says of a node. The box is in its frame's viewport."""

    box: Box
    tag: str
    parent: int | None
    interactive: bool
    covered: bool
    is_asked: bool
    kind: str  # shared by elements that Chrome treats alike; the first of them is asked about
    words: str  # its name, if that first one has a name
    may_be_named: bool
    text: str
    href: str
    frame_id: str | None
    selector: str
    style: dict[str, str]


class _Text(Struct, gc=False):
    value: str = ""


class _Accessible(Struct, gc=False):
    role: _Text = msgspec.field(default_factory=_Text)
    name: _Text = msgspec.field(default_factory=_Text)


class _Tree(Struct, gc=False):
    nodes: list[_Accessible]


_decode_tree = msgspec.json.Decoder(_Tree).decode


class _Sheet(NamedTuple):
    """One frame's measurements."""

    document: EditedDocument
    window: Window
    handle: Handle


class Inventory:
    def __init__(
        self,
        documents: EditedDocuments,
        area: Area,
        windows: dict[EditedDocument, Window],
        sheets: list[_Sheet],
    ) -> None:
        self._documents, self._area, self._windows = documents, area, windows
        self._sheets = {sheet.document.frame.id: sheet for sheet in sheets}

    @classmethod
    async def measure(cls, documents: EditedDocuments, area: Area) -> "Inventory":
        windows = await documents.windows()

        async def measure(document: EditedDocument) -> _Sheet | None:
            if not (window := windows.get(document)):
                return None
            shown = area.in_viewport_terms.within(window.shown)
            if not (shown.width and shown.height):
                return None
            measuring = picture.take_inventory(document.edits, window.local(shown)._asdict())
            return _Sheet(document, window, await documents.keep(measuring))

        sheets = await documents.each(measure)
        return cls(documents, area, windows, [sheet for sheet in sheets.values() if sheet])

    async def has_moved(self) -> bool:
        async def check(document: EditedDocument) -> bool:
            sheet = self._sheets.get(document.frame.id)
            return sheet is not None and await sheet.handle.method("hasMoved")

        moved = await self._documents.each(check)
        return any(moved.values()) or await self._documents.windows() != self._windows

    async def elements(self, masked: MaskedTexts) -> list[Element]:
        found: list[Element] = []
        with self._accessibility():
            await self._list(self._sheets[self._documents.top.frame.id], [], None, found)
        withhold_from(found, masked)
        return found

    async def _list(self, sheet: _Sheet, outer: list[_Sheet], root: int | None, found: list[Element]) -> None:
        """Add a frame's elements to `found`, under `root`. `outer` are the frames around it."""
        indexes: list[int | None] = []  # of each item in `found`, or of its parent if it has no pixel
        known: dict[str, tuple[str, str]] = {}
        frame = "" if root is None else f"{found[root].selector} >>> "
        for start in range(0, await sheet.handle.method("count"), _PART):
            items = msgspec.convert(await sheet.handle.method("rows", start, start + _PART), list[_Item])
            answers = iter(await _ask_chrome(sheet.handle, start))
            boxes = [sheet.window.place(item.box) for item in items]
            await _mark_covered(items, boxes, [*outer, sheet])
            for item, box in zip(items, boxes, strict=True):
                if item.is_asked:
                    role, name = known[item.kind] = next(answers)
                else:
                    role, name = _inferred(item, known)
                parent = root if item.parent is None else indexes[item.parent]
                x, y, width, height = map(int, self._area.in_picture(box).snapped())
                if not (width and height):
                    indexes.append(parent)
                    continue
                indexes.append(len(found))
                name = name.strip() if item.may_be_named else ""
                facts = (item.tag, item.interactive, item.covered, parent, frame + item.selector, item.style)
                found.append(Element((x, y, width, height), role, name, *facts, item.href, item.text))
                if (inner := self._sheets.get(item.frame_id or "")) and not inner.document.is_lost:
                    with suppress(CapdError):  # the frame has gone since
                        await self._list(inner, [*outer, sheet], len(found) - 1, found)

    @contextmanager
    def _accessibility(self) -> Iterator[None]:
        """Have Chrome keep its tree between questions, and drop it afterwards, since it slows the page."""
        is_wanted = "Accessibility" in self._documents.tab.options.spooled_domains()
        channels = set() if is_wanted else {sheet.handle.channel for sheet in self._sheets.values()}
        for channel in channels:
            channel.post("Accessibility.enable")
        try:
            yield
        finally:
            for channel in channels:
                channel.post("Accessibility.disable")


def withhold_from(elements: list[Element], masked: MaskedTexts) -> None:
    for element in elements:
        if element.tag != "#text":  # which is in the pixels
            element.name, element.href = masked.withhold(element.name), masked.withhold(element.href)
        element.selector = masked.withhold(element.selector)
        if family := element.style.get("font-family"):
            element.style["font-family"] = masked.withhold(family)


def _inferred(item: _Item, known: dict[str, tuple[str, str]]) -> tuple[str, str]:
    """The role and name that Chrome would give, where there is no need to ask."""
    if item.kind:
        role, name_of_first = known[item.kind]
        return role, name_of_first and item.words
    return ("StaticText", item.text) if item.tag == "#text" else ("generic", "")


async def _mark_covered(items: list[_Item], boxes: list[Box], frames: list[_Sheet]) -> None:
    """Add what the documents around the last of `frames` paint over its items."""
    for outer, inner in pairwise(frames):
        middles = [(box.x + box.width / 2, box.y + box.height / 2) for box in map(outer.window.local, boxes)]
        answers = await outer.handle.method("coversFrame", inner.document.frame.id, middles)
        for item, covered in zip(items, answers, strict=True):
            item.covered |= covered


async def _ask_chrome(sheet: Handle, start: int) -> list[tuple[str, str]]:
    """The role and name of each element of a part that needs asking."""
    channel = sheet.channel
    try:
        asked = await sheet.part("asked", start, start + _PART, objectGroup=_OBJECT_GROUP)
        assert asked is not None
        listed = await channel.call("Runtime.getProperties", objectId=asked.object_id, ownProperties=True)
        calls = [
            channel.send(
                "Accessibility.getPartialAXTree", objectId=each["value"]["objectId"], fetchRelatives=False
            )
            for each in listed["result"]
            if each["name"].isdigit()
        ]
        # The last first, so that this task wakes once.
        return [await _role_and_name(call) for call in reversed(calls)][::-1]
    finally:
        channel.post("Runtime.releaseObjectGroup", objectGroup=_OBJECT_GROUP)


async def _role_and_name(call: Call) -> tuple[str, str]:
    try:
        node = _decode_tree(await call.raw()).nodes[0]
    except CapdError as error:
        if error.code != "CDP_ERROR":
            raise
        return "none", ""  # it has left the document since
    return node.role.value or "none", node.name.value
