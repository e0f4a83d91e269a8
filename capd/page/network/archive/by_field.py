"""The index by field, which finds a request's nearest recordings without reading all of its path's.

Requests that have the same address and names of fields are of one shape. For each value in a shape, the index
lists the recordings that have it. The lists of a new request's values are read from the shortest up. Whatever
is in none of those read so far differs in all of their fields, so soon nothing that is left can be nearer.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterator

from ....secrets.known import HIDDEN
from .entries import Entry, stored_entry
from .matching import FLOOR, Asked, fields_of, fits, hidden_path_key, nearness, path_key, points_if_different

TABLES = (
    "CREATE TABLE shapes (path_key, lacks_body, range, shape,"
    " PRIMARY KEY (path_key, lacks_body, range, shape)) WITHOUT ROWID",
    "CREATE TABLE lists (key, source, number)",
    "CREATE TEMP TABLE listed (request_key, source, shape_key, PRIMARY KEY (request_key, source, shape_key))"
    " WITHOUT ROWID",
)
LAST_STEP = "CREATE INDEX by_key ON lists (key, source, number)"

_MOST_TIED = 20
_LONG_LIST = 1_000  # it is not counted further


def add(index: sqlite3.Connection, entry: Entry, number: int, request_key: bytes) -> None:
    """List a recording, unless it repeats a request."""
    asked, fields = entry.asked, fields_of(entry.asked)
    hidden = [name for name, values in fields.items() if any(HIDDEN in value for value in values)]
    shape = json.dumps([asked.address, sorted(fields), sorted(hidden)])
    row = path_key(asked), entry.lacks_body, asked.range, shape
    shape_key = _key(*row)
    listed = request_key, entry.source, shape_key
    if not index.execute("INSERT OR IGNORE INTO listed VALUES (?, ?, ?)", listed).rowcount:
        return
    index.execute("INSERT OR IGNORE INTO shapes VALUES (?, ?, ?, ?)", row)
    keys = [shape_key, *(_key(shape_key, *field) for field in fields.items())]
    if asked.body != "":
        keys.append(_key(asked.method, asked.url, entry.lacks_body, asked.body is None))
    index.executemany("INSERT INTO lists VALUES (?, ?, ?)", [(key, entry.source, number) for key in keys])


class Nearest:
    """`entries` has the first recording of each nearest request, up to twenty, and `score` how near."""

    def __init__(self, index: sqlite3.Connection, asked: Asked, source: int | None) -> None:
        self.entries: list[Entry] = []
        self.score = FLOOR
        self._index, self._asked, self._wanted = index, asked, fields_of(asked)
        self._in_list = "key = ?" if source is None else f"key = ? AND lists.source = {source:d}"
        self._seen: set[int] = set()
        for lacks_body in (False, True):
            if not self.entries:
                self._search(lacks_body)
        self.entries.sort(key=lambda entry: entry.number)

    def _search(self, lacks_body: bool) -> None:
        asked = self._asked
        shapes = self._index.execute(
            "SELECT * FROM shapes WHERE path_key IN (?, ?) AND lacks_body = ? AND range IN ('', ?)",
            [path_key(asked), hidden_path_key(asked), lacks_body, asked.range],
        )
        for path, _, byte_range, shape in shapes.fetchall():
            address, names, hidden = json.loads(shape)
            if fits(address, asked.address):
                self._search_shape(_key(path, lacks_body, byte_range, shape), {*names}, {*hidden})
        for is_unknown in (True, False) if asked.body is None else (True,):  # a posted file
            self._read(_key(asked.method, asked.url, lacks_body, is_unknown), FLOOR)

    def _search_shape(self, shape_key: int, names: set[str], hidden: set[str]) -> None:
        shared, every = names & self._wanted.keys(), names | self._wanted.keys()
        points = len(shared) + sum(map(points_if_different, every - shared))  # the most that one can have
        if every and not self._is_open_to(points / len(every)):
            return
        keys = {name: _key(shape_key, name, self._wanted[name]) for name in sorted(shared - hidden)}
        for name in sorted(keys, key=lambda name: self._length(keys[name])):
            self._read(keys[name], points / len(every))
            points += points_if_different(name) - 1
        self._read(shape_key, points / len(every) if every else 1)

    def _read(self, key: int, at_best: float) -> None:
        for entry in self._unseen(key) if self._is_open_to(at_best) else ():
            score = nearness(entry.asked, self._asked, self._wanted)
            if entry.asked.range in ("", self._asked.range) and self._is_open_to(score):
                self.entries = [*self.entries, entry] if score == self.score else [entry]
                self.score = score
            if not self._is_open_to(at_best):
                return

    def _is_open_to(self, score: float) -> bool:
        return score > self.score or (score == self.score and len(self.entries) < _MOST_TIED)

    def _unseen(self, key: int) -> Iterator[Entry]:
        query = (
            f"SELECT number, entry FROM lists JOIN entries ON entries.rowid = number WHERE {self._in_list}"
        )
        for number, stored in self._index.execute(query, [key]):
            if number not in self._seen:
                self._seen.add(number)
                yield stored_entry(number, stored)

    def _length(self, key: int) -> int:
        query = f"SELECT count(*) FROM (SELECT 1 FROM lists WHERE {self._in_list} LIMIT {_LONG_LIST})"
        return int(self._index.execute(query, [key]).fetchone()[0])


def _key(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest(), signed=True)
