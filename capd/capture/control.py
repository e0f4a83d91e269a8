"""What every recording has in common.

A recording is one async function, which is given a `Control`. It sets itself up, calls `begin`, records until
`stopping` is set, finishes its file and returns its result. So its clean-up is in `with` blocks.
"""

from collections.abc import Awaitable, Callable

import trio

from ..wire import Json


class Control:
    def __init__(self) -> None:
        self.facts: Json = {}
        self.begun = trio.Event()
        self.stopping = trio.Event()

    def begin(self, **facts: object) -> None:
        """From now on nothing is missed. `facts` are the result of the `.start` operation."""
        self.facts = facts
        self.begun.set()


Record = Callable[[Control], Awaitable[Json]]
