"""`--refresh`: the old lines are set aside, and their files stay until the new dataset is whole."""

import re
import time
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from ..store import WORK, Store
from . import manifest
from .pending import scratch_database

_STALE = f"{WORK}/stale"
_TAR = re.compile(r"webdataset/\d+\.tar")


def set_lines_aside(store: Store) -> None:
    for number, name in enumerate(manifest.sources(store)):
        if store.size(name) is not None:
            store.rename(name, f"{_STALE}/{time.time_ns()}-{number}.jsonl")
    for chunks in ("gallery/cards", "gallery/copies"):
        store.remove_folder(chunks)


def remove_stale_files(store: Store) -> None:
    """Remove the files that only the lines which were set aside name, and the old tars."""
    if not (stale := store.names(_STALE)):
        return
    with scratch_database() as database:
        # Without case, since a file system may take an old name and a new one for the same.
        database.execute("CREATE TABLE kept (name PRIMARY KEY) WITHOUT ROWID")
        kept = ([name.casefold()] for name in _files(store, [manifest.MANIFEST]))
        database.executemany("INSERT OR IGNORE INTO kept VALUES (?)", kept)
        for name in _files(store, stale):
            if not database.execute("SELECT 1 FROM kept WHERE name = ?", [name.casefold()]).fetchone():
                store.remove(name)
    for tar in filter(_TAR.fullmatch, store.names("webdataset")):
        store.remove(tar)
    store.remove_folder(_STALE)


def _files(store: Store, sources: Iterable[str]) -> Iterator[str]:
    """Yield the files that lines name. A manifest may be a stranger's, so only those inside the folder."""
    for line in manifest.lines(store, sources):
        for name in line.files.values():
            if not name.startswith("/") and ".." not in PurePosixPath(name).parts:
                yield name
