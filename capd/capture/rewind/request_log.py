"""A session's requests as entries of HAR. Bodies are fetched at once, since Chrome may be gone later."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from ...page.network.bodies import Body
from ...page.network.exchanges import Exchange
from ...page.tabs.tab import Tab, TabGroup
from ...wire import Json, limits
from ..network import har_entry
from ..network.body_queue import BodyQueue

_MOST_WAITING = 1_000
_NOT_YET = Body(None, "it had not arrived")
_TOO_LARGE = Body(None, f"a rewind keeps no body of over {limits.REWIND_BODY_BYTES // limits.MIB} MiB")


@dataclass
class _Waiting:
    tab: Tab
    body: Body = _NOT_YET


class RequestLog:
    """Gives `keep` each request's entry and the time that it began, once it has its headers and its body."""

    def __init__(self, keep: Callable[[Json, float], None]) -> None:
        self._keep = keep
        self._waiting: dict[Exchange, _Waiting] = {}
        self.bodies = BodyQueue(self._read_body, self._finish)  # run it for as long as requests are watched

    @contextmanager
    def watching(self, group: TabGroup) -> Iterator[None]:
        watched: dict[Tab, ExitStack] = {}

        def watch(tab: Tab) -> None:
            for closed in [each for each in watched if each.end_error]:
                watched.pop(closed).close()
            stack = watched[tab] = ExitStack()
            stack.enter_context(tab.network.listeners.listening(partial(self._heard, tab)))
            stack.enter_context(tab.network.completed.listening(partial(self._completed, tab)))

        try:
            for tab in group.tabs:
                watch(tab)
            with group.opened.listening(watch):
                yield
        finally:
            for stack in watched.values():
                stack.close()

    async def catch_up(self) -> None:
        """Fetch what there is of every waiting body, also of one that the page has left unread."""
        for exchange in list(self._waiting):
            await self._read_body(exchange)

    def unfinished(self, since: float) -> list[Json]:
        """Return the entries that `keep` has not been given yet."""
        return [har_entry.entry(*each) for each in self._still_waiting(since)]

    def flush(self, since: float) -> None:
        for exchange, body in self._still_waiting(since):
            self._keep(har_entry.entry(exchange, body), exchange.wall_time)
        for exchange in self._waiting:
            self.bodies.discard(exchange)
        self._waiting.clear()

    def _still_waiting(self, since: float) -> Iterator[tuple[Exchange, Body]]:
        """Leaves out the old ones that Chrome never told the end of."""
        for exchange, waiting in self._waiting.items():
            if exchange.wall_time >= since or exchange.loader_id == waiting.tab.loading.document.loader_id:
                yield exchange, waiting.body

    def _heard(self, tab: Tab, exchange: Exchange) -> None:
        if exchange not in self._waiting and not exchange.url.startswith("data:"):
            self._waiting[exchange] = _Waiting(tab)
            if len(self._waiting) > _MOST_WAITING:
                self._finish(next(iter(self._waiting)), Body(None, "too many requests were waiting"))

    def _completed(self, tab: Tab, exchange: Exchange) -> None:
        self._heard(tab, exchange)
        if exchange not in self._waiting:
            return
        if reason := _why_no_body(exchange):
            self._finish(exchange, Body(None, reason))
        else:
            self.bodies.add(exchange)

    async def _read_body(self, exchange: Exchange) -> Body | None:
        if (waiting := self._waiting.get(exchange)) is None:
            return None
        reason = _why_no_body(exchange)
        body = Body(None, reason) if reason else await waiting.tab.network.body(exchange)
        waiting.body = body if len(body.content or b"") <= limits.REWIND_BODY_BYTES else _TOO_LARGE
        return waiting.body

    def _finish(self, exchange: Exchange, body: Body | None) -> None:
        del self._waiting[exchange]
        self.bodies.discard(exchange)
        self._keep(har_entry.entry(exchange, body), exchange.wall_time)


def _why_no_body(exchange: Exchange) -> str | None:
    if exchange.body_bytes > limits.REWIND_BODY_BYTES:
        return _TOO_LARGE.missing
    if exchange.failed:
        return None
    if exchange.kind in ("Image", "Font", "Media"):
        return "a rewind keeps no images, fonts or media"
    is_cached = exchange.from_cache or (exchange.response or {}).get("fromDiskCache")
    return "it came from the cache" if is_cached and exchange.kind in ("Script", "Stylesheet") else None
