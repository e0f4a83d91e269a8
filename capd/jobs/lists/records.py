"""Lists whose rows are URLs or mappings: JSON Lines, a JSON array, and a Python caller's iterable."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, NamedTuple

from ...wire.errors import CapdError
from .rows import LINE_CHARS, TOO_LONG, Entry, choose_column, is_fence, plain

ARRAY_START = re.compile(r'\s*\[\s*(?:[{"\[\]]|null|$)')  # and not `[::1]:8000`

_SPACE = re.compile(r"\s*")
_SAMPLE_ROWS = 200


class _Unreadable(NamedTuple):
    line: str
    problem: str


def decoded(lines: Iterator[str]) -> Iterator[object]:
    for line in lines:
        if len(line) > LINE_CHARS:
            yield _Unreadable(line, TOO_LONG)
        elif (text := line.strip()) and not text.startswith(("#", "//")) and not is_fence(text):
            try:
                yield json.loads(text)  # unlike msgspec, it takes the NaN that Python programs write
            except (ValueError, RecursionError) as error:
                yield _Unreadable(text, f"the line is not JSON: {error}")


def array_items(pieces: Iterator[str]) -> Iterator[object]:
    """Yield the items of a JSON array, or of several in a row, without holding more than a few MiB."""
    text = _Window(piece for piece in pieces if not is_fence(piece))
    while text.peek():
        text.expect("[")
        while text.peek() != "]":
            yield text.value()
            if text.peek() != "]":
                text.expect(",")
        text.expect("]")


class _Window:
    """The text ahead of a reader, of which there is always enough for the longest item that is allowed."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._text, self._at, self._lines_before = pieces, "", 0, 0
        self._has_more = True
        self._decode = json.JSONDecoder().raw_decode

    def peek(self) -> str:
        """Skip white space, and return the next character, or nothing at the end."""
        while True:
            self._at = space.end() if (space := _SPACE.match(self._text, self._at)) else self._at
            if not self._has_more or len(self._text) - self._at > LINE_CHARS:
                return self._text[self._at : self._at + 1]
            self._slide()

    def expect(self, mark: str) -> None:
        if (found := self.peek()) != mark:
            raise self._broken(f"expected {mark!r}, not {found!r}" if found else "it has no end", self._at)
        self._at += 1

    def value(self) -> object:
        try:
            value, self._at = self._decode(self._text, self._at)
        except (ValueError, RecursionError) as error:
            problem = getattr(error, "msg", str(error)).removesuffix(" starting at").removesuffix(" at")
            if self._has_more:
                problem += f", or an item is longer than the limit of {LINE_CHARS:,} characters"
            raise self._broken(problem, getattr(error, "pos", self._at)) from None
        return value

    def _slide(self) -> None:
        self._lines_before += self._text.count("\n", 0, self._at)
        parts = [self._text[self._at :]]
        size = 0
        while size <= LINE_CHARS and (piece := next(self._pieces, None)) is not None:
            parts.append(piece)
            size += len(piece)
        self._text, self._at, self._has_more = "".join(parts), 0, size > LINE_CHARS

    def _broken(self, problem: str, at: int) -> CapdError:
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        return CapdError("BAD_REQUEST", f"the list's JSON array is broken in its line {line:,}: {problem}")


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
