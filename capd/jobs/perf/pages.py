"""The pages of a collection, from URLs and from lists of them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

import msgspec

from ...client.page_options import page_url
from ...wire.operations.opening import HttpAuth, take_login
from ...wire.urls import split_leading_login, with_scheme, without_possible_login
from ..lists import Row, open_list
from .records import Page

Given = str | os.PathLike[str] | Mapping[str, Any]

MAX_PAGES = 1_000

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl", ".ndjson", ".list", ".urls", ".json", ".xml", ".gz")


def read_pages(given: Iterable[Given], labels: Sequence[str] = ()) -> dict[Page, HttpAuth | None]:
    """Return the pages, each with the login that was in its URL. Raises ValueError.

    `labels` name the pages in their order.
    """
    rows = list(islice((row for item in given for row in _rows(item)), MAX_PAGES + 1))
    if not rows:
        raise ValueError("there is no URL to measure")
    if len(rows) > MAX_PAGES:
        raise ValueError(f"there are too many pages; the limit is {MAX_PAGES:,} a collection")
    if labels:
        if len(labels) != len(rows):
            raise ValueError(f"give a label for each page, not {len(labels)} for {len(rows)}")
        rows = [(url, label) for label, (url, _) in zip(labels, rows, strict=True)]
    by_label: dict[str, tuple[Page, HttpAuth | None]] = {}
    for page, login in (_page(*row) for row in rows):
        first, first_login = by_label.setdefault(page.label, (page, login))
        if first != page:
            raise ValueError(f"the label {page.label!r} is on both {first.url} and {page.url}")
        if first_login != login:
            raise ValueError(f"{page.url} is there with two logins; give each a label of its own")
    return dict(by_label.values())


def _rows(item: Given) -> Iterator[tuple[str, object]]:
    """Yield the URLs and labels that one argument stands for."""
    if isinstance(item, Mapping):
        source: Any = [item]
    elif not _is_list(source := os.fspath(item)):
        login, bare = split_leading_login(source)
        yield with_scheme(bare).replace("://", f"://{login}", 1) if login else page_url(source), None
        return
    with open_list(source, allow_files=True) as rows:
        yield from map(_from_row, rows)


def _is_list(typed: str) -> bool:
    """Tell a list from a URL. `example.com/robots.txt` is a URL, but `urls.txt` a list even if missing."""
    if typed == "-" or typed.startswith("/dev/"):
        return True
    return typed.lower().endswith(_LIST_SUFFIXES) and ("/" not in typed or os.path.isfile(typed))  # noqa: PTH113


def _from_row(row: Row) -> tuple[str, object]:
    if row.problem:
        raise ValueError(
            f"row {row.index + 1} of the list ({without_possible_login(row.url)[:100]!r}): {row.problem}"
        )
    columns = {name.strip().lower(): value for name, value in msgspec.json.decode(row.meta).items()}
    return row.url, columns.get("label")


def _page(typed: str, label: object) -> tuple[Page, HttpAuth | None]:
    try:
        url, login = take_login(typed)
        _ = urlsplit(url).port  # a password with a `/` or `#` reads as a port
    except ValueError:
        hint = "; percent-encode a password's /, ? and #" if "@" in typed else ""
        raise ValueError(f"{without_possible_login(typed)[:100]!r} is no valid URL{hint}") from None
    return Page(("" if label is None else str(label).strip()) or url, url).without_logins(), login
