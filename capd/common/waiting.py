"""Small tools for waiting."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager

import trio

from ..wire.errors import CapdError, ungrouped


class Signal:
    """Wakes whoever waits for some state to change. Firing it costs almost nothing when nobody does."""

    def __init__(self) -> None:
        self._waiters = trio.lowlevel.ParkingLot()
        self._scopes: set[trio.CancelScope] = set()

    def fire(self) -> None:
        if self._waiters:
            self._waiters.unpark_all()
        for scope in self._scopes:
            scope.cancel()

    async def wait(self) -> None:
        await self._waiters.park()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self.wait()

    @contextmanager
    def interrupting(self) -> Iterator[trio.CancelScope]:
        """Cut the block short when the signal next fires."""
        with trio.CancelScope() as scope:
            self._scopes.add(scope)
            try:
                yield scope
            finally:
                self._scopes.remove(scope)


@contextmanager
def on_timeout(explain: Callable[[], CapdError]) -> Iterator[None]:
    """If the operation's time runs out in this block, raise an error that says more than that it did."""
    try:
        yield
    except trio.Cancelled as cancelled:
        if cancelled.source == "deadline":
            raise explain() from None
        raise


def time_left() -> float:
    return max(0, trio.current_effective_deadline() - trio.current_time())


@asynccontextmanager
async def plain_nursery() -> AsyncIterator[trio.Nursery]:
    """A nursery that raises its first error as it is, not in a group."""
    with ungrouped():
        async with trio.open_nursery() as nursery:
            yield nursery
