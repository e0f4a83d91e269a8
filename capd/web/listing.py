"""The dashboard's list: the timeline's rows, read from the spool and filtered."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import get_args

import msgspec

from ..capture.network import har_entry
from ..capture.timeline import TELLING_METHODS, Kind, Row, event_row, request_row, with_parameters
from ..daemon.events import spool_reading
from ..page.network.exchanges import Exchange, Exchanges
from ..spool import Gap, Spool
from ..wire import Json

PAGE_ROWS = 200

_FIRST_WINDOW = 2_000
_JOIN_EVENTS = 2_000  # how far beyond a window the other events of its requests are looked for
_NAMES_A_METHOD = re.compile(r"[A-Z*?]|^capd\.")


class Search:
    """What a viewer wants to see: `match`, `view` and `session` of a request's query."""

    def __init__(self, query: Mapping[str, str]) -> None:
        words = query.get("match", "").replace(",", " ").split()
        globs = [f"*{word}*" for word in words if _NAMES_A_METHOD.search(word)]
        self.in_session = spool_reading.Filter(None, query.get("session") or None)
        self._view = query.get("view")
        # `console` means that kind of row, and not a URL that has the word.
        self._patterns = [
            f"{word} *" if word in get_args(Kind) else f"*{word.lower().replace('[', '[[]')}*"
            for word in words
        ]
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
        self._exchanges = Exchanges(self._changed, self._changed)
        self._changed_exchanges: dict[Exchange, None] = {}
        self._rows: dict[tuple[int, bool], tuple[Row, Json | None]] = {}
        self._wanted = range(0)

    async def read_page(self, spool: Spool, before: int) -> int | None:
        """Find the last rows before an event, however far back they are. Returns where earlier ones end."""
        oldest, window = spool.usage().first_seq, _FIRST_WINDOW
        last = min(spool.last_seq, before + _JOIN_EVENTS)
        while True:
            self._wanted = range(max(oldest, before - window), before)
            self._rows.clear()
            await self._scan(spool, self._wanted.start - 1, last)
            if len(self._rows) >= PAGE_ROWS:
                return min(self._rows)[0]
            if self._wanted.start <= oldest:
                return None
            window *= 4

    async def resume(self, spool: Spool, after: int) -> None:
        """Learn of the requests that were under way at a cursor."""
        self._wanted = range(0)
        await self._scan(spool, max(0, after - _JOIN_EVENTS), after)

    def take_lines(self, lines: list[bytes]) -> None:
        """Take events that are new to the viewer."""
        self._wanted = range(1 << 62)
        for line in lines:
            self._take(line)
        self._describe_requests()

    def drain(self) -> list[Row]:
        """Return the rows that are new or have changed, oldest first."""
        found, self._rows = sorted(self._rows.items()), {}
        return [row if params is None else with_parameters(row, params) for _, (row, params) in found]

    async def _scan(self, spool: Spool, after: int, last: int) -> None:
        """Read a range of the spool, and keep only a page of its newest rows."""

        def trim() -> None:
            self._describe_requests()
            self._rows = dict(sorted(self._rows.items())[-PAGE_ROWS:])

        def take(entry: bytes | Gap) -> bool:
            if isinstance(entry, Gap):
                return False
            if spool_reading.decode_head(entry).seq > last:
                return True
            self._take(entry)
            if len(self._rows) + len(self._changed_exchanges) > 3 * PAGE_ROWS:
                trim()
            return False

        self._exchanges = Exchanges(self._changed, self._changed)
        await spool_reading.scan(spool, after, self._search.in_session, take)
        trim()

    def _take(self, line: bytes) -> None:
        event = spool_reading.decode_event(line)
        self._exchanges.take(event)
        if event.seq in self._wanted and self._search.may_want(event.method):
            params = msgspec.json.decode(event.params)
            row = event_row(event.method, params, event.time)
            row.seq, row.session = event.seq, event.session
            if self._search.wants(row):
                self._rows[row.seq, False] = row, params

    def _changed(self, exchange: Exchange) -> None:
        if exchange.seq in self._wanted and not exchange.url.startswith("data:"):
            self._changed_exchanges[exchange] = None

    def _describe_requests(self) -> None:
        for exchange in self._changed_exchanges:
            row = request_row(har_entry.entry(exchange))
            row.seq, row.session = exchange.seq, exchange.session
            if self._search.wants(row):
                self._rows[row.seq, True] = row, None
        self._changed_exchanges.clear()
