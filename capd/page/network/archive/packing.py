"""Packs a body again, to the size that it had on the wire. An archive has most bodies unpacked."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import brotli

_GZIP_CONTAINER, _GZIP_OR_ZLIB = 31, 47
_LARGEST_FOR_BEST_BROTLI = 4 << 20  # it takes about two seconds a MiB


class Packed(NamedTuple):
    encoding: str
    body: bytes


def packed_to(size: int, body: bytes, *, at_any_cost: bool) -> Packed:
    """Return the first that fits, filled up with zeros, which Chrome ignores. Or else the smallest."""
    tried = []
    for encoding, pack in _ways(len(body), at_any_cost=at_any_cost):
        tried.append(packed := Packed(encoding, pack(body)))
        if len(packed.body) <= size:
            return Packed(encoding, packed.body.ljust(size, b"\0"))
    return min(tried, key=lambda packed: len(packed.body))


def unpacked(encoding: str, body: bytes) -> bytes:
    if not encoding:
        return body
    return bytes(brotli.decompress(body)) if encoding == "br" else zlib.decompress(body, _GZIP_OR_ZLIB)


def _ways(length: int, *, at_any_cost: bool) -> Iterator[tuple[str, Callable[[bytes], bytes]]]:
    for level in (1, 6):
        yield "gzip", partial(zlib.compress, level=level, wbits=_GZIP_CONTAINER)
    if at_any_cost:
        for quality in (5, 9, 11) if length <= _LARGEST_FOR_BEST_BROTLI else (5, 9):
            yield "br", partial(brotli.compress, quality=quality)
