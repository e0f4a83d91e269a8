"""Reading the spool: what `replay`, `follow` and the waits that look back have in common."""

import fnmatch
import re
from collections.abc import Callable

import msgspec
import trio
from msgspec import Struct

from ..browser.connection import Message
from ..spool import Gap, Spool


class _Head(Struct, gc=False):
    seq: int
    method: str
    session: str | None = None


decode_head = msgspec.json.Decoder(_Head).decode
decode_event = msgspec.json.Decoder(Message).decode


class Filter:
    def __init__(self, events: list[str] | None, session: str | None) -> None:
        self.passes_all = events is None and session is None
        self._globs = None if events is None else re.compile("|".join(map(fnmatch.translate, events)) or "$^")
        self._session = session

    def passes(self, line: bytes) -> bool:
        if self.passes_all:
            return True
        head = decode_head(line)
        return self._session in (None, head.session) and (
            not self._globs or bool(self._globs.match(head.method))
        )


async def scan(spool: Spool, after: int, wanted: Filter, take: Callable[[bytes | Gap], bool | None]) -> int:
    """Give `take` each gap and wanted line that the spool now holds after a number, until it returns True.

    Returns the last number that was accounted for. Other tasks run between blocks.
    """
    end = spool.last_seq
    while after < end:
        block = spool.read(after)
        for entry in block.entries:
            if isinstance(entry, Gap):
                take(entry)
            elif wanted.passes(entry) and take(entry):
                return decode_head(entry).seq
        after = block.last
        await trio.lowlevel.checkpoint()
    return after
