"""The latest captures by id, kept on disk so that they are still known after a restart.

Two files of JSON Lines take turns, each starting with its version: when the newer is full, it replaces the
older. Adding costs one small write. Only a look-up reads them.
"""

import logging
import os
import time
import uuid
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from stat import S_ISREG

import msgspec
from msgspec import Struct

from ...browser.connection import Message
from ...settings.versions import Versioned, refuse_newer
from ...wire import Json
from ...wire.errors import CapdError

_VERSION = 1
_FILE_BYTES = 8 << 20
_RECENT = 24
_URL_CHARACTERS = 300

_log = logging.getLogger(__name__)


class Capture(Struct, omit_defaults=True):
    kind: str
    time: float
    session: str
    path: str
    id: str | None = None
    sha256: str | None = None
    url: str | None = None
    stamp: str | None = None  # for a file that is too large to hash whenever it is served
    partial: bool = False


def stamp_of(path: str) -> str | None:
    """Return what changes when a file is changed or replaced. A folder has no stamp."""
    with suppress(OSError):
        if S_ISREG((facts := Path(path).lstat()).st_mode):
            return f"{facts.st_ino}-{facts.st_size}-{facts.st_mtime_ns}"
    return None


class CaptureIndex:
    def __init__(self, folder: Path) -> None:
        self._file, self._older = folder / "capture-index.jsonl", folder / "capture-index.old.jsonl"
        self._recent: deque[Capture] | None = None
        self._version_checked = False
        self._complained = False

    def add(self, kind: str, session: str, result: Json) -> None:
        """Index a capture. It has succeeded already, so nothing that goes wrong here may fail it."""
        path, url = result.get("path") or result["dir"], result.get("url", "")[:_URL_CHARACTERS] or None
        capture = Capture(
            kind, round(time.time(), 3), session, path, result.get("id"), result.get("sha256"), url
        )
        if kind != "screenshot":
            capture.stamp, capture.partial = stamp_of(path), "partialPath" in result
        if self._recent is not None:
            self._recent.appendleft(capture)
        try:
            self._append(msgspec.json.encode(capture) + b"\n")
        except (OSError, CapdError) as error:
            if not self._complained:
                _log.warning("captures are not being indexed: %s", error)
            self._complained = True

    def add_recording(self, ended: Message) -> None:
        result = ended.decoded()
        if "error" not in result:
            self.add(result["kind"], ended.session or "", result)
        elif kept := result.get("partialPath"):
            self.add(result["kind"], ended.session or "", result | {"path": kept, "id": str(uuid.uuid4())})

    def recent(self) -> list[Capture]:
        """Newest first."""
        if self._recent is None:
            self._recent = deque(islice(self._newest_first(b""), _RECENT), _RECENT)
        return list(self._recent)

    def find(self, capture_id: str) -> Capture | None:
        """Look a capture up by its id. This may read both files, so it belongs in a thread."""
        for candidates in (list(self._recent or ()), self._newest_first(capture_id.encode())):
            if found := next((capture for capture in candidates if capture.id == capture_id), None):
                return found
        return None

    def _append(self, line: bytes) -> None:
        with open(self._file, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            if not file.tell():
                line = b"%b\n%b" % (msgspec.json.encode(Versioned(_VERSION)), line)
            elif not self._version_checked:
                _check_version(self._file, os.pread(file.fileno(), 200, 0))
                line = b"\n" + line  # a crash may have cut the last one short
            self._version_checked = True
            file.write(line)
            if file.tell() >= _FILE_BYTES:
                self._file.replace(self._older)

    def _newest_first(self, containing: bytes) -> Iterator[Capture]:
        for file in (self._file, self._older):
            try:
                content = file.read_bytes()
            except FileNotFoundError:
                continue
            _check_version(file, content[:200])
            for line in reversed(content.splitlines()):
                if containing in line:
                    with suppress(ValueError):
                        yield msgspec.json.decode(line, type=Capture)


def _check_version(file: Path, start: bytes) -> None:
    with suppress(ValueError):
        refuse_newer(file, start.partition(b"\n")[0], _VERSION)
