"""Streams the rows of a list of URLs: text, CSV, TSV or JSON Lines, told apart by their first lines."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from ...wire.errors import CapdError
from . import records, tables
from .rows import LINE_CHARS, Entry, Row, is_comment, to_row

__all__ = ["Row", "Source", "open_list"]

Source = str | os.PathLike[str] | Iterable[str | Mapping[str, Any]]

_SAMPLE_LINES = 200


@contextmanager
def open_list(
    source: Source, *, url_column: str | None = None, allow_files: bool = False
) -> Iterator[Iterator[Row]]:
    """Yield the rows of a file, of standard input (`-`), or of an iterable of URLs or mappings.

    A bad row has a `problem`. Only a list whose layout is in doubt raises, with BAD_REQUEST, and at once.
    """

    def numbered(entries: Iterator[Entry]) -> Iterator[Row]:
        return (to_row(index, entry, allow_files) for index, entry in enumerate(entries))

    if not isinstance(source, str | os.PathLike):
        yield numbered(records.read(iter(source), url_column))
        return
    with _open(source) as file:
        yield numbered(_entries(_lines(file), Path(source).suffix.lower(), url_column))


def _open(path: str | os.PathLike[str]) -> TextIO:
    is_stdin = path == "-"
    try:
        # Bytes that are no UTF-8 are kept, so that they cost their own row alone.
        return open(
            0 if is_stdin else path, encoding="utf-8-sig", errors="surrogateescape", closefd=not is_stdin
        )
    except OSError as error:
        raise CapdError("BAD_REQUEST", f"cannot read the list {path}: {error.strerror}") from None


def _lines(file: TextIO) -> Iterator[str]:
    """A line past the limit is cut just after it."""
    while line := file.readline(LINE_CHARS + 1):
        rest = line
        while len(rest) > LINE_CHARS and not rest.endswith("\n"):
            rest = file.readline(LINE_CHARS + 1)
        line = line.lstrip("\ufeff")  # lists that were joined with `cat` have a BOM each
        if not line.startswith("```"):  # the fence around a list that was pasted from Markdown
            yield line


def _entries(lines: Iterator[str], suffix: str, url_column: str | None) -> Iterator[Entry]:
    content = (line for line in lines if line.strip() and not is_comment(line))
    head = [*islice(content, 1), *islice(lines, _SAMPLE_LINES)]
    lines = chain(head, lines)
    sample = [line.strip() for line in head if line.strip() and not is_comment(line)]
    if sample and "\0" in sample[0]:
        raise CapdError("BAD_REQUEST", "the list is not UTF-8 text: save it as CSV or text in UTF-8")
    if sample and (sample[0] == "[" or sample[0].startswith(("[{", '["'))):
        raise CapdError("BAD_REQUEST", "the list is a JSON array: make JSON Lines of it with `jq -c '.[]'`")
    if suffix in (".jsonl", ".ndjson") or 2 * sum(line.startswith("{") for line in sample) >= len(sample):
        return records.read(records.decoded(lines), url_column)
    layout = tables.find_layout(head, url_column, named_as_table=suffix in (".csv", ".tsv"))
    return tables.read(lines, layout)
