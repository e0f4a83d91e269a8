"""Which recorded requests answer a new one. No I/O.

In order: those with the same method, URL and body; those that differ only in cache-busters; the nearest on
the same path. In a recording, `[hidden]` stands for a secret, and so matches any text.
"""

import hashlib
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple
from urllib.parse import parse_qsl

from msgspec import Struct

from ....secrets.known import HIDDEN

_LONGEST_BODY = 64 << 10  # a longer one is compared by its digest
FLOOR = 0.5  # the share of their fields in which two requests must agree, to be near

_HIDDEN_SPELLINGS = re.compile(r"\[hidden\]|%5Bhidden%5D", re.IGNORECASE)
_BOUNDARY = re.compile(rb"--[\w'()+,./:=?-]{16,70}(?=\r\nContent-)", re.IGNORECASE)
_FORM = re.compile(r"[\w.%\[\]+*-]+=[^&\s]*(?:&[\w.%\[\]+*-]*(?:=[^&\s]*)?)*+")
_BUSTER = re.compile(
    r"_+|_t|_dc|cb|(?:cache[_-]?)?bust(?:er)?|no[_-]?cache|rnd|rand|utm_\w+|fbclid|gclid", re.I
)
# These also name what matters, so they are busters only with a value from the clock or from Math.random.
_POSSIBLE_BUSTER = re.compile(r"|_?(?:t|ts|time|timestamp|now|v|r|z|random|nonce|cache)", re.IGNORECASE)
_CLOCK_OR_DICE = re.compile(r"[12]\d{9}(?:\d{3}|\.\d+)?|0\.\d{8,}")
_VERSION = re.compile(r"\?(?:|v|ver|version|rev|hash|build|nonce)", re.IGNORECASE)
# With another of these, a request asks another question. A search's `?query=` is among them.
_QUESTION = re.compile(r"[?.](?:\d+\.)?(?:query|operationName|method|extensions(?:\.persistedQuery\..*)?)")

Fields = dict[str, list[str]]


class Asked(Struct, frozen=True, array_like=True):
    method: str
    url: str
    body: str | None = ""  # None if it is not known, as when a file was posted
    range: str = ""  # of a recording, only if the answer is that part

    @classmethod
    def of(cls, method: str, url: str, body: bytes | None = b"", range: str = "") -> "Asked":
        if body and (boundary := _BOUNDARY.match(body)):  # Chrome draws a new one each time
            body = body.replace(boundary[0], b"--boundary")
        if body and len(body) > _LONGEST_BODY:
            body = hashlib.sha256(body).hexdigest().encode()
        text = None if body is None else body.decode(errors="backslashreplace")
        return cls(method.upper(), _HIDDEN_SPELLINGS.sub(HIDDEN, url.partition("#")[0]), text, range)

    @property
    def address(self) -> str:
        return self.url.partition("?")[0]


class Match(NamedTuple):
    kind: Literal["exact", "without busters", "near"]
    positions: list[int]  # of the recordings that are equally good, in their order


def match(asked: Asked, recorded: Sequence[Asked]) -> Match | None:
    rivals = {
        position: each
        for position, each in enumerate(recorded)
        if each.method == asked.method
        and each.range in ("", asked.range)
        and fits(each.address, asked.address)
    }
    if same := [n for n, each in rivals.items() if (each.url, each.body) == (asked.url, asked.body)]:
        return Match("exact", same)
    wanted = fields_of(asked)
    scores = {position: nearness(each, asked, wanted) for position, each in rivals.items()}
    if (best := max(scores.values(), default=0)) < FLOOR:
        return None
    nearest = [position for position, score in scores.items() if score == best]
    if best == 1:
        return Match("without busters", nearest)
    return Match("near", [position for position in nearest if rivals[position] == rivals[nearest[0]]])


def nearness(recorded: Asked, asked: Asked, wanted: Fields) -> float:
    """Return the share of the fields that agree. `wanted` are those of `asked`."""
    if recorded.url == asked.url and None in (recorded.body, asked.body):
        return FLOOR
    had = fields_of(recorded)
    names, points = had.keys() | wanted.keys(), 0.0
    for name in names:
        old, new = had.get(name, []), wanted.get(name, [])
        points += 1 if len(old) == len(new) and all(map(fits, old, new)) else points_if_different(name)
    return points / len(names) if names else 1


def points_if_different(name: str) -> float:
    """Another version of a file counts half, and another question is never near."""
    return -math.inf if _QUESTION.fullmatch(name) else 0.5 if _VERSION.fullmatch(name) else 0


def request_key(asked: Asked) -> bytes:
    """Return what is equal for requests that differ only in cache-busters."""
    described = json.dumps([asked.method, asked.address, fields_of(asked)], sort_keys=True)
    return hashlib.sha256(described.encode()).digest()[:16]


def path_key(asked: Asked) -> str:
    """Return what is equal for requests that can match at all."""
    return hidden_path_key(asked) if HIDDEN in asked.address else f"{asked.method} {asked.address}"


def hidden_path_key(asked: Asked) -> str:
    """Return the key of an origin's recordings that have a secret in their path."""
    return f"{asked.method} {'/'.join(asked.address.split('/')[:3])}"


def fits(recorded: str, asked: str) -> bool:
    if HIDDEN not in recorded:
        return recorded == asked
    first, *middle, last = recorded.split(HIDDEN)
    reached = len(first)
    for part in middle:
        if (found := asked.find(part, reached)) < 0:
            return False
        reached = found + len(part)
    return asked.startswith(first) and asked[reached:].endswith(last)


def fields_of(asked: Asked) -> Fields:
    """Return the values in the query, named `?name`, and in the body, named `.name`, less cache-busters."""
    fields: Fields = {}
    query = _pairs(asked.url.partition("?")[2])
    for mark, pairs in (("?", query), (".", _posted(asked.body))):
        for name, value in pairs:
            if not _is_buster(name, value):
                fields.setdefault(mark + name, []).append(value)
    return fields


def _is_buster(name: str, value: str) -> bool:
    return bool(
        _BUSTER.fullmatch(name) or (_POSSIBLE_BUSTER.fullmatch(name) and _CLOCK_OR_DICE.fullmatch(value))
    )


def _pairs(form: str) -> list[tuple[str, str]]:
    """A lone word, as in `app.js?1767225600000`, is a value with no name."""
    pairs = parse_qsl(form, keep_blank_values=True, errors="backslashreplace")
    return [("", form)] if form and "=" not in form else pairs


def _posted(body: str | None) -> list[tuple[str, str]]:
    if not body:
        return [("unknown", "")] if body is None else []
    if body.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return list(_leaves(json.loads(body), ""))
    return _pairs(body) if _FORM.fullmatch(body) else [("text", body)]


def _leaves(value: object, name: str) -> Iterator[tuple[str, str]]:
    if value and isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(member, f"{name}.{key}" if name else str(key))
    else:
        yield name, json.dumps(value)
