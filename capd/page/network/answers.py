"""An answer that capd gives in a server's place: a route's, or an archive's."""

import mimetypes
import re
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from http.client import responses
from pathlib import Path

import msgspec

from ...wire.routes import HEADER_NAME, Route, require_servable
from .archive.entries import Entry, Headers, header, without
from .archive.index import Archive
from .archive.packing import unpacked

_OF_THE_CONNECTION = ("connection", "content-length", "keep-alive", "trailer", "transfer-encoding", "upgrade")
# The first two would make a cached copy stale at once. The others have Chrome call on other servers.
_OF_THE_PAST = ("date", "age", "alt-svc", "nel", "report-to", "reporting-endpoints")
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_RANGE = re.compile(r"bytes=(\d{1,15})?-(\d{1,15})?")


@dataclass(frozen=True)
class Answer:
    status: int
    reason: str
    headers: Headers
    size: int
    chunks: Callable[[], Generator[bytes]]  # for a worker thread
    wire_bytes: int | None = None  # how many first came over the wire, if the body was packed then

    @property
    def phrase(self) -> str:
        return self.reason or responses.get(self.status, "Unknown")

    def unpacked(self) -> bytes:
        """For a worker thread."""
        return unpacked(header(self.headers, "content-encoding"), b"".join(self.chunks()))

    def in_range(self, asked: str) -> "Answer":
        """Return the part that a `Range` header asks for. With any doubt, a server may send the whole."""
        bounds = _RANGE.fullmatch(asked)
        if not bounds or self.status != 200 or header(self.headers, "content-encoding"):
            return self
        start = int(bounds[1]) if bounds[1] else max(0, self.size - int(bounds[2] or 0))
        end = min(self.size, int(bounds[2]) + 1) if bounds[1] and bounds[2] else self.size
        if start >= end:
            return self
        headers = [*self.headers, ("Content-Range", f"bytes {start}-{end - 1}/{self.size}")]
        return Answer(206, "Partial Content", headers, end - start, partial(_part, self.chunks, start, end))

    def open_to(self, origin: str) -> "Answer":
        """Let a page of another origin read it, unless it has a rule of its own for that."""
        if not origin or header(self.headers, "access-control-allow-origin"):
            return self
        leave = [("Access-Control-Allow-Origin", origin), ("Access-Control-Allow-Credentials", "true")]
        return replace(self, headers=[*self.headers, *leave])


def in_memory(status: int, headers: Headers, body: bytes = b"") -> Answer:
    return Answer(status, "", headers, len(body), lambda: (chunk for chunk in [body]))


def routed(route: Route) -> Answer:
    """For a worker thread. Raises OSError or ValueError if the route's file has gone."""
    if route.file:
        require_servable(Path(route.file))
        body, kind = Path(route.file).read_bytes(), mimetypes.guess_type(route.file)[0]
    elif route.json is not msgspec.UNSET:
        body, kind = msgspec.json.encode(route.json), "application/json"
    else:
        body, kind = (route.body or "").encode(), None
    own = _sendable(list((route.headers or {}).items()))
    usual = [("Content-Type", kind)] if kind and not header(own, "content-type") else []
    return in_memory(route.status or 200, usual + own, body)


def typed_as(answer: Answer, resource_type: str) -> Answer:
    """Give an answer with no type the one that its request expects. Chrome would refuse a stylesheet."""
    if header(answer.headers, "content-type"):
        return answer
    kinds = {"Document": "text/html", "Script": "text/javascript", "Stylesheet": "text/css"}
    kind = f"{kinds.get(resource_type, 'text/plain')}; charset=utf-8"
    return replace(answer, headers=[*answer.headers, ("Content-Type", kind)])


def archived(archive: Archive, entry: Entry) -> Answer:
    headers = _sendable(without(entry.headers, *_OF_THE_PAST))
    is_packed = entry.is_encoded and header(headers, "content-encoding")
    was_packed = header(headers, "content-encoding") or (entry.wire_bytes or entry.size) < entry.size
    return Answer(
        entry.status,
        _CONTROLS.sub("", entry.reason),
        headers if is_packed else without(headers, "content-encoding"),
        entry.size,
        partial(archive.body, entry),
        entry.wire_bytes if was_packed and not is_packed else None,
    )


def preflight(asked: Headers) -> Answer:
    """Allow whatever is asked. Few recordings hold preflights, and the answer itself is still checked."""
    leave = [
        ("Access-Control-Allow-Methods", header(asked, "access-control-request-method")),
        ("Access-Control-Allow-Headers", header(asked, "access-control-request-headers")),
    ]
    return in_memory(204, leave).open_to(header(asked, "origin"))


def _sendable(headers: Headers) -> Headers:
    named = (pair for pair in without(headers, *_OF_THE_CONNECTION) if HEADER_NAME.fullmatch(pair[0]))
    return [(name, _CONTROLS.sub(" ", value).strip()) for name, value in named]


def _part(chunks: Callable[[], Generator[bytes]], start: int, end: int) -> Generator[bytes]:
    reached = 0
    for chunk in chunks():
        if piece := chunk[max(0, start - reached) : end - reached]:
            yield piece
        if (reached := reached + len(chunk)) >= end:
            return
