"""Lists whose rows are URLs or mappings: JSON Lines, and a Python caller's iterable."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from .rows import LINE_CHARS, TOO_LONG, Entry, choose_column, plain

_SAMPLE_ROWS = 200


class _Unreadable(NamedTuple):
    line: str
    problem: str


def decoded(lines: Iterator[str]) -> Iterator[object]:
    for line in lines:
        if len(line) > LINE_CHARS:
            yield _Unreadable(line, TOO_LONG)
        elif (text := line.strip()) and not text.startswith(("#", "//")):
            try:
                yield json.loads(text)  # unlike msgspec, it takes the NaN that Python programs write
            except (ValueError, RecursionError) as error:
                yield _Unreadable(text, f"the line is not JSON: {error}")


def read(items: Iterator[object], url_column: str | None) -> Iterator[Entry]:
    head = list(islice(items, _SAMPLE_ROWS))
    sample = [
        {plain(key): value for key, value in item.items()} for item in head if isinstance(item, Mapping)
    ]
    names = list(dict.fromkeys(chain.from_iterable(sample)))
    url_key = plain(url_column or "url")
    if names:
        url_key = names[choose_column(names, ([*map(item.get, names)] for item in sample), url_column)]
    return (_entry(item, url_key) for item in chain(head, items))


def _entry(item: object, url_key: str) -> Entry:
    if isinstance(item, str):
        return item.strip(), "", {}, None
    if isinstance(item, _Unreadable):
        return item.line, "", {}, item.problem
    if not isinstance(item, Mapping):
        return repr(item), "", {}, "the row is neither a URL nor an object"
    named = {url_key: "", "output": ""}
    meta: dict[str, Any] = {}
    for key, value in item.items():
        if (name := plain(key)) not in named:
            meta[str(key)] = value
        elif value is not None:
            named[name] = str(value).strip()
    return named[url_key], named["output"], meta, None
