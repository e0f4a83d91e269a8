"""A segment: a JSON Lines file of consecutive events, named by its first number.

Its index lives in memory only: one chunk for each few kilobytes, with a checksum. A reader goes straight to
its chunk, and notices a file that changed behind the daemon's back without parsing a line.
"""

import os
import re
import zlib
from bisect import bisect_left
from operator import attrgetter
from pathlib import Path

import msgspec

from .files import File

SEGMENT_NAME = re.compile(r"([0-9]{16})\.jsonl")
_CHUNK_BYTES = 16 * 1024
_UNCHECKED = -1  # no file has this checksum


class Chunk(msgspec.Struct, gc=False):
    """The lines of events `first` to `last`, which lie side by side in the file."""

    first: int
    last: int
    offset: int
    size: int
    checksum: int


class Segment(File):
    def __init__(self, directory: Path, first: int, size: int = 0) -> None:
        super().__init__(directory / f"{first:016}.jsonl", size)
        self.first = first
        self.chunks: list[Chunk] = []

    @property
    def last(self) -> int:
        return self.chunks[-1].last if self.chunks else self.first - 1

    @property
    def is_unchecked(self) -> bool:
        return bool(self.chunks) and self.chunks[0].checksum == _UNCHECKED

    def presume(self, last: int) -> None:
        """Take the file to hold the events up to `last`, unread. Its first reader will check it."""
        self.chunks = [Chunk(self.first, last, 0, self.size, _UNCHECKED)]

    def index(self, first: int, last: int, offset: int, data: bytes) -> None:
        """Note that `data`, the lines of events `first` to `last`, is in the file at `offset`."""
        if self.chunks:
            chunk = self.chunks[-1]
            if chunk.size < _CHUNK_BYTES and chunk.last + 1 == first and chunk.offset + chunk.size == offset:
                chunk.last = last
                chunk.size += len(data)
                chunk.checksum = zlib.crc32(data, chunk.checksum)
                return
        self.chunks.append(Chunk(first, last, offset, len(data), zlib.crc32(data)))

    def read(self, seq: int, max_bytes: int) -> tuple[bytes, int] | None:
        """Consecutive lines from `seq` until they reach `max_bytes`, and the last one's number.

        None if the file has changed.
        """
        parts: list[bytes] = []
        try:
            with self.path.open("rb", buffering=0) as file:
                for chunk in self.chunks[bisect_left(self.chunks, seq, key=attrgetter("last")) :]:
                    if chunk.first > seq or max_bytes <= 0:
                        break
                    data = os.pread(file.fileno(), chunk.size, chunk.offset)
                    if zlib.crc32(data) != chunk.checksum:
                        return None
                    start = data.index(b'\n{"seq":%d,' % seq) + 1 if seq > chunk.first else 0
                    end = data.find(b"\n", start + max_bytes - 1) + 1 or len(data)
                    parts.append(data[start:end])
                    max_bytes -= end - start
                    seq = chunk.last + 1 - data.count(b"\n", end)
        except FileNotFoundError:
            return None
        return b"".join(parts), seq - 1

    def is_intact(self) -> bool:
        try:
            data = memoryview(self.path.read_bytes())
        except FileNotFoundError:
            return False
        return len(data) == self.chunks[-1].offset + self.chunks[-1].size and all(
            zlib.crc32(data[chunk.offset : chunk.offset + chunk.size]) == chunk.checksum
            for chunk in self.chunks
        )
