"""A program that reads an archive through once, and writes its index.

It is a process of its own so that the daemon neither stalls nor grows. Its argument is the index's path, and
its input is one line, a JSON list of the archive's files. It ends when that input closes. For an archive that
cannot be used, it prints the reason and exits with 1.
"""

import os
import re
import sqlite3
import sys
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ....common.extras import is_installed, needs_extra
from . import by_field, har
from .entries import Entry, header, without
from .matching import request_key

_TABLE = "CREATE TABLE entries (source, request_key, digest, entry)"
_INDEXES = (
    "CREATE INDEX by_request ON entries (request_key, source)",
    "CREATE INDEX by_digest ON entries (digest) WHERE digest IS NOT NULL",
)
_FROM_THE_START = re.compile(r"bytes 0-\d+/(\d+)")
_NO_ANSWER = (304, *range(100, 200))


class Unusable(Exception):
    pass


def write_index(index: sqlite3.Connection, files: list[str]) -> None:
    for statement in (
        "PRAGMA journal_mode = OFF",
        "PRAGMA synchronous = OFF",
        _TABLE,
        *_INDEXES,
        *by_field.TABLES,
    ):
        index.execute(statement)
    bodies = lacking = 0
    for source, file in enumerate(files):
        try:
            for entry in _read(file):
                if entry.asked.url.startswith(("http:", "https:")) and entry.status not in _NO_ANSWER:
                    _add(index, _completed(index, replace(entry, source=source)))
                    bodies, lacking = bodies + bool(entry.place), lacking + entry.lacks_body
        except (ValueError, RecursionError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise Unusable(f"{file} is damaged: {error}") from None
        except OSError as error:
            raise Unusable(f"cannot read {file}: {error.strerror}") from None
    if lacking and not bodies:
        raise Unusable(
            f"{files[0]} was recorded without its bodies; record it again with them, as by --bodies"
        )
    index.execute(by_field.LAST_STEP)
    index.commit()


def _read(file: str) -> Iterator[Entry]:
    with Path(file).open("rb") as stream:
        start = stream.read(1_024)
    if start.startswith(har.ZIP_START) or start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        return har.read_entries(file)
    if not start.startswith((b"WARC/", b"\x1f\x8b")):
        raise ValueError("it is neither a HAR nor a WARC" if start else "it is empty")
    if not is_installed("warc"):
        raise Unusable(needs_extra("reading a WARC", "warc").cause)
    from . import warc

    return warc.read_entries(file)


def _completed(index: sqlite3.Connection, entry: Entry) -> Entry:
    """Give a revisit the body that it refers to. A range that is the whole file can answer any request."""
    if entry.lacks_body and entry.digest:
        for (stored,) in index.execute("SELECT entry FROM entries WHERE digest = ? LIMIT 1", [entry.digest]):
            first = msgspec.msgpack.decode(stored, type=Entry)
            entry = replace(entry, lacks_body=False, place=first.place, size=first.size, source=first.source)
    whole = _FROM_THE_START.fullmatch(header(entry.headers, "content-range"))
    if entry.status == 206 and whole and int(whole[1]) == entry.size:
        entry = replace(entry, status=200, reason="OK", headers=without(entry.headers, "content-range"))
    return entry if entry.status == 206 else replace(entry, asked=replace(entry.asked, range=""))


def _add(index: sqlite3.Connection, entry: Entry) -> None:
    key = request_key(entry.asked)
    digest = entry.digest if entry.digest and entry.place else None
    row = entry.source, key, digest, msgspec.msgpack.encode(entry)
    number = index.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row).lastrowid
    by_field.add(index, entry, number or 0, key)


def _end_with_the_daemon() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main(path: str) -> None:
    files = msgspec.json.decode(sys.stdin.buffer.readline(), type=list[str])
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    try:
        with closing(sqlite3.connect(path)) as index:
            write_index(index, files)
    except Unusable as reason:
        sys.exit(str(reason))


if __name__ == "__main__":
    main(*sys.argv[1:])
