"""Answers `requests`: what became of the requests that began or ended after a cursor."""

import re
from collections.abc import Set
from operator import attrgetter

import msgspec
from msgspec import Struct

from ...browser.connection import Message
from ...page.network.exchanges import METHODS, Exchange, Exchanges
from ...spool import Gap, Spool
from ...wire.errors import request_failed
from . import spool_reading

_Key = tuple[str | None, str]  # a session and a request id

_FIRST_SPAN = 256
_BEGINNINGS = ("Network.requestWillBeSent", "Network.webSocketCreated")
_OUTCOMES = (
    "Network.responseReceived",
    "Network.loadingFailed",
    "Network.webSocketHandshakeResponseReceived",
    "Network.webSocketFrameError",
)


class Request(Struct, rename="camel"):
    """One hop: a redirect is a request of its own. With neither `http_status` nor `error`, it is pending."""

    seq: int
    session: str | None
    request_id: str
    url: str | None = None  # None when the request's beginning has left the spool
    method: str | None = None
    type: str | None = None
    http_status: int | None = None
    error: str | None = None

    @property
    def failed(self) -> bool:
        return request_failed(self.http_status, self.error)


async def requests_after(spool: Spool, after: int, session: str | None) -> tuple[list[Request], bool, int]:
    """The requests, whether events after the cursor are gone, and the last number that was read."""
    wanted = spool_reading.Filter(METHODS, session)
    tally = _Tally(after)
    last = await spool_reading.scan(spool, after, wanted, tally.take_entry)
    # A request that was under way at the cursor has its URL before it.
    if earlier := await _events_before(spool, after, tally.outcomes.keys() - tally.begun):
        tally = _Tally(after)
        for event in earlier:
            tally.take(event)
        last = await spool_reading.scan(spool, after, wanted, tally.take_entry)
    return tally.requests(), tally.lost, last


class _Tally:
    """Joins events into the requests that began or ended after a cursor."""

    def __init__(self, after: int) -> None:
        self.lost = False
        self.begun: set[_Key] = set()
        self.outcomes: dict[_Key, Request] = {}  # what the events after the cursor alone tell
        self._after = after
        self._joined: list[Request] = []
        self._exchanges = Exchanges(lambda exchange: self._joined.append(_summary(exchange)))

    def take_entry(self, entry: bytes | Gap) -> None:
        if isinstance(entry, Gap):
            self.lost = True
        else:
            self.take(spool_reading.decode_event(entry))

    def take(self, event: Message) -> None:
        self._exchanges.take(event)
        if key := _begun_by(event):
            self.begun.add(key)
        elif event.seq > self._after and event.method in _OUTCOMES:
            params = event.decoded()
            key = event.session, params["requestId"]
            request = self.outcomes.setdefault(key, Request(event.seq, *key, type=params.get("type")))
            request.error = params.get("errorText", params.get("errorMessage"))
            if response := params.get("response"):
                request.url, request.http_status = response.get("url"), response["status"]

    def requests(self) -> list[Request]:
        self._exchanges.flush()
        joined = {(each.session, each.request_id) for each in self._joined}
        unjoined = [request for key, request in self.outcomes.items() if key not in joined]
        return sorted([*self._joined, *unjoined], key=attrgetter("seq"))


async def _events_before(spool: Spool, end: int, keys: Set[_Key]) -> list[Message]:
    """These requests' events up to a number. It looks back, ever further, until it has their beginnings."""
    found: list[Message] = []
    span = _FIRST_SPAN
    while keys and end:
        ids = b"|".join(re.escape(msgspec.json.encode(request_id)) for _, request_id in keys)
        start = max(0, end - span)
        events = await spool_reading.search(spool, start, end, re.compile(b'"requestId": ?(?:%b)' % ids))
        events = [e for e in events if e.method in METHODS and (e.session, e.decoded()["requestId"]) in keys]
        keys = keys - set(map(_begun_by, events))
        found, end, span = events + found, start, span * 2
    return found


def _begun_by(event: Message) -> _Key | None:
    """The request whose first event this is, if it is one."""
    if event.method not in _BEGINNINGS or "redirectResponse" in (params := event.decoded()):
        return None
    return event.session, params["requestId"]


def _summary(exchange: Exchange) -> Request:
    return Request(
        exchange.seq,
        exchange.session,
        exchange.request_id,
        exchange.url,
        exchange.request["method"],
        exchange.kind,
        exchange.http_status,
        exchange.error,
    )
