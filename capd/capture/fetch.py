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

from ..browser.connection import Channel, Message
from ..browser.streams import read_stream
from ..common.waiting import plain_nursery
from ..page.navigation import navigate
from ..page.tab import Tab
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.operations.jobs import Fetch
from ..wire.operations.page import Navigate
from .artifacts import Artifacts

_REDIRECTS = (301, 302, 303, 307, 308)


class _LimitReached(Exception):
    pass


async def fetch(tab: Tab, operation: Fetch, artifacts: Artifacts) -> Json:
    with artifacts.creating(operation.path, "download", "") as artifact, artifact.draft.open("w+b") as file:
        async with _response(tab, operation) as (channel, response):
            body = await channel.call("Fetch.takeResponseBodyAsStream", requestId=response["requestId"])
            cut = not await _copy(channel, body["stream"], file, operation.most_bytes)
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    headers = _headers(response)
    return {
        "url": response["request"]["url"],
        "httpStatus": response["responseStatusCode"],
        "contentType": headers.get("content-type", "").partition(";")[0].strip().lower(),
        "retryAfter": headers.get("retry-after"),
        "sha256": digest,
        "cut": cut,
    }


@asynccontextmanager
async def _response(tab: Tab, operation: Fetch) -> AsyncIterator[tuple[Channel, Json]]:
    """Yield the last response of a navigation, paused. One that gets none fails as any navigation does."""
    send, events = trio.open_memory_channel[Message](math.inf)
    navigation = Navigate(url=operation.url, wait_until="commit", timeout_ms=operation.timeout_ms)

    async def begin() -> None:
        await navigate(tab, navigation)
        raise CapdError("NAVIGATION_FAILED", f"{operation.url[:500]} did not come from the network")

    channel = await tab.side_channel()
    try:
        channel.listeners.add(send.send_nowait)
        await channel.call(
            "Fetch.enable", patterns=[{"requestStage": "Response", "resourceType": "Document"}]
        )
        async with plain_nursery() as nursery:
            nursery.start_soon(begin)
            async for event in events:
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
    finally:
        tab.detach(channel)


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
