"""Captures the pending pages with as many tabs as the machine bears, on daemons of its own."""

import math
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import trio

from ...client.asynchronous import AsyncClient
from ...client.own_daemon import own_daemons
from ...common.waiting import Signal
from ...settings.values import NO_SPARE_RENDERER
from ...wire import limits
from ...wire.errors import ungrouped
from ..protection import DefaultGuard, protecting_flags
from . import machine
from .capturer import Capturer
from .controller import Controller, Tabs
from .manifest import Line
from .pending import Page, PendingPages
from .plan import MOST_TABS, Pace, Plan
from .schedule import Host, Schedule
from .worker import Destination, Worker

# Nobody flings these tabs. Chrome paints again only after 512 px of scrolling, so that much must be ready.
_PAINT_LESS_AHEAD = (
    "--enable-features=ExpandCompositedCullRect:pixels/600,SmallerInterestArea:size_in_pixels/0"
)
# Chrome tells nobody of a deferred request, and sends it as its page ends. Its cookie would reach the next.
_NO_DEFERRED_REQUESTS = "--disable-features=FetchLaterAPI"
_FLAGS = (_PAINT_LESS_AHEAD, _NO_DEFERRED_REQUESTS, NO_SPARE_RENDERER)
_READING_SECONDS = 0.25
_IDLE_SECONDS = 10

Turn = tuple[Host, Page]


class TabPool:
    """A page's line is passed to `on_line` only when its files are at the `destination`.

    `on_tabs` is called several times a second with the number at work, and may stop the work by raising.
    """

    def __init__(
        self,
        plan: Plan,
        pace: Pace,
        destination: Destination,
        *,
        on_line: Callable[[Line], object],
        on_browser: Callable[[str], object],
        on_tabs: Callable[[int], object],
    ) -> None:
        self.plan, self.pace, self.destination = plan, pace, destination
        self.on_line, self.on_browser, self.on_tabs = on_line, on_browser, on_tabs
        self.guard = DefaultGuard()
        self.cores = pace.cores or machine.cores()

    def run(self, pending: PendingPages) -> None:
        schedule = Schedule(pending.hosts(), self.pace, robots=self.plan.robots)
        memory = machine.allowed_bytes(self.cores)
        fitting = min(math.ceil(self.cores / machine.CORES_A_CHROME), max(1, memory // machine.BYTES_A_CORE))
        chromes = min(self.pace.chromes or fitting, self.pace.tabs or pending.size, pending.size)
        most_tabs = chromes * min(MOST_TABS, limits.SESSIONS // (len(self.plan.devices) + 1))
        tabs = min(self.pace.tabs or most_tabs, most_tabs)
        controller = Controller(self.cores, tabs, memory, is_fixed=bool(self.pace.tabs))
        flags = self._flags(pending)
        self.destination.staging.mkdir(parents=True, exist_ok=True)
        try:
            while True:
                with own_daemons(chromes, flags) as daemons, ungrouped():
                    gauge = machine.Gauge(self.cores, [daemon.process.pid for daemon in daemons])
                    shift = _Shift(self, schedule, controller, [daemon.socket for daemon in daemons])
                    trio.run(shift.run, gauge)
                if not shift.lost_a_daemon:
                    return
        finally:
            shutil.rmtree(self.destination.staging, ignore_errors=True)

    def _flags(self, pending: PendingPages) -> list[str]:
        page, shots = self.plan.page, [shot.page for shot in self.plan.shots]
        urls = (f"http://{pages.host}" for pages in pending.hosts() if pages.host)
        guarded = any(shot.public_only for shot in shots) or any(self.guard.guards(url, page) for url in urls)
        protecting = protecting_flags(page, *shots, guarded=guarded, urls_have_logins=pending.have_logins())
        return [*_FLAGS, *protecting]


class _Shift:
    """The work of one set of daemons, which lasts until every page is done or one of them is lost.

    Each tab is a task. A page goes to the tab that was idle last, so those that are not needed time out.
    """

    def __init__(
        self, pool: TabPool, schedule: Schedule, controller: Controller, sockets: list[Path]
    ) -> None:
        self.lost_a_daemon = False
        self._pool, self._schedule, self._controller = pool, schedule, controller
        self._open = Counter(dict.fromkeys(sockets, 0))  # tabs, by daemon
        self._idle: list[trio.MemorySendChannel[Turn]] = []
        self._working: list[Page] = []
        self._changed = Signal()
        self._dealing = trio.CancelScope()

    async def run(self, gauge: machine.Gauge) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_reading, gauge)
            await nursery.start(self._run_first_tab)
            with self._dealing:
                await self._deal(nursery)
            await self._changed.until(lambda: not self._working)
            nursery.cancel_scope.cancel()

    async def _keep_reading(self, gauge: machine.Gauge) -> None:
        while True:
            self._pool.on_tabs(len(self._working))
            await trio.sleep(_READING_SECONDS)
            tabs = Tabs(self._open.total(), len(self._working))
            self._controller.take(gauge.read(tabs.open), tabs)
            if self._idle and self._controller.has_too_many(tabs.open):
                self._idle.pop(0).close()
            self._changed.fire()

    async def _deal(self, nursery: trio.Nursery) -> None:
        while True:
            await self._changed.until(self._has_room)
            if not (turn := await self._schedule.take()):
                return
            await self._make_calm_for(turn)
            self._working.append(turn[1])
            if self._idle:
                self._idle.pop().send_nowait(turn)
            else:
                nursery.start_soon(self._run_new_tab, self._claim_daemon(), turn)

    def _has_room(self) -> bool:
        calm = (page.among for page in self._working if page.among)
        return len(self._working) < min([self._controller.limit, *calm])

    async def _make_calm_for(self, turn: Turn) -> None:
        host, page = turn
        try:
            await self._changed.until(lambda: len(self._working) < (page.among or math.inf))
        except trio.Cancelled:
            host.retry(page, 0)
            self._schedule.release(host)
            raise

    def _claim_daemon(self) -> Path:
        socket = min(self._open, key=self._open.__getitem__)
        self._open[socket] += 1
        return socket

    async def _run_first_tab(self, task_status: trio.TaskStatus[None]) -> None:
        """Options that the daemon refuses end the job here, before any page gets a line for them."""
        socket = self._claim_daemon()
        async with AsyncClient(socket, start=False, front_end="flags") as client:
            capturer = self._capturer(client)
            await capturer.open(self._pool.plan.devices[0])
            self._pool.on_browser((await client.status())["chrome"]["version"] or "")
            task_status.started()
            await self._work(socket, capturer, await self._next_turn())

    async def _run_new_tab(self, socket: Path, turn: Turn) -> None:
        async with AsyncClient(socket, start=False, front_end="flags") as client:
            await self._work(socket, self._capturer(client), turn)

    def _capturer(self, client: AsyncClient) -> Capturer:
        return Capturer(client, self._pool.plan, self._pool.guard, self._pool.destination.staging)

    async def _work(self, socket: Path, capturer: Capturer, turn: Turn | None) -> None:
        pool = self._pool
        worker = Worker(capturer, pool.plan, pool.pace, pool.destination)
        while turn:
            await self._take_turn(worker, *turn)
            if capturer.lost_the_daemon:
                self.lost_a_daemon = True
                self._dealing.cancel()
            turn = None if self._controller.has_too_many(self._open.total()) else await self._next_turn()
        self._open[socket] -= 1
        await capturer.close()

    async def _take_turn(self, worker: Worker, host: Host, page: Page) -> None:
        began, tabs = self._controller.now, len(self._working)

        def calmer() -> int | None:
            return self._controller.calmer_than(max(tabs, len(self._working)), began)

        try:
            if line := await worker.try_page(host, page, calmer):
                self._pool.on_line(line)
            await worker.clear_tab()
        finally:
            self._schedule.release(host)
            self._working.remove(page)
            self._controller.page_ended()
            self._changed.fire()

    async def _next_turn(self) -> Turn | None:
        """Wait as an idle tab. The last one stays, since rows may share its state."""
        send, turns = trio.open_memory_channel[Turn](1)
        self._idle.append(send)
        while True:
            with trio.move_on_after(_IDLE_SECONDS):
                return await anext(turns, None)
            if send in self._idle and self._open.total() > 1:
                self._idle.remove(send)
                return None
