"""Takes secrets out of text, bodies, and the records of CDP and HAR. No I/O.

Cookies and credential headers are removed from the fields that carry them. A page or a server may repeat
them, so their values are then looked for in all other text, together with the session's own secrets.
"""

import json
import re
from base64 import b64decode, b64encode
from collections import deque
from collections.abc import Container, Iterable, Iterator
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, unquote

import msgspec

from ..wire import Json
from ..wire.urls import without_login, without_logins
from .known import HIDDEN, SHORTEST_PASSWORD, Secrets, is_credential, is_token
from .search import Search, Span

_POSTS_SOUGHT = 500  # where posted text is left out, so is a repeat of the latest posts
_HEADER_FIELDS = {"headers", "requestHeaders", "responseHeaders"}
_POSTED_FIELDS = {"postData", "payloadData", "userInput"}
_DROPPED_FIELDS = {"postDataEntries", "headersText", "requestHeadersText", "rawCookieLine", "cookieLine"}
_COOKIE_FIELDS = {"cookies", "cookie", "associatedCookies", "blockedCookies", "exemptedCookies"}
# These hold Chrome's and capd's own words, which a password such as `error` or `2026` must not spoil.
_OWN_WORDS = {"method", "type", "kind", "level", "source", "mimeType", "httpVersion", "startedDateTime"}

# A field's name and what follows it, in a form, in JSON or GraphQL, or in a multipart form.
_FIELD_NAME = re.compile(rb'(?<![\w.%\[\]-])([\w.%\[\]-]{1,100}+)(?:(=)|(\\?"?\s{0,9}:\s{0,9})|("\r\n\r\n))')
_FIELD_VALUES = {  # by the group that matched above
    2: re.compile(rb'([^&\s"\\]+)'),
    3: re.compile(rb'"((?:[^"\\]|\\.)++)"|\\"([^"]+)\\"'),
    4: re.compile(rb"([^\r]+)"),
}
_JSON_TEXT = rb'"(?:[^"\\]++|\\.)*+"'
_JSON_STRING = re.compile(rb'"(\w++)":(%b)?|(%b)' % (_JSON_TEXT, _JSON_TEXT))  # a member, or another string


class Redactor:
    """Let it `learn` from every record first, since a token may be shown before it is sent.

    With `keep_secrets`, only the passwords of HTTP logins go. It copies what it is given, so a thread can
    use it while the session goes on.
    """

    def __init__(self, *secrets: Secrets, keep_secrets: bool = False, keep_posted: bool = True) -> None:
        self._keep_secrets, self._keep_posted = keep_secrets, keep_posted
        self._known = Secrets()
        self._posted: deque[str] = deque(maxlen=_POSTS_SOUGHT)
        for each in secrets:
            self._known.update(each)

    def learn(self, record: object) -> None:
        if isinstance(record, list):
            for member in record:
                self.learn(member)
        elif isinstance(record, dict):
            for name, member in record.items():
                if name in _HEADER_FIELDS:
                    self._learn_headers(member)
                elif name in _POSTED_FIELDS:
                    self._learn_posted(member.get("text", "") if isinstance(member, dict) else str(member))
                elif name == "url" and isinstance(member, str) and (login := without_login(member)[1]):
                    self._known.logins.add(login)
                else:
                    self.learn(member)

    def redacted(self, record: Json) -> Json:
        kept: Json = {}
        for name, member in record.items():
            if self._keep_secrets or (name not in _DROPPED_FIELDS and not self._drops_posted(name)):
                kept[name] = [] if name == "queryString" else self._member(name, member)
        if "queryString" in kept:  # splitting and decoding leave pieces of a secret that no search finds
            kept["queryString"] = query_string(kept["url"])
        return kept

    def text(self, text: str, *, fragments: bool = True) -> str:
        text = without_logins(text)
        data = text.encode(errors="surrogatepass")
        spans = self._search.spans(data, fragments=fragments)
        return _replaced(data, spans).decode(errors="replace") if spans else text

    def body(self, data: bytes) -> bytes:
        return _replaced(data, self._search.spans(data, fragments=False))

    def posted(self, data: bytes) -> bytes:
        data = _replaced(data, self._search.spans(data))
        if self._keep_secrets:
            return data
        return _replaced(data, [span for _, span in _credential_fields(data)])

    def json(self, data: bytes, spared: Container[bytes] = ()) -> bytes:
        """Redact encoded JSON, but for some members. Numbers stay, since a PIN's digits stand in many."""

        def redacted(found: re.Match[bytes]) -> bytes:
            if not (string := found[2] or found[3]) or found[1] in spared:
                return found[0]
            text = json.loads(string.decode(errors="replace"), strict=False)
            if (left := self.text(text)) == text:
                return found[0]
            return found[0].removesuffix(string) + msgspec.json.encode(left)

        return _JSON_STRING.sub(redacted, data)

    def spans(self, data: bytes, *, fragments: bool = True) -> list[Span]:
        return self._search.spans(data, fragments=fragments)

    @cached_property
    def _search(self) -> Search:
        known = self._known
        logins = [f"{user}:{password}" for user, password in known.logins if password]
        logins += [password for _, password in known.logins if len(password) >= SHORTEST_PASSWORD]
        if self._keep_secrets:
            return Search(logins, (), ())
        return Search([*logins, *known.passwords], [*known.tokens, *self._posted], known.fragments)

    def _learn_headers(self, headers: object) -> None:
        for name, value in _pairs(headers):
            if self._is_secret_header(name):
                self._known.learn_header(name, value)

    def _learn_posted(self, text: str) -> None:
        data = text.encode(errors="replace")
        for name, (start, end) in _credential_fields(data):
            self._known.learn_value(name, data[start:end].decode(errors="replace"))
        if not self._keep_posted and is_token("", text):
            self._posted.append(text)

    def _is_secret_header(self, name: str) -> bool:
        return not self._keep_secrets and (name.lower() in self._known.header_names or is_credential(name))

    def _drops_posted(self, field: str) -> bool:
        return field in _POSTED_FIELDS and not self._keep_posted

    def _member(self, name: str, value: Any) -> Any:
        if isinstance(value, str):
            # A selector such as `#pass` would tell how a password begins, if that were hidden in it.
            return value if name in _OWN_WORDS else self.text(value, fragments=name != "selector")
        if name in _COOKIE_FIELDS and not self._keep_secrets:
            return []
        if name in _HEADER_FIELDS:
            value = self._without_secret_headers(value)
        if isinstance(value, list):
            return [self._member("", each) for each in value]
        if not isinstance(value, dict):
            return value
        if name in ("content", "postData") and "text" in value:
            return self._with_body(value, is_posted=name == "postData")
        return self.redacted(value)

    def _without_secret_headers(self, headers: Any) -> Any:
        if isinstance(headers, dict):
            return {name: value for name, value in headers.items() if not self._is_secret_header(name)}
        return [each for each in headers or () if not self._is_secret_header(each["name"])]

    def _with_body(self, content: Json, *, is_posted: bool) -> Json:
        """Redact a body of HAR."""
        hide = self.posted if is_posted else self.body
        if content.get("encoding") or content.get("_encoding"):
            return content | {"text": b64encode(hide(b64decode(content["text"]))).decode()}
        return content | {"text": hide(content["text"].encode()).decode(errors="replace")}


def query_string(url: str) -> list[Json]:
    """Return that field of HAR."""
    fields = parse_qsl(url.partition("?")[2], keep_blank_values=True)
    return [{"name": name, "value": value} for name, value in fields]


def _pairs(headers: object) -> Iterable[tuple[str, str]]:
    """CDP has headers as an object, and HAR as a list."""
    if isinstance(headers, dict):
        return ((name, str(value)) for name, value in headers.items())
    return ((each["name"], each["value"]) for each in headers) if isinstance(headers, list) else ()


def _credential_fields(posted: bytes) -> Iterator[tuple[str, Span]]:
    """Yield the name, and the value's place, of each posted field that is named like a credential."""
    reached = 0
    for field in _FIELD_NAME.finditer(posted):
        if field.start() < reached or not is_credential(name := unquote(field[1])):
            continue
        if value := _FIELD_VALUES[field.lastindex or 0].match(posted, field.end()):
            reached = value.end()
            yield name, value.span(value.lastindex or 0)


def _replaced(data: bytes, spans: list[Span]) -> bytes:
    starts, ends = [0, *(end for _, end in spans)], [*(start for start, _ in spans), len(data)]
    return HIDDEN.encode().join(data[start:end] for start, end in zip(starts, ends, strict=True))
