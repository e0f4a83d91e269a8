"""The account of what the spool does not hold: which numbers, and why."""

from bisect import bisect_left
from collections.abc import Iterable
from operator import attrgetter
from typing import Literal

import msgspec

Reason = Literal["evicted", "oversize", "io", "damaged"]

_DETAILED_GAPS = 4096


class Gap(msgspec.Struct, frozen=True):
    """Sequence numbers, both ends included, whose events are gone."""

    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")
    reason: Reason


class Discarded(msgspec.Struct):
    """Everything that was discarded, with the latest ranges."""

    events: int
    bytes: int
    ranges: list[Gap]


class Ledger:
    """Disjoint gaps in order. Neighbours with the same reason are one gap."""

    def __init__(self, gaps: Iterable[Gap] = (), lost_bytes: int = 0) -> None:
        self.gaps = list(gaps)
        self.lost_bytes = lost_bytes
        self.reasons_from = 0  # An earlier daemon's gaps before this number were not handed down.
        self._fold_at = _DETAILED_GAPS

    def add(self, first: int, last: int, reason: Reason) -> None:
        """Give `reason` to each number from `first` to `last` that has none yet."""
        known = self.within(first, last)
        starts = [first, *(gap.last + 1 for gap in known)]
        ends = [*(gap.first - 1 for gap in known), last]
        for start, end in zip(starts, ends, strict=True):
            if start <= end:
                self._insert(start, end, reason)
        if len(self.gaps) > self._fold_at:
            self._fold_older_half()

    def within(self, first: int, last: int) -> list[Gap]:
        """The gaps from `first` to `last`, cut to fit."""
        found = []
        index = self._index(first)
        while first <= last and index < len(self.gaps) and (gap := self.gaps[index]).first <= last:
            found.append(Gap(max(gap.first, first), min(gap.last, last), gap.reason))
            index += 1
        return found

    def rest_of_gap(self, seq: int) -> Gap | None:
        """The gap that `seq` lies in, from `seq` on."""
        index = self._index(seq)
        if index < len(self.gaps) and (gap := self.gaps[index]).first <= seq:
            return Gap(seq, gap.last, gap.reason)
        return None

    def _index(self, seq: int) -> int:
        return bisect_left(self.gaps, seq, key=attrgetter("last"))

    def _insert(self, first: int, last: int, reason: Reason) -> None:
        gaps = self.gaps
        start = end = self._index(first)
        if start and gaps[start - 1].last == first - 1 and gaps[start - 1].reason == reason:
            start -= 1
            first = gaps[start].first
        if end < len(gaps) and gaps[end].first == last + 1 and gaps[end].reason == reason:
            last = gaps[end].last
            end += 1
        gaps[start:end] = [Gap(first, last, reason)]

    def _fold_older_half(self) -> None:
        """Bound the list: old gaps that touch become one evicted range."""
        half = len(self.gaps) // 2
        folded: list[Gap] = []
        for gap in self.gaps[:half]:
            if folded and folded[-1].last == gap.first - 1:
                folded[-1] = Gap(folded[-1].first, gap.last, "evicted")
            else:
                folded.append(gap)
        self.gaps[:half] = folded
        self._fold_at = len(self.gaps) + _DETAILED_GAPS // 2
