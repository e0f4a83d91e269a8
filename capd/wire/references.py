"""References: strings such as "{{tab.result.sessionId}}" that stand for part of an earlier result.

Everything here works on undecoded JSON and opens only the containers on the way to a reference, so a
large request or result is never turned into Python objects.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw

from . import limits
from .errors import CapdError

_REFERENCE = re.compile(r"\{\{([^{}]+?)\.result((?:\.[^.{}]+)*)\}\}")
_OPENING = re.compile(rb'"(?:\{|\\u007[bB])(?:\{|\\u007[bB])')
_CONTAINERS: dict[int, msgspec.json.Decoder[Any]] = {
    ord("{"): msgspec.json.Decoder(dict[str, Raw]),
    ord("["): msgspec.json.Decoder(list[Raw]),
}

OMIT = object()


class Reference(NamedTuple):
    label: str
    path: tuple[str, ...]

    def __str__(self) -> str:
        return "{{" + ".".join((self.label, "result", *self.path)) + "}}"


def may_hold_reference(value: Raw) -> bool:
    return _OPENING.search(value) is not None


def _opened(value: Raw) -> dict[str, Raw] | list[Raw] | None:
    decoder = _CONTAINERS.get(memoryview(value)[0])
    return decoder.decode(value) if decoder else None


def replace(value: Raw, replacement: Callable[[Reference], object]) -> object:
    """`value`, ready to encode, with each reference replaced, or left out if `replacement` gives OMIT."""
    if not may_hold_reference(value):
        return value
    match _opened(value):
        case dict(members):
            pairs = ((key, replace(member, replacement)) for key, member in members.items())
            return {key: member for key, member in pairs if member is not OMIT}
        case list(items):
            return [new for item in items if (new := replace(item, replacement)) is not OMIT]
    if found := _REFERENCE.fullmatch(msgspec.json.decode(value, type=str)):
        return replacement(Reference(found[1], tuple(found[2].split(".")[1:])))
    return value


class Results:
    """A batch's labelled results."""

    def __init__(self, request_bytes: int) -> None:
        self._room = limits.REQUEST_BYTES - request_bytes
        self._by_label: dict[str, Raw] = {}
        self._opened: dict[Reference, dict[str, Raw]] = {}

    def add(self, label: str, result: Raw) -> None:
        self._by_label[label] = result

    def expand(self, reference: Reference) -> Raw:
        value = self._by_label[reference.label]
        for depth, key in enumerate(reference.path):
            parent = Reference(reference.label, reference.path[:depth])
            members = self._members(parent, value)
            if key not in members:
                known = ", ".join(list(members)[:20]) or "nothing"
                raise CapdError("BAD_REFERENCE", f"{reference}: no `{key}` in {parent}, which holds {known}")
            value = members[key]
        self._room -= len(value)
        if self._room < 0:
            limit = limits.REQUEST_BYTES // limits.MIB
            raise CapdError("TOO_LARGE", f"{reference} takes the request past the limit of {limit} MiB")
        return value

    def _members(self, at: Reference, value: Raw) -> dict[str, Raw]:
        if at not in self._opened:
            members = _opened(value) or {}
            if isinstance(members, list):
                members = {str(index): item for index, item in enumerate(members)}
            self._opened[at] = members
        return self._opened[at]
