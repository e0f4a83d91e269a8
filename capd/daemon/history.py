"""Reading the spool: what `replay`, `follow` and the waits that look back have in common."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache

import msgspec
import trio
from msgspec import Struct

from ..browser.connection import Message
from ..spool import Gap, Spool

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
        if self._passes_all:
            return lines
        return b"".join([line for line in lines.splitlines(keepends=True) if self.passes(line)])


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
