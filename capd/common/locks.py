"""Locks between processes. The system releases one however its holder ends."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: bool = False) -> Iterator[int]:
    """Lock an existing folder or file, and yield its descriptor.

    Raises BlockingIOError if somebody else has the lock, unless it may `wait`.
    """
    # NFS locks only a file that is open for writing.
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
        yield descriptor
    finally:
        os.close(descriptor)


def is_locked(path: Path) -> bool:
    try:
        with locked(path, shared=True):
            return False
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
