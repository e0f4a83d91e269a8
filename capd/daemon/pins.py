"""Who holds which files of the spool, and for how long after they have left."""

from collections.abc import Hashable

import trio

from ..spool import Spool

AWAY_SECONDS = 600


class Caller:
    """One connection, or one embedding program."""


class Pins:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._present: dict[Hashable, set[Caller]] = {}
        self._away_since: dict[Hashable, float] = {}

    def batch_starts(self, caller: Caller, name: str | None) -> Hashable:
        """Release what this client held. Returns the owner of the batch's pins."""
        owner = caller if name is None else name
        self._spool.release(owner)
        self._present.setdefault(owner, set()).add(caller)
        self._away_since.pop(owner, None)
        return owner

    def caller_left(self, caller: Caller) -> None:
        for owner, callers in list(self._present.items()):
            callers.discard(caller)
            if not callers:
                del self._present[owner]
                self._away_since[owner] = trio.current_time()

    def expire(self) -> None:
        for owner, since in list(self._away_since.items()):
            if trio.current_time() - since >= AWAY_SECONDS:
                del self._away_since[owner]
                self._spool.release(owner)
