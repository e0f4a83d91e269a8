"""Finds secrets in bytes, however they are encoded, in a time that does not depend on how many there are.

Escapes (of URLs, JSON, JavaScript and HTML) come in too many mixtures to list, so the text is unescaped, a
layer at a time, and searched again. Base64 and the like cannot be told from other text, so there the secret
is encoded instead.
"""

import html
import json
import re
from base64 import b64encode, urlsafe_b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote, quote_plus

from daachorse import MATCH_KIND_LEFTMOST_LONGEST, DoubleArrayAhoCorasick

from ..wire.excerpts import ELLIPSIS
from .known import SHORTEST_PASSWORD

Span = tuple[int, int]

_LAYERS = 4  # such as JSON in JSON, in a URL, in HTML
_TAIL_BYTES = 96  # of a long token in base64: it is useless without them, and each spelling takes memory
_WINDOW_BYTES = 2 << 20
_OVERLAP_BYTES = 256 << 10  # far more than the longest token, however it is escaped
_ESCAPE = re.compile(
    rb"%[\da-fA-F]{2}|%u[\da-fA-F]{4}|&#?\w{2,8};|\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}"
    rb"|\\u[\da-fA-F]{4}|\\x[\da-fA-F]{2}|\\[bfnrt\\/\"'`]"
)
_CUT = re.compile(rb"(?:%[\da-fA-F]?|\\)?(?=" + ELLIPSIS.encode() + b")")  # which may split an escape
_CONTROLS = {b"\\b": b"\b", b"\\f": b"\f", b"\\n": b"\n", b"\\r": b"\r", b"\\t": b"\t"}


class Search:
    """`fragments` are found only as whole words."""

    def __init__(self, passwords: Collection[str], tokens: Iterable[str], fragments: Iterable[str]) -> None:
        spellings = {each for password in passwords for each in _password_spellings(password)}
        spellings.update(each for token in tokens for each in _token_spellings(token))
        # Chrome cuts a URL at its `#`, also at one that is a password's.
        halves = [password.partition("#") for password in passwords if "#" in password]
        spellings.update(each for _, _, tail in halves for each in _plain_spellings(f"#{tail}"))
        heads = {each for head, _, _ in halves for each in _plain_spellings(head)}
        self._url_ends = _automaton(each for each in heads if len(each) >= SHORTEST_PASSWORD)
        self._spellings = sorted(_with_spaces(each) for each in spellings if len(each) >= SHORTEST_PASSWORD)
        self._beginnings = {each[:SHORTEST_PASSWORD] for each in self._spellings}
        self._longest = max(map(len, self._spellings), default=0)
        self._secrets = _automaton(self._spellings)
        self._fragments = _automaton(map(_utf8, fragments))

    def spans(self, data: bytes, *, fragments: bool = True) -> list[Span]:
        """Return where the secrets stand, in order and without overlap."""
        if not (self._secrets or self._fragments):
            return []
        joined: list[Span] = []
        for start, end in sorted(self._find_in_windows(data, fragments)):
            if joined and start < joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def _find_in_windows(self, data: bytes, fragments: bool) -> Iterator[Span]:
        """One search of a large body would hold the GIL, and so the event loop."""
        for at in range(0, len(data), _WINDOW_BYTES):
            window = data[at : at + _WINDOW_BYTES + _OVERLAP_BYTES]
            yield from ((at + start, at + end) for start, end in self._find(window, fragments, _LAYERS))

    def _find(self, data: bytes, fragments: bool, layers: int) -> list[Span]:
        found = _matches(self._secrets, data)
        if ELLIPSIS.encode() in data:
            found += self._find_cut_short(_with_spaces(data))
        if fragments:
            found += [span for span in _matches(self._fragments, data) if _is_whole_word(data, *span)]
            found += [span for span in _matches(self._url_ends, data) if span[1] == len(data)]
        if layers and (inner := _unescaped(data)) != data:
            found += _before_unescaping(data, self._find(inner, fragments, layers - 1))
        return found

    def _find_cut_short(self, data: bytes) -> Iterator[Span]:
        """Find the beginnings of secrets that an ellipsis follows."""
        reached = 0
        for cut in _CUT.finditer(data):
            end = cut.start()
            for start in range(max(reached, end - self._longest), end - SHORTEST_PASSWORD + 1):
                may_begin = data[start : start + SHORTEST_PASSWORD] in self._beginnings
                if may_begin and self._begins(data[start:end]):
                    yield start, cut.end()
                    break
            reached = cut.end()

    def _begins(self, head: bytes) -> bool:
        at = bisect_left(self._spellings, head)
        return at < len(self._spellings) and self._spellings[at].startswith(head)


def _automaton(patterns: Iterable[bytes]) -> DoubleArrayAhoCorasick | None:
    distinct = {*map(_with_spaces, patterns)}
    return DoubleArrayAhoCorasick([*distinct], MATCH_KIND_LEFTMOST_LONGEST) if distinct else None


def _matches(automaton: DoubleArrayAhoCorasick | None, data: bytes) -> list[Span]:
    matches = automaton.find(_with_spaces(data)) if automaton else []
    return [(start, end) for start, end, _ in matches]


def _with_spaces(data: bytes) -> bytes:
    """A form writes a space as `+`, so the two count as one character."""
    return data.replace(b"+", b" ")


def _is_whole_word(data: bytes, start: int, end: int) -> bool:
    return not (data[start - 1 : start].isalnum() or data[end : end + 1].isalnum())


def _unescaped(data: bytes) -> bytes:
    return _ESCAPE.sub(lambda escape: _meaning(escape[0]), data)


@lru_cache(maxsize=4_096)
def _meaning(escape: bytes) -> bytes:
    if escape.startswith(b"&"):
        return _utf8(html.unescape(escape.decode()))
    if escape[1:2] == b"u":
        return _utf8(json.loads(b'"\\%b"' % escape[1:]))
    if len(escape) > 2:
        return bytes.fromhex(escape[-2:].decode())
    return _CONTROLS.get(escape, escape[1:])


def _before_unescaping(data: bytes, spans: list[Span]) -> list[Span]:
    """Return the places in `data` of spans that were found in its unescaped form."""
    if not spans:
        return []
    ends, shrunk = [0], [0]  # of each escape: its end once unescaped, and the bytes lost up to there
    for escape in _ESCAPE.finditer(data):
        shrunk.append(shrunk[-1] + len(escape[0]) - len(_meaning(escape[0])))
        ends.append(escape.end() - shrunk[-1])
    return [
        (start + shrunk[bisect_right(ends, start) - 1], end + shrunk[bisect_left(ends, end + 1) - 1])
        for start, end in spans
    ]


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _token_spellings(token: str) -> Iterator[bytes]:
    yield from _unescapings(_utf8(token))
    yield from _in_base64(_utf8(token)[-_TAIL_BYTES:])


def _in_old_form(text: str) -> bytes:
    return text.encode("cp1252", "xmlcharrefreplace")


def _plain_spellings(password: str) -> Iterator[bytes]:
    data = _utf8(password)
    misread = data.decode("latin-1").encode()
    # JavaScript's `escape` writes Latin-1 as bytes, and the rest as units of UTF-16.
    units = memoryview(password.encode("utf-16", "surrogatepass")).cast("H")[1:]
    by_escape = b"".join(bytes([unit]) if unit < 256 else _utf8(chr(unit)) for unit in units)
    doubled = data.replace(b'"', b'""'), data.replace(b"'", b"''")
    for plain in {data, _in_old_form(password), misread, by_escape, *doubled}:
        yield from _unescapings(plain)


def _password_spellings(password: str) -> Iterator[bytes]:
    yield from _plain_spellings(password)
    data = _utf8(password)
    in_json = [json.dumps(password, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)]
    in_url = [quote(data, safe=""), quote(data, safe="!*'()"), quote_plus(data)]
    for inner in (data, _in_old_form(password), *map(_utf8, in_json + in_url)):
        yield from _in_base64(inner)
    yield from (data.hex().encode(), data.hex().upper().encode())


def _unescapings(secret: bytes) -> Iterator[bytes]:
    """Where a secret itself looks like an escape, unescaping the text around it changes it too."""
    yield secret
    for _ in range(_LAYERS):
        secret = _unescaped(secret.removesuffix(b"\\"))  # which would take the next character with it
        yield secret


def _in_base64(data: bytes) -> Iterator[bytes]:
    """There are three spellings, by the offset. Their ends depend on the neighbouring bytes."""
    yield b64encode(data)
    for offset in range(3):
        for encode in (b64encode, urlsafe_b64encode):
            yield encode(bytes(offset) + data)[(offset * 4 + 2) // 3 : (offset + len(data)) * 4 // 3]
