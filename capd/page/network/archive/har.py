"""Reads the HAR files of capd, DevTools and Playwright, and the zips in which Playwright packs its own."""

import hashlib
import json
import re
import zipfile
from base64 import b64decode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO
from urllib.parse import urlencode

import msgspec
from msgspec import Struct, field

from ..json_strings import read_string
from .entries import CHUNK_BYTES, Entry, Headers, Place, header, is_multiplexed, seconds_of, without
from .json_stream import JsonStream, Value, byte_length
from .matching import Asked

# Playwright replays status 0 as 200, and waits for ever at -1. Only a body that it cannot find fails.
NO_ANSWER = "no-answer"
GIVEN_UP = "net::ERR_ABORTED"  # by the page, which may have had all that it wanted
ZIP_START = b"PK\x03\x04"

_ATTACHMENT = re.compile(r"([\da-f]{40})(?:\.[\w+-]{1,20})?")
_TEXT_MEMBER = re.compile(r'"text"\s*:\s*(?=")')
_NO_CONTENT = (204, 205)


class _Pair(Struct):
    name: str
    value: str | None = None


class _Content(Struct, rename="camel"):
    text: str | None = None
    size: float | None = None
    mime_type: str | None = None
    encoding: str | None = None
    posted_encoding: str | None = field(default=None, name="_encoding")
    attachment: str | None = field(default=None, name="_file")
    params: list[_Pair] | None = None


class _Request(Struct, rename="camel"):
    method: str
    url: str
    headers: list[_Pair] = []
    post_data: _Content | None = None
    body_size: float | None = None


class _Response(Struct, rename="camel"):
    status: int
    status_text: str | None = None
    http_version: str | None = None
    headers: list[_Pair] = []
    content: _Content = field(default_factory=_Content)
    redirect_url: str | None = field(default=None, name="redirectURL")
    headers_size: float | None = None
    body_size: float | None = None
    transfer_size: float | None = field(default=None, name="_transferSize")
    error: str | None = field(default=None, name="_error")


class _Entry(Struct, rename="camel"):
    request: _Request
    response: _Response
    started_date_time: str = ""


def read_entries(path: str) -> Iterator[Entry]:
    """Raises ValueError for a file that is damaged."""
    has_entries = is_capds = False
    with _opened(path) as file:
        stream = JsonStream(file)
        for outer in stream.members():
            if outer != "log":
                stream.value()
                continue
            for name in stream.members():
                if name == "entries":
                    has_entries = True
                    yield from _entries(path, stream, keeps_bytes=is_capds)
                elif isinstance(about := stream.value().parsed, dict) and name == "creator":
                    is_capds = about.get("name") == "capd"
    if not has_entries:
        raise ValueError("it is JSON, but has no `log.entries`, as a HAR has")


def read_body(path: str, place: Place) -> Iterator[bytes]:
    with _opened(path, place.attachment) as file:
        if place.form == "attachment":
            yield from iter(partial(file.read, CHUNK_BYTES), b"")
            return
        file.seek(place.offset)
        yield from read_string(file, place.length, is_base64=place.form == "base64")


@contextmanager
def _opened(path: str, attachment: str = "") -> Iterator[IO[bytes]]:
    """Open the HAR itself, or one of its attachments."""
    with Path(path).open("rb") as file:
        is_zip = file.read(len(ZIP_START)) == ZIP_START
    if not is_zip:
        with (Path(path).with_name(attachment) if attachment else Path(path)).open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as packed:
        names = packed.namelist()
        name = attachment or next((name for name in names if name.endswith(".har")), "HAR")
        if name not in names:
            raise ValueError(f"the zip has no {name} in it")
        with packed.open(name) as member:
            yield member


def _entries(path: str, stream: JsonStream, *, keeps_bytes: bool) -> Iterator[Entry]:
    for number, value in enumerate(stream.items(), 1):
        try:
            yield _entry(path, value, keeps_bytes=keeps_bytes)
        except (ValueError, OSError) as error:
            raise ValueError(f"entry {number}: {error}") from None


def _entry(path: str, value: Value, *, keeps_bytes: bool) -> Entry:
    recorded = msgspec.convert(value.parsed, _Entry)
    request, response, content = recorded.request, recorded.response, recorded.response.content
    sent = _headers(request.headers)
    entry = Entry(
        asked=Asked.of(request.method, request.url, _posted(path, request), header(sent, "range")),
        time=seconds_of(recorded.started_date_time),
        user_agent=header(sent, "user-agent"),
        failed=response.status <= 0,
        status=response.status,
        reason=response.status_text or "",
        headers=_headers(response.headers),
        wire_bytes=_wire_bytes(response),
        is_multiplexed=is_multiplexed(response.http_version or ""),
    )
    if response.redirect_url and not header(entry.headers, "location"):
        entry.headers.append(("Location", response.redirect_url))
    if content.mime_type not in (None, "", "x-unknown") and not header(entry.headers, "content-type"):
        entry.headers.append(("Content-Type", str(content.mime_type)))
    if content.attachment == NO_ANSWER:
        entry.failed = True
    elif content.attachment:
        entry.place, entry.size = _attached(path, content.attachment)
    elif content.text:
        entry.place = _place_of(content.text, value, is_base64=content.encoding == "base64")
        entry.size = len(_bytes_of(content))
        if not (keeps_bytes or content.text.isascii()):  # the others undo the page's own encoding
            kind = header(entry.headers, "content-type").partition(";")[0] or "text/plain"
            entry.headers = [
                *without(entry.headers, "content-type"),
                ("Content-Type", f"{kind}; charset=utf-8"),
            ]
    elif response.error and response.error != GIVEN_UP:
        entry.failed = True
    else:
        entry.lacks_body = not entry.failed and _had_a_body(entry, content)
    return entry


def _had_a_body(entry: Entry, content: _Content) -> bool:
    if content.text == "" or entry.status in _NO_CONTENT or entry.asked.method == "HEAD":
        return False
    is_redirect = 300 <= entry.status < 400 and header(entry.headers, "location")
    return not is_redirect and (
        (content.size or 0) > 0 or header(entry.headers, "content-length") not in ("", "0")
    )


def _headers(pairs: list[_Pair]) -> Headers:
    return [(pair.name, line) for pair in pairs for line in (pair.value or "").split("\n")]


def _posted(path: str, request: _Request) -> bytes | None:
    if (posted := request.post_data) is None:
        return None if (request.body_size or 0) > 0 else b""
    if posted.attachment:
        return b"".join(read_body(path, _attached(path, posted.attachment)[0]))
    if not posted.text and posted.params:
        return urlencode([(pair.name, pair.value or "") for pair in posted.params]).encode()
    return _bytes_of(posted)


def _bytes_of(content: _Content) -> bytes:
    if "base64" in (content.encoding, content.posted_encoding):
        try:
            return b64decode("".join((content.text or "").split()), validate=True)
        except ValueError:
            raise ValueError("its body is not the base64 that it says it is") from None
    return (content.text or "").encode(errors="replace")


def _wire_bytes(response: _Response) -> int | None:
    """What came from a cache has no size, and an unknown one is -1."""
    if (response.transfer_size or 0) > 0:
        return int(response.transfer_size or 0)
    return int(body + max(0, response.headers_size or 0)) if (body := response.body_size or 0) > 0 else None


def _attached(path: str, name: str) -> tuple[Place, int]:
    """Playwright names a body by its SHA-1. So a name that holds can lead to nothing but that body."""
    if not (named := _ATTACHMENT.fullmatch(name)):
        raise ValueError(
            f"it names the file {name[:100]!r}, and only a body that is named by its SHA-1 is read"
        )
    place, digest, size = Place("attachment", attachment=name), hashlib.sha1(), 0
    for chunk in read_body(path, place):
        digest.update(chunk)
        size += len(chunk)
    if digest.hexdigest() != named[1]:
        raise ValueError(f"the attachment {name} does not have the SHA-1 that it is named by")
    return place, size


def _place_of(text: str, entry: Value, *, is_base64: bool) -> Place:
    for member in _TEXT_MEMBER.finditer(entry.text):
        with suppress(ValueError):
            found, end = json.JSONDecoder().raw_decode(entry.text, member.end())
            if found == text:
                start = member.end() + 1
                offset = entry.offset + byte_length(entry.text[:start])
                return Place(
                    "base64" if is_base64 else "text", offset, byte_length(entry.text[start : end - 1])
                )
    raise ValueError("its body's name is written with escapes")
