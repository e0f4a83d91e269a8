"""Hands pages to tabs, as fast as each host may be asked. A host that must wait holds no tab."""

import heapq
import math
import time
from collections.abc import Iterator

import trio

from .pending import HostPages, Page
from .plan import Pace
from .robots import Robots

_OPEN_HOSTS = 2000  # the rest stay on disk until one of these is finished


class Host:
    def __init__(self, pages: HostPages, pace: Pace, *, robots: bool) -> None:
        self.robots = Robots(pages.host, pace.retries) if robots and pages.host else None
        self.loading = 0
        self.refusals = 0  # answers in a row that asked for a longer wait than the job will make
        self._pages, self._pace = pages, pace
        self._limit = pace.limit(pages.host) or math.inf
        self._resume_at = 0.0
        self._retries: list[tuple[float, int, Page]] = []

    @property
    def delay(self) -> float:
        return max(self._pace.delay, self.robots.crawl_delay if self.robots else 0)

    @property
    def finished(self) -> bool:
        return not (self._pages or self._retries or self.loading)

    def due(self) -> float:
        """When its next page may start. Infinite until one that is loading has ended, or if none is left."""
        one_at_a_time = self.delay or (self.robots and not self.robots.known)
        if self.loading >= (1 if one_at_a_time else self._limit):
            return math.inf
        if self._pages:
            return self._resume_at
        return max(self._resume_at, self._retries[0][0]) if self._retries else math.inf

    def take(self) -> Page:
        self.loading += 1
        if self._retries and (not self._pages or self._retries[0][0] <= time.monotonic()):
            return heapq.heappop(self._retries)[2]
        return self._pages.take()

    def pause(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def retry(self, page: Page, seconds: float) -> None:
        heapq.heappush(self._retries, (time.monotonic() + seconds, page.number, page))


class Schedule:
    def __init__(self, hosts: Iterator[HostPages], pace: Pace, *, robots: bool) -> None:
        self._unopened = (Host(pages, pace, robots=robots) for pages in hosts)
        self._open: list[Host] = []
        self._changed = trio.Event()

    async def take(self) -> tuple[Host, Page] | None:
        """The next page, to `release` when it has ended. None when every page has."""
        await trio.lowlevel.checkpoint()
        while not (host := self._choose()):
            if not self._open:
                return None
            with trio.move_on_after(max(0, min(map(Host.due, self._open)) - time.monotonic())):
                await self._changed.wait()
        return host, host.take()

    def release(self, host: Host) -> None:
        host.loading -= 1
        if host.finished:
            self._open.remove(host)
        self._changed.set()
        self._changed = trio.Event()

    def _choose(self) -> Host | None:
        """A host gets a second tab only if no other host could use it, so a slow one cannot take them all."""
        now = time.monotonic()
        ready = (host for host in self._open if host.due() <= now)
        best = min(ready, key=lambda host: host.loading, default=None)
        if (best is None or best.loading) and len(self._open) < _OPEN_HOSTS:
            if new := next(self._unopened, None):
                self._open.append(new)
            return new or best
        return best
