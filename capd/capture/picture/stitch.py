"""A program that joins tiles into one picture.

It is a process of its own so that the daemon neither stalls nor keeps the picture's memory. Its arguments
are the file, format, quality, colour mode, width and height. Each line of its input is a `Layer`, the tiles
first. An empty line ends them: without that, the daemon has died, and nothing is written. Its output is a
`Mending`.
"""

import io
import sys
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from PIL import Image

from .comparison import MASK_COLOUR, Comparison, is_empty
from .layers import Evidence, Layer, Mask, Mending, Probes, Tile
from .splice import splice


@dataclass
class _Canvas:
    """The tiles are decoded only if their pixels are needed."""

    mode: str
    size: tuple[int, int]
    tiles: list[Tile] = field(default_factory=list)
    decoded: Image.Image | None = None

    def picture(self) -> Image.Image:
        if self.decoded is None:
            self.decoded = Image.new(self.mode, self.size)
            for tile in self.tiles:
                self.decoded.paste(Image.open(io.BytesIO(tile.png)), (tile.left, tile.top))
        return self.decoded

    def is_as_taken(self) -> bool:
        return all(map(self._still_shows, self.tiles))

    def _still_shows(self, tile: Tile) -> bool:
        taken = Image.open(io.BytesIO(tile.png)).convert(self.mode)
        edges = tile.left, tile.top, tile.left + taken.width, tile.top + taken.height
        return taken.tobytes() == self.picture().crop(edges).tobytes()


def main(path: str, image_format: str, quality: str, mode: str, width: str, height: str) -> None:
    Image.MAX_IMAGE_PIXELS = None  # the daemon has its own limit
    canvas, mending, is_masked = _Canvas(mode, (int(width), int(height))), Mending(), False
    for line in sys.stdin.buffer:
        if line == b"\n":
            # Comparing must not change the file of a picture that needed no mending.
            is_as_taken = (
                image_format == "png" and not is_masked and (not mending.patches or canvas.is_as_taken())
            )
            if not (is_as_taken and splice(canvas.tiles, canvas.size, Path(path))):
                canvas.picture().save(path, image_format, quality=int(quality), compress_level=2, method=2)
            sys.stdout.buffer.write(msgspec.json.encode(mending))
            return
        match msgspec.json.decode(line, type=Layer):
            case Tile() as tile:
                canvas.tiles.append(tile)
            case Mask(edges):
                canvas.picture().paste(MASK_COLOUR, edges)
                is_masked = True
            case Evidence() as evidence:
                mending = Comparison(canvas.picture(), evidence).mend()
            case Probes(places):
                mending.are_empty = [is_empty(canvas.picture(), probe) for probe in places]


if __name__ == "__main__":
    main(*sys.argv[1:])
