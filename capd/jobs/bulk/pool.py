"""Captures the pending pages with as many tabs as the machine bears, on daemons of its own."""

import math
import shutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from ...client.own_daemon import own_daemons
from ...settings.values import NO_SPARE_RENDERER
from ...wire import limits
from ..protection import DefaultGuard, protecting_flags
from ..store import Store
from . import machine
from .controller import Controller
from .manifest import Line
from .pending import PendingPages
from .plan import MOST_TABS, Pace, Plan

# Nobody flings these tabs. Chrome paints again only after 512 px of scrolling, so that much must be ready.
_PAINT_LESS_AHEAD = (
    "--enable-features=ExpandCompositedCullRect:pixels/600,SmallerInterestArea:size_in_pixels/0"
)
# Chrome tells nobody of a deferred request, and sends it as its page ends. Its cookie would reach the next.
_NO_DEFERRED_REQUESTS = "--disable-features=FetchLaterAPI"
_FLAGS = (_PAINT_LESS_AHEAD, _NO_DEFERRED_REQUESTS, NO_SPARE_RENDERER)


class Destination(NamedTuple):
    """Files are made in `staging`, and then moved into `store`, with their names behind `prefix`."""

    store: Store
    staging: Path
    prefix: str = ""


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
        memory = machine.allowed_bytes(self.cores)
        fitting = min(math.ceil(self.cores / machine.CORES_A_CHROME), max(1, memory // machine.BYTES_A_CORE))
        chromes = min(self.pace.chromes or fitting, self.pace.tabs or pending.size, pending.size)
        most_tabs = chromes * min(MOST_TABS, limits.SESSIONS // (len(self.plan.devices) + 1))
        tabs = min(self.pace.tabs or most_tabs, most_tabs)
        controller = Controller(self.cores, tabs, memory, is_fixed=bool(self.pace.tabs))
        flags, schedule = self._flags(pending), None
        self.destination.staging.mkdir(parents=True, exist_ok=True)
        try:
            while True:
                # Trio and the client take a while to load, so that is done while the daemons start.
                with own_daemons(chromes, flags, lambda: import_module(".shift", __package__)) as daemons:
                    from .schedule import Schedule
                    from .shift import Shift

                    schedule = schedule or Schedule(pending.hosts(), self.pace, robots=self.plan.robots)
                    if Shift(self, schedule, controller, daemons).run():
                        return
        finally:
            shutil.rmtree(self.destination.staging, ignore_errors=True)

    def _flags(self, pending: PendingPages) -> list[str]:
        page, shots = self.plan.page, [shot.page for shot in self.plan.shots]
        urls = (f"http://{pages.host}" for pages in pending.hosts() if pages.host)
        guarded = any(shot.public_only for shot in shots) or any(self.guard.guards(url, page) for url in urls)
        protecting = protecting_flags(page, *shots, guarded=guarded, urls_have_logins=pending.have_logins())
        return [*_FLAGS, *protecting]
