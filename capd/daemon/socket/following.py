"""Streams the spool to followers. A follower is a cursor, not a queue, so a slow one costs nothing."""

from collections.abc import Awaitable, Callable
from math import inf

import msgspec
import trio

from ...spool import Gap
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

    async def follow(self, after: int, wanted: Filter, send: Callable[[bytes], Awaitable[None]]) -> None:
        spool = self._events.spool
        announced, announce_at = after, trio.current_time() + _CURSOR_SECONDS
        while True:
            if after < spool.last_seq:
                async with self._turn:
                    piece, after = spool.read_piece(after, _BLOCK_BYTES)
                    piece = _encode_lines([{"gap": piece}]) if isinstance(piece, Gap) else wanted.sift(piece)
                await send(piece)
            else:
                with trio.move_on_at(announce_at if announced < after else inf):
                    await self._events.moved.wait()
                    await trio.sleep(_GATHER_SECONDS)
            if announced < after and trio.current_time() >= announce_at:
                await send(_encode_lines([{"cursor": spool.cursor(after)}]))
                announced, announce_at = after, trio.current_time() + _CURSOR_SECONDS
