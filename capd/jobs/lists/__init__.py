"""Streams the rows of a list of URLs: text, CSV, TSV, JSON or a sitemap, told apart by their first lines."""

import gzip
import io
import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ...wire.errors import CapdError
from . import records, sitemaps, tables
from .rows import GZIP_MAGIC, LINE_CHARS, TOO_LONG, Entry, Row, is_comment, is_fence, to_row

__all__ = ["Row", "Source", "open_list"]

Source = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]

_SAMPLE_LINES = 200


@contextmanager
def open_list(
    source: Source, *, url_column: str | None = None, allow_files: bool = False
) -> Iterator[Iterator[Row]]:
    """Yield the rows of a file, of standard input (`-`), or of an iterable of URLs or mappings.

    A bad row has a `problem`. A list whose layout is in doubt raises BAD_REQUEST at once, and broken JSON,
    XML or gzip does so where it breaks.
    """

    def numbered(entries: Iterator[Entry]) -> Iterator[Row]:
        return (to_row(index, entry, allow_files) for index, entry in enumerate(entries))

    if not isinstance(source, str | os.PathLike):
        yield numbered(records.read(iter(source), url_column))
        return
    with _open(source) as file:
        yield numbered(_entries(_pieces(file), _suffix(Path(source)), url_column))


@contextmanager
def _open(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    is_stdin = path == "-"
    try:
        file = open(0 if is_stdin else path, "rb", closefd=not is_stdin)  # noqa: SIM115
    except OSError as error:
        raise CapdError("BAD_REQUEST", f"cannot read the list {path}: {error.strerror}") from None
    with file:
        unpacked = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file
        # Bytes that are no UTF-8 are kept, so that they cost their own row alone.
        with io.TextIOWrapper(unpacked, encoding="utf-8-sig", errors="surrogateescape") as text:
            yield text


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _pieces(file: TextIO) -> Iterator[str]:
    """Yield the file's lines, and a line past the limit in several pieces."""
    try:
        while piece := file.readline(LINE_CHARS + 1):
            yield piece.lstrip("\ufeff")  # lists that were joined with `cat` have a BOM each
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CapdError("BAD_REQUEST", f"the list's gzip is damaged: {error}") from None


def _lines(pieces: Iterator[str]) -> Iterator[str]:
    """Yield lines, and of a line past the limit its first piece."""
    for line in pieces:
        rest = line
        while len(rest) >= LINE_CHARS and not rest.endswith("\n"):
            rest = next(pieces, "")
        yield line


def _entries(pieces: Iterator[str], suffix: str, url_column: str | None) -> Iterator[Entry]:
    comments: list[str] = []  # in a table, some may turn out to be rows
    first = ""
    for piece in pieces:
        is_json_comment = piece.startswith("// ")
        if (piece.strip() and not is_comment(piece) and not is_json_comment) or len(
            comments
        ) == _SAMPLE_LINES:
            first = piece
            break
        if is_json_comment or tables.may_be_a_row(piece):
            comments.append(piece)
    pieces = chain([first], pieces)
    if "\0" in first:
        raise CapdError("BAD_REQUEST", "the list is not UTF-8 text: save it as CSV or text in UTF-8")
    if records.ARRAY_START.match(first):
        return records.read(records.array_items(pieces), url_column)
    if sitemaps.START.match(first):
        return _sitemap_entries(pieces)
    lines = _lines(pieces)
    head = [*comments, *islice(lines, _SAMPLE_LINES + 1)]
    lines = chain(head, lines)
    sample = [line.strip() for line in head if line.strip() and not is_comment(line)]
    objects = sum(line.startswith("{") for line in sample)
    if suffix in (".jsonl", ".ndjson") or (objects and 2 * objects >= len(sample)):
        return records.read(records.decoded(lines), url_column)
    layout = tables.find_layout(head, url_column, named_as_table=suffix in (".csv", ".tsv"))
    return tables.read(lines, layout)


def _sitemap_entries(pieces: Iterator[str]) -> Iterator[Entry]:
    chunks = (piece.encode(errors="surrogateescape") for piece in pieces if not is_fence(piece))
    try:
        for url, is_sitemap, details in sitemaps.locations(chunks):
            if is_sitemap:
                raise ValueError("it is an index of other sitemaps, which `capd urls FILE` follows")
            yield url, "", details, TOO_LONG if len(url) > LINE_CHARS else None
    except ValueError as error:
        raise CapdError("BAD_REQUEST", f"the list is no sitemap of pages: {error}") from None
