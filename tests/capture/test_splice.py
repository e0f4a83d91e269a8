"""Tiles that are joined without being decoded give the same pixels."""

import io
import random
import struct
import zlib

import pytest
from PIL import Image

from capd.capture.picture.layers import Tile
from capd.capture.picture.splice import splice

WIDTH, HEIGHT = 100, 60


def png(seed, *, row_filter=2, mode="RGB", is_flushed=True):
    """Any bytes are a valid row, under any filter."""
    noise, deflater = random.Random(seed), zlib.compressobj()
    rows = b"".join(bytes([row_filter]) + noise.randbytes(WIDTH * len(mode)) for _ in range(HEIGHT))
    stream = deflater.compress(rows) + (deflater.flush(zlib.Z_SYNC_FLUSH) if is_flushed else b"")
    header = struct.pack(">IIBB3x", WIDTH, HEIGHT, 8, 2 if mode == "RGB" else 6)
    chunks = (b"IHDR" + header, b"IDAT" + stream, b"IDAT" + deflater.flush(), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


@pytest.mark.parametrize(
    "kind", [{}, {"is_flushed": False}, {"mode": "RGBA"}, *({"row_filter": each} for each in (0, 1, 4))]
)
def test_the_picture_has_each_tiles_pixels(tmp_path, kind):
    tiles = [Tile(0, n * HEIGHT, png(n, **kind)) for n in range(3)]
    assert splice(tiles, (WIDTH, 3 * HEIGHT), tmp_path / "all.png")
    with Image.open(tmp_path / "all.png") as picture:
        assert picture.tobytes() == b"".join(Image.open(io.BytesIO(tile.png)).tobytes() for tile in tiles)
    data, stream = (tmp_path / "all.png").read_bytes()[33:-12], b""
    while data:
        length = int.from_bytes(data[:4])
        stream, data = stream + data[8 : 8 + length], data[12 + length :]
    assert zlib.decompress(stream)  # which checks the checksum, as Pillow does not


@pytest.mark.parametrize(
    "second",
    [
        Tile(0, HEIGHT - 1, png(1)),
        Tile(WIDTH, 0, png(1)),
        Tile(0, HEIGHT, png(1, mode="RGBA")),
        Tile(0, HEIGHT, png(1, row_filter=3)),
    ],
    ids=["overlapping", "beside", "other colours", "averaged"],
)
def test_other_tiles_are_left_to_be_decoded(tmp_path, second):
    assert not splice([Tile(0, 0, png(0)), second], (WIDTH, 2 * HEIGHT), tmp_path / "all.png")
    assert not (tmp_path / "all.png").exists()
