"""A request line: a batch of operations, or the start of a stream."""

import os
import re
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from . import limits
from .errors import CapdError
from .operations.base import Cursor, Fields, Globs, Name
from .wording import FrontEnd


class Follow(Fields, kw_only=True):
    replay_from: Cursor | None = None
    events: Globs | None = None
    session: Name | None = None
    cursors: bool = False  # give each event and gap its `cursor`


def _on_one_line(value: Raw) -> Raw:
    """JSON may have a CR between its tokens. Replies and events repeat an `id`, and must stay one line."""
    return Raw(bytes(value).replace(b"\r", b" "))


class Request(Fields, kw_only=True):
    id: Raw = Raw()
    session: Name = "default"
    client: Name | None = None
    owner: Name | None = None
    instance: Name | None = None
    front_end: FrontEnd = "fields"
    inline_bytes: Annotated[int, Meta(ge=0)] | None = 65_536
    operations: list[Raw] | None = None
    follow: Follow | None = None

    def __post_init__(self) -> None:
        if (self.operations is None) == (self.follow is None):
            raise ValueError("give either `operations` or `follow`")
        self.id = _on_one_line(self.id)


_decode_request = msgspec.json.Decoder(Request).decode
_encode_lines = msgspec.json.Encoder(enc_hook=os.fspath).encode_lines


def request_line(request: dict[str, Any]) -> bytes:
    try:
        return _encode_lines([request])
    except (TypeError, ValueError, RecursionError) as error:
        raise CapdError("BAD_REQUEST", f"the request cannot be written as JSON: {error}") from None


def parse_request(line: bytes) -> Request:
    if _too_deep(line):
        raise CapdError("TOO_LARGE", f"the request's JSON is nested past the limit of {limits.JSON_DEPTH}")
    try:
        if not line.isascii():
            line.decode()  # msgspec does not check the text of what it leaves undecoded
        if len(line) > limits.MIB and _too_many_operations(line):
            raise CapdError("TOO_LARGE", f"`operations` is past the limit of {limits.OPERATIONS:,} a batch")
        return _decode_request(line)
    except ValueError as error:
        raise CapdError("BAD_REQUEST", f"not a valid request: {str(error)[:1000]}") from None


class _Batch(Struct):
    operations: Raw = Raw(b"[]")


def _too_many_operations(line: bytes) -> bool:
    """Count the commas between operations. An object for each of millions would take gigabytes."""
    if line.count(b",") < 50 * limits.OPERATIONS:
        return False  # few enough to decode, and to count then
    operations = bytes(msgspec.json.decode(line, type=_Batch).operations)
    depth = commas = 0
    in_string = False
    for mark in _punctuation(operations, b",").decode():
        if mark == '"':
            in_string = not in_string
        elif in_string:
            continue
        elif mark != ",":
            depth += 1 if mark == "[" else -1
        elif depth == 1 and (commas := commas + 1) >= limits.OPERATIONS:
            return True
    return False


class _Identified(Struct):
    id: Raw = Raw()


def request_id(line: bytes) -> Raw:
    """The `id` of a line that is no valid request, if it can be read."""
    try:
        found = msgspec.json.decode(line, type=_Identified).id
        str(found, "utf-8")
    except (ValueError, RecursionError):
        return Raw()
    return _on_one_line(found)


_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_STRING = re.compile(rb'"[^"]*"')


def _punctuation(json: bytes, also: bytes = b"") -> bytes:
    """Strip JSON to its brackets, all made square, and the quotes of the strings that hold some."""
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    others = bytes(set(range(256)) - set(b'"[]{}' + also))
    return unescaped.translate(_AS_BRACKETS, others).replace(b'""', b"")


def _too_deep(line: bytes) -> bool:
    """Strips the line to its brackets, then peels them a level at a time: no Python loop over bytes."""
    if line.count(b"[") + line.count(b"{") <= limits.JSON_DEPTH:
        return False
    brackets = _STRING.sub(b"", _punctuation(line))
    for peeled in range(limits.JSON_DEPTH):
        if b"[" * (limits.JSON_DEPTH + 1 - peeled) in brackets:
            return True
        if b"[]" not in brackets:
            return False
        brackets = brackets.replace(b"[]", b"")
    return b"[" in brackets
