"""`job.waterfall.*`: the times and sizes of a session's requests, one row for each hop."""

from dataclasses import replace

import trio

from ...page.inpage.loader import standalone
from ...page.javascript import WORLD
from ...page.network.exchanges import Exchange
from ...page.tabs.tab import Tab
from ...page.waiting.quiet import counts_as_request, hearing_requests
from ...secrets.redaction import Redactor
from ...wire import Json
from ...wire.excerpts import excerpt
from ...wire.operations.jobs import StartWaterfall
from ..artifacts import Artifacts
from ..control import Control
from .credentials import hearing_credentials

MOST_REQUESTS = 100_000

_LONGEST_URL = 4_000


class Waterfall:
    """Holds an exchange, with all its headers, only while it is open. No I/O."""

    def __init__(self) -> None:
        self._rows: list[Json] = []
        self._open: dict[Exchange, Json] = {}
        self._truncated = False

    def take(self, exchange: Exchange) -> None:
        if (row := self._open.get(exchange)) is None:
            if exchange.finished or not counts_as_request(exchange):
                return
            if len(self._rows) >= MOST_REQUESTS:
                self._truncated = True
                return
            self._rows.append(row := self._open.setdefault(exchange, {}))
        if exchange.response and "response" not in row:
            row["response"] = _headers_arrived(exchange, exchange.response)
        if exchange.finished:
            self._open.pop(exchange).update(_described(exchange, row.get("response")))

    def result(self) -> Json:
        for exchange, row in self._open.items():
            row.update(_described(exchange, row.get("response")))
        return {"requests": self._rows, "truncated": self._truncated}


def _headers_arrived(exchange: Exchange, response: Json) -> float:
    """Emulated latency holds back only the end of the headers, which is why Navigation Timing misses it."""
    if timing := response.get("timing"):
        arrived: float = timing["requestTime"] * 1000 + timing["receiveHeadersEnd"]
        if arrived >= exchange.began * 1000:  # or it is the timing of the copy in the memory cache
            return arrived
    return exchange.last_heard * 1000


def _is_left_unread(exchange: Exchange) -> bool:
    """Chrome holds a body that it may not cache until the page reads it, and gives up on one never read."""
    if exchange.kind != "Fetch" or not exchange.response or exchange.error not in (None, "net::ERR_ABORTED"):
        return False
    headers = exchange.response_headers
    is_stream = headers.get("content-type", "").startswith("text/event-stream")
    return not is_stream and str(exchange.body_bytes) in ("0", headers.get("content-length"))


def _described(exchange: Exchange, response: float | None) -> Json:
    is_over = exchange.finished and not exchange.error
    if not is_over and response is not None and _is_left_unread(exchange):
        return _described(replace(exchange, finished=True, error=None, last_heard=response / 1000), response)
    received = exchange.wire_bytes_so_far if exchange.wire_bytes is None else exchange.wire_bytes
    return {
        "id": exchange.request_id,
        "url": excerpt(exchange.url, _LONGEST_URL),
        "kind": exchange.kind,
        "start": exchange.began * 1000,
        "end": exchange.last_heard * 1000 if exchange.finished else None,
        "httpStatus": exchange.http_status,
        "error": exchange.error,
        "bytes": max(0, int(received)),
    }


async def record_waterfall(tab: Tab, _start: StartWaterfall, _artifacts: Artifacts, control: Control) -> Json:
    waterfall = Waterfall()
    with tab.alive(), hearing_requests(tab, waterfall.take), hearing_credentials(tab) as heard:
        source = standalone("read/newcomers.js", "install")
        script = await tab.channel.call(
            "Page.addScriptToEvaluateOnNewDocument", source=source, worldName=WORLD
        )
        try:
            control.begin(limit=MOST_REQUESTS)
            await control.stopping.wait()
        finally:
            tab.channel.post("Page.removeScriptToEvaluateOnNewDocument", identifier=script["identifier"])
    result, redactor = waterfall.result(), Redactor(tab.group.secrets, heard)

    def redact() -> None:
        for row in result["requests"]:
            row["url"] = redactor.text(row["url"])

    await trio.to_thread.run_sync(redact)
    return result | {"notes": []}
