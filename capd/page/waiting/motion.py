"""Tells from a page's visible changes what is making its entrance, and what will go on moving. No I/O.

An entrance adds ink steadily, or takes it away. A clock, a carousel or a game only shifts it about.
Times are seconds of the clock of `settling_rule.py`.
"""

import math
from dataclasses import dataclass

from ..inpage.settle import Sample

TIMER_MS = 1250  # a longer one is not waited for
PAUSE_SECONDS = 0.35  # a shorter gap between two changes does not interrupt a movement

_SHORTEST_ENTRANCE_SECONDS = 1  # a carousel takes less to turn
_LONGEST_ENTRANCE_SECONDS = 6
_LEAST_INK = 200  # in CSS pixels
_SETBACK_SHARE = 0.1


@dataclass
class _Region:
    began: float  # its latest movement
    changed: float
    timers: set[float]  # the delays of the repeating timers that fired as that began
    changes: int = 1
    longest_gap: float = 0
    counts: bool = False  # its last change was that of a number


@dataclass
class _Trend:
    """A run of samples in which the page's ink went one way."""

    began: float = -math.inf
    advanced: float = -math.inf
    gain: float = 0


class Motion:
    def __init__(self) -> None:
        self._now = 0.0
        self._regions: dict[int, _Region] = {}
        self._playing: list[int] = []
        self._due: dict[float, float] = {}
        self._fired: set[float] = set()
        self._trend = _Trend()
        self._entrance: _Trend | None = None

    def take(self, sample: Sample, now: float, *, has_other_cause: bool) -> None:
        """As the page grows or gets its data, only a change of a number is evidence of a habit."""
        due = {delay: at for delay, at in sample.timers or () if delay <= TIMER_MS}
        fired = {delay for delay, at in due.items() if at > self._due.get(delay, at) + delay / 2}
        # A timer that has fallen due may get its turn only after the sample.
        causes = {delay for delay in fired | self._fired if delay >= PAUSE_SECONDS * 1000}
        self._follow_ink(sample.changes.ink, now)
        self._now, self._due, self._fired, self._playing = now, due, fired, sample.playing
        for number in sample.changes.counted if has_other_cause else sample.changes.changed:
            self._note_change(number, causes)
            self._regions[number].counts = number in sample.changes.counted

    @property
    def is_entrance(self) -> bool:
        """Whether the page's first long trend is under way. What swells and shrinks has one entrance."""
        trend = self._trend
        is_going_on = trend is self._entrance and trend.advanced == self._now
        return is_going_on and self._now - trend.began < _LONGEST_ENTRANCE_SECONDS

    @property
    def is_continuous(self) -> bool:
        """Whether something has been moving without a pause."""
        return any(
            region.changed == self._now and region.changed - region.began >= PAUSE_SECONDS
            for region in self._regions.values()
        )

    @property
    def may_be_between_ticks(self) -> bool:
        """Whether it is too soon to say that a quick timer has stopped changing the page."""
        has_quick_timer = any(delay < PAUSE_SECONDS * 1000 for delay in self._due)
        changed = max((region.changed for region in self._regions.values()), default=-math.inf)
        return has_quick_timer and self._now - changed < 1.5 * PAUSE_SECONDS

    def moving(self, *, was_cut_short: bool) -> set[int]:
        """The regions that will change again. The wait `was_cut_short` if the page never fell silent."""
        return set(self._playing) | {
            number
            for number, region in self._regions.items()
            if self._follows_timer(region) or (was_cut_short and self._keeps_its_pace(region))
        }

    def _follows_timer(self, region: _Region) -> bool:
        rest = self._now - region.began
        return any(delay in self._due and rest < delay / 1000 + PAUSE_SECONDS for delay in region.timers)

    def _keeps_its_pace(self, region: _Region) -> bool:
        rest = self._now - region.changed
        if region.changes == 1:
            return region.counts and rest < TIMER_MS / 1000
        return rest < region.longest_gap + PAUSE_SECONDS

    def _note_change(self, number: int, causes: set[float]) -> None:
        if not (region := self._regions.get(number)):
            self._regions[number] = _Region(self._now, self._now, causes)
            return
        gap = self._now - region.changed
        if gap >= PAUSE_SECONDS:
            region.began, region.longest_gap = self._now, max(gap, region.longest_gap)
            region.timers = causes
        region.changed = self._now
        region.changes += 1

    def _follow_ink(self, ink: float, now: float) -> None:
        if not ink:
            return
        trend = self._trend
        goes_on = ink * trend.gain > 0
        has_turned = not goes_on and abs(ink) > _SETBACK_SHARE * abs(trend.gain)
        if has_turned or now - trend.advanced >= PAUSE_SECONDS:
            self._trend = _Trend(self._now, now, ink)
        else:
            trend.gain += ink
            trend.advanced = now if goes_on else trend.advanced
            if abs(trend.gain) >= _LEAST_INK and now - trend.began >= _SHORTEST_ENTRANCE_SECONDS:
                self._entrance = self._entrance or trend
