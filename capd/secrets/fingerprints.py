"""What a job's record holds in place of a script, its steps and its headers, so that a change still shows.

A plain digest of a short secret gives way to guessing. So a fingerprint is an HMAC, under a key that stays in
the user's private state. Under another key, only a script's outline can be compared.
"""

import hashlib
import hmac
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from ..common.files import private_folder, rewrite
from ..common.locks import locked
from ..settings.places import user_places
from ..wire.excerpts import excerpt
from .known import is_credential

_RENEWABLE = "hidden"  # a credential, which a resumed job may have a new one of
_FINGERPRINT = re.compile(r"hmac:(?P<key>[\da-f]{8}):[\da-f]{16}(?P<outline>:[\da-f]{8})?")
# Where a script may have a secret: in a string, a comment, or a word with a digit.
_LITERAL = re.compile(r"""(['"`])(?:\\.|(?!\1)[^\\])*+\1?|//[^\n]*|/\*.*?(?:\*/|\Z)|\b[^\W\d]*+\d\w*""", re.S)


def fingerprint(value: object) -> str:
    return _keyed(_digest(value))


def script_fingerprint(script: str) -> str:
    return f"{fingerprint(script)}:{_digest(_LITERAL.sub('', script))[-8:]}"


def header_fingerprints(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: _RENEWABLE if is_credential(name) else fingerprint(each) for name, each in headers.items()}


def upgrade_options(options: dict[str, Any]) -> None:
    """Up to 1.1.0, a record held the script itself, and plain digests of the steps and the headers."""
    if (script := options.get("js")) and not _FINGERPRINT.fullmatch(script):
        options["js"] = script_fingerprint(script)
    if (steps := options.get("steps")) and not _FINGERPRINT.fullmatch(steps):
        options["steps"] = _keyed(steps)
    for name, value in options.get("headers", {}).items():
        if not _FINGERPRINT.fullmatch(value):
            options["headers"][name] = _RENEWABLE if is_credential(name) else _keyed(value)


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> Iterator[tuple[str, str, str]]:
    """Yield the name of each option that is known to differ, and both its values as text."""
    for name in {**before, **after}:
        if _differ(before.get(name), after.get(name)):
            yield name, _shown(before.get(name)), _shown(after.get(name))


def _differ(one: object, other: object) -> bool:
    """Tell whether two recorded values are known to differ."""
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return any(_differ(one[name], other[name]) for name in one)
    first, second = _FINGERPRINT.fullmatch(str(one)), _FINGERPRINT.fullmatch(str(other))
    if first and second and first["key"] != second["key"]:
        return first["outline"] != second["outline"]
    return one != other


def _shown(value: object) -> str:
    return "not set" if value is None else excerpt(msgspec.json.encode(value).decode(), 100)


def _digest(value: object) -> str:
    return "sha256:" + hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()[:16]


def _keyed(digest: str) -> str:
    key = _key()
    key_id, mac = hashlib.sha256(key).hexdigest(), hmac.digest(key, digest.encode(), "sha256").hex()
    return f"hmac:{key_id[:8]}:{mac[:16]}"


def _key() -> bytes:
    """Any bytes will do, so the file has no format."""
    file = user_places().state / "fingerprints" / "key"
    with locked(private_folder(file.parent), wait=True):  # shards start together
        if not file.exists():
            rewrite(file, os.urandom(32))
        return file.read_bytes()
