"""What every recording has in common.

A recording is one async function of a `Take`. It sets itself up, calls `begin`, records until `cut` is set,
finishes its file and returns its result. So its clean-up is in `with` blocks, like any other capture's.
"""

from collections.abc import Awaitable, Callable

import trio

from ..wire import Json


class Take:
    def __init__(self) -> None:
        self.facts: Json = {}
        self.begun = trio.Event()
        self.cut = trio.Event()

    def begin(self, **facts: object) -> None:
        """From now on nothing is missed. `facts` are the result of the `.start` operation."""
        self.facts = facts
        self.begun.set()


Record = Callable[[Take], Awaitable[Json]]
