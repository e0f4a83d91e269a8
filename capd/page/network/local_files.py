"""Which of this machine's files a session may load or upload."""

import os
from collections import deque
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ...wire import Json
from ...wire.errors import CapdError
from ...wire.remedies import Remedy

_OWN_FILES_REMEMBERED = 10_000


class LocalFiles:
    """With `folders`, the option `allowFolders`: those in them, and the session's captures and downloads."""

    def __init__(self) -> None:
        self._own: deque[str] = deque(maxlen=_OWN_FILES_REMEMBERED)

    def note_made(self, result: Json) -> None:
        """Remember the files that an operation's result names."""
        for made in (result, *result.get("downloads", ())):
            if isinstance(path := made.get("dir") or made.get("path"), str):
                self._own.append(os.path.realpath(path))

    def allows(self, path: str, folders: list[str] | None) -> bool:
        if folders is None:
            return True
        try:
            real = Path(path).resolve()
        except (ValueError, RuntimeError):  # a NUL, or a loop of links
            return False
        is_own = not {str(each) for each in (real, *real.parents)}.isdisjoint(self._own)
        return is_own or any(real.is_relative_to(Path(each).resolve()) for each in folders)

    def require(self, path: str, folders: list[str] | None) -> None:
        if not self.allows(path, folders):
            within = " or ".join([*(folders or ()), "the session's own captures and downloads"])
            raise CapdError(
                "BAD_REQUEST", f"{path[:500]} is not in {within}", Remedy("allowFolders", "see {}")
            )


def path_of(url: str) -> str | None:
    """Return the file that a URL names, if it names one."""
    parts = urlsplit(url.strip().replace("\\", "/")) if url.strip().lower().startswith("file:") else None
    return unquote(parts.path, errors="surrogateescape") if parts else None
