"""One kind of a history's records, within a limit of bytes that idle time cannot take from the steps."""

import heapq
from collections.abc import Iterator
from contextlib import ExitStack
from operator import attrgetter
from pathlib import Path

from .ring import Record, Ring, Snapshot

_IDLE_SHARE = 0.25  # what idle time may keep of a track that is full


class Track:
    def __init__(self, stem: Path, most_bytes: int) -> None:
        self.active = Ring(stem, most_bytes)
        self.idle = Ring(stem.with_name(f"{stem.name}-idle"), most_bytes)
        self._most_bytes = most_bytes

    @property
    def size(self) -> int:
        return self.active.size + self.idle.size

    def append(self, time: float, data: bytes, keep_from: float, *, is_active: bool) -> None:
        (self.active if is_active else self.idle).append(time, data, keep_from)
        while self.size > self._most_bytes:
            self.make_room()

    def make_room(self) -> None:
        (self.idle if self.idle.size > self.size * _IDLE_SHARE else self.active).drop_oldest()

    def snapshot(self, stack: ExitStack) -> "Records":
        return Records(self.active.snapshot(stack), self.idle.snapshot(stack))


class Records:
    """A track's records at one moment, in the order of their times."""

    def __init__(self, *snapshots: Snapshot) -> None:
        self._snapshots = snapshots

    def __iter__(self) -> Iterator[Record]:
        return iter(heapq.merge(*self._snapshots, key=attrgetter("time")))

    def since(self, start: float) -> Iterator[Record]:
        return (record for record in self if record.time >= start)
