"""Packed copies of the files that the gallery has to read, since it cannot fetch them from `file://`."""

import base64
import zlib
from collections.abc import Callable

from ...store import LocalStore, Store
from ..manifest import Line

_KINDS = ("html", "elements")
_CHUNK_BYTES = 1 << 20
# These keep the end of a job quick. Past them, the gallery asks to be served over HTTP.
_MOST_FILES, _MOST_BYTES, _LARGEST_FILE = 10_000, 128 << 20, 16 << 20


class Copies:
    """`write` gets each chunk's number, and its files by path: deflated, in Base64."""

    def __init__(self, store: Store, write: Callable[[int, dict[str, str]], None]) -> None:
        self._store, self._write = store, write
        self._files_left = _MOST_FILES if isinstance(store, LocalStore) else 0
        self._bytes_left = _MOST_BYTES
        self._chunk: dict[str, str] = {}
        self._number = self._chunk_bytes = 0

    def add(self, line: Line) -> int | None:
        """Copy a line's files, and return the number of the chunk that has them, if any does."""
        number = None
        for kind, path in line.files.items():
            if kind not in _KINDS or self._files_left <= 0 or self._bytes_left <= 0:
                continue
            self._files_left -= 1
            if (self._store.size(path) or 0) <= _LARGEST_FILE and (content := self._store.read(path)):
                self._bytes_left -= len(content)
                self._chunk[path] = base64.b64encode(zlib.compress(content, 1)).decode()
                self._chunk_bytes += len(self._chunk[path])
                number = self._number
        if self._chunk_bytes > _CHUNK_BYTES:
            self.flush()
        return number

    def flush(self) -> None:
        if self._chunk:
            self._write(self._number, self._chunk)
            self._chunk, self._chunk_bytes, self._number = {}, 0, self._number + 1
