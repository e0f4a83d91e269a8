"""Deals the pending pages out to tabs, as many at once as the controller allows."""

import math
from collections import Counter
from pathlib import Path

import trio

from ...client.asynchronous import AsyncClient
from ...client.own_daemon import OwnDaemon
from ...common.waiting import Signal
from ...wire.errors import ungrouped
from . import machine
from .capturer import Capturer
from .controller import Controller, Tabs
from .pending import Page
from .pool import TabPool
from .schedule import Host, Schedule
from .worker import Worker

_READING_SECONDS = 0.25
_IDLE_SECONDS = 10

Turn = tuple[Host, Page]
IdleTab = trio.MemorySendChannel[Turn]


class Shift:
    """The work of one set of daemons, which lasts until every page is done or one of them is lost.

    Each tab is a task. A page goes to an idle tab that comes from its host, and so has that host's files
    cached. Failing that, it goes to the tab that was idle last, so those that are not needed time out.
    """

    def __init__(
        self, pool: TabPool, schedule: Schedule, controller: Controller, daemons: list[OwnDaemon]
    ) -> None:
        self._pool, self._schedule, self._controller = pool, schedule, controller
        self._open = Counter({daemon.socket: 0 for daemon in daemons})  # tabs
        self._gauge = machine.Gauge(pool.cores, [daemon.process.pid for daemon in daemons])
        self._idle: dict[IdleTab, Host | None] = {}  # with the host of its last page
        self._working: list[Page] = []
        self._changed = Signal()
        self._dealing = trio.CancelScope()

    def run(self) -> bool:
        """Return whether every page is done."""
        with ungrouped():
            trio.run(self._run)
        return not self._dealing.cancel_called

    async def _run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_reading)
            await nursery.start(self._run_first_tab)
            with self._dealing:
                await self._deal(nursery)
            await self._changed.until(lambda: not self._working)
            nursery.cancel_scope.cancel()

    async def _keep_reading(self) -> None:
        while True:
            self._pool.on_tabs(len(self._working))
            await trio.sleep(_READING_SECONDS)
            tabs = Tabs(self._open.total(), len(self._working))
            self._controller.take(self._gauge.read(tabs.open), tabs)
            if self._idle and self._controller.has_too_many(tabs.open):
                self._wake(next(iter(self._idle))).close()
            self._changed.fire()

    async def _deal(self, nursery: trio.Nursery) -> None:
        while True:
            await self._changed.until(self._has_room)
            if not (turn := await self._schedule.take()):
                return
            await self._make_calm_for(turn)
            self._working.append(turn[1])
            if self._idle:
                self._wake(self._idle_tab_for(turn[0])).send_nowait(turn)
            else:
                nursery.start_soon(self._run_new_tab, self._claim_daemon(), turn)

    def _idle_tab_for(self, host: Host) -> IdleTab:
        return max(reversed(self._idle), key=lambda tab: self._idle[tab] is host)

    def _wake(self, tab: IdleTab) -> IdleTab:
        del self._idle[tab]
        return tab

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
                self._dealing.cancel()
            is_needed = not self._controller.has_too_many(self._open.total())
            turn = await self._next_turn(turn[0]) if is_needed else None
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

    async def _next_turn(self, last_host: Host | None = None) -> Turn | None:
        """Wait as an idle tab. The last one stays, since rows may share its state."""
        send, turns = trio.open_memory_channel[Turn](1)
        self._idle[send] = last_host
        while True:
            with trio.move_on_after(_IDLE_SECONDS):
                return await anext(turns, None)
            if send in self._idle and self._open.total() > 1:
                del self._idle[send]
                return None
