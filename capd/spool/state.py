"""`state.json`: the spool's id, the last number given out, and the latest gaps.

The file is one page long and is overwritten in place. So it needs no room on a full disk, never takes more
of the quota, and a killed process leaves either the old state or the new.
"""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec

from ..settings.versions import Versioned
from ..wire.errors import CapdError
from .gaps import Gap

FORMAT_VERSION = 1
STATE_NAME = "state.json"
STATE_BYTES = 4096
RECORDED_GAPS = 48  # As many as fit at their longest.
MAX_SEQ = 10**16 - 1
MIN_QUOTA_BYTES = 16 * STATE_BYTES

_MARK = b'{"lastSeq":%-16d'

_Count = Annotated[int, msgspec.Meta(ge=0, le=MAX_SEQ)]


class State(msgspec.Struct, rename="camel"):
    last_seq: _Count  # First, so that it can be overwritten alone.
    version: int
    id: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{8}$")]
    boot: str | None  # The boot during which the spool was open; None after a clean stop.
    quota_bytes: Annotated[int, msgspec.Meta(ge=MIN_QUOTA_BYTES)]
    lost_bytes: _Count
    gaps_from: _Count  # Gaps before this number no longer fit in `gaps`.
    gaps: list[Gap]


def current_boot() -> str:
    """A name for this run of the kernel. Writes that were never synced are safe only as long as it lasts."""
    if sys.platform == "linux":
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    import psutil

    return str(psutil.boot_time())


class StateFile:
    def __init__(self, directory: Path) -> None:
        self._path = directory / STATE_NAME
        self._descriptor: int | None = None

    def load(self) -> State | None:
        """The recorded state, or None if there is none that makes sense."""
        try:
            text = self._path.read_text("utf-8")
            version = msgspec.json.decode(text, type=Versioned).version
            if version > FORMAT_VERSION:
                raise CapdError(
                    "DAEMON_UNAVAILABLE",
                    f"the spool in {self._path.parent} has format {version}, and this capd reads format "
                    f"{FORMAT_VERSION}: upgrade capd, or remove that folder",
                )
            state = msgspec.json.decode(text, type=State)
        except (FileNotFoundError, ValueError, msgspec.DecodeError):
            return None
        previous = 0
        for gap in state.gaps:
            if not previous < gap.first <= gap.last <= state.last_seq:
                return None
            previous = gap.last
        return state

    def save(self, state: State, *, sync: bool = False) -> None:
        encoded = msgspec.json.encode(state)
        page = (_MARK % state.last_seq + encoded[encoded.index(b",") :]).ljust(STATE_BYTES - 1) + b"\n"
        if self._descriptor is None:
            self._descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT, 0o600)
            os.ftruncate(self._descriptor, STATE_BYTES)
        if os.pwrite(self._descriptor, page, 0) < STATE_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if sync:
            os.fsync(self._descriptor)

    def mark(self, last_seq: int) -> bool:
        """Overwrite only the last number. False means that the whole state must be saved."""
        mark = _MARK % last_seq
        try:
            return self._descriptor is not None and os.pwrite(self._descriptor, mark, 0) == len(mark)
        except OSError:
            return False

    def withdraw(self) -> bool:
        """Remove a record that is out of date, so that the next start takes a new id. False if it stays."""
        self.close()
        try:
            self._path.unlink(missing_ok=True)
        except OSError:
            return False
        return True

    def close(self) -> None:
        if self._descriptor is not None:
            with suppress(OSError):
                os.close(self._descriptor)
            self._descriptor = None
