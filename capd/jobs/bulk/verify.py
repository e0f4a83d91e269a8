"""Finds the pages whose lines reached the disk before a power cut, and whose files did not.

Syncing each capture would slow every job. Instead a run checks the files that are new since the last check.
"""

import hashlib
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ..journal import read_lines
from ..store import LocalStore

_WRITE_BACK_SECONDS = 600  # by then the system has written a file of its own accord


class _Files(Struct, gc=False):
    files: dict[str, str] = {}
    sha256: dict[str, str] = {}


def drop_damaged_lines(store: LocalStore, sources: list[str], stamp: Path) -> None:
    """Take such pages' lines out, so that they are captured again. `stamp` holds the last check's time."""
    began, last_check = time.time(), stamp.read_text()
    since = int(last_check) - _WRITE_BACK_SECONDS if last_check.isdecimal() else 0
    for name in sources:
        if store.size(name) and (damaged := set(_damaged_lines(store, name, since))):
            with store.open(name) as old, store.create(name) as new:
                new.writelines(line for number, line in enumerate(old) if number not in damaged)
    stamp.write_text(str(int(began)))


def _damaged_lines(store: LocalStore, name: str, since: float) -> Iterator[int]:
    with store.open(name) as source:
        for number, text in enumerate(source):
            for line in read_lines([text], _Files):
                paths = {kind: store.root / path for kind, path in line.files.items()}
                if not all(_is_whole(path, line.sha256.get(kind), since) for kind, path in paths.items()):
                    yield number


def _is_whole(path: Path, sha256: str | None, since: float) -> bool:
    try:
        if path.stat().st_ctime < since:
            return True
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except FileNotFoundError:
        return False
