"""Which names and values are secret, and the secrets that a session has been given. No I/O."""

import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from weakref import WeakValueDictionary

import msgspec

from ..wire.operations.opening import Open
from ..wire.urls import Login, read_proxy

HIDDEN = "[hidden]"

SHORTEST_PASSWORD = 4
# A shorter value, such as a cookie's `true`, is found in text that has nothing to do with it.
SHORTEST_TOKEN = 8
LONGEST_TOKEN = 8_192

_CREDENTIAL_NAME = re.compile(
    r"auth(?!or(?!i[sz])|enticate)|cookie|token|secret|session|[cx]srf|signature|jwt|websocket-protocol"
    r"|pass(?:w|code|phrase)|(?<![a-z])(?:pass|pwd|pin|otp|sid)(?![a-z])"
    r"|(?:(?<!cache)(?<!surrogate)-|api_?|access_?|private_?)key$",
    re.IGNORECASE,
)
# These describe a request. Their values, such as `text/html`, stand all over a page.
_PLAIN_HEADER = re.compile(
    r"accept(?:-.*)?|cache-control|content-type|origin|pragma|referer|user-agent|x-requested-with", re.I
)
_PLACE_OR_DATE = re.compile(r"(?:https?:/)?/(?:[a-z\d._-]*[/?].*|[a-z\d._-]*)|\d{4}-\d\d-\d\d")
_WORDS = re.compile(r"(?=.{,12}$)[A-Z]?[a-z]+(?:[ ._-][a-z]+)?|[A-Z][a-z]+/[A-Z][A-Za-z_]+")  # or a time zone
_HOST = re.compile(r"\.?(?:[a-z][a-z-]*\.)+[a-z]{2,}")
_RANDOM = re.compile(r"(?=\D*\d)(?=[^a-zA-Z]*[a-zA-Z])[\w.~+/=-]{20,}")
_SHORTEST_FRAGMENT, _LONGEST_FRAGMENT = 3, 100
_MOST_SESSIONS = 10_000
_MOST_HEARD = 1_000


@lru_cache(maxsize=1_024)
def is_credential(name: str) -> bool:
    """Tell whether the name of a header or a field says that its value is secret."""
    return _CREDENTIAL_NAME.search(name) is not None


def is_token(name: str, value: str) -> bool:
    """Tell whether a cookie's, header's or field's value is worth hiding in other text too."""
    if not SHORTEST_TOKEN <= len(value) <= LONGEST_TOKEN or _PLACE_OR_DATE.fullmatch(value):
        return False
    return is_credential(name) or not (_WORDS.fullmatch(value) or _HOST.fullmatch(value))


class Secrets:
    """All that one session has been given, at any time."""

    def __init__(self) -> None:
        self.logins: set[Login] = set()
        self.passwords: set[str] = set()  # what went into secret fields, and keys that were given as headers
        self.fragments: set[str] = set()  # too short or too common to be hidden in a longer word or a body
        self.tokens: set[str] = set()
        self.header_names: set[str] = set()
        self.entries = 0  # how often a secret field was written to

    def has_values(self) -> bool:
        return any((self.logins, self.passwords, self.fragments, self.tokens))

    def update(self, other: "Secrets") -> None:
        self.logins |= other.logins
        self.passwords |= other.passwords
        self.fragments |= other.fragments
        self.tokens |= other.tokens
        self.header_names |= other.header_names

    def learn_options(self, options: Open) -> None:
        for value in options.secret_values or ():
            self._learn_password(value)
        if options.http_auth:
            self.logins.add((options.http_auth.username, options.http_auth.password))
        if options.proxy and (login := read_proxy(options.proxy).login):
            self.logins.add(login)
        for name, value in (options.headers or {}).items():
            self.header_names.add(name.lower())
            if is_credential(name):
                self._learn_password(value)
            if not _PLAIN_HEADER.fullmatch(name):
                self.learn_header(name, value)

    def learn_entered(self, text: str, *, by_keys: bool = False) -> None:
        """Learn what goes into a secret field. Key by key, the page also sees each beginning of it."""
        self.entries += 1
        if by_keys:
            ends = range(_SHORTEST_FRAGMENT, min(len(text), _LONGEST_FRAGMENT))
            self.fragments.update(text[:end] for end in ends)
        self._learn_password(text)
        self._learn_password(text.strip())

    def learn_key(self, held: str, character: str) -> None:
        """Learn one more character. What the field held before it was only a beginning."""
        self.passwords -= {held, held.strip()}
        self.learn_entered(held + character, by_keys=True)

    def learn_header(self, name: str, value: str) -> None:
        if name.lower() == "cookie":
            self._learn_cookies(value.split(";"))
        elif name.lower() == "set-cookie":
            self._learn_cookies(line.partition(";")[0] for line in value.split("\n"))
        else:
            self.learn_value(name, value)
            self.learn_value(name, value.rpartition(" ")[2])  # without `Bearer`

    def learn_value(self, name: str, value: str) -> None:
        if is_token(name, value):
            self.tokens.add(value)

    def learn_stored(self, name: str, value: object) -> None:
        """Learn the tokens in what a site has stored, which also has its settings and its cached text."""
        if isinstance(value, dict):
            for key, member in value.items():
                self.learn_stored(key, member)
        elif isinstance(value, list):
            for member in value:
                self.learn_stored(name, member)
        elif isinstance(value, str) and value.startswith(("{", "[", '"')):
            with suppress(msgspec.DecodeError, RecursionError):
                self.learn_stored(name, msgspec.json.decode(value))
        elif isinstance(value, str) and (is_credential(name) or _RANDOM.fullmatch(value)):
            self.learn_value(name, value)

    def _learn_cookies(self, pairs: Iterable[str]) -> None:
        for pair in pairs:
            name, _, value = pair.partition("=")
            self.learn_value(name.strip(), (value or name).strip(' "'))

    def _learn_password(self, text: str) -> None:
        if len(text) >= SHORTEST_PASSWORD:
            self.passwords.add(text)
        elif len(text) >= _SHORTEST_FRAGMENT:
            self.fragments.add(text)


class HeardCredentials:
    """The latest cookies and credential headers on the wire. They are taken apart only on demand."""

    def __init__(self) -> None:
        self._headers: dict[tuple[str, str], None] = {}

    def hear(self, headers: Mapping[str, str]) -> None:
        for header in headers.items():
            if is_credential(header[0]):
                self._headers[header] = self._headers.pop(header, None)
        while len(self._headers) > _MOST_HEARD:
            del self._headers[next(iter(self._headers))]

    def clear(self) -> None:
        self._headers.clear()

    def secrets(self) -> Secrets:
        heard = Secrets()
        for name, value in self._headers:
            heard.learn_header(name, value)
        return heard


class SessionSecrets:
    """Each session's secrets, by its name. They outlive it, as its events do in the spool."""

    def __init__(self) -> None:
        self.known_since = time.time()  # what was typed before this is not known
        self._by_session = WeakValueDictionary[str, Secrets]()  # a live session holds on to its own
        self._latest: dict[str, Secrets] = {}

    def of(self, session: str) -> Secrets:
        secrets = self._latest[session] = self._by_session.setdefault(session, Secrets())
        if len(self._latest) > _MOST_SESSIONS and self._latest.pop(next(iter(self._latest))).entries:
            self.known_since = time.time()
        return secrets

    def of_all(self, sessions: Iterable[str | None]) -> Secrets:
        joined = Secrets()
        for session in sessions:
            if session and (secrets := self._by_session.get(session)):
                joined.update(secrets)
        return joined
