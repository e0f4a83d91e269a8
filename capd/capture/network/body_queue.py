"""The one way in which a HAR, a WARC and a rewind get their bodies: at once, before Chrome can drop them."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable

import trio

from ...common.waiting import Signal, plain_nursery
from ...page.network.bodies import Body
from ...page.network.exchanges import Exchange

BodyReader = Callable[[Exchange], Awaitable[Body | None]]  # None if bodies are not wanted

_LAST_BODIES_SECONDS = 20
_LARGE_BYTES = 1 << 20


class BodyQueue:
    """Gives `keep` each exchange that was added, once and with its body."""

    def __init__(
        self, read: BodyReader, keep: Callable[[Exchange, Body | None], object], *, in_thread: bool = False
    ) -> None:
        """With `in_thread`, a large body is kept from a worker thread."""
        self._read, self._keep, self._in_thread = read, keep, in_thread
        self._waiting = OrderedDict[Exchange, None]()
        self._added = Signal()

    def add(self, exchange: Exchange) -> None:
        self._waiting[exchange] = None
        self._added.fire()

    def discard(self, exchange: Exchange) -> None:
        self._waiting.pop(exchange, None)

    async def run(self) -> None:
        """Read bodies until it is cancelled."""
        while True:
            await self._added.until(lambda: self._waiting)
            await self._read_next()

    async def run_until(self, stopping: trio.Event) -> None:
        async with plain_nursery() as nursery:
            nursery.start_soon(self.run)
            await stopping.wait()
            nursery.cancel_scope.cancel()

    async def finish(self) -> None:
        """Keep all that still waits. If Chrome stops answering, the rest have no body."""
        while self._waiting:
            with trio.move_on_after(_LAST_BODIES_SECONDS) as patience:
                await self._read_next()
            if patience.cancelled_caught:
                for exchange in self._waiting:
                    self._keep(exchange, Body(None, "the page did not answer"))
                self._waiting.clear()

    async def _read_next(self) -> None:
        await trio.lowlevel.checkpoint()
        if exchange := next(iter(self._waiting), None):
            body = await self._read(exchange)
            if exchange in self._waiting:
                del self._waiting[exchange]
                if self._in_thread and body and len(body.content or b"") > _LARGE_BYTES:
                    with trio.CancelScope(shield=True):
                        await trio.to_thread.run_sync(self._keep, exchange, body)
                else:
                    self._keep(exchange, body)
