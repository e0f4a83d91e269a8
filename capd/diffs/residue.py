"""The differences between two pictures that nothing has explained yet."""

from collections.abc import Iterable, Sequence

import numpy as np

from .boxes import PixelBox, Shift
from .pictures import Pixels, bounds
from .pixels import Mask, clear_resmoothed, clusters, differ_at_all, keep_edges, visible_differences

_RIM = 3  # glyphs and anti-aliasing reach a little past a box
_FRAME = 12  # a border, with its rounded corners


class Residue:
    """It has a mask for each picture, since what has moved is in one place before, and in another after."""

    def __init__(self, before: Pixels, after: Pixels, ignored: Iterable[PixelBox]) -> None:
        self.before, self.after = before, after
        shared = bounds(before).within(bounds(after))
        whole = PixelBox.around([bounds(before), bounds(after)])
        self.differing: Mask = np.ones((whole.height, whole.width), bool)
        self.differing[shared.slices] = visible_differences(before[shared.slices], after[shared.slices])
        clear_resmoothed(self.differing[shared.slices], before[shared.slices], after[shared.slices])
        for box in ignored:
            self.differing[box.padded(_RIM).slices] = False
        self._old = self.differing[bounds(before).slices].copy()
        self._new = self.differing[bounds(after).slices].copy()
        self._shifts: list[Shift] = []
        self._resized: list[tuple[PixelBox, PixelBox]] = []

    def touches(self, *boxes: PixelBox) -> bool:
        """Whether the pictures differ in any of the boxes, explained or not."""
        return any(self.differing[box.padded(_RIM).slices].any() for box in boxes)

    def grazes(self, box: PixelBox) -> bool:
        """Whether they differ there, if only as anti-aliasing does."""
        part = box.padded(_RIM).within(bounds(self.before)).within(bounds(self.after)).slices
        return differ_at_all(self.before[part], self.after[part])

    def claim(self, old: PixelBox | None, new: PixelBox | None, *, sparing: Sequence[PixelBox] = ()) -> None:
        """Take an element's boxes as explained, but for some parts of the new one."""
        spared = [(box, self._new[box.slices].copy()) for box in sparing]
        for mask, box in ((self._old, old), (self._new, new)):
            if box:
                mask[box.padded(_RIM).slices] = False
        for box, flags in spared:
            self._new[box.slices] = flags

    def claim_frame(self, old: PixelBox, new: PixelBox) -> None:
        """Take the outline of an element that has another size as explained, and the ground that it won."""
        self._resized.append((old, new))
        for mask, box in ((self._old, old), (self._new, new)):
            for side in _sides(box.padded(_FRAME), box.padded(-_FRAME)):
                mask[side.slices] = False

    def follow(self, shift: Shift) -> None:
        """Take as explained what looks the same in its new place."""
        new = shift.box.within(bounds(self.after)).within(bounds(self.before).shifted(shift.dx, shift.dy))
        old = new.shifted(-shift.dx, -shift.dy)
        if not new.area:
            return
        self._shifts.append(shift._replace(box=new))
        if (open_pixels := self._old[old.slices] | self._new[new.slices]).any():
            unlike = visible_differences(self.before[old.slices], self.after[new.slices], open_pixels)
            self._old[old.slices] &= unlike
            self._new[new.slices] &= unlike

    def rest(self) -> list[PixelBox]:
        """The boxes, in the new picture, of what is left. Ask once, at the end.

        A move lays bare some background, which has no counterpart and is no change. So a flat pixel counts
        only where it is unexplained in both pictures.
        """
        shared = bounds(self.before).within(bounds(self.after))
        left = np.zeros_like(self.differing)
        left[shared.slices] = self._old[shared.slices] & self._new[shared.slices]
        for old, new in self._resized:
            for side in (*_sides(old, new), *_sides(new, old)):
                left[side.slices] = False
        keep_edges(self._old, self.before)
        keep_edges(self._new, self.after)
        for shift in sorted(self._shifts, key=lambda shift: shift.box.area):
            left[shift.box.slices] |= self._old[shift.source.slices]
            self._old[shift.source.slices] = False
        left[bounds(self.before).slices] |= self._old
        left[bounds(self.after).slices] |= self._new
        return clusters(left)


def _sides(outer: PixelBox, hole: PixelBox) -> list[PixelBox]:
    """What is left of a box without another."""
    if not (hole := hole.within(outer)).area:
        return [outer]
    return [
        PixelBox.between(outer.x, outer.y, outer.right, hole.y),
        PixelBox.between(outer.x, hole.bottom, outer.right, outer.bottom),
        PixelBox.between(outer.x, hole.y, hole.x, hole.bottom),
        PixelBox.between(hole.right, hole.y, outer.right, hole.bottom),
    ]
