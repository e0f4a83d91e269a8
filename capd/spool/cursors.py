"""A cursor is `SPOOLID:SEQ`, and means "after this event". A bare number is of the current spool."""

import re
import secrets

from ..wire.errors import CapdError

_CURSOR = re.compile(r"(?:(\w+):)?([0-9]{1,30})")


class Cursors:
    def __init__(self, spool_id: str | None) -> None:
        self.id = spool_id or secrets.token_hex(4)
        self._known = {self.id}

    def renew(self) -> None:
        """Give out cursors under a new id. Those that this daemon gave out before still work with it."""
        self.id = secrets.token_hex(4)
        self._known.add(self.id)

    def after(self, seq: int) -> str:
        return f"{self.id}:{seq}"

    def position(self, cursor: str | int, last_seq: int) -> int:
        parts = _CURSOR.fullmatch(str(cursor).strip())
        if not parts:
            problem = 'is neither "SPOOLID:SEQ" nor a sequence number'
        elif parts[1] and parts[1] not in self._known:
            problem = "belongs to another spool"
        elif int(parts[2]) > last_seq:
            problem = f"is from the future: the last event is {last_seq}"
        else:
            return int(parts[2])
        start = self.after(0)
        message = f"the cursor {cursor!r:.60} {problem}; this spool starts at {start}"
        raise CapdError("BAD_CURSOR", message, start=start)
