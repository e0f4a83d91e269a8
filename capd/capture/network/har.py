"""`har.*`: a session's requests as HAR 1.2, from a tab's events or from the spool's."""

import codecs
import io
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import trio

from ... import __version__
from ...browser.connection import Message
from ...page.network import exchanges
from ...page.network.bodies import Body, keeps_bodies
from ...page.network.exchanges import Exchange, Exchanges
from ...page.tabs.tab import Tab
from ...secrets.redaction import Redactor
from ...wire import Json
from ...wire.operations.recordings import StartHar
from ..artifacts import Artifacts
from ..control import Control
from . import har_entry
from .body_queue import BodyQueue, BodyReader
from .exchange_file import ExchangeFile, exchange_file

METHODS = [*exchanges.METHODS, "Page.frameNavigated", "Page.lifecycleEvent"]

_MILESTONES = {"DOMContentLoaded": "onContentLoad", "load": "onLoad"}

_PIECE_BYTES = 3 << 18  # base64 takes three bytes at a time

_encode = msgspec.json.Encoder().encode


@dataclass
class _Page:
    id: str
    url: str
    session: str | None
    milestones: dict[str, float]
    wall_time: float | None = None
    began: float = 0

    def described(self) -> Json:
        timings = {name: round((at - self.began) * 1000, 3) for name, at in self.milestones.items()}
        return {
            "startedDateTime": har_entry.iso_time(self.wall_time or 0),
            "id": self.id,
            "title": self.url,
            "pageTimings": dict.fromkeys(_MILESTONES.values(), -1) | timings,
        }


class Har:
    def __init__(self, stored: ExchangeFile, read_body: BodyReader, *, has_proxy: bool = False) -> None:
        self.bodies = BodyQueue(read_body, stored.add, in_thread=True)
        self._stored = stored
        self._exchanges = Exchanges(self._add, has_proxy=has_proxy)
        self._pages: dict[str, _Page] = {}  # by loader id, as is the next
        self._document_starts: dict[str, tuple[float, float]] = {}

    def take(self, event: Message) -> None:
        if event.method == "Page.frameNavigated":
            frame = event.decoded()["frame"]
            if "parentId" not in frame:
                url = frame.get("unreachableUrl", frame["url"])
                self._pages[frame["loaderId"]] = _Page(f"page_{len(self._pages) + 1}", url, event.session, {})
        elif event.method == "Page.lifecycleEvent":
            params = event.decoded()
            if params["name"] in _MILESTONES and (page := self._pages.get(params["loaderId"])):
                page.milestones[_MILESTONES[params["name"]]] = params["timestamp"]
        else:
            self._exchanges.take(event)

    async def finish(self) -> None:
        """Store the requests that are still under way, and the last bodies."""
        self._exchanges.flush()
        await self.bodies.finish()

    async def save(self, path: Path, redactor: Redactor, comment: str = "") -> None:
        pages = self._begun_pages()
        described = (redactor.redacted(page.described()) for page in pages)
        await trio.to_thread.run_sync(write_har, path, self._entries(pages, redactor), described, comment)

    def _add(self, exchange: Exchange) -> None:
        if exchange.kind == "Document":
            self._document_starts.setdefault(exchange.loader_id, (exchange.wall_time, exchange.began))
        if not exchange.url.startswith("data:"):
            self.bodies.add(exchange)

    def _begun_pages(self) -> list[_Page]:
        """The pages whose own request was seen, oldest first."""
        for loader_id, page in self._pages.items():
            page.wall_time, page.began = self._document_starts.get(loader_id, (None, 0))
        return sorted((page for page in self._pages.values() if page.wall_time), key=_started)

    def _entries(self, pages: list[_Page], redactor: Redactor) -> Iterable[Json]:
        by_session: dict[str | None, list[_Page]] = {}
        for page in pages:
            by_session.setdefault(page.session, []).append(page)
        for exchange, body in self._stored.read(redactor):
            own = by_session.get(exchange.session, [])
            begun = bisect_right(own, exchange.wall_time, key=_started)
            page_ref = {"pageref": own[begun - 1].id} if begun else {}
            content = body.content if body else None
            if content is None or len(content) <= _PIECE_BYTES:
                yield page_ref | redactor.redacted(har_entry.entry(exchange, body))
                continue
            entry = redactor.redacted(har_entry.entry(exchange, Body(b"")))
            entry["response"]["content"] |= _long_content(redactor.body(content)) | {"size": len(content)}
            yield page_ref | entry


def _long_content(body: bytes) -> Json:
    """Encode a body in pieces. In one call it would hold the GIL, and so the event loop."""
    pieces = [memoryview(body)[start : start + _PIECE_BYTES] for start in range(0, len(body), _PIECE_BYTES)]
    string, encoding = io.BytesIO(), {}
    string.write(b'"')
    try:
        string.writelines(_encode(text)[1:-1] for text in codecs.iterdecode(map(bytes, pieces), "utf-8"))
    except UnicodeDecodeError:
        string.truncate(string.seek(1))
        string.writelines(b64encode(piece) for piece in pieces)
        encoding = {"encoding": "base64"}
    string.write(b'"')
    return {"text": msgspec.Raw(string.getvalue()), **encoding}


def _started(page: _Page) -> float:
    return page.wall_time or 0


def write_har(path: Path, entries: Iterable[Json], pages: Iterable[Json], comment: str) -> None:
    """Write an entry a line. `pages` is read only after `entries`."""
    about = {"version": "1.2", "creator": {"name": "capd", "version": __version__}, "comment": comment}
    with path.open("wb") as file:
        file.write(b'{"log":%b,"entries":[' % _encode(about)[:-1])
        for number, entry in enumerate(entries):
            file.write(b",\n" if number else b"\n")
            file.write(_encode(entry))
        file.write(b'\n],"pages":%b}}\n' % _encode(list(pages)))


async def read_kept_body(tab: Tab | None, exchange: Exchange) -> Body | None:
    return await tab.group.body(exchange) if tab and keeps_bodies(tab.options) else None


async def record_har(tab: Tab, operation: StartHar, artifacts: Artifacts, control: Control) -> Json:
    with (
        artifacts.creating(operation.path, "requests", ".har", secret=True, keep_partial=True) as artifact,
        exchange_file() as stored,
    ):
        har = Har(stored, partial(read_kept_body, tab), has_proxy=bool(tab.group.targets.proxy))
        try:
            with tab.group.tabs[0].alive(), tab.group.listeners.listening(har.take):
                control.begin(path=str(artifact.path))
                await har.bodies.run_until(control.stopping)
        finally:
            with trio.CancelScope(shield=True):
                await har.finish()
                await har.save(artifact.draft, Redactor(tab.group.secrets, keep_secrets=operation.secrets))
    return {"id": artifact.id, "path": str(artifact.path), "entries": len(stored)}
