"""Handlers that start and stop recordings."""

from collections.abc import Awaitable, Callable
from functools import partial

from ...capture.artifacts import Artifacts
from ...capture.control import Control
from ...capture.network import har
from ...capture.screencast import record_screencast
from ...capture.trace import record_trace
from ...capture.video import record_video
from ...page.bodies import Body, keeps_bodies
from ...page.exchanges import Exchange
from ...page.tab import Tab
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
from .. import spool_reading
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
    spool, artifacts = context.core.spool, context.core.artifacts
    after = spool.position(operation.replay_from)
    gaps: list[Gap] = []

    async def read_body(exchange: Exchange) -> Body | None:
        tab = context.core.sessions.last_tab(exchange.session or "")
        return await tab.group.body(exchange) if tab and keeps_bodies(tab.options) else None

    with (
        artifacts.creating(operation.path, "requests", ".har", secret=True) as artifact,
        har.open_har(read_body) as log,
    ):

        def take(entry: bytes | Gap) -> None:
            if isinstance(entry, Gap):
                gaps.append(entry)
            else:
                log.take(spool_reading.decode_event(entry))

        last = await spool_reading.scan(
            spool, after, spool_reading.Filter(har.METHODS, operation.session), take
        )
        warning = "Incomplete: the spool had discarded some of the events." if gaps else ""
        entries = await log.save(artifact.draft, warning)
    account = {"gaps": gaps, "lost": bool(gaps), "next": spool.cursor(last)}
    return {"id": artifact.id, "path": str(artifact.path), "entries": entries, **account}


@handles(SaveRewind)
async def save_rewind(context: Context, operation: SaveRewind) -> object:
    return await context.core.save_rewind(context.session, operation)
