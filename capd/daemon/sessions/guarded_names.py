"""The names of the sessions that were last opened with a guard or a proxy. They outlast the daemon.

Without them, a client that has no memory of its own, such as `capd run`, would get such a session back bare.
"""

import hashlib
import time
from contextlib import suppress
from pathlib import Path

from ...common.files import private_folder

_KEPT_SECONDS = 90 * 86_400


class GuardedNames:
    """Each is an empty file, named by its digest."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        for file in folder.glob("*"):
            with suppress(OSError):
                if time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink()

    def __contains__(self, name: str) -> bool:
        return self._file(name).exists()

    def note(self, name: str, *, guarded: bool) -> None:
        with suppress(OSError):  # sessions work on a full disk
            if guarded:
                private_folder(self._folder)
                self._file(name).touch(0o600)
            else:
                self._file(name).unlink()

    def _file(self, name: str) -> Path:
        return self._folder / hashlib.sha256(name.encode()).hexdigest()[:32]
