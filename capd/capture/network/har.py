"""`har.*`: a session's requests as HAR 1.2, from a tab's events or from the spool's.

Entries wait in a temporary file, in the order in which they ended, and are sorted by their start at the end.
"""

import tempfile
from bisect import bisect_right
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import msgspec
import trio

from ... import __version__
from ...browser.connection import Message
from ...common.waiting import Signal, plain_nursery
from ...page import exchanges
from ...page.bodies import Body, keeps_bodies
from ...page.exchanges import Exchange, Exchanges
from ...page.tab import Tab
from ...wire import Json
from ...wire.operations.recordings import StartHar
from ..artifacts import Artifacts
from ..control import Control
from . import har_entry

METHODS = [*exchanges.METHODS, "Page.frameNavigated", "Page.lifecycleEvent"]

_MILESTONES = {"DOMContentLoaded": "onContentLoad", "load": "onLoad"}
_ENTRIES_A_TURN = 500
_LAST_BODIES_SECONDS = 20

BodyReader = Callable[[Exchange], Awaitable[Body | None]]

_encode = msgspec.json.Encoder().encode


class _Stored(NamedTuple):
    wall_time: float
    offset: int
    size: int
    session: str | None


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
    """With `read_body`, an exchange waits until `store_bodies` or `save` has read its body."""

    def __init__(self, store: IO[bytes], read_body: BodyReader | None) -> None:
        self._read_body = read_body
        self._awaiting_body: deque[Exchange] = deque()
        self._added = Signal()
        self._store = store
        self._stored: list[_Stored] = []
        self._exchanges = Exchanges(self._add)
        self._pages: dict[str, _Page] = {}  # by loader id, as is the next
        self._document_starts: dict[str, tuple[float, float]] = {}
        self._failure: OSError | None = None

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

    async def store_bodies(self) -> None:
        """Read each body as its request ends, before Chrome can drop it. Runs until it is cancelled."""
        while True:
            await self._added.until(lambda: self._awaiting_body)
            await self._store_waiting_bodies()

    async def _store_waiting_bodies(self) -> None:
        while self._read_body and self._awaiting_body:
            body = await self._read_body(self._awaiting_body[0])
            self._write(self._awaiting_body.popleft(), body)

    async def save(self, path: Path, comment: str = "") -> int:
        """Returns the number of entries."""
        self._exchanges.flush()
        with trio.move_on_after(_LAST_BODIES_SECONDS):
            await self._store_waiting_bodies()
        while self._awaiting_body:
            self._write(self._awaiting_body.popleft(), Body(None, "the page did not answer"))
        if self._failure:
            raise self._failure
        pages = self._begun_pages()
        by_session: dict[str | None, list[_Page]] = {}
        for page in pages:
            by_session.setdefault(page.session, []).append(page)
        log = {"version": "1.2", "creator": {"name": "capd", "version": __version__}, "comment": comment}
        with path.open("wb") as file:
            file.write(
                b'{"log":%b,"entries":[' % _encode(log | {"pages": [p.described() for p in pages]})[:-1]
            )
            for number, stored in enumerate(sorted(self._stored)):
                file.write(b",\n" if number else b"\n")
                file.write(self._line(stored, by_session.get(stored.session, [])))
                if number % _ENTRIES_A_TURN == 0:
                    await trio.lowlevel.checkpoint()
            file.write(b"\n]}}\n")
        return len(self._stored)

    def _add(self, exchange: Exchange) -> None:
        if exchange.kind == "Document":
            self._document_starts.setdefault(exchange.loader_id, (exchange.wall_time, exchange.began))
        if self._failure or exchange.url.startswith("data:"):
            return
        if self._read_body:
            self._awaiting_body.append(exchange)
            self._added.fire()
        else:
            self._write(exchange, None)

    def _write(self, exchange: Exchange, body: Body | None) -> None:
        line = _encode(har_entry.entry(exchange, body))
        try:
            self._stored.append(_Stored(exchange.wall_time, self._store.tell(), len(line), exchange.session))
            self._store.write(line)
        except OSError as error:
            self._failure = error  # this runs inside the reader of Chrome's pipe

    def _begun_pages(self) -> list[_Page]:
        """The pages whose own request was seen, oldest first."""
        for loader_id, page in self._pages.items():
            page.wall_time, page.began = self._document_starts.get(loader_id, (None, 0))
        return sorted((page for page in self._pages.values() if page.wall_time), key=_started)

    def _line(self, stored: _Stored, pages: list[_Page]) -> bytes:
        self._store.seek(stored.offset)
        line = self._store.read(stored.size)
        if begun := bisect_right(pages, stored.wall_time, key=_started):
            return b'{"pageref":%b,%b' % (_encode(pages[begun - 1].id), line[1:])
        return line


def _started(page: _Page) -> float:
    return page.wall_time or 0


@contextmanager
def open_har(read_body: BodyReader | None) -> Iterator[Har]:
    with tempfile.TemporaryFile() as store:
        yield Har(store, read_body)


async def record_har(tab: Tab, operation: StartHar, artifacts: Artifacts, control: Control) -> Json:
    with (
        artifacts.creating(operation.path, "requests", ".har", secret=True, keep_partial=True) as artifact,
        open_har(tab.group.body if keeps_bodies(tab.options) else None) as har,
    ):
        try:
            with tab.group.tabs[0].alive(), tab.group.listeners.listening(har.take):
                control.begin(path=str(artifact.path))
                async with plain_nursery() as nursery:
                    nursery.start_soon(har.store_bodies)
                    await control.stopping.wait()
                    nursery.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True):
                entries = await har.save(artifact.draft)
    return {"id": artifact.id, "path": str(artifact.path), "entries": entries}
