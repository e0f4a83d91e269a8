"""Decides how many pages load at once, from readings of the machine. No I/O.

The aim is the fewest tabs that keep the cores busy. More would only queue for them, and a page that is kept
from running settles late, or looks settled when it is not.

A tab either waits for the network or wants a core. If 6 tabs wait while the cores are a quarter busy, then 24
would wait when they are full. The limit is that number, and a short queue for each core, as far as memory
allows. The ratio depends on the pages and not on the limit, so the limit does not swing.

A page's cost shows only once it has come. So, as in TCP's slow start, each page that ends earns a tab.
"""

import math
from typing import NamedTuple

_FULL = 0.97  # of the cores' time
_QUEUE, _OVERLOAD = 2, 4  # of the job's processes that want a core, for each core
_SMOOTHING_SECONDS = 2
_LEAST_BUSY = 0.05
_TABS_A_SECOND = 1  # earned whatever happens, which gets a job past hosts that never answer
_FIRST_TABS_A_CORE = 4
_FIRST_TAB_BYTES = 256 << 20
_GROW_WITHIN, _STAY_WITHIN = 0.8, 0.9  # of the memory that the job may have
_OVERLOADED_SHARE = 1 / 3  # of a page's time, for the machine to be blamed


class Load(NamedTuple):
    """A reading of the machine, since the last."""

    seconds: float
    busy: float  # the share of the cores' time that anybody used
    runnable: float  # the job's processes that are running or waiting for a core
    used_bytes: int  # by the job
    allowed_bytes: int  # which includes those


class Tabs(NamedTuple):
    open: int
    working: int


class Moment(NamedTuple):
    """Seconds of the job so far: all, and those of overload."""

    seconds: float = 0
    overloaded: float = 0


class _Average:
    """A moving average, in which older readings fade."""

    def __init__(self) -> None:
        self.value = self._weight = 0.0

    def add(self, reading: float, seconds: float) -> None:
        self._weight = self._weight * math.exp(-seconds / _SMOOTHING_SECONDS) + seconds
        self.value += (reading - self.value) * seconds / self._weight


class Controller:
    """With `is_fixed`, the limit stays at `most`."""

    def __init__(self, cores: int, most: int, allowed_bytes: int, *, is_fixed: bool = False) -> None:
        self.now = Moment()
        self._cores, self._most, self._is_fixed = cores, most, is_fixed
        self._least = min(cores + 1, most)
        self._fitting = max(1, allowed_bytes // _FIRST_TAB_BYTES)
        self._earned = float(_FIRST_TABS_A_CORE * cores)
        self._busy, self._runnable, self._working = _Average(), _Average(), _Average()
        self.limit = most if is_fixed else min(self._least, self._fitting)

    def page_ended(self) -> None:
        self._earned += 1

    def take(self, load: Load, tabs: Tabs) -> None:
        self._busy.add(load.busy, load.seconds)
        self._runnable.add(load.runnable, load.seconds)
        self._working.add(tabs.working, load.seconds)
        overloaded = load.seconds if self._is_overloaded() else 0
        self.now = Moment(self.now.seconds + load.seconds, self.now.overloaded + overloaded)
        # What was earned on other pages, long ago, says nothing of the next.
        most_earned = max(2 * self.limit, _FIRST_TABS_A_CORE * self._cores)
        self._earned = min(self._earned + _TABS_A_SECOND * load.seconds, most_earned)
        if not self._is_fixed:
            self.limit = max(1, min(self._for_cpu(load, tabs), self._for_memory(load, tabs), self._most))

    def has_too_many(self, open_tabs: int) -> bool:
        """Tell whether an idle tab must be closed at once, for its memory."""
        return not self._is_fixed and open_tabs > max(self._fitting, self.limit)

    def calmer_than(self, tabs: int, since: Moment) -> int | None:
        """Return among how many tabs to try a page again, if overload may be why it did not settle."""
        seconds, overloaded = self.now.seconds - since.seconds, self.now.overloaded - since.overloaded
        if tabs > 1 and overloaded > _OVERLOADED_SHARE * seconds:
            return min(tabs // 2, self._cores)
        return None

    def _for_cpu(self, load: Load, tabs: Tabs) -> int:
        waiting = self._working.value - self._runnable.value
        wanted = round(max(0, waiting) / max(self._busy.value, _LEAST_BUSY) + _QUEUE * self._cores)
        # The average lags behind pages that have just come. If it is others who fill the cores, the job still
        # takes its share.
        busy, runnable = max(self._busy.value, load.busy), max(self._runnable.value, load.runnable)
        has_room = busy < _FULL or runnable < self._cores
        may_grow = tabs.working >= self.limit and has_room and not self._is_overloaded()
        most = max(self.limit, int(self._earned)) if may_grow else self.limit
        return max(self._least, min(wanted, most))

    def _is_overloaded(self) -> bool:
        return self._runnable.value > _OVERLOAD * self._cores

    def _for_memory(self, load: Load, tabs: Tabs) -> int:
        if not (tabs.open and load.used_bytes):
            return self.limit
        room = tabs.open * load.allowed_bytes / load.used_bytes  # in tabs like those that are open
        self._fitting = int(_STAY_WITHIN * room)
        return min(self._fitting, max(self.limit, int(_GROW_WITHIN * room)))
