"""What a saved rewind leaves out. No I/O.

Cookies, credential headers and posted text are removed from the fields in which CDP and HAR carry them.
A page or a server may also repeat them, so their values are then looked for in all other text, in the usual
encodings.
"""

import html
import json
import re
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, quote, quote_plus, unquote

import msgspec

from ...wire import Json
from ...wire.operations.opening import Open
from ...wire.urls import Login, read_proxy
from ..credentials import CREDENTIAL_NAME

HIDDEN = "[hidden]"

_HEADER_FIELDS = {"headers", "requestHeaders", "responseHeaders"}
_POSTED_FIELDS = {"postData", "payloadData", "userInput"}
_DROPPED_FIELDS = {"postDataEntries", "headersText", "requestHeadersText", "rawCookieLine", "cookieLine"}
_COOKIE_FIELDS = {"cookies", "cookie", "associatedCookies", "blockedCookies", "exemptedCookies"}
# These hold Chrome's own words, which a password such as `error`, or a date in a cookie, must not spoil.
_NEVER_SECRET = {"method", "type", "level", "source", "startedDateTime"}
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/?#\s\"'<>\\:@]*:[^/?#\s\"'<>\\]*@")
_JSON_MEMBER = re.compile(r'"([^"\\]{1,100})"\s*:\s*"([^"\\]+)"')
# A shorter value, such as a cookie's `true`, is found in text that has nothing to do with it.
_SHORTEST_PASSWORD, _SHORTEST_VALUE = 4, 8
_LONGEST_VALUE = 8_192
_MOST_VALUES = 500


class Given:
    """The secrets that a session's options have held at any time."""

    def __init__(self) -> None:
        self.logins: set[Login] = set()
        self.headers: set[tuple[str, str]] = set()

    def note(self, options: Open) -> None:
        if options.http_auth:
            self.logins.add((options.http_auth.username, options.http_auth.password))
        if options.proxy and (login := read_proxy(options.proxy).login):
            self.logins.add(login)
        self.headers.update((name.lower(), value) for name, value in (options.headers or {}).items())


class Redactor:
    """Give every record to `learn`, and then each to `redacted`. With `keep_secrets`, only passwords go."""

    def __init__(self, given: Given, *, keep_secrets: bool) -> None:
        self._keep_secrets = keep_secrets
        self._given_headers = {name for name, _ in given.headers}
        self._certain = [f"{user}:{password}" for user, password in given.logins if password]
        self._certain += [password for _, password in given.logins if len(password) >= _SHORTEST_PASSWORD]
        if not keep_secrets:
            self._certain += [value for _, value in given.headers if len(value) >= _SHORTEST_VALUE]
        self._credentials: dict[str, None] = {}
        self._posted: dict[str, None] = {}
        self._spellings: list[tuple[str, bytes]] | None = None

    def learn(self, record: Json) -> None:
        if not self._keep_secrets:
            self._without_fields(record)

    def redacted(self, record: Json) -> Json:
        if self._spellings is None:
            values = [*self._certain, *[*self._credentials][-_MOST_VALUES:], *[*self._posted][-_MOST_VALUES:]]
            found = sorted({each for value in values for each in _spellings(value)}, key=len, reverse=True)
            self._spellings = [(each, msgspec.json.encode(each)[1:-1]) for each in found]
        if not self._keep_secrets:
            record = self._without_fields(record)
        encoded = msgspec.json.encode(record)
        if b'"base64"' in encoded:
            present = [each for each, _ in self._spellings]
        else:
            present = [each for each, in_json in self._spellings if in_json in encoded]
        return _without_text(record, present) if present or b"@" in encoded else record

    def _without_fields(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._without_fields(each) for each in value]
        if not isinstance(value, dict):
            return value
        kept: Json = {}
        for name, member in value.items():
            if name in _HEADER_FIELDS and isinstance(member, dict):
                kept[name] = {key: text for key, text in member.items() if self._may_stay(key, str(text))}
            elif name in _HEADER_FIELDS and isinstance(member, list):
                kept[name] = [each for each in member if self._may_stay(each["name"], each["value"])]
            elif name in _COOKIE_FIELDS:
                kept[name] = []
            elif name in _POSTED_FIELDS:
                self._note_posted(member.get("text", "") if isinstance(member, dict) else member)
            elif name not in _DROPPED_FIELDS:
                kept[name] = self._without_fields(member)
        return kept

    def _may_stay(self, name: str, value: str) -> bool:
        name = name.lower()
        if name in ("cookie", "set-cookie"):
            pairs = (
                value.split(";")
                if name == "cookie"
                else [line.partition(";")[0] for line in value.split("\n")]
            )
            values = [pair.split("=", 1)[-1].strip(' "') for pair in pairs]
            _note(self._credentials, [*values, *map(unquote, values)])
        elif name in self._given_headers or CREDENTIAL_NAME.search(name):
            _note(self._credentials, [value, value.rpartition(" ")[2]])  # also without `Bearer`
        else:
            return True
        return False

    def _note_posted(self, text: str) -> None:
        if len(text) <= _LONGEST_VALUE:
            fields = [*parse_qsl(text), *_JSON_MEMBER.findall(text)]
            _note(self._posted, [text])
            _note(self._credentials, [value for name, value in fields if CREDENTIAL_NAME.search(name)])


def _note(known: dict[str, None], values: Iterable[str]) -> None:
    known.update((value, None) for value in values if _SHORTEST_VALUE <= len(value) <= _LONGEST_VALUE)


def _spellings(value: str) -> Iterator[str]:
    yield from (value, quote(value), quote(value, safe=""), quote(value, safe="!*'()"), quote_plus(value))
    yield from (html.escape(value), json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1])
    # In base64 a value has three spellings, by its offset. Their ends depend on the neighbouring bytes.
    data = value.encode()
    for offset in range(3):
        for encode in (b64encode, urlsafe_b64encode):
            core = encode(bytes(offset) + data)[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3]
            if len(core) >= _SHORTEST_VALUE:
                yield core.decode()
    yield b64encode(data).decode()


def _without_text(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, str):
        value = _LOGIN_IN_URL.sub("", value)
        for secret in secrets:
            value = value.replace(secret, HIDDEN)
        return value
    if isinstance(value, list):
        return [_without_text(each, secrets) for each in value]
    if not isinstance(value, dict):
        return value
    if value.get("encoding") == "base64":
        with suppress(KeyError, ValueError):
            data = b64decode(value["text"])
            for secret in secrets:
                data = data.replace(secret.encode(), HIDDEN.encode())
            return value | {"text": b64encode(data).decode()}
    return {
        name: member if name in _NEVER_SECRET else _without_text(member, secrets)
        for name, member in value.items()
    }
