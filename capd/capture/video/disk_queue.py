"""A bounded queue on disk, in which frames wait for an encoder that yields to the page."""

from pathlib import Path

from ...common.waiting import Signal
from ..artifacts import writing

MOST_BYTES = 256 << 20
MOST_PIECES = 900


class DiskQueue:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._first = self._next = self._bytes = 0
        self.closed = False
        self._changed = Signal()

    def __len__(self) -> int:
        return self._next - self._first

    def put(self, piece: bytes) -> None:
        with writing(f"the video's backlog in {self._folder}"):
            (self._folder / str(self._next)).write_bytes(piece)
        self._next += 1
        self._bytes += len(piece)
        self._changed.fire()

    async def room(self) -> None:
        await self._changed.until(lambda: self._bytes < MOST_BYTES and len(self) < MOST_PIECES)

    def close(self) -> None:
        self.closed = True
        self._changed.fire()

    async def take(self) -> bytes | None:
        """The oldest piece, or None when the backlog is closed and empty."""
        await self._changed.until(lambda: len(self) or self.closed)
        if not len(self):
            return None
        file = self._folder / str(self._first)
        piece = file.read_bytes()
        file.unlink()
        self._first += 1
        self._bytes -= len(piece)
        self._changed.fire()
        return piece
