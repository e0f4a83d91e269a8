"""Temporary folders that do not outlive their daemon for long, even one that is killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from .files import is_same_file, private_folder
from .locks import locked

_PREFIX = "capd-"
_MARK = ".capd-scratch"
SHORT_TEMP = Path("/tmp")


class _Claim:
    """A folder that is locked and marked as a living daemon's."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = ExitStack()
        self._remade_parents: list[Path] = []
        self._take()

    def _take(self) -> None:
        self._identity = os.fstat(self._lock.enter_context(locked(self._folder)))
        (self._folder / _MARK).touch(0o600)

    def restore(self) -> None:
        if not is_same_file(self._folder, self._identity):
            self._remade_parents += [parent for parent in self._folder.parents if not parent.exists()]
            private_folder(self._folder)
            self._take()

    def remove(self) -> None:
        with self._lock:
            shutil.rmtree(self._folder, ignore_errors=True)
        for parent in self._remade_parents:
            with suppress(OSError):
                parent.rmdir()


_claims: list[_Claim] = []


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Remove `folder` afterwards, or let `sweep` do it if this process dies."""
    _claims.append(claim := _Claim(folder))
    try:
        yield folder
    finally:
        _claims.remove(claim)
        claim.remove()


def restore_scratch() -> None:
    """Make this process's scratch folders again if they were removed, as with the TMPDIR that held them."""
    for claim in _claims:
        try:
            claim.restore()
        except OSError:
            tempfile.tempdir = None  # so that new ones go elsewhere


@contextmanager
def scratch_folder(purpose: str = "", parent: Path | None = None) -> Iterator[Path]:
    with claimed(Path(tempfile.mkdtemp(prefix=_PREFIX + purpose, dir=parent))) as folder:
        yield folder


def sweep(*parents: Path) -> None:
    """Remove this user's scratch folders whose daemons are dead: by default, in the temporary folders."""
    for parent in parents or {Path(tempfile.gettempdir()), SHORT_TEMP}:
        for folder in parent.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                if folder.lstat().st_uid == os.getuid() and (folder / _MARK).exists():
                    with locked(folder):
                        shutil.rmtree(folder)
