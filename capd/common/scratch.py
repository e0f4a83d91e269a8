"""Temporary folders that do not outlive their daemon for long, even one that is killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .locks import locked

_PREFIX = "capd-"
_MARK = ".capd-scratch"
SHORT_TEMP = "/tmp"


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Remove `folder` afterwards, or let `sweep` do it if this process dies."""
    with locked(folder):
        (folder / _MARK).touch(0o600)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scratch_folder(purpose: str = "", parent: str | None = None) -> Iterator[Path]:
    with claimed(Path(tempfile.mkdtemp(prefix=_PREFIX + purpose, dir=parent))) as folder:
        yield folder


def sweep() -> None:
    """Remove this user's scratch folders whose daemons are dead."""
    for parent in {tempfile.gettempdir(), SHORT_TEMP}:
        for folder in Path(parent).glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if folder.lstat().st_uid == os.getuid() and (folder / _MARK).exists():
                    with locked(folder):
                        shutil.rmtree(folder)
