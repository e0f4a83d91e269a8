"""Rectangles in a picture's pixels."""

from collections.abc import Iterable
from typing import NamedTuple

Offset = tuple[int, int]


class PixelBox(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "PixelBox":
        return cls(left, top, max(0, right - left), max(0, bottom - top))

    @classmethod
    def around(cls, boxes: Iterable["PixelBox"]) -> "PixelBox":
        lefts, tops, rights, bottoms = zip(*((b.x, b.y, b.right, b.bottom) for b in boxes), strict=True)
        return cls.between(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """Its rows and columns, to index an array with. What lies outside the array is left off."""
        return slice(max(0, self.y), max(0, self.bottom)), slice(max(0, self.x), max(0, self.right))

    def within(self, other: "PixelBox") -> "PixelBox":
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return PixelBox.between(max(self.x, other.x), max(self.y, other.y), right, bottom)

    def padded(self, margin: int) -> "PixelBox":
        return PixelBox.between(self.x - margin, self.y - margin, self.right + margin, self.bottom + margin)

    def shifted(self, dx: int, dy: int) -> "PixelBox":
        return PixelBox(self.x + dx, self.y + dy, self.width, self.height)

    def holds(self, other: "PixelBox") -> bool:
        return other.within(self) == other


class Shift(NamedTuple):
    """A part of the picture that is elsewhere now. `box` is its new place."""

    box: PixelBox
    dx: int
    dy: int

    @property
    def source(self) -> PixelBox:
        return self.box.shifted(-self.dx, -self.dy)
