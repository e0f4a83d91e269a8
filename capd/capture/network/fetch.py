"""`job.fetch`: saves what a URL serves, without showing it.

The tab begins to navigate there, so the request has all that a page's has: the session's proxy, guard,
headers, cookies and logins. The response is taken before Chrome acts on it, and the navigation is dropped.
"""

import hashlib
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import BinaryIO

import trio

from ...browser.connection import Channel, Message
from ...browser.streams import read_stream
from ...common.waiting import plain_nursery
from ...page.tabs.tab import Tab
from ...page.waiting.navigation import navigate
from ...wire import Json, limits
from ...wire.errors import CapdError
from ...wire.excerpts import excerpt
from ...wire.operations.jobs import Fetch, FetchPdf
from ...wire.operations.page import Navigate
from ...wire.urls import without_login
from ..artifacts import Artifacts

_REDIRECTS = (301, 302, 303, 307, 308)
_PDF_BYTES = 256 * limits.MIB


class _LimitReached(Exception):
    pass


async def fetch(tab: Tab, operation: Fetch, artifacts: Artifacts) -> Json:
    with artifacts.creating(operation.path, "download", "") as artifact, artifact.draft.open("wb") as file:
        return await _download(tab, operation, file, operation.most_bytes)


async def fetch_pdf(tab: Tab, operation: FetchPdf, artifacts: Artifacts) -> Json:
    with artifacts.creating(operation.path, "page", ".pdf") as artifact, artifact.draft.open("w+b") as file:
        answer = await _download(tab, operation, file, _PDF_BYTES)
        size, url, status = file.tell(), answer["url"], answer["httpStatus"]
        file.seek(0)
        if b"%PDF-" not in file.read(1024):  # whatever its Content-Type says
            message = f"{excerpt(url)} is a download, and neither a page nor a PDF"
            raise CapdError("NAVIGATION_FAILED", message, httpStatus=status)
        if answer["cut"]:
            raise CapdError("TOO_LARGE", f"the PDF is past the limit of {_PDF_BYTES // limits.MIB} MiB")
        file.seek(0)
        digest = await trio.to_thread.run_sync(lambda: hashlib.file_digest(file, "sha256").hexdigest())
    facts = {"bytes": size, "sha256": digest, "url": url, "httpStatus": status, "notes": []}
    return {"id": artifact.id, "path": str(artifact.path), **facts}


async def _download(tab: Tab, operation: Fetch | FetchPdf, file: BinaryIO, most_bytes: int) -> Json:
    async with _response(tab, operation) as (channel, response):
        body = await channel.call("Fetch.takeResponseBodyAsStream", requestId=response["requestId"])
        is_whole = await _copy(channel, body["stream"], file, most_bytes)
    headers = _headers(response)
    return {
        "url": response["request"]["url"],
        "httpStatus": response["responseStatusCode"],
        "contentType": headers.get("content-type", "").partition(";")[0].strip().lower(),
        "retryAfter": headers.get("retry-after"),
        "cut": not is_whole,
    }


@asynccontextmanager
async def _response(tab: Tab, operation: Fetch | FetchPdf) -> AsyncIterator[tuple[Channel, Json]]:
    """Yield the last response of a navigation, paused. One that gets none fails as any navigation does."""
    send, events = trio.open_memory_channel[Message](math.inf)
    navigation = Navigate(
        url=without_login(operation.url)[0], wait_until="commit", timeout_ms=operation.timeout_ms
    )

    async def begin() -> None:
        await navigate(tab, navigation)
        raise CapdError("NAVIGATION_FAILED", f"{excerpt(navigation.url)} did not come from the network")

    async with tab.side_channel() as channel:
        channel.listeners.add(send.send_nowait)
        # An older Chrome tells only this channel of a login's challenge, and only if it paused the request.
        patterns = [{"requestStage": stage, "resourceType": "Document"} for stage in ("Request", "Response")]
        await channel.call("Fetch.enable", patterns=patterns, handleAuthRequests=True)
        async with plain_nursery() as nursery:
            nursery.start_soon(begin)
            async for event in events:
                if event.method == "Fetch.authRequired":
                    tab.network.take(event)
                if event.method != "Fetch.requestPaused":
                    continue
                if _is_last(response := event.decoded()):
                    break
                channel.post("Fetch.continueRequest", requestId=response["requestId"])
            nursery.cancel_scope.cancel()
        try:
            yield channel, response
        finally:
            channel.post("Fetch.failRequest", requestId=response["requestId"], errorReason="Aborted")
        await tab.loading.changed.until(lambda: not tab.loading.leaving)


def _is_last(response: Json) -> bool:
    status = response.get("responseStatusCode")
    return status is not None and not (status in _REDIRECTS and "location" in _headers(response))


def _headers(response: Json) -> dict[str, str]:
    return {header["name"].lower(): header["value"] for header in response.get("responseHeaders", [])}


async def _copy(channel: Channel, stream: str, file: BinaryIO, most_bytes: int) -> bool:
    """Write a stream's first bytes to a file. Returns whether that was all of it."""

    def write(chunk: bytes) -> None:
        room = most_bytes - file.tell()
        file.write(chunk[:room])
        if len(chunk) > room:
            raise _LimitReached

    try:
        with suppress(_LimitReached):
            await read_stream(channel, stream, write)
            return True
    except CapdError as error:
        if error.code != "CDP_ERROR":
            raise
        message = "the connection broke before the whole answer had come"
        raise CapdError("NAVIGATION_FAILED", message, netError="net::ERR_CONNECTION_CLOSED") from None
    return False
