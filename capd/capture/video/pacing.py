"""Turns the frames that Chrome sends into frames at an even rate. No I/O.

Chrome sends a frame whenever the page changes, up to 60 a second and not always in order. Delaying acks
would not make that even, since several frames are in flight. So frames are put in order, and then thinned by
their timestamps: time is cut into slots of 1/fps, and a slot takes at most one. The newest frame that found
no slot is held, and gets the next slot if nothing newer claims it. That is how the last state survives.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

_REORDER_SECONDS = 0.2
_JITTER_SECONDS = 0.0084  # half of a 60 Hz frame
_LATENESS_SECONDS = 0.1


@dataclass(order=True, slots=True)
class Frame:
    stamp: float  # on Chrome's clock, which may be another machine's
    data: bytes = field(compare=False)
    seq: int = field(default=0, compare=False)  # of its line in the spool
    time: float = field(default=0, compare=False)  # seconds since the cast began
    slot: int = field(default=0, compare=False)


class Pacer:
    """Times are seconds since the cast began."""

    def __init__(self, fps: float) -> None:
        self.skipped = 0
        self._fps = fps
        self._unordered: list[Frame] = []
        self._clock_offset = math.inf
        self._newest_stamp = -math.inf
        self._held: Frame | None = None
        self._last_slot = -1
        self._next_due = -math.inf
        self._braked_seconds = 0.0

    def add(self, frame: Frame, arrived: float) -> Iterator[Frame]:
        # The quickest frame so far tells best how the two clocks differ.
        self._clock_offset = min(self._clock_offset, arrived - frame.stamp)
        heapq.heappush(self._unordered, frame)
        while self._unordered and (
            self._last_slot < 0 or self._unordered[0].stamp < frame.stamp - _REORDER_SECONDS
        ):
            yield from self._thin(heapq.heappop(self._unordered))

    def flush(self, now: float = math.inf) -> Iterator[Frame]:
        """No frame has come for a while, so none is out of order."""
        while self._unordered:
            yield from self._thin(heapq.heappop(self._unordered))
        if self._held and now >= self._next_due + _LATENESS_SECONDS:
            yield self._place(self._held, self._last_slot + 1)

    @property
    def is_empty(self) -> bool:
        return not (self._unordered or self._held)

    def braked(self, seconds: float) -> None:
        """Acks were held back for so long. Slots that stay empty for it count as `skipped`."""
        self._braked_seconds += seconds

    def _thin(self, frame: Frame) -> Iterator[Frame]:
        if frame.stamp < self._newest_stamp:
            self.skipped += 1
            return
        self._newest_stamp = frame.stamp
        frame.time = max(0, frame.stamp + self._clock_offset)
        slot = math.floor(frame.time * self._fps) if self._last_slot >= 0 else 0
        if self._held and slot > self._last_slot + 1:
            yield self._place(self._held, self._last_slot + 1)
        # A frame may take the slot after its own, so that jitter at a slot's edge loses nothing.
        if slot >= self._last_slot and frame.time >= self._next_due - _JITTER_SECONDS:
            yield self._place(frame, max(slot, self._last_slot + 1))
        else:
            self._held = frame

    def _place(self, frame: Frame, slot: int) -> Frame:
        missed = min(slot - self._last_slot - 1, int(self._braked_seconds * self._fps))
        self.skipped += missed
        self._braked_seconds -= missed / self._fps
        self._next_due = frame.time + 1 / self._fps
        frame.slot = self._last_slot = slot
        self._held = None
        return frame
