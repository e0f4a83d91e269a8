"""The spool's files as the quota sees them: each has a size, and may be pinned."""

import os
from pathlib import Path


class File:
    """A file in the spool's folder. `size` is never less than what is on disk."""

    def __init__(self, path: Path, size: int = 0) -> None:
        self.path = path
        self.size = size
        self.pins = 0

    def create(self) -> int:
        """Make the file, private and empty, and return a descriptor that appends to it."""
        return os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)


def write_all(descriptor: int, data: bytes) -> None:
    """Write `data` or raise: a disk that fills first gives a short write, and only then an error."""
    written = os.write(descriptor, data)
    while written < len(data):
        written += os.write(descriptor, memoryview(data)[written:])
