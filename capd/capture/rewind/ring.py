"""Timed records on disk, of which the oldest go when they are too old or too many."""

import struct
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

_HEAD = struct.Struct("<dI")  # a record's time and size
_SEGMENTS = 16
_BUFFER_BYTES = 64 << 10


class Record(NamedTuple):
    time: float
    data: bytes


@dataclass
class _Segment:
    path: Path
    first_time: float
    last_time: float = 0
    size: int = 0


class Ring:
    """A queue of segment files. It holds no file open, and does nothing between two `append`s."""

    def __init__(self, stem: Path, most_bytes: int) -> None:
        self.size = 0
        self.lost_until = 0.0  # the time of the newest record that went for want of room
        self.write_error: str | None = None
        self._most_bytes = most_bytes
        self._paths = (stem.with_name(f"{stem.name}-{number}") for number in count())
        self._segments: deque[_Segment] = deque()
        self._buffer = bytearray()

    def append(self, time: float, data: bytes, keep_from: float) -> None:
        """Add a record. The newest one from before `keep_from` is kept too: it may be what a page shows."""
        segments = self._segments
        if (
            not segments
            or segments[-1].size >= self._most_bytes // _SEGMENTS
            or segments[-1].first_time < keep_from
        ):
            self._flush()
            segments.append(_Segment(next(self._paths), time))
        self._buffer += _HEAD.pack(time, len(data))
        self._buffer += data
        segments[-1].last_time = time
        segments[-1].size += _HEAD.size + len(data)
        self.size += _HEAD.size + len(data)
        while len(segments) > 1 and segments[1].first_time <= keep_from:
            self._remove(segments.popleft())
        while self.size > self._most_bytes:
            self.drop_oldest()
        if len(self._buffer) >= _BUFFER_BYTES:
            self._flush()

    def drop_oldest(self) -> None:
        """Give up one segment to make room."""
        self.lost_until = max(self.lost_until, self._segments[0].last_time)
        self._remove(self._segments.popleft())
        if not self._segments:
            self._buffer.clear()

    def snapshot(self, stack: ExitStack) -> "Snapshot":
        """Return the records so far. They stay readable until the stack closes, whatever the ring drops."""
        self._flush()
        files: list[tuple[BinaryIO, int]] = []
        for segment in self._segments:
            try:
                files.append((stack.enter_context(segment.path.open("rb")), segment.size))
            except FileNotFoundError:
                self.lost_until = max(self.lost_until, segment.last_time)
        return Snapshot(files)

    def _flush(self) -> None:
        if not self._buffer:
            return
        try:
            with self._segments[-1].path.open("ab") as file:
                file.write(self._buffer)
        except OSError as error:
            self.write_error = error.strerror
            self.lost_until = self._segments[-1].last_time
            self._remove(self._segments.pop())
        self._buffer.clear()

    def _remove(self, segment: _Segment) -> None:
        self.size -= segment.size
        with suppress(OSError):
            segment.path.unlink()


class Snapshot:
    def __init__(self, files: list[tuple[BinaryIO, int]]) -> None:
        self._files = files

    def __iter__(self) -> Iterator[Record]:
        for file, size in self._files:
            file.seek(0)
            while file.tell() < size and (head := file.read(_HEAD.size)):
                time, length = _HEAD.unpack(head)
                yield Record(time, file.read(length))
