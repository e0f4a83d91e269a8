"""Joins the spool's Network events into requests, each with its outcome."""

import msgspec
from msgspec import Struct

from ..spool import Gap, Spool
from . import history

_SENT, _ANSWERED, _FAILED = "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFailed"


class Request(Struct, rename="camel"):
    """One hop: a redirect is a request of its own. With neither `http_status` nor `error`, it is pending."""

    seq: int
    session: str | None
    request_id: str
    url: str | None = None
    method: str | None = None
    type: str | None = None
    http_status: int | None = None
    error: str | None = None

    @property
    def failed(self) -> bool:
        return self.error is not None or (self.http_status or 0) >= 400


class _Sent(Struct):
    url: str
    method: str


class _Response(Struct):
    url: str
    status: int


class _Cors(Struct, rename="camel"):
    cors_error: str


class _Params(Struct, rename="camel"):
    request_id: str
    type: str | None = None
    request: _Sent | None = None
    response: _Response | None = None
    redirect_response: _Response | None = None
    error_text: str = ""
    blocked_reason: str | None = None
    cors_error_status: _Cors | None = None


class _Event(Struct):
    seq: int
    method: str
    params: _Params
    session: str | None = None


_decode = msgspec.json.Decoder(_Event).decode


class _Join:
    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.lost = False
        # Not keyed by CDP session: a frame's or a worker's request can start in one and end in another.
        self.latest: dict[tuple[str | None, str], Request] = {}

    def take(self, entry: bytes | Gap) -> None:
        if isinstance(entry, Gap):
            self.lost = True
            return
        event = _decode(entry)
        params = event.params
        if response := params.response or params.redirect_response:
            request = self._current(event)
            request.url, request.http_status = request.url or response.url, response.status
        if params.request:
            request = self._begin(event)
            request.url, request.method = params.request.url, params.request.method
        if event.method == _FAILED:
            cause = params.cors_error_status.cors_error if params.cors_error_status else params.blocked_reason
            self._current(event).error = params.error_text or f"blocked: {cause}"

    def _current(self, event: _Event) -> Request:
        return self.latest.get((event.session, event.params.request_id)) or self._begin(event)

    def _begin(self, event: _Event) -> Request:
        request = Request(event.seq, event.session, event.params.request_id, type=event.params.type)
        self.latest[event.session, request.request_id] = request
        self.requests.append(request)
        return request


async def requests_after(spool: Spool, after: int, session: str | None) -> tuple[list[Request], bool, int]:
    """The requests that began or ended after a number, whether events were lost, and the last number read."""
    wanted = history.Filter([_SENT, _ANSWERED, _FAILED], session)
    later, earlier = _Join(), _Join()
    last = await history.scan(spool, after, wanted, later.take)
    # A request that was under way at the cursor has its URL in an earlier event.
    if under_way := [request for request in later.requests if request.method is None]:
        await history.scan(spool, 0, wanted, earlier.take, until=after)
        for request in under_way:
            if start := earlier.latest.get((request.session, request.request_id)):
                request.url, request.method = start.url, start.method
                request.http_status = request.http_status or start.http_status
    return later.requests, later.lost, last
