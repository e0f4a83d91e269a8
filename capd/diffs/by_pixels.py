"""Explains a difference without elements: finds what slid up or down, and boxes the rest.

Whole rows would not match beside a sidebar, so each row is cut into segments. One that stands once in its
column of each picture votes for the distance between its two places.
"""

import numpy as np
from numpy.typing import NDArray

from .boxes import PixelBox, Shift
from .pictures import Pixels, bounds
from .residue import Residue
from .results import Change

_SEGMENT = 32
_FEWEST_VOTES = 12
_ROUNDING = 4  # one CSS pixel, on a phone
_MOST_SHIFTS = 16
_MARGIN = 48  # around the voters, for the plain things that slid with them
_WEIGHTS = np.random.default_rng(0).integers(1 << 63, size=_SEGMENT, dtype=np.uint64) | 1


def explain(residue: Residue) -> list[Change]:
    shifts, whole = _find_shifts(residue.before, residue.after), bounds(residue.after)
    for shift in shifts:
        residue.follow(shift._replace(box=whole._replace(y=shift.box.y - _MARGIN)))
    rest, changes, moves, above = residue.rest(), [], [], 0
    for shift in _joined(shifts):
        growth, above = shift.dy - above, shift.dy
        # Where something would have come or gone, to make the shift.
        top = shift.box.y - max(0, growth) - _MARGIN
        gap = whole._replace(y=top, height=abs(growth) + _MARGIN)
        if not (in_gap := {box for box in rest if box.within(gap).area * 2 > box.area}):
            moves.append(Change.of_move(None, shift))
            continue
        rest = [box for box in rest if box not in in_gap]
        box = PixelBox.around(in_gap)
        changes.append(
            Change("added", None, box) if growth > 0 else Change("removed", None, box, before_box=box)
        )
        moves.append(Change.of_push(None, shift))
    return [*changes, *(Change("pixels", None, box, before_box=box) for box in rest), *moves]


def _joined(shifts: list[Shift]) -> list[Shift]:
    """A shift by a fraction of a pixel is rounded up for some lines, and down for others."""
    joined: dict[int, Shift] = {}
    for shift in shifts:
        first = next((each for each in joined.values() if abs(each.dy - shift.dy) <= _ROUNDING), shift)
        joined[first.dy] = first._replace(box=PixelBox.around([first.box, shift.box]))
    return list(joined.values())


def _find_shifts(before: Pixels, after: Pixels) -> list[Shift]:
    """From the top down."""
    votes = [np.empty((3, 0), np.intp)]  # each with its column, its new row and its distance
    for left in range(0, bounds(before).within(bounds(after)).width - _SEGMENT + 1, _SEGMENT):
        (old, old_rows), (new, new_rows) = (_lone_segments(each, left) for each in (before, after))
        _, in_old, in_new = np.intersect1d(old, new, assume_unique=True, return_indices=True)
        rows = new_rows[in_new]
        votes.append(np.stack([np.full_like(rows, left), rows, rows - old_rows[in_old]]))
    lefts, rows, distances = np.concatenate(votes, axis=1)
    candidates, counts = np.unique(distances[distances != 0], return_counts=True)
    shifts = []
    for count, dy in sorted(zip(counts.tolist(), candidates.tolist(), strict=True))[-_MOST_SHIFTS:]:
        if count >= max(_FEWEST_VOTES, counts.max() // 50):
            x, y = lefts[distances == dy], rows[distances == dy]
            box = PixelBox.between(int(x.min()), int(y.min()), int(x.max()) + _SEGMENT, int(y.max()) + 1)
            shifts.append(Shift(box, 0, dy))
    return sorted(shifts, key=lambda shift: shift.box.y)


def _lone_segments(picture: Pixels, left: int) -> tuple[NDArray[np.uint64], NDArray[np.intp]]:
    """The digests that stand once in a column, and their rows. Equal rows that follow each other are one."""
    digests = picture[:, left : left + _SEGMENT] @ _WEIGHTS
    starts = np.flatnonzero(digests[1:] != digests[:-1]) + 1
    found, first, counts = np.unique(digests[starts], return_index=True, return_counts=True)
    return found[counts == 1], starts[first[counts == 1]]
