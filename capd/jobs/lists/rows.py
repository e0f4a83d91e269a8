"""A list's row, and what counts as a URL in one."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct

from ...wire.errors import CapdError
from ...wire.urls import has_scheme, with_scheme

GZIP_MAGIC = b"\x1f\x8b"
LINE_CHARS = 1 << 20
TOO_LONG = f"the line is longer than the limit of {LINE_CHARS:,} characters"

# A row as it was written: its URL, its `output`, its other columns, and what is wrong with it.
Entry = tuple[str, str, Mapping[str, Any], str | None]

_WEB_URL = re.compile(
    r"(https?)://(?:[^/?#\s]*@)?([^\s/?#:@\[\]<>\\^|,;\"'`{}()=]+|\[[0-9a-f:.]+\])(?::(\d{0,5}))?(?=[/?#]|$)",
    re.IGNORECASE,
)
_BARE_URL = re.compile(
    r"(?://)?(?:(?:[^\s/?#:@.]+\.)+[^\W\d_][\w-]+\.?|localhost|\d+(?:\.\d+){3}|\[[0-9a-f:.]+\]|[^\W\d][\w-]*(?=:))"
    r"(?::\d+)?(?:[/?#].*)?",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s*#(?:[ #]|$)")
_FENCE = re.compile(r"```+ ?\w*\s*$")
# Copying from a document brings these along. A joiner may be part of a word, so it goes only at the ends.
_INVISIBLE = re.compile(
    r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|^[\u200c\u200d]|[\u200c\u200d]$"
)
_NO_META = Raw(b"{}")
_encode = msgspec.json.Encoder(enc_hook=str).encode


class Row(Struct, array_like=True, gc=False):
    index: int  # from 0; blank lines, comments and the header are no rows
    url: str
    host: str = ""  # with its port, unless that is the usual one; empty for a file
    output: str = ""
    meta: Raw = _NO_META  # the other columns, as a JSON object
    problem: str | None = None
    written_as: str = ""  # stands for `url` in the dataset, if part of that is a secret


def to_row(index: int, entry: Entry, allow_files: bool) -> Row:
    typed, output, columns, problem = entry
    try:
        meta = Raw(_encode(columns)) if columns else _NO_META
        if not (typed.isascii() and output.isascii()):
            (typed + output).encode()
    except UnicodeEncodeError:
        return Row(index, typed[:2000].encode(errors="replace").decode(), problem="the row is not UTF-8 text")
    if problem is None:
        try:
            url, host = _checked(typed, allow_files)
            return Row(index, url, host, output, meta)
        except ValueError as error:
            problem = str(error)
    return Row(index, typed[:2000], "", output, meta, problem)


def _checked(typed: str, allow_files: bool) -> tuple[str, str]:
    """The URL in full, and its host. Raises ValueError."""
    typed = _as_meant(typed)
    found = _WEB_URL.match(typed) or (_BARE_URL.fullmatch(typed) and _WEB_URL.match(with_scheme(typed)))
    if found:
        scheme, host, port = found.groups()
        if port and not 0 < int(port) < 65_536:
            raise ValueError(f"{port} is no port")
        host = host.lower().rstrip(".")
        url = scheme.lower() + found.string[len(scheme) :]
        return url, f"{host}:{port}" if port and port not in ("80", "443") else host
    if typed.lower().startswith(("file:", "/", "./", "../")):
        if not allow_files:
            raise ValueError("a local file needs --allow-files")
        return (typed if has_scheme(typed) else Path(typed).absolute().as_uri()), ""
    if has_scheme(typed) and not typed.lower().startswith("http") and " " not in typed.partition(":")[2][:1]:
        raise ValueError(f"a list may hold http: and https: URLs, not {typed.partition(':')[0][:40]}:")
    raise ValueError("this is not a URL" if typed else "the row has no URL")


def _as_meant(typed: str) -> str:
    """Drop invisible characters, and the brackets of mail and Markdown."""
    text = typed if typed.isascii() else _INVISIBLE.sub("", typed).strip()
    return text[1:-1].strip() if text.startswith("<") and text.endswith(">") and "</" not in text else text


def looks_like_url(value: object) -> bool:
    if not isinstance(value, str):
        return False
    try:
        _checked(value.strip(), allow_files=value.strip().lower().startswith("file:"))
    except ValueError:
        return False
    return True


def is_comment(line: str) -> bool:
    """Tell whether a line is written as a comment or a fence. `#ff0000,example.com` is neither."""
    return _COMMENT.match(line) is not None or is_fence(line)


def is_fence(line: str) -> bool:
    """Tell whether a line is the fence around a list that was pasted from Markdown."""
    return line.startswith("```") and _FENCE.match(line) is not None


def plain(name: object) -> str:
    return str(name).strip().casefold()


def choose_column(names: Sequence[str], sample: Iterable[Sequence[object]], wanted: str | None) -> int:
    """The column that was asked for, or else the one named `url`, or else the only one that holds URLs."""
    found = [n for n, name in enumerate(names) if plain(name) == plain(wanted or "url")]
    if not found and wanted is None:
        votes = [0] * len(names)
        for values in sample:
            for n, value in enumerate(values[: len(names)]):
                votes[n] += looks_like_url(value) and plain(names[n]) != "output"
        found = [n for n, count in enumerate(votes) if 2 * count > max(votes)]
    elif not found and wanted and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        found = [int(wanted) - 1]
    if len(found) == 1:
        return found[0]
    doubt = f"no single column is named {wanted!r}" if wanted else "no column is clearly the URL"
    columns = ", ".join(repr(name[:60]) for name in names[:50])
    raise CapdError("BAD_REQUEST", f"{doubt}: choose one of {columns} with --url-column, by name or number")
