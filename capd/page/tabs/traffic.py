"""Which requests a page is still waiting for. No I/O.

A page with a stream or a poll is never silent, so `networkidle` does not count those: event streams, media
and beacons, a request that has been open for five seconds, and one that keeps being repeated.

`settled` must know a poll sooner, and so tells new work from routine. A request is new work if its path is
new, if it goes out with the first ones for that path, or if it asks for something else in one of the next few
rounds, as the next page of a list does. Anything else is routine. New work that the page needs in order to go
on, such as data or a script, is awaited for as long as it takes, unless its answer turns out to be a stream.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import NamedTuple

from ...wire.excerpts import excerpt
from ...wire.urls import without_login

STREAM_SECONDS = 5
# Chrome shows a fallback font after three seconds.
FONT_SECONDS = 3.2

_NEVER_AWAITED = ("EventSource", "WebSocket", "Media", "Ping")
_DATA = ("Fetch", "XHR")
_LEADS_TO_MORE = (*_DATA, "Script", "Document", "Stylesheet")
_REPEATS_OF_A_URL = 2
_REPEATS_OF_A_PATH = 8  # a poll often varies its query
_REMEMBERED = 10_000
_STALL_SECONDS = 1
_AT_ONCE_SECONDS = 0.08
_ROUNDS_OF_NEW_WORK = 4
_SILENT_SECONDS = 0.5
_LONG_POLL = re.compile(r"long.?poll|\bpoll(ing)?\b", re.IGNORECASE)
_QUERY = re.compile(r"[?#]")
_NUMBER = re.compile(r"\d+")
_CACHE_BUSTER = re.compile(r"\d{9,}")  # the time, or the digits of a random number


def path_of(url: str) -> str:
    """Return a URL without its login, query and fragment."""
    return excerpt(without_login(_QUERY.split(url, maxsplit=1)[0])[0])


def is_long_poll(url: str) -> bool:
    return bool(_LONG_POLL.search(url[:2000]))


class Report(NamedTuple):
    """What the network has done since some moment."""

    awaited: bool = False  # new work is open, or has ended
    advanced: bool = False  # the first answer from some path has come, of a kind that may set off more
    overdue: bool = False  # new work has been open for so long that it may be a stream
    routine: bool = False  # a routine request is open or has ended, or a socket waits for an answer
    messaged: bool = False  # a socket or an event stream has carried something
    has_fetched: bool = False  # at any time
    silent_stream: bool = False  # one was opened a short while ago, and has nothing to say yet
    oldest: str = ""  # the path of the new work that has been open longest


@dataclass(slots=True)
class _Endpoint:
    """The requests for one path, whatever numbers it has in it."""

    round_began: float
    last_url: str
    is_answered: bool = False
    rounds: int = 1

    def takes_as_new_work(self, url: str, is_post: bool, now: float) -> bool:
        differs, self.last_url = is_post or url != self.last_url, url
        if now - self.round_began < _AT_ONCE_SECONDS:
            return True
        if differs and self.rounds < _ROUNDS_OF_NEW_WORK:
            self.round_began, self.rounds = now, self.rounds + 1
            return True
        return False


@dataclass(slots=True)
class _Request:
    kind: str
    path: str
    given_up_at: float
    is_poll: bool
    new_work_at: _Endpoint | None
    needed_by: str | None  # the frame that cannot go on without it, if it is awaited beyond `given_up_at`
    bytes_so_far: Callable[[], int] = lambda: 0
    bytes_seen: int = 0
    stalled_at: float = math.inf

    def has_stalled(self, now: float) -> bool:
        """Tell whether the body began and then stopped. Chrome reports no end for one that is never read."""
        if self.bytes_so_far() > self.bytes_seen:
            self.bytes_seen, self.stalled_at = self.bytes_so_far(), now + _STALL_SECONDS
        return now > self.stalled_at


class Traffic:
    def __init__(self) -> None:
        self._open: dict[str, _Request] = {}
        self._open_paths: Counter[str] = Counter()
        self._repeats: Counter[int] = Counter()
        self._endpoints: dict[str, _Endpoint] = {}
        self._streams: dict[str, float] = {}  # when each was opened
        self._last_ended = 0.0
        self._work_ended = self._advanced = self._routine_ended = self._messaged = -math.inf
        self._awaits_message = self.has_fetched = False

    def began(
        self, request_id: str, kind: str, url: str, now: float, *, is_post: bool = False, frame: str = ""
    ) -> None:
        """Without a `frame`, nothing would tell that the asker has gone, so the wait is bounded."""
        if kind in _NEVER_AWAITED or request_id in self._open:
            return
        if len(self._repeats) + len(self._endpoints) + len(self._open) > _REMEMBERED:
            self._forget(now)
        self.has_fetched |= kind in _DATA
        path = path_of(url)
        is_poll = not self._open_paths[path] and self._is_poll(kind, url, path)  # not side by side
        given_up_at = now + (FONT_SECONDS if kind == "Font" else STREAM_SECONDS)
        endpoint = self._new_work_at(kind, path, url[:2000], is_post, now)
        is_needed = endpoint and frame and kind in _LEADS_TO_MORE and not is_long_poll(url)
        needed_by = frame if is_needed else None
        self._open[request_id] = _Request(kind, path, given_up_at, is_poll, endpoint, needed_by)
        self._open_paths[path] += not is_poll

    def answered(self, request_id: str, bytes_so_far: Callable[[], int], *, has_end: bool) -> None:
        if not (request := self._open.get(request_id)):
            return
        if request.kind == "Fetch":
            request.bytes_so_far = bytes_so_far
        if request.kind in (*_DATA, "Document") and not has_end:
            request.needed_by = None

    def became_stream(self, request_id: str, now: float) -> None:
        self.ended(request_id, now)
        self.messaged(now, awaits_answer=False)
        self._streams = {key: at for key, at in self._streams.items() if now - at < STREAM_SECONDS}
        self._streams[request_id] = now

    def frame_left(self, frame: str) -> None:
        """Chrome may never tell the end of what a frame's last document asked for."""
        for request in self._open.values():
            if request.needed_by == frame:
                request.needed_by = None

    def ended(self, request_id: str, now: float) -> None:
        self._streams.pop(request_id, None)
        if not (request := self._open.pop(request_id, None)):
            return
        if not request.is_poll:
            self._open_paths[request.path] -= 1
            self._last_ended = max(self._last_ended, min(now, request.given_up_at))
        if endpoint := request.new_work_at:
            if (endpoint.rounds == 1 or not endpoint.is_answered) and request.kind in _LEADS_TO_MORE:
                self._advanced = now
            self._work_ended, endpoint.is_answered = now, True
        else:
            self._routine_ended = now

    def messaged(self, now: float, *, awaits_answer: bool) -> None:
        """Note that a WebSocket or an event stream was opened, or carried a message."""
        self._messaged, self._awaits_message, self.has_fetched = now, awaits_answer, True

    def report(self, since: float, now: float) -> Report:
        wanted = [request for request in self._open.values() if not request.has_stalled(now)]
        current = [request for request in wanted if request.needed_by or request.given_up_at > now]
        new_work = [request.path for request in current if request.new_work_at]
        has_new_stream = any(now - opened < STREAM_SECONDS for opened in self._streams.values())
        return Report(
            awaited=self._work_ended >= since or bool(new_work),
            advanced=self._advanced >= since,
            overdue=any(r.new_work_at and r.kind in _LEADS_TO_MORE for r in wanted),
            routine=self._routine_ended >= since or bool(current) or self._awaits_message,
            messaged=self._messaged >= since,
            has_fetched=self.has_fetched,
            silent_stream=has_new_stream and now - self._messaged > _SILENT_SECONDS,
            oldest=new_work[0] if new_work else "",
        )

    def busy_until(self, kinds: Container[str] | None = None) -> float:
        """When the last request (of these kinds) ended or will be given up, if nothing more happens."""
        awaited = (r.given_up_at for r in self._counted() if kinds is None or r.kind in kinds)
        return max(self._last_ended, max(awaited, default=0))

    def stuck_on_fonts_from(self) -> float | None:
        """When the fonts are given up, if fonts are all that is open."""
        return self.busy_until() if {request.kind for request in self._counted()} == {"Font"} else None

    def forget_repeats(self) -> None:
        """Take what is asked for next as new, since somebody is about to act on the page."""
        self._repeats.clear()
        self._endpoints.clear()
        self._awaits_message = False
        for request in self._open.values():
            request.needed_by = None

    def _counted(self) -> list[_Request]:
        return [request for request in self._open.values() if not request.is_poll]

    def _is_poll(self, kind: str, url: str, path: str) -> bool:
        same_url, same_path = hash(url), hash((path,))
        self._repeats.update((same_url, same_path))
        if self._repeats[same_url] > _REPEATS_OF_A_URL:
            return True
        return kind in _DATA and self._repeats[same_path] > _REPEATS_OF_A_PATH

    def _new_work_at(self, kind: str, path: str, url: str, is_post: bool, now: float) -> _Endpoint | None:
        url = _CACHE_BUSTER.sub("", url)
        if kind not in ("Script", "Stylesheet"):  # a bundler's chunks differ only by their numbers
            path = _NUMBER.sub("", path)
        if endpoint := self._endpoints.get(path):
            return endpoint if endpoint.takes_as_new_work(url, is_post, now) else None
        return self._endpoints.setdefault(path, _Endpoint(now, url))

    def _forget(self, now: float) -> None:
        self._repeats.clear()
        self._endpoints.clear()
        self._open = {key: request for key, request in self._open.items() if request.given_up_at > now}
        self._open_paths = Counter(request.path for request in self._counted())
