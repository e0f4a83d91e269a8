"""The dashboard's list: the timeline's rows, read from the spool and filtered."""

import re
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import get_args

import msgspec

from ..browser.connection import Message
from ..capture.network import har_entry
from ..capture.timeline import TELLING_METHODS, Kind, Row, event_row, request_row, with_parameters
from ..daemon.events import spool_reading
from ..page.network.bodies import Body
from ..page.network.exchanges import METHODS, Exchange, Exchanges
from ..spool import Gap, Spool
from ..wire import Json

PAGE_ROWS = 200

_FIRST_WINDOW = 2_000
_JOIN_EVENTS = 100_000  # how far beyond a window the other events of its requests are looked for
_NAMES_A_METHOD = re.compile(r"[*?]|^(?:capd|[A-Z]\w*)\.|^[a-z]+[A-Z]")  # but not `Network Error`
_OUTCOMES = ("Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed")

FindRequest = Callable[[str, str], Exchange | None]  # by session and request id


class Search:
    """What a viewer wants to see: `match`, `view` and `session` of a request's query."""

    def __init__(self, query: Mapping[str, str]) -> None:
        words = query.get("match", "").replace(",", " ").replace('"', " ").split()
        globs = [f"*{word}*" for word in words if _NAMES_A_METHOD.search(word)]
        self.in_session = spool_reading.Filter(None, query.get("session") or None)
        self.of_requests = spool_reading.Filter(METHODS, query.get("session") or None)
        self._view = query.get("view")
        self._patterns = [f"*{word.lower().replace('[', '[[]')}*" for word in words]
        if len(words) == 1 and words[0] in get_args(Kind):  # that kind of row, and no URL that has the word
            self._patterns = [f"{words[0]} *"]
        self._names = cache(lambda method: any(fnmatchcase(method, glob) for glob in globs))

    def may_want(self, method: str) -> bool:
        return self._view == "all" or method in TELLING_METHODS or self._names(method)

    def wants(self, row: Row) -> bool:
        if self._view == "failures" and not row.failed:
            return False
        if self._names(row.method):
            return True
        if row.kind == "event" and self._view != "all":
            return False
        text = f"{row.kind} {row.method} {row.outcome} {row.text} {'failed failures' * row.failed}".lower()
        return all(fnmatchcase(text, pattern) for pattern in self._patterns)


class Listing:
    """Turns the spool's lines into rows. A request's row comes again whenever more is known of it."""

    def __init__(self, search: Search) -> None:
        self._search = search
        self._exchanges = Exchanges(self._done, self._changed)
        self._changed_exchanges: dict[Exchange, None] = {}
        self._undone: set[Exchange] = set()  # of the page that is being read
        self._rows: dict[tuple[int, bool], tuple[Row, Json | None]] = {}
        self._wanted = range(0)

    async def read_page(self, spool: Spool, before: int) -> int | None:
        """Find the last rows before an event, however far back they are. Returns where earlier ones end."""
        oldest, window = spool.usage().first_seq, _FIRST_WINDOW
        last = min(spool.last_seq, before + _JOIN_EVENTS)
        while True:
            self._wanted = range(max(oldest, before - window), before)
            self._rows.clear()
            self._exchanges = Exchanges(self._done, self._changed)
            await self._scan(spool, self._wanted.start - 1, before - 1, self._search.in_session)
            self._undone = set(self._exchanges.open())
            if self._undone:
                await self._scan(spool, before - 1, last, self._search.of_requests, lambda: not self._undone)
            if len(self._rows) >= PAGE_ROWS:
                return min(self._rows)[0]
            if self._wanted.start <= oldest:
                return None
            window *= 4

    async def resume(self, spool: Spool, after: int) -> None:
        """Learn of the requests that were under way at a cursor."""
        self._wanted = range(0)
        self._exchanges = Exchanges(self._done, self._changed)
        await self._scan(spool, max(0, after - _JOIN_EVENTS), after, self._search.of_requests)

    def take_lines(self, lines: list[bytes], find: FindRequest) -> None:
        """Take events that are new to the viewer. `find` knows requests whose start was evicted."""
        self._wanted = range(1 << 62)
        outcomes = [event for event in map(self._take, lines) if event.method in _OUTCOMES]
        answered = {(each.session, each.decoded()["requestId"]) for each in outcomes}
        joined = {(exchange.session, exchange.request_id) for exchange in self._changed_exchanges}
        for session, request_id in answered - joined:
            if session and (exchange := find(session, request_id)):
                self._changed(exchange)
        self._describe_requests()

    def drain(self) -> list[Row]:
        """Return the rows that are new or have changed, oldest first."""
        found, self._rows = sorted(self._rows.items()), {}
        return [row if params is None else with_parameters(row, params) for _, (row, params) in found]

    async def _scan(
        self,
        spool: Spool,
        after: int,
        last: int,
        events: spool_reading.Filter,
        has_enough: Callable[[], bool] = lambda: False,
    ) -> None:
        """Read a range of the spool, and keep only a page of its newest rows."""

        def trim() -> None:
            self._describe_requests()
            self._rows = dict(sorted(self._rows.items())[-PAGE_ROWS:])

        def take(entry: bytes | Gap) -> bool:
            if isinstance(entry, Gap):
                return False
            if spool_reading.decode_head(entry).seq > last or has_enough():
                return True
            self._take(entry)
            if len(self._rows) + len(self._changed_exchanges) > 3 * PAGE_ROWS:
                trim()
            return False

        await spool_reading.scan(spool, after, events, take)
        trim()

    def _take(self, line: bytes) -> Message:
        event = spool_reading.decode_event(line)
        self._exchanges.take(event)
        if event.seq in self._wanted and self._search.may_want(event.method):
            params = msgspec.json.decode(event.params)
            row = event_row(event.method, params, event.time)
            row.seq, row.session = event.seq, event.session
            if self._search.wants(row):
                self._rows[row.seq, False] = row, params
        return event

    def _done(self, exchange: Exchange) -> None:
        self._undone.discard(exchange)
        self._changed(exchange)

    def _changed(self, exchange: Exchange) -> None:
        if exchange.seq in self._wanted and not exchange.url.startswith("data:"):
            self._changed_exchanges[exchange] = None

    def _describe_requests(self) -> None:
        for exchange in self._changed_exchanges:
            row = request_row(har_entry.entry(exchange, _no_body(exchange)))
            row.seq, row.session = exchange.seq, exchange.session
            if self._search.wants(row):
                self._rows[row.seq, True] = row, None
        self._changed_exchanges.clear()


def _no_body(exchange: Exchange) -> Body:
    if exchange.response is None:
        return Body(None, "no response came" if exchange.finished else "no response has come yet")
    return Body(
        None,
        "the spool holds none. A saved rewind has it, and in a session with `bodies` or `rewind` "
        f"so does the operation `request`, for the id {exchange.request_id}",
    )
