"""The rule that says when a page has settled. No I/O.

The rule is given one `Sample` of the page after another, each with a `Report` of the network since the last.
It weighs four kinds of evidence:

- A spinner, a skeleton, a request that is new work or a long job holds the page for as long as it lasts.
- An empty page that has scripts is held until `EMPTY_SECONDS` after the last progress, and while it awaits an
  answer. Its timers, and the first question of a page with little text, get `SPARSE_SECONDS`.
- Something pending (a short timer, a finite animation, a poll, a question to a socket or a worker) holds it
  until that is over, but no longer than `ROUTINE_SECONDS` after the last progress.
- A stir (a change of the DOM, a frame, a long task, a message) holds it until a short silence has followed,
  within the same bound.

Progress is what a clock, a poll or a carousel does not make: a first answer from a path, a spinner that is
still there, a document that is larger than it has ever been, an entrance, or frame after frame of movement
while a new stream is silent. A page that gives no evidence at the first sample has settled, with no pause at
all. What still moves when the wait ends is in `Rule.moving`.

Time here is time in which the page could answer. A sample that took long, because the page or the machine was
busy, counts for little, so a slow machine makes the rule wait longer instead of making it wrong. Time that
is filled with long tasks counts for nothing, unless they draw frames, as a game's do for ever.
"""

from ..inpage.settle import Sample
from ..tabs.traffic import Report
from .motion import TIMER_MS, Motion

EMPTY_SECONDS = 2.7
ROUTINE_SECONDS = 1.6
SPARSE_SECONDS = 5

_LITTLE_TEXT = 200  # characters in the viewport
_LONGEST_STEP_SECONDS = 0.25
_COMPUTING_SHARE = 0.7
_SILENCE_AFTER_DATA_SECONDS = 0.1
_SILENCE_AFTER_LONG_TASK_SECONDS = 0.3
_LONGEST_SILENCE_SECONDS = 0.5
_SILENCE_AFTER_MESSAGE_SECONDS = 0.6
# By how much each of `Sample.size` must pass its record. A clock's text varies by a few characters.
_GROWTH = (3, 40, 1, 20)


def _patience_with_emptiness(sample: Sample) -> float:
    """A timer's first turn may be what fills the page."""
    has_timer = any(due < 2 * delay <= 2000 * SPARSE_SECONDS for delay, due in sample.timers or ())
    return SPARSE_SECONDS if has_timer else EMPTY_SECONDS


class Rule:
    def __init__(self, now: float, *, is_new_page: bool = False) -> None:
        """A new page is watched for one turn of its short timers, however long ago it started them."""
        self.sees_only_routine = False  # it objects, but has seen no progress for a while
        self._sampled_at = now
        self._clock = self._progressed = self._stirred = 0.0
        self._more_may_come_until = float("-inf")
        self._grew = 0.0 if is_new_page else float("-inf")
        self._records: list[int] = []
        self._motion = Motion()
        self._is_restless = False

    @property
    def moving(self) -> set[int]:
        """The regions that would go on changing if the wait ended now."""
        return self._motion.moving(was_cut_short=self._is_restless)

    def objection(self, sample: Sample, network: Report, now: float) -> str | None:
        """Take in a sample. Returns why the page has not settled, or None if it has."""
        step, self._sampled_at = now - self._sampled_at, now
        is_computing = not sample.drew and sample.long_task_ms > step * 1000 * _COMPUTING_SHARE
        self._clock += 0 if is_computing else min(step, _LONGEST_STEP_SECONDS)
        if has_grown := self._has_grown(sample.size):
            self._grew = self._progressed = self._clock
        self._motion.take(sample, self._clock, has_other_cause=has_grown or network.advanced)
        if sample.sign or sample.long_job or network.advanced or self._moves_to_some_end(sample, network):
            self._progressed = self._clock
        if network.messaged:
            self._more_may_come_until = self._clock + _SILENCE_AFTER_MESSAGE_SECONDS
        if sample.long_task_ms:
            self._more_may_come_until = max(
                self._more_may_come_until, self._clock + _SILENCE_AFTER_LONG_TASK_SECONDS
            )
        awaits_answer = sample.awaits_worker or sample.awaits_browser
        is_pending = awaits_answer or network.routine or self._awaits_timer_or_animation(sample)
        stirs = bool(
            sample.changed or sample.changes.changed or sample.drew or network.awaited or sample.sign
        )
        if stirs or awaits_answer or network.routine:
            self._stirred = self._clock

        self._is_restless = stirs or is_pending or not self._is_silent(sample, network)
        idle, self.sees_only_routine = self._clock - self._progressed, False
        if sample.sign:
            return f"it still showed {sample.sign}"
        if network.awaited or (sample.empty and network.overdue):
            return f"it was still waiting for {network.oldest or 'the network'}"
        if sample.long_job:
            return f"it was still {sample.long_job}"
        if sample.empty and (awaits_answer or idle < _patience_with_emptiness(sample)):
            return "it was still empty"
        if sample.awaits_first_answer and idle < SPARSE_SECONDS and sum(sample.size[1:2]) < _LITTLE_TEXT:
            self.sees_only_routine = idle > ROUTINE_SECONDS
            return "it was still waiting for a worker or a WebSocket"
        if idle < ROUTINE_SECONDS and self._is_restless:
            self.sees_only_routine = idle > ROUTINE_SECONDS / 2 and not is_computing
            return "it was still changing"
        return None

    def note_progress(self) -> None:
        """Take in that the page is at work after all, so that what this leads to is waited for."""
        self._progressed = self._stirred = self._clock

    def _moves_to_some_end(self, sample: Sample, network: Report) -> bool:
        """An animation beside a silent stream is a spinner of the page's own making."""
        is_busy_sign = network.silent_stream and sample.drew and self._motion.is_continuous
        return is_busy_sign or self._motion.is_entrance

    def _has_grown(self, size: list[int]) -> bool:
        self._records += size[len(self._records) :]
        grown = [n for n, value in enumerate(size) if value >= self._records[n] + _GROWTH[n]]
        for n in grown:
            self._records[n] = size[n]
        return bool(grown)

    def _awaits_timer_or_animation(self, sample: Sample) -> bool:
        """A timer that comes again and again is a clock, unless the page grows with each turn."""
        since_growth_ms = (self._clock - self._grew) * 1000
        left_ms = (self._progressed + ROUTINE_SECONDS - self._clock) * 1000
        return sample.animation_ms < left_ms or any(
            delay <= TIMER_MS and (due <= TIMER_MS or since_growth_ms < delay + 100)
            for delay, due in sample.timers or ()
        )

    def _is_silent(self, sample: Sample, network: Report) -> bool:
        """The longer a page has worked, the longer the gaps that it may leave."""
        least = _SILENCE_AFTER_DATA_SECONDS if network.has_fetched else 0
        wanted = min(max(least, self._progressed / 2), _LONGEST_SILENCE_SECONDS)
        if self._motion.may_be_between_ticks:
            return False
        if sample.timers is None:
            wanted = _LONGEST_SILENCE_SECONDS
        return self._clock - self._stirred >= wanted and self._clock >= self._more_may_come_until
