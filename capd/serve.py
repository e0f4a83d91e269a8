"""Puts the daemon together, and runs it until it is told to stop or has nothing to do."""

import logging
import resource
import signal
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import trio

from .browser.process import ChromeProcess
from .common.allocator import return_freed_memory
from .common.scratch import claimed
from .daemon.core import Core, open_core
from .daemon.socket.listener import Listener
from .daemon.socket.server import Server
from .settings.places import Places, home_places
from .web import Dashboard
from .wire import limits
from .wire.errors import CapdError, ungrouped

Reason = Callable[[], Awaitable[object]]

_LAST_REPLY_SECONDS = 0.05
_PLACES_CHECK_SECONDS = 0.5
_REMOVAL_SECONDS = 0.1

_log = logging.getLogger(__name__)


def serve(
    places: Places,
    flags: Mapping[str, Any],
    *,
    idle_seconds: float | None,
    job_folder: Path | None,
    early: ChromeProcess | None,
) -> None:
    """Run the daemon. A job's keeps everything in `job_folder`, and ends when its standard input does."""
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    _allow_enough_descriptors()
    return_freed_memory()
    with ungrouped():
        trio.run(_serve, places, flags, idle_seconds, job_folder, early)


async def _serve(
    places: Places,
    flags: Mapping[str, Any],
    idle_seconds: float | None,
    job_folder: Path | None,
    early: ChromeProcess | None,
) -> None:
    async with AsyncExitStack() as stack:
        signals = stack.enter_context(trio.open_signal_receiver(*_stop_signals()))
        if job_folder:
            own = home_places(stack.enter_context(claimed(job_folder)))
            places = places._replace(socket=own.socket, spool=own.spool, state=own.state)
        core = await stack.enter_async_context(open_core(places, flags, Dashboard))
        core.local.early = early
        listener = stack.enter_context(closing(Listener(places)))
        server = Server(core, listener)
        with suppress(OSError):  # the log may be on a full disk
            print(f"capd is listening at {listener.path}", file=sys.stderr)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(server.serve)
            reasons: list[Reason] = [signals.__anext__, core.shutdown_asked.wait]
            reasons.append(partial(_until_unreachable, core, server, listener))
            if idle_seconds:
                reasons.append(partial(_idle_for, idle_seconds, core, server))
            if job_folder:
                reasons.append(partial(trio.lowlevel.wait_readable, sys.stdin.fileno()))
            await _first_of(reasons)
            server.stop_receiving()
            await core.close_browser()  # while batches can still be told, and followers still listen
            await trio.sleep(_LAST_REPLY_SECONDS)
            nursery.cancel_scope.cancel()


async def _first_of(reasons: list[Reason]) -> None:
    async def end_after(reason: Reason) -> None:
        await reason()
        nursery.cancel_scope.cancel()

    async with trio.open_nursery() as nursery:
        for reason in reasons:
            nursery.start_soon(end_after, reason)


async def _idle_for(seconds: float, core: Core, server: Server) -> None:
    needed_at = trio.current_time()
    while min(trio.current_time() - needed_at, server.seconds_unattended()) < seconds:
        await trio.sleep(min(5, seconds / 10))
        if core.dashboard.viewers or core.recordings.describe() or core.spool.usage().pinned_bytes:
            needed_at = trio.current_time()


async def _until_unreachable(core: Core, server: Server, listener: Listener) -> None:
    """Put back the socket and the state folder when they are removed. Returns if the daemon should stop."""
    while not core.spool.is_abandoned:
        await trio.sleep(_PLACES_CHECK_SECONDS)
        if listener.has_file() and listener.has_link():
            continue
        await trio.sleep(_REMOVAL_SECONDS)  # or an `rm -r` that is under way would fail
        has_a_place = listener.has_file() or core.spool.has_folder()
        if not (has_a_place or server.has_clients or core.recordings.describe()):
            core.spool.abandon()  # all of it was thrown away, and nobody is using it
        elif core.spool.keep_folder():
            try:
                listener.restore()
            except CapdError as error:
                _log.error("stopping, since the socket was removed: %s", error)
                return


def _stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGTERM, signal.SIGINT, *([] if under_nohup else [signal.SIGHUP])]


def _allow_enough_descriptors() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = 8 * limits.CONNECTIONS
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(soft, wanted if hard < 0 else min(wanted, hard)), hard)
        )
