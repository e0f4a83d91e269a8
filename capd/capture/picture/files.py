"""How large a picture's file may be, and what a finished one holds."""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import trio

from ...wire import Json, limits
from ...wire.errors import CapdError
from ...wire.notes import Note
from ...wire.operations.stills import ImageFormat, format_of
from ...wire.remedies import Remedy
from .area import Area, Layout

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

Colour = tuple[int, ...]  # red, green, blue and alpha

_BLANK = Note("BLANK", "the page drew nothing; see its console for errors, or wait for an element first")

_LONGEST_SIDE = {"webp": 16_383, "jpeg": 65_500}  # past these, Chrome succeeds with empty data
_WORTH_A_THREAD = 1 << 20
_MOST_PIXELS_DECODED = 20_000_000
# What Chrome shows where a page draws nothing: in a light scheme, in a dark one, and when transparent.
_NOTHING = ((255, 255, 255, 255), (18, 18, 18, 255), (0, 0, 0, 0))


class PictureLimits(NamedTuple):
    image_format: ImageFormat

    def tallest(self, layout: Layout, width: float | None = None) -> int:
        """The most CSS pixels that a picture may be high. By default it is as wide as the page."""
        pixels = limits.SCREENSHOT_PIXELS / math.ceil((width or layout.page.width) * layout.ratio)
        return int((min(pixels, _LONGEST_SIDE.get(self.image_format, math.inf)) - 1) / layout.ratio)

    def check(self, area: Area) -> None:
        self.check_size(*area.size, maxHeight=self.tallest(area.layout, area.box.width))

    def check_size(self, width: int, height: int, **details: int) -> None:
        if width * height > limits.SCREENSHOT_PIXELS:
            limit = f"{limits.SCREENSHOT_PIXELS // 1_000_000} megapixels"
        elif max(width, height) > _LONGEST_SIDE.get(self.image_format, math.inf):
            side = _LONGEST_SIDE[self.image_format]
            limit = f"{side:,} px a side for {self.image_format}, but not for PNG"
        else:
            return
        message = f"the screenshot would be {width}x{height}, past the limit of {limit}"
        raise CapdError("TOO_LARGE", message, Remedy("maxHeight", "set {} or a lower scale"), **details)


async def describe(file: Path) -> Json:
    """Measured on the file itself, so that the result cannot differ from it."""
    if file.stat().st_size > _WORTH_A_THREAD:
        return await trio.to_thread.run_sync(_describe, file)
    return _describe(file)


async def only_colour(file: Path, facts: Json) -> Colour | None:
    """The colour of a picture that has no other."""
    # One colour compresses so well that most pictures need not be decoded.
    pixels = facts["width"] * facts["height"]
    if pixels > _MOST_PIXELS_DECODED or facts["bytes"] > 2000 + pixels // 25:
        return None
    return await trio.to_thread.run_sync(_only_colour, file)


def blank_note(colour: Colour | None) -> Note | None:
    return _BLANK if colour in _NOTHING else None


def _describe(file: Path) -> Json:
    with file.open("rb") as stream:
        width, height = _reader(stream.peek(1))(stream).size
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return {"width": width, "height": height, "bytes": stream.tell(), "sha256": digest}


def _only_colour(file: Path) -> Colour | None:
    with file.open("rb") as stream:
        picture = _reader(stream.peek(1))(stream)
        return tuple(picture.crop((0, 0, 1, 1)).convert("RGBA").tobytes()) if picture.getcolors(1) else None


def _reader(start: bytes) -> Callable[[BinaryIO], "ImageFile"]:
    """Not `Image.open`, which takes a very tall picture for an attack."""
    from PIL import JpegImagePlugin, PngImagePlugin, WebPImagePlugin

    readers: dict[str, Callable[[BinaryIO], ImageFile]] = {
        "png": PngImagePlugin.PngImageFile,
        "jpeg": JpegImagePlugin.JpegImageFile,
        "webp": WebPImagePlugin.WebPImageFile,
    }
    return readers[format_of(start)]
