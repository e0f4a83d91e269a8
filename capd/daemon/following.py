"""Streams the spool to a follower. A follower is a cursor, not a queue, so a slow one costs nothing."""

from collections.abc import Awaitable, Callable

import msgspec
import trio

from ..spool import Gap
from .history import Filter
from .journal import Journal

_BLOCK_BYTES = 1 << 18
_GATHER_SECONDS = 0.003
_CURSOR_SECONDS = 1


async def follow(
    journal: Journal, after: int, wanted: Filter, send: Callable[[bytes], Awaitable[None]]
) -> None:
    spool = journal.spool
    announced, announce_at = after, trio.current_time() + _CURSOR_SECONDS
    while True:
        if after < spool.last_seq:
            block = spool.read(after, _BLOCK_BYTES)
            lines = [
                msgspec.json.encode({"gap": entry}) if isinstance(entry, Gap) else entry
                for entry in block.entries
                if isinstance(entry, Gap) or wanted.passes(entry)
            ]
            after, data = block.last, b"\n".join([*lines, b""])
            del block, lines  # a follower that never reads keeps only `data`
            await send(data)
        else:
            with trio.move_on_at(announce_at if announced < after else float("inf")):
                await journal.moved.wait()
                await trio.sleep(_GATHER_SECONDS)
        if announced < after and trio.current_time() >= announce_at:
            await send(msgspec.json.encode({"cursor": spool.cursor(after)}) + b"\n")
            announced, announce_at = after, trio.current_time() + _CURSOR_SECONDS
