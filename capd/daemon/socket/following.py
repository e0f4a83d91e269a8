"""Streams the spool to followers. A follower is a cursor, not a queue, so a slow one costs nothing."""

from collections.abc import Awaitable, Callable
from math import inf

import msgspec
import trio

from ...spool import Gap, Spool
from ..events.hub import EventHub
from ..events.spool_reading import Filter

_BLOCK_BYTES = 1 << 18
_GATHER_SECONDS = 0.003
_CURSOR_SECONDS = 1

_encode_lines = msgspec.json.Encoder().encode_lines


class Followers:
    def __init__(self, events: EventHub) -> None:
        self._events = events
        # One block a turn of the scheduler, however many follow: the rest of it is Chrome's and the batches'.
        self._turn = trio.StrictFIFOLock()

    async def follow(
        self,
        after: int,
        wanted: Filter,
        send: Callable[[bytes], Awaitable[None]],
        *,
        with_cursors: bool = False,
    ) -> None:
        spool = self._events.spool
        announced, announce_at = after, trio.current_time() + _CURSOR_SECONDS
        while True:
            if after < spool.last_seq:
                async with self._turn:
                    piece, after = spool.read_piece(after, _BLOCK_BYTES)
                    if isinstance(piece, Gap):
                        cursor = {"cursor": spool.cursor(after)} if with_cursors else {}
                        piece = _encode_lines([{"gap": piece, **cursor}])
                    else:
                        piece = wanted.sift(piece)
                        piece = _with_cursors(piece, spool) if with_cursors else piece
                await send(piece)
            else:
                with trio.move_on_at(announce_at if announced < after else inf):
                    await self._events.moved.wait()
                    await trio.sleep(_GATHER_SECONDS)
            if announced < after and trio.current_time() >= announce_at:
                await send(_encode_lines([{"cursor": spool.cursor(after)}]))
                announced, announce_at = after, trio.current_time() + _CURSOR_SECONDS


def _with_cursors(lines: bytes, spool: Spool) -> bytes:
    """Put each event's cursor after its `seq`. Only on request, since it takes a pass over every line."""
    marked = []
    for line in lines.split(b"\n")[:-1]:
        head, _, rest = line.partition(b",")
        cursor = spool.cursor(int(head.removeprefix(b'{"seq":')))
        marked.append(b'%b,"cursor":"%b",%b\n' % (head, cursor.encode(), rest))
    return b"".join(marked)
