"""Where each moment of a history lies in its video, which spends little on idle time. No I/O."""

from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise

from ..timeline import Row
from .activity import LOOKS, Activity

_STILL_SECONDS = 1  # for one picture, in idle time
_HURRIED_SECONDS = 5  # for all the idle time that is not recent
_EFFECT_SECONDS = 1  # how long a page may take to show a failure


class Playback:
    def __init__(
        self, start: float, recent: float, end: float, activity: Activity, frame_times: list[float]
    ) -> None:
        """Activity plays at its own speed, and so does whatever moves from `recent` on."""
        self._frame_times = frame_times
        edges = {start, end, recent, *activity.edges(), *frame_times}
        self._times = sorted(time for time in edges if start <= time <= end)
        lengths: list[float] = []
        hurried: list[int] = []
        for began, ended in pairwise(self._times):
            is_idle = not activity.covers((began + ended) / 2)
            if is_idle and ended <= recent:
                hurried.append(len(lengths))
            lengths.append(min(ended - began, _STILL_SECONDS) if is_idle else ended - began)
        speed = max(1, sum(lengths[index] for index in hurried) / _HURRIED_SECONDS)
        for index in hurried:
            lengths[index] /= speed
        self._positions = list(accumulate(lengths, initial=0.0))
        self.seconds = self._positions[-1]

    def position(self, time: float) -> float:
        """Return the seconds into the video."""
        index = bisect_right(self._times, time)
        if index in (0, len(self._times)):
            return self.seconds if index else 0
        began, ended = self._times[index - 1 : index + 1]
        first, last = self._positions[index - 1 : index + 1]
        return first + (last - first) * (time - began) / (ended - began)

    def places(self, rows: list[Row]) -> list[tuple[float, float]]:
        """For each row, where it begins and where it is seen best: at its end, or by what its failure did."""
        actions = [row.time for row in rows if row.kind == "step" and not row.text.startswith(LOOKS)]
        seen = (self._effect_shown(row.ended, actions) if row.failed else row.ended for row in rows)
        return [(self.position(row.time), self.position(time)) for row, time in zip(rows, seen, strict=True)]

    def _effect_shown(self, failed_at: float, actions: list[float]) -> float:
        """As late as can be before the next action, but not before the next picture."""
        latest = failed_at + _EFFECT_SECONDS
        return max(_first_between(times, failed_at, latest) for times in (actions, self._frame_times))


def _first_between(times: list[float], earliest: float, latest: float) -> float:
    """Return `latest` if there is none."""
    index = bisect_left(times, earliest)
    return min(times[index], latest) if index < len(times) else latest
