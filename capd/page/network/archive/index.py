"""An archive whose index has been made. Its methods read the disk, so they are for a worker thread."""

import hashlib
import sqlite3
import threading
import weakref
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from ....common.archive_files import ArchiveFile
from . import har
from .by_field import Nearest
from .entries import Entry, header, stored_entry
from .matching import Asked, match, request_key
from .packing import Packed, packed_to

_MOST_REPEATS = 1_000
_PACKED_BYTES = 16 << 20
_PACKING_OVERHEAD = 4_096


class Found(NamedTuple):
    entries: list[Entry]  # one file's answers to the same request, in their order
    is_near: bool
    is_a_guess: bool = False  # another request is as near, and has another answer


class Archive:
    def __init__(self, files: tuple[ArchiveFile, ...], index: Path) -> None:
        """The index stays open, so its file may be removed."""
        self._files = files
        self._index = sqlite3.connect(f"{index.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._turn = threading.Lock()
        self._packed: dict[tuple[int, bool], Packed] = {}
        self._packed_bytes = 0
        weakref.finalize(self, self._index.close)
        first = self._select("1", most=1)
        self.began = first[0].time if first else 0

    def find(self, asked: Asked, source: int | None = None, user_agent: str = "") -> Found | None:
        """Of a dataset's files, prefer `source`, and then one that was made by the same kind of device."""
        found = None
        sources = [source, None] if source is not None and len(self._files) > 1 else [None]
        for search in (self._same, self._nearest):
            for each in sources:
                if (better := search(asked, each, user_agent)) and not better.is_near:
                    return better
                found = found or better
        return found

    def body(self, entry: Entry) -> Generator[bytes]:
        if entry.place and entry.place.form == "record":
            from . import warc  # it needs the extra

            yield from warc.read_body(self._files[entry.source].path, entry.place)
        elif entry.place:
            yield from har.read_body(self._files[entry.source].path, entry.place)

    def packed(self, entry: Entry, size: int, at_any_cost: bool) -> Packed:
        """Pack a body to about `size`. The latest are kept, so only perf's first load pays for it."""
        if known := self._packed.get(key := (entry.number, at_any_cost)):
            return known
        most = entry.size + _PACKING_OVERHEAD  # whatever the file claims
        packed = packed_to(min(size, most), b"".join(self.body(entry)), at_any_cost=at_any_cost)
        with self._turn:
            if self._packed.setdefault(key, packed) is packed:
                self._packed_bytes += len(packed.body)
            while self._packed_bytes > _PACKED_BYTES:
                self._packed_bytes -= len(self._packed.pop(next(iter(self._packed))).body)
        return packed

    def is_unchanged(self, entry: Entry) -> bool:
        file = self._files[entry.source]
        try:
            return ArchiveFile.at(file.path) == file
        except OSError:
            return False

    def _same(self, asked: Asked, source: int | None, user_agent: str) -> Found | None:
        return _best(asked, self._recordings_of(request_key(asked), source), user_agent)

    def _nearest(self, asked: Asked, source: int | None, user_agent: str) -> Found | None:
        with self._turn:
            nearest = Nearest(self._index, asked, source)
        tied = {request_key(entry.asked): entry for entry in reversed(nearest.entries)}
        if nearest.score == 1:  # they differ only where a secret was
            rivals = [entry for key in tied for entry in self._recordings_of(key, source)]
            return _best(asked, sorted(rivals, key=lambda entry: entry.number), user_agent)
        first = nearest.entries and self._recordings_of(request_key(nearest.entries[0].asked), source)
        found = _best(asked, first, user_agent)
        return found and found._replace(is_a_guess=self._answers_differ([*tied.values()]))

    def _answers_differ(self, entries: list[Entry]) -> bool:
        heads = {(each.failed, each.status, each.size, header(each.headers, "location")) for each in entries}
        if len(heads) > 1 or len(entries) == 1 or not all(map(self.is_unchanged, entries)):
            return len(entries) > 1
        return len({*map(self._digest, entries)}) > 1

    def _digest(self, entry: Entry) -> bytes:
        digest = hashlib.sha256()
        for chunk in self.body(entry):
            digest.update(chunk)
        return digest.digest()

    def _recordings_of(self, key: bytes, source: int | None) -> list[Entry]:
        if source is None:
            return self._select("request_key = ?", key)
        return self._select("request_key = ? AND source = ?", key, source)

    def _select(self, where: str, *values: object, most: int = _MOST_REPEATS) -> list[Entry]:
        with self._turn:
            rows = self._index.execute(f"SELECT rowid, entry FROM entries WHERE {where} LIMIT {most}", values)
            return [stored_entry(number, stored) for number, stored in rows]


def _best(asked: Asked, rivals: list[Entry], user_agent: str) -> Found | None:
    """An answer whose body was not recorded is the last resort."""
    for group in ([entry for entry in rivals if not entry.lacks_body], rivals):
        if matched := match(asked, [entry.asked for entry in group]):
            entries = [group[position] for position in matched.positions]
            source = max(entries, key=lambda entry: entry.user_agent == user_agent).source
            return Found([entry for entry in entries if entry.source == source], matched.kind == "near")
    return None
