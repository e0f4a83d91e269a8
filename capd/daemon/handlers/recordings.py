"""Handlers that start and stop recordings."""

from collections.abc import Awaitable, Callable
from functools import partial

from ...capture.artifacts import Artifacts
from ...capture.control import Control
from ...capture.network import har
from ...capture.network.exchange_file import exchange_file
from ...capture.trace.recording import record_trace
from ...capture.video.recording import record_video
from ...capture.video.screencast import record_screencast
from ...common.waiting import plain_nursery
from ...page.network.bodies import Body
from ...page.network.exchanges import Exchange
from ...page.tabs.tab import Tab
from ...secrets.redaction import Redactor
from ...spool import Gap
from ...wire import Json
from ...wire.operations import Operation
from ...wire.operations.recordings import (
    ExportHar,
    SaveRewind,
    StartHar,
    StartScreencast,
    StartTrace,
    StartVideo,
    StopHar,
    StopScreencast,
    StopTrace,
    StopVideo,
)
from ..events import spool_reading
from .context import Context, Op, handles


def handle_recording(
    start: type[Op], stop: type[Operation], record: Callable[[Tab, Op, Artifacts, Control], Awaitable[Json]]
) -> None:
    kind = start.kind().removesuffix(".start")

    @handles(start)
    async def start_recording(context: Context, operation: Op) -> object:
        async with context.tab() as tab:
            recording = partial(record, tab, operation, context.core.artifacts)
            return await context.core.recordings.start(context.session, kind, context.caller, recording)

    @handles(stop)
    async def stop_recording(context: Context, _: Operation) -> object:
        return await context.core.recordings.stop(context.session, kind)


handle_recording(StartScreencast, StopScreencast, record_screencast)
handle_recording(StartVideo, StopVideo, record_video)
handle_recording(StartTrace, StopTrace, record_trace)
handle_recording(StartHar, StopHar, har.record_har)


@handles(ExportHar)
async def export_har(context: Context, operation: ExportHar) -> object:
    spool, artifacts, secrets = context.core.spool, context.core.artifacts, context.core.sessions.secrets
    after = spool.position(operation.replay_from)
    gaps: list[Gap] = []

    async def read_body(exchange: Exchange) -> Body | None:
        if exchange.wall_time < secrets.known_since and not operation.secrets:
            # Whatever was typed then is not known, and may be in it under any name.
            exchange.request.pop("postData", None)
            exchange.request.pop("postDataEntries", None)
        return await har.read_kept_body(context.core.sessions.last_tab(exchange.session or ""), exchange)

    with (
        artifacts.creating(operation.path, "requests", ".har", secret=True) as artifact,
        exchange_file() as stored,
    ):
        log = har.Har(stored, read_body)

        def take(entry: bytes | Gap) -> None:
            if isinstance(entry, Gap):
                gaps.append(entry)
            else:
                log.take(spool_reading.decode_event(entry))

        async with plain_nursery() as nursery:
            nursery.start_soon(log.bodies.run)
            wanted = spool_reading.Filter(har.METHODS, operation.session)
            last = await spool_reading.scan(spool, after, wanted, take)
            nursery.cancel_scope.cancel()
        await log.finish()
        warning = "Incomplete: the spool had discarded some of the events." if gaps else ""
        redactor = Redactor(secrets.of_all(stored.sessions), keep_secrets=operation.secrets)
        await log.save(artifact.draft, redactor, warning)
    account = {"gaps": gaps, "lost": bool(gaps), "next": spool.cursor(last)}
    return {"id": artifact.id, "path": str(artifact.path), "entries": len(stored), **account}


@handles(SaveRewind)
async def save_rewind(context: Context, operation: SaveRewind) -> object:
    return await context.core.save_rewind(context.session, operation)
