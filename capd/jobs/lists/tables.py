"""CSV and TSV, and plain text, which is a table of one column."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from .rows import LINE_CHARS, TOO_LONG, Entry, choose_column, is_comment, is_fence, looks_like_url, plain

_DELIMITERS = "\t,;|"
_URL_HEADING = re.compile(
    r"(?:(?:page|site|website|web|source|target|full|start)[ _-]?)?"
    r"(?:(?:url|uri|link|href|domain|host|site|page)s?|address(?:es)?)"
)
_TRAILING_COMMENT = re.compile(r"\s#(?:\s.*)?$")
_NUMBER = re.compile(r"[\d.,]+")


class Layout(NamedTuple):
    delimiter: str | None  # None for one column
    skip: int  # the records down to the header
    names: tuple[str, ...] = ()
    url: int = 0


class _Record(NamedTuple):
    cells: list[str]
    problem: str | None
    line: str  # its first, as it was written


def may_be_a_row(comment: str) -> bool:
    """Tell whether a line such as `# 1 seller,example.com` has a URL after a delimiter."""
    cells = re.split(f"[{_DELIMITERS}]", comment)[1:]
    return any(looks_like_url(cell.strip().strip('"')) for cell in cells)


def find_layout(head: list[str], url_column: str | None, *, named_as_table: bool) -> Layout:
    samples = {mark: _sample(head, mark) for mark in _DELIMITERS}
    delimiter = max(samples, key=lambda mark: _fitness(samples[mark], url_column))
    sample = samples[delimiter]
    header = _find_header(sample, url_column)
    lines = [record.cells for record in _lone_cells(iter(head))]
    if header is not None:
        is_table = len(sample[header]) > 1
    else:
        # A URL may hold commas itself, so a line that is one as it stands speaks for plain text.
        divided = sum(len(cells) > 1 and any(map(looks_like_url, cells)) for cells in sample)
        whole = sum(looks_like_url(line) and "\t" not in line for [line] in lines)
        undivided = sum(len(cells) == 1 and looks_like_url(cells[0]) for cells in sample)
        is_table = divided > (undivided if named_as_table or url_column else whole)
    if not is_table:
        header = _find_header(lines, url_column)
        if url_column:
            choose_column(["column1"] if header is None else lines[header], [], url_column)
        return Layout(None, 0 if header is None else header + 1)
    skip = len([*takewhile(_is_title, sample)]) if header is None else header + 1
    headings = [""] * max(map(len, sample)) if header is None else sample[header]
    column = choose_column(_names(headings, unique=False), sample[skip:], url_column)
    return Layout(delimiter, skip, _names(headings, unique=True), column)


def _sample(head: list[str], delimiter: str) -> list[list[str]]:
    """Return the records that decide the layout. Comments count, last, only if nothing else has a URL."""
    records = list(_records(iter(head), delimiter))
    certain = [record.cells for record in records if not is_comment(record.line)]
    if any(any(map(looks_like_url, cells)) for cells in certain):
        return certain
    return certain + [record.cells for record in records if is_comment(record.line)]


def _fitness(sample: list[list[str]], url_column: str | None) -> tuple[bool, int, int]:
    """The right delimiter divides the header, and sets the URLs free."""
    header = _find_header(sample, url_column)
    divided = [cells for cells in sample if len(cells) > 1]
    with_urls = sum(any(map(looks_like_url, cells)) for cells in divided)
    return header is not None and len(sample[header]) > 1, with_urls, len(divided)


def _find_header(sample: list[list[str]], url_column: str | None) -> int | None:
    """Among the records above the first URL: one that names the URL's column, or else the fullest."""
    first = next((n for n, cells in enumerate(sample) if any(map(looks_like_url, cells))), len(sample))
    above = [[plain(cell) for cell in cells if cell] for cells in sample[:first]]
    for n, cells in enumerate(above):
        if plain(url_column or "url") in cells and not (url_column or "").isdecimal():
            return n
    below = sample[first:] or sample[-1:]
    wide = 2 * sum(len(cells) > 1 for cells in below) > len(below)
    filled = any(sum(map(bool, cells)) > 1 for cells in below)
    likely = [
        n
        for n, cells in enumerate(above)
        if (len(cells) > 1 and wide and not any(map(_NUMBER.fullmatch, cells)))
        or (len(cells) == 1 and not filled and _URL_HEADING.fullmatch(cells[0]))
    ]
    return max(likely, key=lambda n: (len(above[n]), -n), default=None)


def _is_title(cells: list[str]) -> bool:
    return not (any(cells[1:]) or looks_like_url(cells[0]) or _NUMBER.fullmatch(cells[0]))


def _names(headings: list[str], *, unique: bool) -> tuple[str, ...]:
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        names.append(f"{heading}_{number}" if unique and heading in names else heading or f"column{number}")
    return tuple(names)


def read(lines: Iterator[str], layout: Layout) -> Iterator[Entry]:
    if layout.delimiter is None:
        for [line], problem, _ in islice(_lone_cells(lines), layout.skip, None):
            yield line, "", {}, problem
        return
    names, url, width = layout.names, layout.url, len(layout.names)
    output = next((n for n, name in enumerate(names) if plain(name) == "output" and n != url), None)
    others = [(n, name) for n, name in enumerate(names) if n not in (url, output)]
    unnamed = {name for n, name in others if name == f"column{n + 1}"}
    records = _records(lines, layout.delimiter)
    deque(islice((record for record in records if not is_comment(record.line)), layout.skip), maxlen=0)
    for cells, problem, _ in records:
        if problem:
            yield cells[0], "", {}, problem
            continue
        if len(cells) != width:
            if any(cells[width:]):
                problem = f"the row has {len(cells)} cells, and the table {width} columns: quote the cells"
            cells += [""] * (width - len(cells))
        if not cells[0].startswith("#") or looks_like_url(cells[url]):
            meta = {name: cells[n] for n, name in others if cells[n] or name not in unnamed}
            yield cells[url], "" if output is None else cells[output], meta, problem


def _lone_cells(lines: Iterator[str]) -> Iterator[_Record]:
    for line in lines:
        cell = line.strip()
        if " #" in cell or "\t#" in cell:
            cell = _TRAILING_COMMENT.sub("", cell).rstrip()
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            cell = cell[1:-1].replace('""', '"').strip()
        if cell and cell[0] != "#" and not is_fence(cell):
            yield _Record([cell], TOO_LONG if len(line) > LINE_CHARS else None, line)


def _records(lines: Iterator[str], delimiter: str) -> Iterator[_Record]:
    """Yield a table's records, and those of its comments that have a URL in a later cell.

    A quote that is never closed spoils its own line only: the lines that it swallowed are read again.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LINE_CHARS))
    again: deque[str] = deque()
    taken: list[str] = []
    size = 0

    def next_line() -> str:
        nonlocal size
        line = again.popleft() if again else next(lines)
        size = len(line) + (size if taken else 0)
        taken.append(line)
        if size > LINE_CHARS:
            raise csv.Error(
                TOO_LONG if len(taken) == 1 else "a quote is not closed within the limit of 1 MiB"
            )
        return line

    reader = csv.reader(iter(next_line, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        try:
            cells = [*map(str.strip, next(reader))]
        except StopIteration:
            return
        except csv.Error as error:
            first = taken[0]
            again.extendleft(reversed(taken[1:]))
            reader = csv.reader(iter(next_line, None), reader.dialect)
            if is_comment(first):
                continue
            if delimiter == "\t" and len(first) <= LINE_CHARS:  # much TSV has no quoting at all
                yield _Record([*map(str.strip, first.split("\t"))], None, first)
            else:
                yield _Record([first.strip()], f"the line is not valid CSV: {error}", first)
            continue
        if is_comment(taken[0]) and not any(map(looks_like_url, cells[1:])):
            again.extendleft(reversed(taken[1:]))
        elif any(cells):
            yield _Record(cells, None, taken[0])
