"""Follows the chain of requests back from a moment: to the request that it waited for, and to that one's.

A trace does not say which answer a script was waiting for. It shows that an answer came, and that the next
thing followed at once, or after the page's own work, or on a timer that was set then.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from .network import Request
from .page import PageTrace

_AWAITED = ("Fetch", "XHR", "Script", "Stylesheet", "Font")
_LONGEST_CHAIN = 10
_RIVALS = 50
_AT_ONCE_MS = 150  # of idle time; after a long request, a quarter of its own
_SLACK_MS = 2


class Link(NamedTuple):
    request: Request
    until: float  # a script may go on at the headers, and never read the body

    @property
    def duration(self) -> float:
        return self.until - self.request.start


class Chains:
    def __init__(self, page: PageTrace) -> None:
        self._page = page
        own = [each for each in page.requests.values() if each.frame == page.frame]
        awaited = (each for each in own if each.kind in _AWAITED)
        answers = (Link(each, time) for each in awaited for time in (each.first_byte, each.arrived) if time)
        self._answers = sorted(answers, key=lambda link: link.until)
        self._times = [link.until for link in self._answers]
        self._documents = [
            Link(each, each.arrived) for each in own if each.kind == "Document" and each.arrived
        ]
        self._tasks = list(page.long_tasks(page.threads))

    def before_request(self, request: Request, since: float) -> list[Link]:
        """The requests that had to be answered before this one was made, the latest first."""
        chain: list[Link] = []
        while len(chain) < _LONGEST_CHAIN and (link := self._cause_of(request, since)):
            chain.append(link)
            request = link.request
        return chain

    def before_paint(self, time: float, since: float, *, is_first: bool) -> list[Link]:
        """A first paint that follows the document or a blocking request at once waited for nothing else."""
        recent = list(self._just_before(time, since))
        if is_first:
            if blocking := [link for link in recent if link.request.holds_rendering]:
                recent = blocking
            elif any(link.until <= time and self._follows(time, link) for link in self._documents):
                return []
        return [recent[0], *self.before_request(recent[0].request, since)] if recent else []

    def longest_within(self, start: float, end: float) -> list[Link]:
        """The chain that covers most of a stretch of time, the latest request first."""
        links = (
            link
            for link in self._answers + self._documents
            if start <= link.request.start and link.until <= end
        )
        longest = sorted(links, key=lambda link: -link.duration)[:_RIVALS]
        chains = ([link, *self.before_request(link.request, start)] for link in longest)
        return max(chains, key=lambda chain: sum(link.duration for link in chain), default=[])

    def _cause_of(self, request: Request, since: float) -> Link | None:
        if request.is_in_markup:
            return None
        time = request.start
        for _ in range(_LONGEST_CHAIN):
            if (set_at := self._page.index.work.timer_set_at(self._page.threads, time)) is None:
                break
            time = set_at
        causes = [link for link in self._just_before(time, since) if link.request.start < request.start]
        # A font or a stylesheet that happened to arrive starts no script.
        return next((link for link in causes if _may_start(link.request, request)), None)

    def _just_before(self, time: float, since: float) -> Iterator[Link]:
        end = bisect_right(self._times, time + _SLACK_MS)
        for link in reversed(self._answers[max(0, end - _RIVALS) : end]):
            if link.until > since and self._follows(time, link):
                yield link

    def _follows(self, time: float, link: Link) -> bool:
        busy = sum(max(0, min(task.end, time) - max(task.start, link.until)) for task in self._tasks)
        return time - link.until - busy <= max(_AT_ONCE_MS, link.duration / 4)


def _may_start(answered: Request, next_one: Request) -> bool:
    if answered.kind == "Stylesheet":
        return answered.holds_rendering or next_one.initiator in answered.urls
    return answered.kind != "Font"
