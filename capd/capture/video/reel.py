"""JPEG frames as a Matroska stream, so that ffmpeg learns the time of each. No I/O."""

import math
import struct
from collections.abc import Iterator
from io import BytesIO

from PIL.JpegImagePlugin import JpegImageFile

Size = tuple[int, int]

_SEGMENT_OF_UNKNOWN_SIZE = bytes.fromhex("18538067 01ffffffffffffff")
_KEYFRAME_OF_TRACK_ONE = bytes.fromhex("81 0000 80")


class Reel:
    """The newest frame is kept back until the next, since it may turn out to belong in the last slot."""

    def __init__(self, fps: int) -> None:
        self.length: float = math.inf  # in slots
        self._fps = fps
        self._slot, self._picture = 0, b""
        self._written_slot = -1

    @property
    def is_full(self) -> bool:
        return self._slot >= self.length - 1

    def add(self, slot: int, picture: bytes) -> Iterator[bytes]:
        slot = int(min(slot, self.length - 1))
        if not self._picture:
            yield _header(jpeg_size(picture), self._fps)
        elif slot > self._slot:
            yield self._cluster(self._slot)
            if slot - 1 > self._slot and jpeg_size(picture) != jpeg_size(self._picture):
                yield self._cluster(slot - 1)  # a new size restarts ffmpeg's filters, which forget a gap
        self._slot, self._picture = max(slot, self._slot), picture

    def linger(self, slot: int) -> Iterator[bytes]:
        """The page has been still up to this slot."""
        if self._picture and slot > self._slot:
            yield from self.add(slot, self._picture)

    def close(self) -> Iterator[bytes]:
        last = int(self.length) - 1
        yield from self.linger(last)
        if self._picture:
            yield self._cluster(max(last, self._written_slot + 1))

    def _cluster(self, slot: int) -> bytes:
        self._written_slot = slot
        microseconds = round(slot * 1_000_000 / self._fps)
        block = _element("a3", _KEYFRAME_OF_TRACK_ONE, self._picture)
        return _element("1f43b675", _number("e7", microseconds), block)


def jpeg_size(picture: bytes) -> Size:
    return JpegImageFile(BytesIO(picture)).size


def _header(size: Size, fps: int) -> bytes:
    doc_type = _element("1a45dfa3", _element("4282", b"matroska"))
    timestamps_in_microseconds = _element("1549a966", _number("2ad7b1", 1000))
    track = _element(
        "ae",
        _number("d7", 1),  # its number
        _number("83", 1),  # video
        _element("86", b"V_MJPEG"),
        _number("23e383", 1_000_000_000 // fps),  # a frame's duration
        _element("e0", _number("b0", size[0]), _number("ba", size[1])),
    )
    return doc_type + _SEGMENT_OF_UNKNOWN_SIZE + timestamps_in_microseconds + _element("1654ae6b", track)


def _element(hex_id: str, *parts: bytes) -> bytes:
    return b"".join((bytes.fromhex(hex_id), struct.pack(">Q", 1 << 56 | sum(map(len, parts))), *parts))


def _number(hex_id: str, value: int) -> bytes:
    return _element(hex_id, struct.pack(">Q", value))
