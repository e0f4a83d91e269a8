"""The proxy of a session with `archive`. It gives capd's answers, and lets out only what `live` names.

Chrome does not throttle what `Fetch.fulfillRequest` gives it. So a request is sent on to an address that only
this proxy knows, while the page goes on seeing its own URL. Whatever `Fetch` cannot pause, such as a
WebSocket or a preconnect, ends here as well.
"""

import secrets
import zlib
from collections import Counter, OrderedDict
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from urllib.parse import urljoin

import h11
import trio

from ...browser.guard import Guard, Peer
from ...browser.resolver import Endpoint
from ...common.waiting import Signal
from ...wire.urls import endpoint_of
from .answers import Answer, in_memory
from .archive.entries import Entry, Headers, header, without

_DOMAIN = "capd.localhost"  # Chrome takes Brotli only from a secure or a local name
_MOST_OFFERS = 2_000
_LANES = 8
_PERMIT_SECONDS = 0.5  # the news of a WebSocket may come after the socket itself
# Chrome would apply these to this proxy's address. And to it, every answer is one from another origin.
_OF_THE_ORIGIN = ("set-cookie", "cross-origin-resource-policy", "clear-site-data", "www-authenticate")
_FOR_ANY_ORIGIN = ("Cross-Origin-Resource-Policy", "cross-origin")


class StandIn(Guard):
    def __init__(self, allowed: Iterable[str], *, host_rules: str = "") -> None:
        super().__init__(allowed, host_rules=host_rules)
        self._secret = secrets.token_urlsafe()
        self._offers = OrderedDict[str, Answer]()
        self._permits: set[tuple[bool, Endpoint]] = set()  # whether it is for a tunnel, and where to
        self._sockets = Counter[Endpoint]()
        self._permitted_more = Signal()

    def offer(self, answer: Answer, url: str, entry: Entry | None) -> str:
        """Return the address to which a request for `url` must go. An entry keeps its own, for the cache.

        Chrome opens six connections to a name. So each origin has a name, and one of HTTP/2 has several.
        """
        ticket = entry.number if entry else secrets.token_hex(8)
        lane = entry.number % _LANES if entry and entry.is_multiplexed else 0
        host = f"{zlib.crc32(url.split('/')[2].encode()):x}-{lane}.{_DOMAIN}"
        address = f"http://{host}/{self._secret}/{ticket}"
        self._offers[address] = replace(answer, headers=_as_sent(answer.headers, url))
        self._offers.move_to_end(address)
        if len(self._offers) > _MOST_OFFERS:
            self._offers.popitem(last=False)
        return address

    def permit(self, url: str) -> None:
        """Let Chrome reach a live URL's server: for a WebSocket once, since another may not be live."""
        with suppress(ValueError):
            if url.startswith("ws"):
                self._sockets[endpoint_of("http" + url.removeprefix("ws"))] += 1
            else:
                self._permits.add((url.startswith("https:"), endpoint_of(url)))
            self._permitted_more.fire()

    async def admitted(self, chrome: Peer) -> h11.Request | None:
        """It asks for no password, which would cost each session a round trip. An offer's address is one."""
        while True:
            request = await chrome.receive()
            assert isinstance(request, h11.Request)
            target, is_tunnel = request.target.decode(), request.method == b"CONNECT"
            if (answer := self._offers.get(target)) is None:
                endpoint = endpoint_of(f"https://{target}" if is_tunnel else target)
                return request if await self._is_permitted(endpoint, is_tunnel=is_tunnel) else None
            while isinstance(await chrome.receive(), h11.Data):
                pass
            await _send(chrome, request, answer)
            if not chrome.start_next_request():
                return None

    async def _is_permitted(self, endpoint: Endpoint, *, is_tunnel: bool) -> bool:
        def has_leave() -> bool:
            return (is_tunnel, endpoint) in self._permits or (is_tunnel and self._sockets[endpoint] > 0)

        with trio.move_on_after(_PERMIT_SECONDS if is_tunnel else 0):
            await self._permitted_more.until(has_leave)
        is_permitted = has_leave()
        if is_tunnel and self._sockets[endpoint]:
            self._sockets[endpoint] -= 1
        return is_permitted


def head_bytes(answer: Answer) -> int:
    """Return about how long the head is that this proxy sends."""
    headers = [*_as_sent(answer.headers, ""), ("Content-Length", str(answer.size))]
    return len(f"HTTP/1.1 200 {answer.reason}\r\n\r\n") + sum(len(n) + len(v) + 4 for n, v in headers)


def _as_sent(headers: Headers, url: str) -> Headers:
    sent = [*without(headers, "location", *_OF_THE_ORIGIN), _FOR_ANY_ORIGIN]
    if location := header(headers, "location"):
        with suppress(ValueError):
            sent.append(("Location", urljoin(url, location)))
    return sent


async def _send(chrome: Peer, request: h11.Request, answer: Answer) -> None:
    asked = [(name.decode(), value.decode("latin-1")) for name, value in request.headers]
    validators = {"if-none-match": "etag", "if-modified-since": "last-modified"}
    if any(
        header(asked, condition) == (header(answer.headers, own) or None)
        for condition, own in validators.items()
    ):
        answer = in_memory(304, answer.headers)
    answer = answer.in_range(header(asked, "range"))
    has_body = answer.status not in (204, 304)
    headers = [*answer.headers, *([("Content-Length", str(answer.size))] if has_body else [])]
    encoded = [(name.encode(), value.encode()) for name, value in headers]
    await chrome.send(h11.Response(status_code=answer.status, reason=answer.reason.encode(), headers=encoded))
    if has_body and request.method != b"HEAD":
        with closing(answer.chunks()) as chunks:
            while (chunk := await trio.to_thread.run_sync(next, chunks, None)) is not None:
                await chrome.send(h11.Data(data=chunk))
    await chrome.send(h11.EndOfMessage())
