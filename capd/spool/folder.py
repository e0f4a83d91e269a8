"""The spool's folder: its lock, and every byte in it.

A file is charged before it is written and credited after it is removed, so `bytes` is never less than what
is on disk.
"""

import os
import re
import secrets
from contextlib import ExitStack, suppress
from pathlib import Path

from ..common.files import is_same_file, private_folder
from ..common.locks import locked
from ..wire.errors import CapdError
from .files import File, write_all
from .segment import SEGMENT_NAME, Segment
from .state import STATE_BYTES, STATE_NAME

_OWN_NAME = re.compile(r"result-[0-9a-f]{16}\.json|client-[0-9a-f]{16}\.pins")


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.bytes = STATE_BYTES
        self.segments: list[Segment] = []
        self.leftovers: list[File] = []  # Files that nobody needs, to be removed when room is short.
        self._appending: int | None = None  # The last segment's descriptor, until it is sealed.
        self._lock = ExitStack()
        self._identity: os.stat_result | None = None

    def lock(self) -> None:
        """Make the folder if need be, and keep other daemons out of it."""
        private_folder(self.path)
        try:
            self._identity = os.fstat(self._lock.enter_context(locked(self.path)))
        except BlockingIOError:
            raise CapdError("BUSY", f"another capd daemon is using the spool in {self.path}") from None

    def is_in_place(self) -> bool:
        """Whether the path still leads to the folder that was locked."""
        return self._identity is not None and is_same_file(self.path, self._identity)

    def take_stock(self) -> None:
        """Find what an earlier daemon left. A stranger's file counts toward the quota, and is left alone."""
        self.path.chmod(0o700)
        for path in sorted(self.path.iterdir()):
            if path.name == STATE_NAME or not path.is_file():
                continue
            size = path.stat().st_size
            self.bytes += size
            if (name := SEGMENT_NAME.fullmatch(path.name)) and int(name[1]):
                self.segments.append(Segment(self.path, int(name[1]), size))
            elif _OWN_NAME.fullmatch(path.name):
                self.leftovers.append(File(path, size))

    @property
    def open_segment(self) -> Segment | None:
        return None if self._appending is None else self.segments[-1]

    def append(self, first: int, last: int, data: bytes) -> None:
        """Add lines to the open segment, or to a new one. A failure leaves none of them behind."""
        if self._appending is not None and not os.fstat(self._appending).st_nlink:
            self.seal()  # somebody has removed the file
        if self._appending is None:
            segment = Segment(self.path, first)
            self._appending = segment.create()
            self.segments.append(segment)
        segment = self.segments[-1]
        offset = segment.size
        segment.size += len(data)
        self.bytes += len(data)
        try:
            write_all(self._appending, data)
        except OSError:
            with suppress(OSError):
                os.ftruncate(self._appending, offset)
                segment.size = offset
                self.bytes -= len(data)
            self.seal()
            if not segment.chunks:
                self.remove(segment)
            raise
        segment.index(first, last, offset, data)

    def seal(self) -> None:
        """Close the open segment for good. The next event starts a new one."""
        if self._appending is not None:
            with suppress(OSError):
                os.close(self._appending)
            self._appending = None

    def write_new(self, kind: str, suffix: str, data: bytes) -> File:
        file = File(self.path / f"{kind}-{secrets.token_hex(8)}{suffix}", len(data))
        descriptor = file.create()
        self.bytes += file.size
        try:
            write_all(descriptor, data)
        except OSError:
            self.remove(file)
            raise
        finally:
            os.close(descriptor)
        return file

    def extend(self, file: File, data: bytes) -> None:
        file.size += len(data)
        self.bytes += len(data)
        with file.path.open("ab") as stream:
            stream.write(data)

    def remove(self, file: File) -> bool:
        """Delete `file`. If that fails it stays charged, and `sweep` tries again."""
        if file is self.open_segment:
            self.seal()
        if isinstance(file, Segment):
            self.segments.remove(file)
        try:
            file.path.unlink(missing_ok=True)
        except OSError:
            self.leftovers.append(File(file.path, file.size))
            return False
        self.bytes -= file.size
        return True

    def sweep(self) -> None:
        leftovers, self.leftovers = self.leftovers, []
        for file in leftovers:
            self.remove(file)

    def close(self) -> None:
        self.seal()
        self._lock.close()
        self._identity = None
