"""Walks a large JSON file one value at a time, and knows where in the file each one lies."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

_READ_BYTES = 1 << 20
_LARGEST_VALUE = 256 << 20
_LONGEST_TOKEN = 16  # a fault this near the end of what was read may be only a cut
_SPACE = re.compile(r"[\s\ufeff]*")

_decode = json.JSONDecoder().raw_decode


class Value(NamedTuple):
    parsed: Any
    text: str
    offset: int  # in bytes


def byte_length(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="surrogateescape"))


class JsonStream:
    """Each method raises ValueError, with the place of the fault."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._text, self._position, self._offset = "", 0, 0

    def members(self) -> Iterator[str]:
        """Yield an object's names. After each, the caller reads its value."""
        for _ in self._sequence("{", "}"):
            name = self.value().parsed
            self._take(":")
            yield name

    def items(self) -> Iterator[Value]:
        for _ in self._sequence("[", "]"):
            yield self.value()

    def value(self) -> Value:
        self._peek()
        while True:
            try:
                parsed, end = _decode(self._text, self._position)
                if end < len(self._text) or not self._read_on():  # a number may go on
                    break
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._text) - _LONGEST_TOKEN
                if not is_cut:
                    at = self._offset + byte_length(self._text[self._position : error.pos])
                    raise ValueError(f"its JSON is broken at byte {at:,}: {error.msg}") from None
                if not self._read_on():
                    raise ValueError("it ends in the middle, so it was cut short") from None
        value = Value(parsed, self._text[self._position : end], self._offset)
        self._pass(value.text)
        return value

    def _sequence(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        while self._peek() != closing:
            yield
            if self._peek() != closing:
                self._take(",")
        self._take(closing)

    def _take(self, mark: str) -> None:
        if self._peek() != mark:
            raise ValueError(f"its JSON is broken at byte {self._offset:,}: `{mark}` was expected")
        self._pass(mark)

    def _peek(self) -> str:
        while True:
            if space := _SPACE.match(self._text, self._position):
                self._pass(space[0])
            if self._position < len(self._text):
                return self._text[self._position]
            if not self._read_on():
                raise ValueError("it ends in the middle, so it was cut short")

    def _pass(self, text: str) -> None:
        self._position += len(text)
        self._offset += byte_length(text)

    def _read_on(self) -> bool:
        """Double what is at hand, so that a long value is parsed only a few times."""
        if (unread := len(self._text) - self._position) > _LARGEST_VALUE:
            raise ValueError(
                f"the entry at byte {self._offset:,} is past the limit of {_LARGEST_VALUE >> 20} MiB"
            )
        if data := self._file.read(max(_READ_BYTES, unread)):
            self._text, self._position = self._text[self._position :] + self._decoder.decode(data), 0
        return bool(data)
