"""Reading a picture into an array."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import JpegImagePlugin, PngImagePlugin, WebPImagePlugin
from PIL.ImageFile import ImageFile

from ..wire.errors import CapdError
from .boxes import PixelBox

Pixels = NDArray[np.uint32]  # by row and column, with the bytes of RGBA in each

MOST_PIXELS = 80_000_000  # two such pictures and their masks stay under 2 GiB

# Not `Image.open`, which takes a very tall picture for an attack.
_READERS: dict[bytes, type[ImageFile]] = {
    b"\x89PNG": PngImagePlugin.PngImageFile,
    b"\xff\xd8\xff": JpegImagePlugin.JpegImageFile,
    b"RIFF": WebPImagePlugin.WebPImageFile,
}
_STRIP_PIXELS = 1 << 22


def bounds(array: NDArray[np.generic]) -> PixelBox:
    return PixelBox(0, 0, array.shape[1], array.shape[0])


def size_of(file: Path) -> tuple[int, int]:
    """Reads the header alone."""
    with _opened(file) as image:
        return image.size


def check(file: Path) -> None:
    """Raises BAD_REQUEST if a picture is damaged, as far as that shows without decoding it."""
    with _opened(file) as image:
        image.verify()


def read_pair(before: Path, after: Path) -> tuple[Pixels, Pixels]:
    """Raises TOO_LARGE before it decodes either."""
    widths, heights = zip(size_of(before), size_of(after), strict=True)
    if max(widths) * max(heights) > MOST_PIXELS:
        raise CapdError(
            "TOO_LARGE",
            f"the pictures differ, and {max(widths)} x {max(heights)} is over the limit of "
            f"{MOST_PIXELS // 1_000_000} megapixels for saying how: capture less, as with --max-height",
        )
    return _read(before), _read(after)


def _read(file: Path) -> Pixels:
    with _opened(file) as image:
        pixels = np.empty((image.height, image.width), np.uint32)
        rows = max(1, _STRIP_PIXELS // image.width)
        for top in range(0, image.height, rows):
            strip = image.crop((0, top, image.width, min(top + rows, image.height)))
            if strip.mode == "I;16":  # which `convert` would clip, and not scale
                strip = strip.point(lambda level: level / 256)
            colours = np.asarray(strip.convert("RGBA"))
            pixels[top : top + rows] = colours.view(np.uint32)[..., 0]
            if image.has_transparency_data:
                pixels[top : top + rows][colours[..., 3] == 0] = 0  # whatever colour it hides
        return pixels


@contextmanager
def _opened(file: Path) -> Iterator[ImageFile]:
    with file.open("rb") as stream:
        start = stream.peek(4)
        reader = next((reader for magic, reader in _READERS.items() if start.startswith(magic)), None)
        if reader is None:
            is_pointer = start.startswith(b"version https://git-lfs")
            fault = (
                "a pointer of Git LFS: run `git lfs pull`" if is_pointer else "no PNG, JPEG or WebP picture"
            )
            raise CapdError("BAD_REQUEST", f"{file} is {fault}")
        try:
            with reader(stream) as image:
                yield image
        except (OSError, SyntaxError, ValueError, EOFError) as error:
            raise CapdError("BAD_REQUEST", f"the picture {file} is damaged: {error}") from None
