"""A program that joins tiles into one picture.

It is a process of its own so that the daemon neither stalls nor keeps the picture's memory. Its arguments
are the file, format, quality, colour mode, width and height. Each line of its input is a `Layer`. An empty
line ends them: without that, the daemon has died, and nothing is written. Its output is a `Mending`.
"""

import io
import sys
from pathlib import Path

import msgspec
from PIL import Image

from .comparison import MASK_COLOUR, Comparison
from .layers import Evidence, Layer, Mask, Mending, Tile


def _is_all_of(png: bytes, picture: Image.Image) -> bool:
    tile = Image.open(io.BytesIO(png))
    return tile.size == picture.size and tile.convert(picture.mode).tobytes() == picture.tobytes()


def main(path: str, image_format: str, quality: str, mode: str, width: str, height: str) -> None:
    Image.MAX_IMAGE_PIXELS = None  # the daemon has its own limit
    picture = Image.new(mode, (int(width), int(height)))
    mending, last_tile = Mending(), b""
    for line in sys.stdin.buffer:
        if line == b"\n":
            if image_format == "png" and _is_all_of(last_tile, picture):
                Path(path).write_bytes(last_tile)  # the same file as when nothing had to be compared
            else:
                picture.save(path, image_format, quality=int(quality), compress_level=2, method=2)
            sys.stdout.buffer.write(msgspec.json.encode(mending))
            return
        match msgspec.json.decode(line, type=Layer):
            case Tile(left, top, png):
                picture.paste(Image.open(io.BytesIO(png)), (left, top))
                last_tile = png
            case Mask(edges):
                picture.paste(MASK_COLOUR, edges)
            case Evidence() as evidence:
                mending = Comparison(picture, evidence).mend()


if __name__ == "__main__":
    main(*sys.argv[1:])
