"""The pages of a collection, from URLs and from lists of them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec

from ...client.page_options import page_url
from ..lists import Row, open_list
from .records import Page

Given = str | os.PathLike[str] | Mapping[str, Any]

MAX_PAGES = 1_000

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl", ".ndjson", ".list", ".urls")


def read_pages(given: Iterable[Given], labels: Sequence[str] = ()) -> list[Page]:
    """`labels` name the pages in their order. Raises ValueError."""
    pages = list(islice((page for item in given for page in _pages(item)), MAX_PAGES + 1))
    if not pages:
        raise ValueError("there is no URL to measure")
    if len(pages) > MAX_PAGES:
        raise ValueError(f"there are too many pages; the limit is {MAX_PAGES:,} a collection")
    if labels:
        if len(labels) != len(pages):
            raise ValueError(f"give a label for each page, not {len(labels)} for {len(pages)}")
        pages = [_labelled(page.url, label) for label, page in zip(labels, pages, strict=True)]
    by_label: dict[str, Page] = {}
    for page in pages:
        if (first := by_label.setdefault(page.label, page)) != page:
            raise ValueError(f"the label {page.label!r} is on both {first.url} and {page.url}")
    return list(by_label.values())


def _pages(item: Given) -> Iterator[Page]:
    if isinstance(item, Mapping):
        source: Any = [item]
    elif not _is_list(source := os.fspath(item)):
        yield _labelled(page_url(source), None)
        return
    with open_list(source, allow_files=True) as rows:
        yield from map(_from_row, rows)


def _is_list(typed: str) -> bool:
    """`example.com/robots.txt` is a URL, whereas `urls.txt` is a list even if it is missing."""
    if typed == "-" or typed.startswith("/dev/"):
        return True
    return typed.lower().endswith(_LIST_SUFFIXES) and ("/" not in typed or os.path.isfile(typed))  # noqa: PTH113


def _from_row(row: Row) -> Page:
    if row.problem:
        raise ValueError(f"row {row.index + 1} of the list ({row.url[:100]!r}): {row.problem}")
    columns = {name.strip().lower(): value for name, value in msgspec.json.decode(row.meta).items()}
    return _labelled(row.url, columns.get("label"))


def _labelled(url: str, label: object) -> Page:
    return Page(("" if label is None else str(label).strip()) or url, url)
