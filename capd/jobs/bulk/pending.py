"""The pages still to capture, by host. They wait on disk, so memory does not grow with the list."""

import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import msgspec

from ...wire.urls import without_login, without_possible_login
from ..lists import Row

_BAD_ROWS = "!"  # no host has this name
_READ_AHEAD = 16
_decode_row = msgspec.json.Decoder(Row).decode


class Page(NamedTuple):
    """One row on one device."""

    number: int
    row: Row
    attempts: int = 0
    among: int | None = None  # the most tabs that may work, after a try that overload has spoilt

    @property
    def url(self) -> str:
        """The row's URL without any login, which is all of it that may be loaded or written."""
        return shown_url(self.row.url, is_valid=not self.row.problem)


def shown_url(url: str, *, is_valid: bool = True) -> str:
    """Take the login out of a URL. In one that is not valid, that is whatever might be one."""
    if "@" not in url:
        return url
    return without_login(url)[0] if is_valid else without_possible_login(url)


def digested(row: Row, url: str) -> bytes:
    """Return what a row adds to its list's digest, so that saving the list another way changes nothing."""
    return msgspec.json.encode((url, row.output, row.meta))


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """Its file has no name, so nothing is left however the process ends."""
    with closing(sqlite3.connect("", isolation_level=None)) as database:
        try:
            database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; BEGIN")
            yield database
        except sqlite3.OperationalError as error:
            raise OSError(f"cannot write to the temporary folder (set TMPDIR to another): {error}") from error


class HostPages:
    """One host's pages, in the order of the list. False when none is left."""

    def __init__(self, database: sqlite3.Connection, host: str) -> None:
        self.host = host
        self._database = database
        self._last = -1
        self._ahead: deque[Page] = deque()
        self._read_ahead()

    def __bool__(self) -> bool:
        return bool(self._ahead)

    def take(self) -> Page:
        page = self._ahead.popleft()
        if not self._ahead:
            self._read_ahead()
        return page

    def _read_ahead(self) -> None:
        query = "SELECT number, row FROM pages WHERE host = ? AND number > ? ORDER BY number LIMIT ?"
        for number, row in self._database.execute(query, (self.host, self._last, _READ_AHEAD)):
            self._ahead.append(Page(number, _decode_row(row)))
            self._last = number


class PendingPages:
    """All of a run's pages. `size` leaves out those of bad rows, which are never loaded."""

    def __init__(self, database: sqlite3.Connection, pages: Iterable[tuple[int, Row]]) -> None:
        self._database = database
        encode = msgspec.json.Encoder().encode
        database.execute("CREATE TABLE pages (number INTEGER PRIMARY KEY, host TEXT, row BLOB)")
        database.executemany(
            "INSERT INTO pages VALUES (?, ?, ?)",
            ((number, _BAD_ROWS if row.problem else row.host, encode(row)) for number, row in pages),
        )
        database.execute("CREATE INDEX by_host ON pages (host, number)")
        query = "SELECT count(*) FROM pages WHERE host != ?"
        self.size: int = database.execute(query, [_BAD_ROWS]).fetchone()[0]

    def have_logins(self) -> bool:
        query = "SELECT number, row FROM pages WHERE host != ? AND instr(row, CAST('@' AS BLOB))"
        pages = (Page(number, _decode_row(row)) for number, row in self._database.execute(query, [_BAD_ROWS]))
        return any(page.url != page.row.url for page in pages)

    def bad_rows(self) -> Iterator[Page]:
        query = "SELECT number, row FROM pages WHERE host = ? ORDER BY number"
        return (Page(number, _decode_row(row)) for number, row in self._database.execute(query, [_BAD_ROWS]))

    def hosts(self) -> Iterator[HostPages]:
        query = "SELECT host FROM pages WHERE host != ? GROUP BY host ORDER BY min(number)"
        return (HostPages(self._database, host) for [host] in self._database.execute(query, [_BAD_ROWS]))
