"""Captures a backlog with several tabs, on a daemon of its own."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import psutil
import trio

from ...client.asynchronous import AsyncClient
from ...client.own_daemon import own_daemon
from ...wire import Json, limits
from ...wire.errors import CapdError, ungrouped
from ..store import Store
from . import faults
from .backlog import Backlog, Page
from .blank import is_blank
from .manifest import Line, line_of
from .names import file_names
from .plan import Kind, Pace, Plan, cores, default_tabs
from .schedule import Host, Schedule
from .tab import Capture, Tab

# Nobody flings these tabs. Chrome paints again only after 512 px of scrolling, so that much must be ready.
_PAINT_LESS_AHEAD = (
    "--enable-features=ExpandCompositedCullRect:pixels/600,SmallerInterestArea:size_in_pixels/0"
)
_DEADLINE_TIMEOUTS = 3  # a page's deadline: a timeout to load, one for its steps and one to be captured
_REFUSALS = 3
_LOOK_SECONDS = 1
_STALLED_SECONDS = 2.5
_SPARE_BELOW_PERCENT = 70


class _Again(Exception):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Crew:
    """Files go into `store`, their names behind `prefix`. Only then is their line passed to `on_line`."""

    def __init__(
        self,
        plan: Plan,
        pace: Pace,
        store: Store,
        *,
        staging: Path,
        prefix: str = "",
        on_line: Callable[[Line], object],
        on_browser: Callable[[str], object],
    ) -> None:
        self._plan, self._pace, self._store = plan, pace, store
        self._staging, self._prefix = staging, prefix
        self._on_line, self._on_browser = on_line, on_browser
        self._daemon_lost = False
        self._turn_ended_at = 0.0

    def run(self, backlog: Backlog) -> None:
        schedule = Schedule(backlog.hosts(), self._pace, robots=self._plan.robots)
        most_tabs = limits.SESSIONS // (len(self._plan.devices) + 1)
        tabs = min(self._pace.tabs or default_tabs(), backlog.size, most_tabs)
        self._staging.mkdir(parents=True, exist_ok=True)
        try:
            while True:
                with own_daemon([_PAINT_LESS_AHEAD]) as socket, ungrouped():
                    trio.run(self._work_together, socket, schedule, tabs)
                if not self._daemon_lost:
                    return
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)

    async def _work_together(self, socket: Path, schedule: Schedule, tabs: int) -> None:
        self._daemon_lost = False

        async def work(is_first: bool) -> None:
            async with AsyncClient(socket, start=False) as client:
                tab = Tab(client, self._plan, self._staging)
                if is_first:
                    # Options that the daemon refuses end the job here, before any page gets a line for them.
                    await tab.open(self._plan.devices[0])
                    self._on_browser((await client.status())["chrome"]["version"])
                    nursery.start_soon(hire)
                while not self._daemon_lost and (turn := await schedule.take()):
                    try:
                        await self._take_turn(tab, *turn)
                    finally:
                        schedule.release(turn[0])
                        self._turn_ended_at = trio.current_time()
                hiring.cancel()

        async def hire() -> None:
            with hiring:
                for number in range(1, tabs):
                    if number == cores() + 1 and not self._pace.tabs:
                        await self._until_tabs_are_waiting()
                    nursery.start_soon(work, False)

        hiring = trio.CancelScope()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(work, True)

    async def _until_tabs_are_waiting(self) -> None:
        """One more tab than cores keeps them busy. More help only while pages wait for the network."""
        self._turn_ended_at = trio.current_time()
        psutil.cpu_percent()
        while True:
            await trio.sleep(_LOOK_SECONDS)
            stalled = trio.current_time() - self._turn_ended_at > _STALLED_SECONDS
            if stalled or psutil.cpu_percent() < _SPARE_BELOW_PERCENT:
                return

    async def _take_turn(self, tab: Tab, host: Host, page: Page) -> None:
        began = time.monotonic()
        names = file_names(page.row, self._plan.device_of(page.number), self._plan)
        fields: dict[str, Any]
        if objection := await self._objection(host, page):
            fields = {"status": "error", "code": objection[0], "error": objection[1]}
        else:
            page = page._replace(attempts=page.attempts + 1)
            try:
                fields = await self._attempt(tab, host, page, names)
            except _Again as again:
                await tab.close()
                host.retry(page, again.seconds)
                return
            finally:
                host.pause(host.delay)
        if fields["status"] == "error":
            await trio.to_thread.run_sync(self._remove, names)
        self._on_line(line_of(page, self._plan, ms=round((time.monotonic() - began) * 1000), **fields))

    async def _objection(self, host: Host, page: Page) -> tuple[str, str] | None:
        if host.refusals >= _REFUSALS:
            return "BUSY", f"not loaded: the host keeps asking for a wait of over {faults.LONGEST_WAIT} s"
        url, seconds = page.row.url, self._plan.page.timeout
        if host.robots and (reason := await host.robots.objection(url, page.row.host, seconds)):
            return "ROBOTS", reason
        return None

    async def _attempt(self, tab: Tab, host: Host, page: Page, names: dict[Kind, str]) -> dict[str, Any]:
        may_retry = page.attempts <= self._pace.retries
        deadline = _DEADLINE_TIMEOUTS * self._plan.page.timeout
        opened = False
        try:
            await tab.open(self._plan.device_of(page.number))
            opened = True
            with trio.move_on_after(deadline):
                navigation = await tab.load(page.row.url)
                if self._heed(host, navigation, page.attempts) and may_retry:
                    raise _Again(faults.backoff(page.attempts))
                capture = await tab.capture(navigation, PurePosixPath(names.get("screenshot", "")).suffix)
                return await trio.to_thread.run_sync(self._keep, capture, names)
            raise CapdError("TIMEOUT", f"the page passed its deadline of {deadline:g} s: raise --timeout")
        except CapdError as error:
            if faults.ends_the_job(error) or not (opened or faults.lost_the_browser(error)):
                raise
            self._daemon_lost |= error.code == "DAEMON_UNAVAILABLE"
            if may_retry and faults.is_passing(error, page.attempts):
                raise _Again(faults.backoff(page.attempts)) from None
            await tab.close()  # it may be stuck, or still recording
            return {"status": "error", "code": error.code, "error": error.message[:2000]}

    def _heed(self, host: Host, navigation: Json, attempts: int) -> bool:
        """Slow down if the server says so. Returns whether it may answer better next time."""
        status = navigation.get("httpStatus")
        asked = faults.retry_after(navigation.get("retryAfter")) if status in faults.SLOW_DOWN else None
        if asked and asked > faults.LONGEST_WAIT:
            host.refusals += 1
            message = f"HTTP {status}, with a Retry-After of {asked:.0f} s: use --retry-failed after that"
            raise CapdError("BUSY", message)
        host.refusals = 0
        if status in faults.SLOW_DOWN:
            host.pause(faults.backoff(attempts) if asked is None else asked)
        return status in faults.PASSING_STATUSES

    def _keep(self, capture: Capture, names: dict[Kind, str]) -> dict[str, Any]:
        blank = "screenshot" in names and is_blank(capture.files["screenshot"], capture.pixels)
        for kind, name in names.items():
            try:
                self._store.take(capture.files[kind], self._prefix + name)
            except (IsADirectoryError, NotADirectoryError, FileExistsError):
                raise CapdError(
                    "BAD_REQUEST", f"something else in the folder is in the way of {name}"
                ) from None
        return {
            "status": "success",
            "final_url": capture.url,
            "http_status": capture.http_status,
            "title": capture.title,
            "files": names,
            "sha256": {kind: capture.sha256[kind] for kind in names},
            "partial": capture.partial,
            "blank": blank,
        }

    def _remove(self, names: dict[Kind, str]) -> None:
        """A run that was killed between a page's files and its line has left them."""
        for name in names.values():
            self._store.remove(self._prefix + name)
