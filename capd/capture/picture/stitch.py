"""A program that joins tiles into one picture.

It is a process of its own so that the daemon neither stalls nor keeps the picture's memory. Its arguments
are the file, format, quality, colour mode, width and height. Each line of its input is a tile,
`[x, y, base64]`, or a mask, `[x, y, [width, height]]`. An empty line ends them: without that, the daemon has
died, and nothing is written.
"""

import io
import sys

import msgspec
from PIL import Image


def main(path: str, image_format: str, quality: str, mode: str, width: str, height: str) -> None:
    picture = Image.new(mode, (int(width), int(height)))
    for line in sys.stdin.buffer:
        if line == b"\n":
            picture.save(path, image_format, quality=int(quality), compress_level=2, method=2)
            return
        x, y, part = msgspec.json.decode(line, type=tuple[int, int, bytes | tuple[int, int]])
        if isinstance(part, bytes):
            picture.paste(Image.open(io.BytesIO(part)), (x, y))
        else:
            picture.paste("#ff00ff", (x, y, x + part[0], y + part[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
