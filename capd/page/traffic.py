"""Which requests a page is still waiting for. No I/O.

A page with a stream or a poll is never silent, so those don't count: event streams, media and beacons, a
request that has been open for five seconds, and one that keeps being repeated.
"""

from collections import Counter
from collections.abc import Container
from typing import NamedTuple

STREAM_SECONDS = 5
# Chrome shows a fallback font after three seconds.
FONT_SECONDS = 3.2

_NEVER_AWAITED = ("EventSource", "WebSocket", "Media", "Ping")
_REPEATS_OF_A_URL = 2
_REPEATS_OF_A_PATH = 8  # a poll often varies its query
_REMEMBERED = 10_000


class _Request(NamedTuple):
    kind: str
    path: str
    given_up_at: float


class Traffic:
    def __init__(self) -> None:
        self._open: dict[str, _Request] = {}
        self._open_paths: Counter[str] = Counter()
        self._repeats: Counter[int] = Counter()
        self._last_ended = 0.0

    def began(self, request_id: str, kind: str, url: str, now: float) -> None:
        if kind in _NEVER_AWAITED or request_id in self._open:
            return
        if len(self._repeats) + len(self._open) > _REMEMBERED:
            self._forget(now)
        path = url.partition("?")[0][:500]
        if not self._open_paths[path] and self._is_poll(kind, url, path):  # not if they run side by side
            return
        self._open[request_id] = _Request(
            kind, path, now + (FONT_SECONDS if kind == "Font" else STREAM_SECONDS)
        )
        self._open_paths[path] += 1

    def ended(self, request_id: str, now: float) -> None:
        if request := self._open.pop(request_id, None):
            self._open_paths[request.path] -= 1
            self._last_ended = max(self._last_ended, min(now, request.given_up_at))

    def busy_until(self, kinds: Container[str] | None = None) -> float:
        """When the last request (of these kinds) ended or will be given up, if nothing more happens."""
        awaited = (r.given_up_at for r in self._open.values() if kinds is None or r.kind in kinds)
        return max(self._last_ended, max(awaited, default=0))

    def stuck_on_fonts_from(self) -> float | None:
        """When the fonts are given up, if fonts are all that is open."""
        if self._open and all(request.kind == "Font" for request in self._open.values()):
            return self.busy_until()
        return None

    def forget_repeats(self) -> None:
        self._repeats.clear()

    def _is_poll(self, kind: str, url: str, path: str) -> bool:
        same_url, same_path = hash(url), hash((path,))
        self._repeats.update((same_url, same_path))
        if self._repeats[same_url] > _REPEATS_OF_A_URL:
            return True
        return kind in ("Fetch", "XHR") and self._repeats[same_path] > _REPEATS_OF_A_PATH

    def _forget(self, now: float) -> None:
        self._repeats.clear()
        self._open = {key: request for key, request in self._open.items() if request.given_up_at > now}
        self._open_paths = Counter(request.path for request in self._open.values())
