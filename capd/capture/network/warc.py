"""`job.warc.*`: the requests and responses of a tab, its frames and its workers, as a WARC file."""

import hashlib
import math
from typing import TYPE_CHECKING

import trio

from ...common.waiting import plain_nursery
from ...page.exchanges import Exchange
from ...page.tab import Tab
from ...wire import Json
from ...wire.notes import Note
from ...wire.operations.jobs import StartWarc
from ..artifacts import Artifacts
from ..control import Control

if TYPE_CHECKING:
    from .warc_records import Archive


async def record_warc(tab: Tab, operation: StartWarc, artifacts: Artifacts, control: Control) -> Json:
    from .warc_records import Archive  # it needs the `warc` extra

    with (
        artifacts.creating(operation.path, "archive", ".warc.gz") as artifact,
        artifact.draft.open("w+b") as file,
    ):
        recorder = _Recorder(tab, Archive(file, private_headers=tab.options.headers or ()))
        with tab.alive():
            await recorder.run(control, str(artifact.path))
        file.seek(0)
        digest = await trio.to_thread.run_sync(hashlib.file_digest, file, "sha256")
    return {"path": str(artifact.path), "sha256": digest.hexdigest(), "notes": recorder.notes()}


class _Recorder:
    """Writes each exchange when it ends, since Chrome keeps only so many bodies."""

    def __init__(self, tab: Tab, archive: "Archive") -> None:
        self._network, self._archive = tab.network, archive
        self._unwritten: dict[Exchange, None] = {}
        self._send, self._ended = trio.open_memory_channel[Exchange](math.inf)
        self._lost: list[str] = []

    async def run(self, control: Control, path: str) -> None:
        async def listen() -> None:
            network = self._network
            with (
                self._send,
                network.listeners.listening(self._began),
                network.completed.listening(self._completed),
            ):
                control.begin(path=path)
                await control.stopping.wait()

        async with plain_nursery() as nursery:
            nursery.start_soon(listen)
            async for exchange in self._ended:
                await self._write(exchange)
        # What is still under way, and what a cache or a service worker answered but the network never did.
        for exchange in list(self._unwritten):
            if not (_is_secondhand(exchange) and self._archive.has(exchange.url)):
                await self._write(exchange)

    def notes(self) -> list[Note]:
        if not self._lost:
            return []
        return [Note("CUT", f"the WARC lacks {len(self._lost)} of its bodies, such as {self._lost[0]}")]

    def _began(self, exchange: Exchange) -> None:
        if exchange.url.startswith(("http:", "https:")):
            self._unwritten[exchange] = None

    def _completed(self, exchange: Exchange) -> None:
        if exchange in self._unwritten and not _is_secondhand(exchange):
            self._send.send_nowait(exchange)

    async def _write(self, exchange: Exchange) -> None:
        self._unwritten.pop(exchange, None)
        content, missing = await self._network.body(exchange)
        if content is None and _has_no_body(exchange):
            content = b""
        elif content is None and _was_made_in_the_browser(exchange):
            return
        elif content is None and exchange.finished and not exchange.error:
            self._lost.append(f"that of {exchange.url[:200]}: {missing}")
        await trio.to_thread.run_sync(self._archive.add, exchange, content)


def _has_no_body(exchange: Exchange) -> bool:
    headers = {name.lower(): value for name, value in (exchange.response or {}).get("headers", {}).items()}
    is_empty = exchange.http_status == 304 or headers.get("content-length") == "0"
    return is_empty or exchange.redirected or exchange.kind == "Preflight"


def _was_made_in_the_browser(exchange: Exchange) -> bool:
    """Tell whether a service worker answered by itself, as it will again in a replay."""
    return (exchange.response or {}).get("serviceWorkerResponseSource") in ("fallback-code", "cache-storage")


def _is_secondhand(exchange: Exchange) -> bool:
    response = exchange.response or {}
    return exchange.from_cache or any(
        map(response.get, ("fromDiskCache", "fromServiceWorker", "fromPrefetchCache"))
    )
