"""Answers `requests`: what became of the requests that began or ended after a cursor."""

from operator import attrgetter

from msgspec import Struct

from ..page.exchanges import METHODS, Exchange, Exchanges
from ..spool import Gap, Spool
from . import history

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
        return self.error is not None or (self.http_status or 0) >= 400


async def requests_after(spool: Spool, after: int, session: str | None) -> tuple[list[Request], bool, int]:
    """The requests, whether events after the cursor are gone, and the last number that was read.

    It reads from the spool's start, since a request that was under way at the cursor has its URL there.
    """
    joined: list[Request] = []
    heard_of: dict[tuple[str | None, str], Request] = {}  # what the events after the cursor alone tell
    lost = False
    exchanges = Exchanges(lambda exchange: joined.append(_summary(exchange)))

    def take(entry: bytes | Gap) -> None:
        nonlocal lost
        if isinstance(entry, Gap):
            lost |= entry.last > after
            return
        exchanges.take(event := history.decode_event(entry))
        if event.seq > after and event.method in _OUTCOMES:
            params = event.decoded()
            key = event.session, params["requestId"]
            request = heard_of.setdefault(key, Request(event.seq, *key, type=params.get("type")))
            request.error = params.get("errorText", params.get("errorMessage"))
            if response := params.get("response"):
                request.url, request.http_status = response.get("url"), response["status"]

    last = await history.scan(spool, 0, history.Filter(METHODS, session), take)
    exchanges.flush()
    found = [each for each in joined if each.seq > after or (each.session, each.request_id) in heard_of]
    for each in found:
        heard_of.pop((each.session, each.request_id), None)
    return sorted([*found, *heard_of.values()], key=attrgetter("seq")), lost, last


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
