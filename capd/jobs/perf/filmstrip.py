"""Chooses the few screenshots of a trace that show how the page came to be."""

import io
from collections.abc import Sequence

from PIL import Image, ImageChops

from .records import Frame

_MOST_FRAMES = 12
_THUMBNAIL = (64, 64)
_JPEG_NOISE = 8  # of 255


def filmstrip(shots: Sequence[Frame]) -> list[Frame]:
    """Keep the frames at which the picture changed. Of too many, keep those that changed it most."""
    frames: list[Frame] = []
    pictures: list[Image.Image] = []
    changes: list[float] = []  # of each picture from the one before
    for shot in shots:
        picture = _thumbnail(shot.jpeg)
        if change := _difference(pictures[-1], picture) if pictures else float("inf"):
            frames.append(shot)
            pictures.append(picture)
            changes.append(change)
    while len(frames) > _MOST_FRAMES:
        least = min(range(1, len(frames) - 1), key=changes.__getitem__)
        del frames[least], pictures[least], changes[least]
        changes[least] = _difference(pictures[least - 1], pictures[least])
    return frames


def _thumbnail(jpeg: bytes) -> Image.Image:
    with Image.open(io.BytesIO(jpeg)) as picture:
        picture.draft("RGB", _THUMBNAIL)
        return picture.convert("RGB").resize(_THUMBNAIL, Image.Resampling.BOX)


def _difference(first: Image.Image, second: Image.Image) -> float:
    counts = ImageChops.difference(first, second).histogram()  # 256 levels of each colour
    return sum(count * level for n, count in enumerate(counts) if (level := n % 256) > _JPEG_NOISE)
