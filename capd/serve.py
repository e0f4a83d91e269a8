"""Puts the daemon together, and runs it until it is told to stop or has nothing to do."""

import logging
import resource
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

import trio

from .browser.scratch import claimed
from .daemon.core import Core, open_core
from .daemon.server import Server, listening
from .settings.places import Places, home_places
from .wire import limits

_LAST_REPLY_SECONDS = 0.05


def serve(
    places: Places, flags: Mapping[str, Any], *, idle_seconds: float | None, job_folder: Path | None
) -> None:
    """A job's daemon keeps everything in `job_folder`, and ends when its standard input does."""
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    _allow_enough_descriptors()
    try:
        trio.run(_serve, places, flags, idle_seconds, job_folder)
    except BaseExceptionGroup as group:
        error: BaseException = group
        while isinstance(error, BaseExceptionGroup) and len(error.exceptions) == 1:
            error = error.exceptions[0]
        raise error from None


async def _serve(
    places: Places, flags: Mapping[str, Any], idle_seconds: float | None, job_folder: Path | None
) -> None:
    async with AsyncExitStack() as stack:
        signals = stack.enter_context(trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP))
        if job_folder:
            own = home_places(stack.enter_context(claimed(job_folder)))
            places = places._replace(socket=own.socket, spool=own.spool, state=own.state)
        core = await stack.enter_async_context(open_core(places, flags))
        listener = stack.enter_context(listening(places.socket))
        print(f"capd is listening at {places.socket}", file=sys.stderr)
        server = Server(core)
        async with trio.open_nursery() as nursery:

            async def stop_after(reason: Callable[..., Awaitable[object]], *arguments: object) -> None:
                await reason(*arguments)
                await trio.sleep(_LAST_REPLY_SECONDS)
                nursery.cancel_scope.cancel()

            nursery.start_soon(server.serve, listener)
            nursery.start_soon(stop_after, signals.__anext__)
            nursery.start_soon(stop_after, core.shutdown_asked.wait)
            if idle_seconds:
                nursery.start_soon(stop_after, _idle_for, idle_seconds, core, server)
            if job_folder:
                nursery.start_soon(stop_after, trio.lowlevel.wait_readable, sys.stdin.fileno())


async def _idle_for(seconds: float, core: Core, server: Server) -> None:
    since = trio.current_time()
    while trio.current_time() - since < seconds:
        await trio.sleep(min(1, seconds / 10))
        if server.connections or core.recordings.describe() or core.spool.usage().pinned_bytes:
            since = trio.current_time()


def _allow_enough_descriptors() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 8 * limits.CONNECTIONS
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard)
        )
