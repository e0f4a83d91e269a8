"""Handlers with which `capd perf` watches a load."""

from functools import partial

from ...capture.waterfall import record_waterfall
from ...page.quiet import wait_until_quiet
from ...wire.operations.jobs import Quiet, StartWaterfall, StopWaterfall
from .context import Context, handles


@handles(Quiet)
async def quiet(context: Context, operation: Quiet) -> object:
    async with context.tab() as tab:
        return await wait_until_quiet(tab, operation)


@handles(StartWaterfall)
async def start_waterfall(context: Context, _: StartWaterfall) -> object:
    async with context.tab() as tab:
        recording = partial(record_waterfall, tab)
        return await context.core.recordings.start(context.session, "waterfall", context.caller, recording)


@handles(StopWaterfall)
async def stop_waterfall(context: Context, _: StopWaterfall) -> object:
    return await context.core.recordings.stop(context.session, "waterfall")
