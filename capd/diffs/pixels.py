"""Which pixels differ to the eye, and the boxes around them."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boxes import PixelBox
from .pictures import Pixels, bounds

Mask = NDArray[np.bool_]
Channels = NDArray[np.uint8]  # by row, column and channel

_UNSEEN_LEVELS = 2  # of 255: what rounding and dithering leave
_FEWEST_RESMOOTHED = 45  # more pixels than a small digit has
_BAND_ROWS = 64
_GAP = 24  # differences that are closer than this are one


def visible_differences(before: Pixels, after: Pixels, among: Mask | None = None) -> Mask:
    """Compare two arrays of one shape, in all their pixels or only `among` some."""
    differing: Mask = before != after
    if among is not None:
        differing &= among
    for band in _bands(differing):
        differing[band.slices] &= _is_visible(_with_border(before, band), _with_border(after, band))
    return differing


def clear_resmoothed(mask: Mask, before: Pixels, after: Pixels) -> None:
    """Where a text or a shape is drawn a fraction of a pixel off, a few of its many edges look like changes.

    One small digit looks no different, but the edges around it stay as they were.
    """
    for box in clusters(mask):
        around = box.padded(_GAP).slices
        old, new = before[around], after[around]
        differing = old != new
        count = np.count_nonzero(differing)
        if count < _FEWEST_RESMOOTHED or count < 10 * np.count_nonzero(mask[box.slices]):
            continue
        parts = ((_with_border(old, band), _with_border(new, band)) for band in _bands(differing))
        if all(_is_mild(*part) for part in parts) and _goes_both_ways(old[differing], new[differing]):
            mask[box.slices] = False


def differ_at_all(before: Pixels, after: Pixels) -> bool:
    """By more than rounding, even if it looks like anti-aliasing."""
    distances = (
        _distance(_with_border(before, band), _with_border(after, band)) for band in _bands(before != after)
    )
    return any(distance.max() > _UNSEEN_LEVELS for distance in distances)


def keep_edges(mask: Mask, picture: Pixels) -> None:
    """Clear the mask wherever the picture is flat."""
    for band in _bands(mask):
        lowest, highest = _range_around(_with_border(picture, band))
        mask[band.slices] &= _any_channel(highest - lowest > _UNSEEN_LEVELS)


def clusters(mask: Mask) -> list[PixelBox]:
    """Cut along empty rows and columns, for as long as there are any."""
    found, pending = [], [bounds(mask)]
    while pending:
        box = pending.pop()
        part = mask[box.slices]
        pieces = [
            PixelBox.between(left, top, right, bottom).shifted(box.x, box.y)
            for top, bottom in _runs(part.any(axis=1))
            for left, right in _runs(part[top:bottom].any(axis=0))
        ]
        if pieces == [box]:
            found.append(box)
        else:
            pending += reversed(pieces)
    return found


def _is_visible(before: Channels, after: Channels) -> Mask:
    """Anti-aliasing moves a little colour between the pixels of an edge. Anything else can be seen.

    That is a change by over half the contrast around a pixel, or a new shade that no neighbour makes up for.
    """
    old, new = before[1:-1, 1:-1], after[1:-1, 1:-1]
    (old_low, old_high), (new_low, new_high) = _range_around(before), _range_around(after)
    contrast = np.minimum(old_high - old_low, new_high - new_low)
    is_strong = _distance(old, new) > np.maximum(contrast // 2, _UNSEEN_LEVELS)
    is_new_shade = _is_outside(new, old_low, old_high) | _is_outside(old, new_low, new_high)
    change = after.astype(np.int16) - before
    is_one_sided = np.abs(_around(change, np.add)) * 4 > _around(np.abs(change), np.add) * 3
    return _any_channel(is_strong | (is_new_shade & is_one_sided))


def _is_mild(before: Channels, after: Channels) -> bool:
    contrast = np.maximum(*(high - low for low, high in map(_range_around, (before, after))))
    most = np.maximum(contrast // 4 * 3, _UNSEEN_LEVELS)  # what half a pixel does to a thin stroke
    return bool((_distance(before[1:-1, 1:-1], after[1:-1, 1:-1]) <= most).all())


def _goes_both_ways(before: Pixels, after: Pixels) -> bool:
    """Unlike a change of colour, which makes a channel only lighter or only darker."""
    change = after[:, None].view(np.uint8).astype(np.int16) - before[:, None].view(np.uint8)
    return bool((np.abs(change.sum(axis=0)) * 4 < np.abs(change).sum(axis=0) * 3).any())


def _distance(one: Channels, other: Channels) -> Channels:
    distance: Channels = np.maximum(one, other) - np.minimum(one, other)
    return distance


def _is_outside(levels: Channels, lowest: Channels, highest: Channels) -> Mask:
    return np.maximum(levels, highest) - highest + (lowest - np.minimum(levels, lowest)) > _UNSEEN_LEVELS


def _any_channel(flags: Mask) -> Mask:
    found: Mask = flags.view(np.uint32)[..., 0] != 0  # many times quicker than `any`
    return found


def _range_around(channels: Channels) -> tuple[Channels, Channels]:
    return _around(channels, np.minimum), _around(channels, np.maximum)


def _around(values: NDArray[Any], join: Callable[..., NDArray[Any]]) -> NDArray[Any]:
    """Join each pixel with its eight neighbours. The result lacks the border."""
    rows = join(join(values[:-2], values[1:-1]), values[2:])
    return join(join(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])


def _with_border(picture: Pixels, box: PixelBox) -> Channels:
    """A box's pixels and those next to it. At the picture's edge, the last ones are repeated."""
    wanted = box.padded(1)
    there = wanted.within(bounds(picture))
    lacking = (
        (there.y - wanted.y, wanted.bottom - there.bottom),
        (there.x - wanted.x, wanted.right - there.right),
    )
    return np.pad(picture[there.slices], lacking, mode="edge")[..., None].view(np.uint8)


def _bands(mask: Mask) -> Iterator[PixelBox]:
    """Boxes that cover a mask, and are small enough for the work on one to stay in the cache."""
    for top in range(0, len(mask), _BAND_ROWS):
        rows = mask[top : top + _BAND_ROWS]
        if (columns := np.flatnonzero(rows.any(axis=0))).size:
            yield PixelBox.between(int(columns[0]), top, int(columns[-1]) + 1, top + len(rows))


def _runs(flags: Any) -> list[tuple[int, int]]:
    """The start and the end of each stretch that has no gap."""
    if not (places := np.flatnonzero(flags)).size:
        return []
    breaks = np.flatnonzero(np.diff(places) > _GAP)
    starts, lasts = places[np.r_[0, breaks + 1]], places[np.r_[breaks, -1]]
    return list(zip(starts.tolist(), (lasts + 1).tolist(), strict=True))
