"""One traced load of one page, in a browser context of its own."""

import uuid
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...client.asynchronous import AsyncClient
from ...client.methods import operation
from ...client.page_options import PageOptions
from ...traces.index import TraceIndex
from ...traces.results import Explanation
from ...wire import Json
from ...wire.arrival_notes import redirected
from ...wire.errors import CapdError, is_error_status
from ...wire.notes import Note, dismissals, no_request_matched, notes_of
from ...wire.operations.jobs import ENDLESS_KINDS
from ...wire.replies import only_result
from ...wire.url_globs import is_live, matches_url
from .conditions import Conditions
from .filmstrip import filmstrip
from .metrics import METRICS, Parts, Values, rounded
from .records import UNSETTLED, Details, Frame, Request, Step
from .timeline import CATEGORIES, END_OF_STEPS, Timeline, step_marker

_PRIMING_SETTLE_SECONDS = 1
_TRACE_BUFFER_MIB = 256
_SAVE_TRACE_MS = 300_000


class Measured(Struct, kw_only=True):
    """The fields of a `Run` that only a good one has, and its details."""

    metrics: Values
    parts: Parts
    steps: list[Step]
    findings: Explanation
    notes: list[Note]
    quiet: bool
    final_url: str
    details: Details


class _Document(Struct, rename="camel"):
    """The result of `job.quiet`."""

    quiet: bool
    ms: float
    url: str
    loader_id: str
    http_status: int | None = None
    unreachable_url: str | None = None


async def measure(socket: Path, url: str, conditions: Conditions, trace: Path) -> Measured:
    """Load a page and run its steps. Raises CapdError if that fails, but keeps the trace even then."""
    page = conditions.page
    async with _session(socket, page) as client:
        if conditions.cache == "warm":
            await _prime_cache(client, url, conditions)
        await client.run([conditions.throttling(), operation("job.waterfall.start")])
        async with client.trace(
            trace,
            categories=CATEGORIES,
            screenshots=True,
            buffer_mib=_TRACE_BUFFER_MIB,
            timeout_ms=_SAVE_TRACE_MS,
        ) as saved:
            outcomes = (await client.run([page.navigation(url), *replace(page, steps=()).after_load()]))[
                "results"
            ]
            loaded = ended = await _until_quiet(client, page, conditions.settle)
            _refuse_error_page(loaded)
            if page.steps:  # only now, because Chrome stops looking for the largest paint at any input
                outcomes += (await client.run(_marked(replace(page, js=None).acting())))["results"]
                ended = await _until_quiet(client, page, conditions.settle)
            waterfall = only_result(await client.run([operation("job.waterfall.stop")]))
    hops = waterfall["requests"]
    if saved["dataLoss"]:
        raise CapdError("CAPTURE_FAILED", "Chrome's trace buffer filled up (dataLoss)", dataLoss=True)

    index = _read(trace)
    document: Json = next((hop for hop in reversed(hops) if hop["id"] == loaded.loader_id), {})
    timeline = Timeline(index, loaded.loader_id, loaded.ms, document.get("response"))
    found = timeline.explanation
    blocking = {request.url for request in found.blocking or ()}
    requests = [_request(hop | {"blocking": hop["url"] in blocking}, timeline.origin) for hop in hops]
    values = timeline.metrics() | {"requests": len(requests), "bytes": sum(r.bytes for r in requests)}
    shots = [Frame(round(shot.time - timeline.origin, 1), shot.jpeg) for shot in index.screenshots]
    ends = (hop["end"] for hop in hops if hop["end"] and hop["kind"] not in ENDLESS_KINDS)
    quiet = loaded.quiet and ended.quiet
    results = [outcome.get("result", {}) for outcome in outcomes]
    return Measured(
        metrics=rounded({name: values[name] for name in METRICS}),
        parts=timeline.parts() | _parts_by_kind(requests),
        steps=timeline.steps(conditions.step_labels, ends),
        findings=found.shortened(),
        notes=[
            *redirected(url, document.get("url", loaded.url), loaded.url),
            *(note for note in notes_of(results[0]) if note.code == "WALL"),
            *dismissals(results),
            *([] if quiet else [UNSETTLED]),
            *notes_of(waterfall),
            *_idle_globs(page, [hop["url"] for hop in hops]),
        ],
        quiet=quiet,
        final_url=loaded.url,
        details=Details(requests, filmstrip([shot for shot in shots if shot.time > 0]), found.tasks or []),
    )


async def warm_up(socket: Path, url: str, page: PageOptions) -> None:
    """Let the server, the resolver and Chrome itself do what they do only the first time."""
    async with _session(socket, page) as client:
        await client.run([page.navigation(url)])


@asynccontextmanager
async def _session(socket: Path, page: PageOptions) -> AsyncIterator[AsyncClient]:
    async with AsyncClient(
        socket, session=f"perf-{uuid.uuid4().hex[:8]}", start=False, front_end="flags"
    ) as client:
        try:
            # With any `network`, an archive's answers have their first size, and the warm-up packs them.
            await client.run([page.opening(ephemeral=True, network="none" if page.archive else page.network)])
            yield client
        finally:
            # Leaving would close it too, but perhaps only once the next run is under way.
            with suppress(CapdError):
                await client.session_close()


async def _until_quiet(client: AsyncClient, page: PageOptions, seconds: float) -> _Document:
    reply = await client.run([page.timed("job.quiet", ms=seconds * 1000)])
    return msgspec.convert(only_result(reply), _Document)


async def _prime_cache(client: AsyncClient, url: str, conditions: Conditions) -> None:
    """Load the page without its steps, which might leave it in a state that they cannot start from."""
    page = conditions.page
    await client.run([page.navigation(url)])
    await _until_quiet(client, page, min(conditions.settle, _PRIMING_SETTLE_SECONDS))
    await client.run([page.timed("navigate", url="about:blank", wait_until="load")])


def _marked(steps: list[Json]) -> list[Json]:
    """Add markers to the trace. The browser's own process writes them, so they wait for no page."""

    def marker(name: str) -> Json:
        parameters = {"syncId": name}
        return operation(
            "command", method="Tracing.recordClockSyncMarker", params=parameters, references=False
        )

    marked: list[Json] = []
    for step in steps:
        marked += [marker(step_marker(step["label"])), step] if step.get("label") else [step]
    return [*marked, marker(END_OF_STEPS)] if len(marked) > len(steps) else marked


def _refuse_error_page(loaded: _Document) -> None:
    """Fail the run for an error page, which loads quickly and would pass for an improvement."""
    if loaded.unreachable_url:
        message = f"the page went on to {loaded.unreachable_url}, which did not load"
        raise CapdError("NAVIGATION_FAILED", message)
    if is_error_status(loaded.http_status):
        raise CapdError("NAVIGATION_FAILED", f"{loaded.url} answered with HTTP {loaded.http_status}")


def _idle_globs(page: PageOptions, urls: list[str]) -> list[Note]:
    """A typo in a glob would pass for a script that costs nothing."""
    options = [
        ("--block", page.block or [], matches_url),
        ("--live", page.live or [], is_live),
    ]
    idle = [
        (name, glob)
        for name, globs, matches in options
        for glob in globs
        if not any(matches([glob], url) for url in urls)
    ]
    return no_request_matched(idle)


def _read(trace: Path) -> TraceIndex:
    try:
        return TraceIndex.read(trace, screenshots=True)
    except CapdError as error:
        raise CapdError("CAPTURE_FAILED", error.message) from None


def _request(hop: Json, origin: float) -> Request:
    times = {name: round(hop[name] - origin, 1) for name in ("start", "response", "end") if hop.get(name)}
    return msgspec.convert(hop | times, Request)


def _parts_by_kind(requests: list[Request]) -> Parts:
    sizes: Counter[str] = Counter()
    for request in requests:
        sizes[request.kind] += request.bytes
    return {"requests": dict(Counter(request.kind for request in requests)), "bytes": dict(sizes)}
