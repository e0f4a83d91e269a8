"""`job.warc.*`: the requests and responses of a tab, its frames and its workers, as a WARC file."""

import hashlib
from typing import IO

import trio

from ...page.network.bodies import Body
from ...page.network.exchanges import Exchange
from ...page.tabs.tab import Tab
from ...secrets.redaction import Redactor
from ...wire import Json
from ...wire.notes import Note
from ...wire.operations.jobs import StartWarc
from ..artifacts import Artifacts
from ..control import Control
from .body_queue import BodyQueue
from .exchange_file import ExchangeFile, exchange_file


async def record_warc(tab: Tab, operation: StartWarc, artifacts: Artifacts, control: Control) -> Json:
    with (
        artifacts.creating(operation.path, "archive", ".warc.gz", secret=operation.secrets) as artifact,
        artifact.draft.open("w+b") as file,
        exchange_file() as stored,
    ):
        with tab.alive():
            await _collect(tab, stored, control, str(artifact.path))
        redactor = Redactor(tab.group.secrets, keep_secrets=operation.secrets)
        lost = await trio.to_thread.run_sync(_write, file, stored, redactor)
        file.seek(0)
        digest = await trio.to_thread.run_sync(hashlib.file_digest, file, "sha256")
    notes = [Note("CUT", f"the WARC lacks {len(lost)} of its bodies, such as {lost[0]}")] if lost else []
    return {"path": str(artifact.path), "sha256": digest.hexdigest(), "notes": notes}


async def _collect(tab: Tab, stored: ExchangeFile, control: Control, path: str) -> None:
    bodies = BodyQueue(tab.network.body, stored.add, in_thread=True)
    under_way: dict[Exchange, None] = {}

    def began(exchange: Exchange) -> None:
        if exchange.url.startswith(("http:", "https:")):
            under_way[exchange] = None

    def completed(exchange: Exchange) -> None:
        if exchange in under_way:
            del under_way[exchange]
            bodies.add(exchange)

    with tab.network.listeners.listening(began), tab.network.completed.listening(completed):
        control.begin(path=path)
        await bodies.run_until(control.stopping)
    for exchange in under_way:
        bodies.add(exchange)
    await bodies.finish()


def _write(file: IO[bytes], stored: ExchangeFile, redactor: Redactor) -> list[str]:
    """Returns a phrase for each body that Chrome had lost, or never had whole."""
    from .warc_records import Archive  # it needs the `warc` extra

    archive, lost = Archive(file, redactor), []
    media: dict[str, bool] = {}  # by URL: whether one response holds all of it
    # What a cache or a service worker answered comes last, and only if the network never did.
    for exchange, body in stored.read(redactor, last=_is_secondhand):
        if _is_secondhand(exchange) and archive.has(exchange.url):
            continue
        content, missing = body or Body(None)
        if content is None and _has_no_body(exchange):
            content = b""
        elif content is None and _was_made_in_the_browser(exchange):
            continue
        elif content is None and exchange.finished and not exchange.error:
            lost.append(f"that of {redactor.text(exchange.url)[:200]}: {missing}")
        elif exchange.kind == "Media" and exchange.http_status in (200, 206):
            media[exchange.url] = media.get(exchange.url) or _is_whole(exchange, content)
        archive.add(exchange, content)
    parts = (redactor.text(url)[:200] for url, is_whole in media.items() if not is_whole)
    return lost + [f"that of {url}: the player fetched only parts of it" for url in parts]


def _is_whole(exchange: Exchange, content: bytes | None) -> bool:
    if content is None or exchange.http_status == 200:
        return content is not None
    return exchange.response_headers.get("content-range", "").endswith(f"/{len(content)}")


def _has_no_body(exchange: Exchange) -> bool:
    is_empty = exchange.http_status == 304 or exchange.response_headers.get("content-length") == "0"
    return is_empty or exchange.redirected or exchange.kind == "Preflight"


def _was_made_in_the_browser(exchange: Exchange) -> bool:
    """Tell whether a service worker answered by itself, as it will again in a replay."""
    return (exchange.response or {}).get("serviceWorkerResponseSource") in ("fallback-code", "cache-storage")


def _is_secondhand(exchange: Exchange) -> bool:
    response = exchange.response or {}
    return exchange.from_cache or any(
        map(response.get, ("fromDiskCache", "fromServiceWorker", "fromPrefetchCache"))
    )
