"""Decodes a long JSON string in pieces. In one call it would hold the GIL, in whatever thread."""

import codecs
import json
import re
from base64 import b64decode
from collections.abc import Iterator
from typing import IO

_PIECE_BYTES = 256 << 10
_WHOLE_ESCAPES = re.compile(r"(?:[^\\]++|\\[^u]|\\u[dD][89abAB]..\\u....|\\u....(?=.{6}))*+", re.DOTALL)


def read_string(file: IO[bytes], length: int, *, is_base64: bool) -> Iterator[bytes]:
    """Yield the bytes that the next `length` bytes of a file stand for, which are the inside of a string."""
    pieces = _unescaped(file, length)
    return _from_base64(pieces) if is_base64 else pieces


def _unescaped(file: IO[bytes], length: int) -> Iterator[bytes]:
    """No piece ends within an escape, or between the two halves of a character."""
    decoder, rest = codecs.getincrementaldecoder("utf-8")("surrogateescape"), ""
    while length and (data := file.read(min(_PIECE_BYTES, length))):
        length -= len(data)
        text = rest + decoder.decode(data, final=not length)
        whole = _WHOLE_ESCAPES.match(text) if length else None
        cut = whole.end() if whole else len(text)
        rest = text[cut:]
        yield json.loads(f'"{text[:cut]}"').encode(errors="replace")


def _from_base64(pieces: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for piece in pieces:
        text = rest + b"".join(piece.split())
        cut = len(text) - len(text) % 4
        rest = text[cut:]
        yield b64decode(text[:cut])
