"""How paired elements have moved and grown, and whether that only follows from a change elsewhere."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .boxes import Offset, PixelBox, Shift
from .elements import Node

_LINE_HEIGHT = 1.17  # of a run of text, by its font's size


class Pair(NamedTuple):
    old: Node
    new: Node
    rounding: int  # by how many pixels a box may be off, once it has moved

    @property
    def offset(self) -> Offset:
        return _offset(self.old, self.new)

    @property
    def growth(self) -> Offset:
        """In width and in height."""
        old, new = self.old.box, self.new.box
        slack = self.rounding if any(self.offset) else 0
        wider, taller = new.width - old.width, new.height - old.height
        return wider * (abs(wider) > slack), taller * (abs(taller) > slack)

    @property
    def rides_along(self) -> bool:
        """Whether it has moved just as the element around it has."""
        outer = next((offset_of(each) for each in self.new.ancestors() if each.partner), (0, 0))
        return outer in near(self.offset, self.rounding)

    def is_cut_off(self, before: PixelBox, after: PixelBox) -> bool:
        """Whether it has another size only since the edge of a picture hides more of it, or less."""
        sides = (self.old.box, before), (self.new.box, after)
        at_right = any(box.right >= picture.right for box, picture in sides)
        at_bottom = any(box.bottom >= picture.bottom for box, picture in sides)
        (wider, taller), (dx, dy) = self.growth, self.offset
        return bool((not wider or (dx and at_right)) and (not taller or (dy and at_bottom)))


class Pressure:
    """Where something takes up more room or less, and so may stretch or push its neighbours."""

    def __init__(self, height: int) -> None:
        self._rows = np.zeros(height, bool)
        self._rows_but_for_text = np.zeros(height, bool)
        self._top = height
        self._sources: set[Node] = set()

    def add(self, node: Node, *, is_text: bool = False) -> None:
        """A cell's width is that of its whole column, and text flows on through its whole paragraph."""
        table = next((each for each in node.ancestors() if each.tag == "table"), None)
        paragraph = node.parent if node.parent and node.parent.tag == "p" else None
        rows, _ = (table or paragraph or node).box.slices
        self._rows[rows] = True
        self._rows_but_for_text[rows] |= not is_text
        self._top = min(self._top, node.box.y)
        self._sources.add(node)

    def surrounds(self, node: Node) -> bool:
        return not self._sources.isdisjoint(node.ancestors())

    def reaches(self, pair: Pair, *, by_text: bool = True) -> bool:
        rows = self._rows if by_text else self._rows_but_for_text
        return any(rows[node.box.slices[0]].any() for node in (pair.old, pair.new))

    def lies_above(self, shift: Shift) -> bool:
        return self._top < max(shift.source.bottom, shift.box.bottom)


def scale_of(nodes: list[Node]) -> float:
    """About how many of the picture's pixels a CSS pixel has, going by the lines of its text."""
    sizes = ((node, node.style.get("font-size", "").removesuffix("px")) for node in nodes if node.is_text)
    scales = sorted(node.box.height / int(size) for node, size in sizes if size.isdecimal() and int(size))
    return min(max(1, scales[len(scales) // 4] / _LINE_HEIGHT), 4) if scales else 1


def rounding_at(scale: float) -> int:
    """Chrome snaps a box to CSS pixels, and capd then to the picture's."""
    return math.ceil(scale * 1.3)


def offset_of(node: Node) -> Offset:
    """From its partner to it."""
    return _offset(node.partner, node) if node.partner else (0, 0)


def near(offset: Offset, rounding: int) -> list[Offset]:
    """An offset, and then what rounding may make of it. That never makes a move of none, or none of one."""
    errors = sorted(range(-rounding, rounding + 1), key=abs)
    across, down = ([each + error for error in errors if each + error] if each else [0] for each in offset)
    return [(dx, dy) for dx in across for dy in down]


def unpaired(nodes: list[Node], picture: PixelBox, other_picture: PixelBox) -> Iterator[tuple[Node, bool]]:
    """The outermost nodes without a partner, and whether each has only slid out of the other picture.

    That is so if moving like the element before it takes it out of a picture or a panel that kept its size.
    """
    dx = dy = 0
    for node in nodes:
        if node.partner:
            dx, dy = _offset(node, node.partner)
        elif not node.parent or node.parent.partner:
            windows = [each.box for each in node.ancestors() if each.partner and each.partner.box == each.box]
            windows += [picture] if picture == other_picture else []
            there = node.box.shifted(dx, dy)
            yield node, bool(dx or dy) and any(there.within(each).area * 2 < there.area for each in windows)


def _offset(old: Node, new: Node) -> Offset:
    return new.box.x - old.box.x, new.box.y - old.box.y
