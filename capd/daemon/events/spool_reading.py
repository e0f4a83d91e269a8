"""Reading the spool: what `replay`, `follow` and the waits that look back have in common."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache

import msgspec
import trio
from msgspec import Struct

from ...browser.connection import Message
from ...spool import Gap, Spool

_BLOCK_BYTES = 1 << 18


class _Head(Struct, gc=False):
    seq: int
    method: str
    session: str | None = None


decode_head = msgspec.json.Decoder(_Head).decode
decode_event = msgspec.json.Decoder(Message).decode


class Filter:
    def __init__(self, events: list[str] | None, session: str | None) -> None:
        self._passes_all = events is None and session is None
        self._session = session
        self._wants = cache(lambda method: events is None or any(fnmatchcase(method, g) for g in events))

    def passes(self, line: bytes) -> bool:
        if self._passes_all:
            return True
        head = decode_head(line)
        return self._wants(head.method) and self._session in (None, head.session)

    def sift(self, lines: bytes) -> bytes:
        """Keep the lines that pass."""
        if self._passes_all:
            return lines
        return b"".join([line + b"\n" for line in lines.split(b"\n")[:-1] if self.passes(line)])


async def scan(spool: Spool, after: int, wanted: Filter, take: Callable[[bytes | Gap], bool | None]) -> int:
    """Give `take` each gap and wanted line after a number, until it returns True for a line.

    Returns the last number that was accounted for. Other tasks run between blocks.
    """
    end = spool.last_seq
    while after < end:
        block = spool.read(after, _BLOCK_BYTES)
        for entry in block.entries:
            if isinstance(entry, Gap):
                after = entry.last
                take(entry)
            else:
                after += 1
                if wanted.passes(entry) and take(entry):
                    return after
        await trio.lowlevel.checkpoint()
    return after


async def search(spool: Spool, after: int, last: int, pattern: re.Pattern[bytes]) -> list[Message]:
    """The events after one number and up to another whose lines hold a pattern. No other line is decoded."""
    found: list[Message] = []
    while after < last:
        piece, after = spool.read_piece(after, _BLOCK_BYTES)
        if isinstance(piece, bytes) and pattern.search(piece):
            found += map(decode_event, filter(pattern.search, piece.split(b"\n")))
        await trio.lowlevel.checkpoint()
    return [event for event in found if event.seq <= last]
