"""The manifest, and the journals that hold its lines until they are merged into it.

A page is done when its line is written, which is after its files are in place. A plain local run appends
to the manifest itself. A shard, a retry and a remote store write journals, so that no file has two
writers and the manifest never has two lines for a page.
"""

import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Raw, Struct

from ...wire.errors import CapdError
from ...wire.notes import Note
from ..journal import Journal, read_lines
from ..store import WORK, LocalStore, Store
from .pending import Page
from .plan import Kind, Plan, Shard
from .upgrade import upgrade_line

T = TypeVar("T")

MANIFEST = "manifest.jsonl"
JOURNALS = f"{WORK}/journals"
FAILED, SUCCEEDED = 1, 2

_UPLOAD_LINES, _UPLOAD_SECONDS = 1000, 30

encode_lines = msgspec.json.Encoder().encode_lines


class Line(Struct, rename="camel", kw_only=True, gc=False):
    """Every line has every field, so that a table's columns do not depend on which lines it samples."""

    index: int
    url: str
    device: str | None = None
    status: Literal["success", "error"]
    final_url: str | None = None
    http_status: int | None = None
    title: str | None = None
    files: dict[Kind, str] = {}
    sha256: dict[Kind, str] = {}
    ms: int = 0
    attempts: int = 0
    partial: bool = False
    blank: bool = False
    notes: list[Note] | None = None  # None if they are not known
    uncovered: list[dict[str, str]] | None = None  # None unless `uncover` was on for a picture or a PDF
    value: Raw = Raw(b"null")
    duplicate_of: int | None = None
    code: str | None = None
    net_error: str | None = None
    error: str | None = None
    meta: Raw


class _Outcome(Struct, gc=False):
    """As much of a line as resuming needs, which is quicker to read."""

    index: int
    status: Literal["success", "error"]
    device: str | None = None


def line_of(page: Page, plan: Plan, **fields: Any) -> Line:
    row, device = page.row, plan.device_of(page.number)
    fields.setdefault("notes", [])
    url = row.written_as or page.url
    return Line(index=row.index, url=url, device=device, attempts=page.attempts, meta=row.meta, **fields)


def sources(store: Store) -> list[str]:
    """The files that hold lines, oldest first."""
    return [MANIFEST, *store.names(JOURNALS)]


def read(store: Store, names: Iterable[str], kind: type[T]) -> Iterator[T]:
    for name in names:
        with suppress(FileNotFoundError), store.open(name) as file:
            yield from read_lines(file, kind)


def lines(store: Store, names: Iterable[str]) -> Iterator[Line]:
    return map(upgrade_line, read(store, names, Line))


def outcomes(store: Store, plan: Plan, rows: int) -> bytearray:
    """For each page FAILED, SUCCEEDED, or 0 if it has no line."""
    found = bytearray(rows * len(plan.devices))
    for line in read(store, sources(store), _Outcome):
        if 0 <= line.index < rows and line.device in plan.devices:
            number = plan.number(line.index, line.device)
            if found[number] != SUCCEEDED:
                found[number] = SUCCEEDED if line.status == "success" else FAILED
    return found


def merged(database: sqlite3.Connection, lines: Iterable[Line], plan: Plan) -> Iterator[Line]:
    """One line a page, in order and with `duplicate_of`. A later line replaces a failure."""
    encode, decode = msgspec.json.Encoder().encode, msgspec.json.Decoder(Line).decode

    def entries() -> Iterator[tuple[int, bool, str | None, bytes]]:
        for line in lines:
            if line.device in plan.devices:
                digest = line.sha256.get(plan.capture[0])
                content = digest and f"{digest}{line.device or ''}"
                yield plan.number(line.index, line.device), line.status == "error", content, encode(line)

    database.execute("CREATE TABLE lines (number INTEGER PRIMARY KEY, failed, content, line)")
    database.executemany(
        "INSERT INTO lines VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT (number) DO UPDATE SET failed = ?2, content = ?3, line = ?4 WHERE failed",
        entries(),
    )
    database.execute("CREATE TABLE repeated (content PRIMARY KEY, first) WITHOUT ROWID")
    database.execute(
        "INSERT INTO repeated SELECT content, min(number) FROM lines "
        "WHERE content IS NOT NULL GROUP BY content HAVING count(*) > 1"
    )
    query = "SELECT line, nullif(first, number) FROM lines LEFT JOIN repeated USING (content) ORDER BY number"
    for encoded, first in database.execute(query):
        line = decode(encoded)
        line.duplicate_of = None if first is None else first // len(plan.devices)
        yield line


def require_same_split(store: Store, shard: Shard) -> None:
    """Shards of two different splits would share rows."""
    for name in store.names(JOURNALS):
        if (found := re.search(r"-of-(\d+)\.jsonl$", name)) and int(found[1]) != shard.of:
            raise CapdError(
                "BAD_REQUEST",
                f"{store.location} is being written in {found[1]} shards, not {shard.of}: "
                f"resume with --shard I/{found[1]}, or without --shard",
            )


@contextmanager
def writing(store: Store, shard: Shard | None, *, retry: bool) -> Iterator[Callable[..., None]]:
    """Yield a function that records lines."""
    name = f"{shard or 'all'}.jsonl"
    if isinstance(store, LocalStore):
        with Journal(store.root / (f"{JOURNALS}/{name}" if shard or retry else MANIFEST)) as journal:
            yield journal.append
        return
    # An object store cannot append, so each batch of lines is a journal of its own.
    waiting: list[Line] = []
    last_upload = time.monotonic()

    def upload() -> None:
        nonlocal last_upload
        if waiting:
            store.write(f"{JOURNALS}/{time.time_ns()}-{name}", encode_lines(waiting))
        waiting.clear()
        last_upload = time.monotonic()

    def append(*lines: Line) -> None:
        waiting.extend(lines)
        if len(waiting) >= _UPLOAD_LINES or time.monotonic() > last_upload + _UPLOAD_SECONDS:
            upload()

    try:
        yield append
    finally:
        upload()
