"""Joins PNG tiles that lie one below the other, without decoding their pixels.

A PNG is one compressed stream of rows, each given as its difference from its neighbours. So the rows of the
tiles only need to be put in one stream. That is about three times as fast as decoding and encoding them.
"""

import struct
import zlib
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from .layers import Tile

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PLAIN_LAYOUTS = (b"\x08\x02\0\0\0", b"\x08\x06\0\0\0")  # 8 bits of RGB or RGBA, not interlaced
# Above a tile's first row there is nothing. These filters give the same pixels, whatever is there now.
_FILTER_OF_FIRST_ROW = {b"\0": b"\0", b"\1": b"\1", b"\2": b"\0", b"\4": b"\1"}
_ZLIB_HEADER = b"\x78\x01"
_FLUSH, _LAST_BLOCK = b"\0\0\xff\xff", b"\x03\0"
_PIECE_BYTES = 1 << 13  # at most 8 MiB of rows


class _Png(NamedTuple):
    width: int
    height: int
    layout: bytes
    stream: bytes

    @property
    def first_filter(self) -> bytes:
        return zlib.decompressobj().decompress(self.stream[:_PIECE_BYTES], 1)


def splice(tiles: list[Tile], size: tuple[int, int], file: Path) -> bool:
    """Write the picture, or return False if the tiles are not of the kind that can be joined so."""
    first, *others = pngs = [_read(tile.png) for tile in tiles]
    tops = list(accumulate((png.height for png in pngs), initial=0))
    if (first.width, tops.pop()) != size or [(tile.left, tile.top) for tile in tiles] != [
        (0, y) for y in tops
    ]:
        return False
    if not others:
        file.write_bytes(tiles[0].png)
        return True
    if first.layout not in _PLAIN_LAYOUTS or not all(_can_follow(first, png) for png in others):
        return False
    with file.open("wb") as stream:
        stream.write(_SIGNATURE + _chunk(b"IHDR", struct.pack(">II", *size) + first.layout))
        stream.writelines(_chunk(b"IDAT", piece) for piece in _joined(pngs) if piece)
        stream.write(_chunk(b"IEND", b""))
    return True


def _can_follow(first: _Png, png: _Png) -> bool:
    return (png.width, png.layout) == (first.width, first.layout) and png.first_filter in _FILTER_OF_FIRST_ROW


def _joined(pngs: list[_Png]) -> Iterator[bytes]:
    start, checksum = pngs[0].stream, zlib.adler32(b"")
    yield _ZLIB_HEADER
    if start[:-4].endswith(_FLUSH + _LAST_BLOCK):  # as Chrome's does, so more can follow it as it is
        yield start[len(_ZLIB_HEADER) : -4 - len(_LAST_BLOCK)]
        checksum, pngs = int.from_bytes(start[-4:]), pngs[1:]
    deflater = zlib.compressobj(level=1, wbits=-zlib.MAX_WBITS)
    for png in pngs:
        for rows in _rows(png):
            checksum = zlib.adler32(rows, checksum)
            yield deflater.compress(rows)
    yield deflater.flush() + checksum.to_bytes(4)


def _rows(png: _Png) -> Iterator[bytes]:
    inflater = zlib.decompressobj()
    for start in range(0, len(png.stream), _PIECE_BYTES):
        rows = inflater.decompress(png.stream[start : start + _PIECE_BYTES])
        yield rows if start else _FILTER_OF_FIRST_ROW.get(rows[:1], rows[:1]) + rows[1:]


def _read(png: bytes) -> _Png:
    pieces, at = [], len(_SIGNATURE)
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            pieces.append(png[at + 8 : at + 8 + length])
        at += 12 + length
    width, height, layout = struct.unpack_from(">II5s", png, len(_SIGNATURE) + 8)
    return _Png(width, height, layout, b"".join(pieces))


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(data, zlib.crc32(kind)))
