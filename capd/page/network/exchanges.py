"""Joins `Network` events into exchanges: one request and what came of it. No I/O.

Chrome gives all the hops of a redirect one request id. The headers that were really on the wire, cookies
among them, come in separate `ExtraInfo` events, which may be early or late, and are missing for some hops.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from ...browser.connection import Message
from ...wire import Json
from ...wire.errors import request_failed
from ...wire.urls import endpoint_of

_MOST_OPEN = 10_000  # Chrome never tells the end of some, such as those of a frame that was removed
_WEB_ORIGIN = re.compile(r"https?://[^/]*")


@dataclass(slots=True, eq=False)
class Exchange:
    """Times other than `wall_time` are Chrome's monotonic seconds."""

    seq: int
    session: str | None
    request_id: str
    loader_id: str
    kind: str  # Chrome's resource type, such as "Document"
    request: Json
    wall_time: float
    began: float
    last_heard: float
    frame_id: str = ""
    channel_id: str | None = None  # the CDP session that last told of it
    redirected: bool = False  # the next hop follows under the same request id
    response: Json | None = None
    error: str | None = None
    finished: bool = False
    from_cache: bool = False
    body_bytes: int = 0
    wire_bytes: int | None = None
    wire_bytes_so_far: int = 0  # all that is known of one that fails or stays open
    has_extra_info: bool = False

    @property
    def url(self) -> str:
        return str(self.request["url"])

    @property
    def http_status(self) -> int | None:
        return self.response["status"] if self.response else None

    @property
    def response_headers(self) -> dict[str, str]:
        """By their names in lower case."""
        return {name.lower(): value for name, value in (self.response or {}).get("headers", {}).items()}

    @property
    def failed(self) -> bool:
        return request_failed(self.http_status, self.error)


@dataclass(slots=True)
class _Chain:
    hops: list[Exchange] = field(default_factory=list)
    sent: list[Json] = field(default_factory=list)
    received: list[Json] = field(default_factory=list)
    socket_url: str = ""

    def is_complete(self) -> bool:
        awaited = sum(hop.has_extra_info for hop in self.hops)
        return bool(self.hops) and self.hops[-1].finished and len(self.received) >= awaited

    def merged(self) -> list[Exchange]:
        on_the_wire = [hop for hop in self.hops if hop.has_extra_info or hop.response is None]
        for hop, sent in zip(on_the_wire, self.sent, strict=False):
            hop.request["headers"] = _without_logins(sent["headers"], hop.request["headers"])
        for hop, received in zip(on_the_wire, self.received, strict=False):
            # A response that was withheld from the page, as by CORS, shows only here.
            seen = hop.response or {}
            hop.response = seen | {
                "status": received["statusCode"],
                "statusText": _reason(received, seen),
                "headers": received["headers"],
                "headersText": received.get("headersText"),
            }
        return self.hops


def _without_logins(sent: Json, asked: Json) -> Json:
    """Hide the credentials that Chrome added in answer to a challenge, since exchanges end up in files."""
    own = {name.lower() for name in asked}
    added = [name for name in sent if name.lower().endswith("authorization") and name.lower() not in own]
    return (sent | dict.fromkeys(added, "hidden")) if sent else asked


def _reason(received: Json, seen: Json) -> str:
    """Return the server's reason phrase. For a 304, the page is shown that of the cached response."""
    if head := received.get("headersText"):
        return "".join(head.partition("\r\n")[0].split(" ", 2)[2:])
    return str(seen.get("statusText", "")) if seen.get("status") == received["statusCode"] else ""


class Exchanges:
    """Feed it events with `take`.

    `changed` hears of an exchange at once when it starts, has a response, and ends. `done` gets it once
    more, when it has the headers that were on the wire, or else at `flush`.
    """

    def __init__(
        self,
        done: Callable[[Exchange], object],
        changed: Callable[[Exchange], object] = lambda _: None,
        *,
        has_proxy: bool = False,
    ) -> None:
        self._done, self._changed, self._has_proxy = done, changed, has_proxy
        self._chains: dict[tuple[str | None, str], _Chain] = {}

    def take(self, event: Message) -> None:
        if not (step := _STEPS.get(event.method)):
            return
        params = event.decoded()
        # Not by CDP session: a frame's or a worker's first request begins in its parent's.
        key = event.session, params["requestId"]
        chain = self._chains.get(key)
        if step in _OPENING_STEPS:
            chain = self._chains[key] = chain or _Chain()
        elif chain is None or not chain.hops:
            self._chains.pop(key, None)  # it began before we listened
            return
        known = len(chain.hops)
        step(chain, params, event)
        if step in _TELLING_STEPS or len(chain.hops) > known:
            chain.hops[-1].channel_id = event.session_id
            for exchange in chain.hops[max(0, known - 1) :]:
                self._changed(exchange)
        if chain.is_complete():
            self._finish(key)
        elif len(self._chains) > _MOST_OPEN:
            self._finish(next(iter(self._chains)))

    def open(self) -> list[Exchange]:
        return [hop for chain in self._chains.values() for hop in chain.hops[-1:] if not hop.finished]

    def flush(self) -> None:
        for key in list(self._chains):
            self._finish(key)

    def _finish(self, key: tuple[str | None, str]) -> None:
        for exchange in self._chains.pop(key).merged():
            if exchange.response and (self._has_proxy or _came_from_elsewhere(exchange, exchange.response)):
                exchange.response.pop("remoteIPAddress", None)  # it is not the server's
            self._done(exchange)


def _came_from_elsewhere(exchange: Exchange, response: Json) -> bool:
    """Tell of a proxy that the session does not know of, such as the system's. Chrome does not say so."""
    origin = _WEB_ORIGIN.match(exchange.url)
    port = origin and _port_of(origin[0])
    return bool(port) and response.get("remotePort") != port


@lru_cache(256)  # parsing is a quarter of all the work for a request
def _port_of(origin: str) -> int | None:
    with suppress(ValueError):
        return endpoint_of(origin)[1]
    return None


def _requested(chain: _Chain, params: Json, event: Message) -> None:
    now = params["timestamp"]
    if chain.hops:
        if "redirectResponse" not in params:
            return  # a second target tells of the same request
        hop = chain.hops[-1]
        hop.response, hop.has_extra_info = (
            params["redirectResponse"],
            params.get("redirectHasExtraInfo", False),
        )
        hop.finished, hop.redirected, hop.last_heard = True, True, now
        hop.wire_bytes = params["redirectResponse"].get("encodedDataLength")
    chain.hops.append(
        Exchange(
            event.seq,
            event.session,
            params["requestId"],
            params.get("loaderId", ""),
            params.get("type", "Other"),
            params["request"],
            params["wallTime"],
            began=now,
            last_heard=now,
            frame_id=params.get("frameId", ""),
        )
    )


def _sent(chain: _Chain, params: Json, _: Message) -> None:
    chain.sent.append(params)


def _received(chain: _Chain, params: Json, _: Message) -> None:
    chain.received.append(params)


def _cached(chain: _Chain, _params: Json, _: Message) -> None:
    chain.hops[-1].from_cache = True


def _answered(chain: _Chain, params: Json, _: Message) -> None:
    hop = chain.hops[-1]
    hop.response, hop.last_heard = params["response"], params["timestamp"]
    hop.wire_bytes_so_far = max(0, params["response"].get("encodedDataLength", 0))
    hop.has_extra_info = params.get("hasExtraInfo", False) and not hop.from_cache


def _streamed(chain: _Chain, params: Json, _: Message) -> None:
    chain.hops[-1].body_bytes += params["dataLength"]
    chain.hops[-1].wire_bytes_so_far += params.get("encodedDataLength", 0)
    chain.hops[-1].last_heard = params["timestamp"]


def _ended(chain: _Chain, params: Json, _: Message) -> None:
    hop = chain.hops[-1]
    hop.finished, hop.last_heard = True, params["timestamp"]
    hop.wire_bytes = params.get("encodedDataLength")
    if "errorText" in params:
        reason = params.get("corsErrorStatus", {}).get("corsError") or params.get("blockedReason")
        hop.error = params["errorText"] + (f" ({reason})" if reason else "")


def _socket_created(chain: _Chain, params: Json, _: Message) -> None:
    chain.socket_url = params["url"]


def _socket_requested(chain: _Chain, params: Json, event: Message) -> None:
    if chain.socket_url:
        request = {"url": chain.socket_url, "method": "GET", **params["request"]}
        _requested(chain, params | {"request": request, "type": "WebSocket"}, event)


def _socket_answered(chain: _Chain, params: Json, event: Message) -> None:
    _answered(chain, params, event)
    chain.hops[-1].finished = True


def _socket_failed(chain: _Chain, params: Json, event: Message) -> None:
    _ended(chain, params | {"errorText": params["errorMessage"]}, event)


_STEPS = {
    "Network.requestWillBeSent": _requested,
    "Network.requestWillBeSentExtraInfo": _sent,
    "Network.responseReceivedExtraInfo": _received,
    "Network.requestServedFromCache": _cached,
    "Network.responseReceived": _answered,
    "Network.dataReceived": _streamed,
    "Network.loadingFinished": _ended,
    "Network.loadingFailed": _ended,
    "Network.webSocketCreated": _socket_created,
    "Network.webSocketWillSendHandshakeRequest": _socket_requested,
    "Network.webSocketHandshakeResponseReceived": _socket_answered,
    "Network.webSocketFrameError": _socket_failed,
}
_OPENING_STEPS = (_requested, _sent, _received, _socket_created, _socket_requested)
_TELLING_STEPS = (_answered, _ended, _socket_answered, _socket_failed)

METHODS = list(_STEPS)
WITH_WIRE_HEADERS = ("Network.requestWillBeSentExtraInfo", "Network.responseReceivedExtraInfo")
