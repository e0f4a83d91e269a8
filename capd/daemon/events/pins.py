"""Who holds which files of the spool, and for how long after they have left."""

from collections import Counter
from collections.abc import Hashable

import trio

from ...spool import Spool
from ..callers import Caller

AWAY_SECONDS = 600


class Pins:
    """A pin's owner is the request's `client` name, or else its connection."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._owners: dict[Caller, set[Hashable]] = {}
        self._connections: Counter[Hashable] = Counter()
        self._away_since: dict[Hashable, float] = dict.fromkeys(spool.owners(), trio.current_time())

    def batch_starts(self, caller: Caller, name: str | None) -> Hashable:
        """Release what this client held. Returns the owner of the batch's pins."""
        owner = caller if name is None else name
        self._spool.release(owner)
        owners = self._owners.setdefault(caller, set())
        if owner not in owners:
            owners.add(owner)
            self._connections[owner] += 1
            self._away_since.pop(owner, None)
        return owner

    def caller_left(self, caller: Caller) -> None:
        for owner in self._owners.pop(caller, ()):
            self._connections[owner] -= 1
            if not self._connections[owner]:
                del self._connections[owner]
                if self._spool.has_pins(owner):
                    self._away_since[owner] = trio.current_time()

    def expire(self) -> None:
        for owner, since in list(self._away_since.items()):
            if trio.current_time() - since >= AWAY_SECONDS:
                del self._away_since[owner]
                self._spool.release(owner)
