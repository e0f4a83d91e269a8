"""Captures the pending pages with several tabs, on a daemon of its own."""

import shutil
from collections.abc import Callable
from pathlib import Path

import psutil
import trio

from ...client.asynchronous import AsyncClient
from ...client.own_daemon import own_daemon
from ...settings.values import NO_SPARE_RENDERER
from ...wire import limits
from ...wire.errors import ungrouped
from ..protection import DefaultGuard, protecting_flags
from .capturer import Capturer
from .manifest import Line
from .pending import PendingPages
from .plan import Pace, Plan, cores, default_tabs
from .schedule import Schedule
from .worker import Destination, Worker

# Nobody flings these tabs. Chrome paints again only after 512 px of scrolling, so that much must be ready.
_PAINT_LESS_AHEAD = (
    "--enable-features=ExpandCompositedCullRect:pixels/600,SmallerInterestArea:size_in_pixels/0"
)
# Chrome tells nobody of a deferred request, and sends it as its page ends. Its cookie would reach the next.
_NO_DEFERRED_REQUESTS = "--disable-features=FetchLaterAPI"
_FLAGS = (_PAINT_LESS_AHEAD, _NO_DEFERRED_REQUESTS, NO_SPARE_RENDERER)
_CHECK_SECONDS = 0.25
_LOOK_SECONDS = 1
_STALLED_SECONDS = 2.5
_SPARE_BELOW_PERCENT = 70


class TabPool:
    """A page's line is passed to `on_line` only when its files are at the `destination`.

    `check` is called several times a second, and may stop the work by raising.
    """

    def __init__(
        self,
        plan: Plan,
        pace: Pace,
        destination: Destination,
        *,
        on_line: Callable[[Line], object],
        on_browser: Callable[[str], object],
        check: Callable[[], object] = lambda: None,
    ) -> None:
        self._plan, self._pace, self._destination = plan, pace, destination
        self._on_line, self._on_browser, self._check = on_line, on_browser, check
        self._guard = DefaultGuard()
        self._daemon_lost = False
        self._page_ended_at = 0.0

    def run(self, pending: PendingPages) -> None:
        schedule = Schedule(pending.hosts(), self._pace, robots=self._plan.robots)
        most_tabs = limits.SESSIONS // (len(self._plan.devices) + 1)
        tabs = min(self._pace.tabs or default_tabs(), pending.size, most_tabs)
        page, shots = self._plan.page, [shot.page for shot in self._plan.shots]
        urls = (f"http://{pages.host}" for pages in pending.hosts() if pages.host)
        guarded = any(shot.public_only for shot in shots) or any(
            self._guard.guards(url, page) for url in urls
        )
        flags = protecting_flags(page, *shots, guarded=guarded, urls_have_logins=pending.have_logins())
        self._destination.staging.mkdir(parents=True, exist_ok=True)
        try:
            while True:
                with own_daemon([*_FLAGS, *flags]) as socket, ungrouped():
                    trio.run(self._run_checked, socket, schedule, tabs)
                if not self._daemon_lost:
                    return
        finally:
            shutil.rmtree(self._destination.staging, ignore_errors=True)

    async def _run_checked(self, socket: Path, schedule: Schedule, tabs: int) -> None:
        async def keep_checking() -> None:
            while True:
                self._check()
                await trio.sleep(_CHECK_SECONDS)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(keep_checking)
            await self._run_tabs(socket, schedule, tabs)
            nursery.cancel_scope.cancel()

    async def _run_tabs(self, socket: Path, schedule: Schedule, tabs: int) -> None:
        self._daemon_lost = False

        async def run_tab(is_first: bool) -> None:
            async with AsyncClient(socket, start=False, front_end="flags") as client:
                capturer = Capturer(client, self._plan, self._guard, self._destination.staging)
                if is_first:
                    # Options that the daemon refuses end the job here, before any page gets a line for them.
                    await capturer.open(self._plan.devices[0])
                    self._on_browser((await client.status())["chrome"]["version"] or "")
                    nursery.start_soon(add_tabs)
                await self._work(capturer, schedule)
                adding.cancel()

        async def add_tabs() -> None:
            with adding:
                for number in range(1, tabs):
                    if number == cores() + 1 and not self._pace.tabs:
                        await self._until_tabs_are_waiting()
                    nursery.start_soon(run_tab, False)

        adding = trio.CancelScope()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(run_tab, True)

    async def _work(self, capturer: Capturer, schedule: Schedule) -> None:
        worker = Worker(capturer, self._plan, self._pace, self._destination)
        while not self._daemon_lost and (turn := await schedule.take()):
            host, page = turn
            try:
                if line := await worker.try_page(host, page):
                    self._on_line(line)
                await worker.clear_tab()
            finally:
                schedule.release(host)
                self._page_ended_at = trio.current_time()
            self._daemon_lost |= capturer.lost_the_daemon

    async def _until_tabs_are_waiting(self) -> None:
        """Wait until more tabs would help. One more than cores keeps those busy, unless hosts are slow."""
        self._page_ended_at = trio.current_time()
        psutil.cpu_percent()
        while True:
            await trio.sleep(_LOOK_SECONDS)
            stalled = trio.current_time() - self._page_ended_at > _STALLED_SECONDS
            if stalled or psutil.cpu_percent() < _SPARE_BELOW_PERCENT:
                return
