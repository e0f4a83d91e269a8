"""The clock by which a history ages. It runs for a moment after each step begins or ends. No I/O.

What a page does by itself never moves it. So a wait that times out, on a page that polls or animates all the
while, pushes out nothing of what led to it.
"""

from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple, Self

from ...wire.operations import Operation

LOOKS = ("wait", "eval", "snapshot", "screenshot", "tabs")  # the steps with which a client may poll

_AFTERMATH_SECONDS = 2
_AFTERMATH_SHARE = 0.2  # so that even a short history holds a few steps
_LOOKS_REMEMBERED = 4


class Span(NamedTuple):
    """Steps that followed closely on each other."""

    first: float
    last: float


@dataclass
class Activity:
    seconds: float = 0  # how much of it the history keeps
    kept_from: float = 0  # the time before which all has aged out
    _spans: list[Span] = field(default_factory=list)
    _looks: deque[Operation] = field(default_factory=lambda: deque(maxlen=_LOOKS_REMEMBERED))

    def counts(self, step: Operation) -> bool:
        """Take a step that begins. A client that asks the same thing again and again is only waiting."""
        if step in self._looks:
            return False
        if step.kind() in LOOKS:
            self._looks.append(step)
        return True

    def note(self, now: float) -> None:
        first = self._spans.pop().first if self._spans and self.covers(now) else now
        self._spans.append(Span(first, now))
        self.kept_from = self.start_of_last(self.seconds, now)
        while self._spans[0].last + _aftermath(self.seconds) < self.kept_from:
            del self._spans[0]

    def covers(self, time: float) -> bool:
        index = bisect_right(self._spans, time, key=attrgetter("first")) - 1
        return index >= 0 and time <= self._spans[index].last + _aftermath(self.seconds)

    def start_of_last(self, seconds: float, end: float) -> float:
        """Return when the last so many seconds of activity before `end` began."""
        left = seconds
        for span in reversed(self._spans):
            until = min(span.last + _aftermath(seconds), end)
            if until - left >= span.first:
                return max(until - left, self.kept_from)
            left -= max(0, until - span.first)
        return self.kept_from

    def edges(self) -> list[float]:
        """The times at which the clock starts or stops."""
        return [time for span in self._spans for time in (span.first, span.last + _aftermath(self.seconds))]

    def copy(self) -> Self:
        return replace(self, _spans=list(self._spans))


def _aftermath(seconds: float) -> float:
    return min(_AFTERMATH_SECONDS, seconds * _AFTERMATH_SHARE)
