"""One traced load of one page, in a browser context of its own."""

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...client.asynchronous import AsyncClient
from ...wire import Json
from ...wire.errors import CapdError
from .conditions import Conditions
from .metrics import METRICS, Values
from .quiet import Settled, Watch
from .records import Details
from .throttle import throttled
from .timeline import CATEGORIES, Timeline, read_events
from .traffic import Traffic

_PRIMING_SETTLE_SECONDS = 1
_TRACE_BUFFER_MIB = 256
_SAVE_TRACE_MS = 300_000


class Measured(Struct):
    metrics: Values
    details: Details
    final_url: str
    quiet: bool


async def measure(socket: Path, url: str, conditions: Conditions, trace: Path) -> Measured:
    """Raises CapdError if the run fails. The trace is kept even then, where there is one."""
    page = conditions.page
    async with _tab(socket, conditions) as (client, tab):
        if conditions.cache == "warm":
            await _prime(client, tab, url, conditions)
        recording = client.trace(
            trace,
            categories=CATEGORIES,
            screenshots=True,
            buffer_mib=_TRACE_BUFFER_MIB,
            timeout_ms=_SAVE_TRACE_MS,
        )
        async with throttled(socket, tab, conditions), recording as saved:
            watch = await _watch(client, tab, conditions)
            await client.run([page.navigation(url), *replace(page, steps=()).after_load()])
            loaded = ended = await watch.until_quiet(conditions.settle)
            _check_document(loaded, watch.traffic)
            if page.steps:  # only now, because Chrome stops looking for the largest paint at any input
                await client.run(replace(page, js=None).acting())
                ended = await watch.until_quiet(conditions.settle)
    if saved["dataLoss"]:
        raise CapdError("CAPTURE_FAILED", "Chrome's trace buffer filled up (dataLoss)", dataLoss=True)
    metrics, details = _read(trace, loaded, watch.traffic)
    return Measured(metrics, details, loaded.frame["url"], loaded.quiet and ended.quiet)


async def warm_up(socket: Path, url: str, conditions: Conditions) -> None:
    """Let the server, the resolver and Chrome itself do what they do only the first time."""
    async with _tab(socket, conditions) as (client, _):
        await client.run([conditions.page.navigation(url)])


@asynccontextmanager
async def _tab(socket: Path, conditions: Conditions) -> AsyncIterator[tuple[AsyncClient, Json]]:
    async with AsyncClient(socket, session=f"perf-{uuid.uuid4().hex[:8]}", start=False) as client:
        try:
            reply = await client.run([conditions.page.opening(ephemeral=True)])
            yield client, reply["results"][0]["result"]
        finally:
            # Leaving would close it too, but perhaps only once the next run is under way.
            with suppress(CapdError):
                await client.session_close()


async def _watch(client: AsyncClient, tab: Json, conditions: Conditions) -> Watch:
    now = (await client.run([{"kind": "wait", "ms": 0}]))["cursor"]
    return Watch(client, tab, now, conditions.page.timeout)


async def _prime(client: AsyncClient, tab: Json, url: str, conditions: Conditions) -> None:
    """Without the steps, which might leave the page in a state that they cannot start from."""
    watch = await _watch(client, tab, conditions)
    await client.run([conditions.page.navigation(url)])
    await watch.until_quiet(min(conditions.settle, _PRIMING_SETTLE_SECONDS))
    await client.run([conditions.page.timed("navigate", url="about:blank")])


def _check_document(loaded: Settled, traffic: Traffic) -> None:
    """An error page loads quickly, and would pass for an improvement."""
    if unreachable := loaded.frame.get("unreachableUrl"):
        raise CapdError("NAVIGATION_FAILED", f"the page went on to {unreachable}, which did not load")
    document = traffic.document(loaded.frame["loaderId"])
    if document and (document.http_status or 0) >= 400:
        raise CapdError("NAVIGATION_FAILED", f"{document.url} answered with HTTP {document.http_status}")


def _read(trace: Path, loaded: Settled, traffic: Traffic) -> tuple[Values, Details]:
    try:
        timeline = Timeline(read_events(trace), loaded.frame["loaderId"], traffic.frames)
        values, filmstrip = timeline.metrics(loaded.at), timeline.filmstrip()
    except msgspec.DecodeError as error:
        raise CapdError("CAPTURE_FAILED", f"cannot read the trace: {error}") from None
    document, requests = traffic.document(loaded.frame["loaderId"]), traffic.requests(timeline.origin)
    values |= {
        "ttfb": document.response - timeline.origin if document and document.response else None,
        "requests": len(requests),
        "bytes": sum(request.bytes for request in requests),
    }
    rounded = {
        name: None if (value := values[name]) is None else round(value, 1 if metric.unit == "ms" else 5)
        for name, metric in METRICS.items()
    }
    return rounded, Details(requests, filmstrip)
