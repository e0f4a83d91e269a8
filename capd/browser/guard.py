"""The proxy behind `publicOnly`. It resolves a name once, checks the addresses, and dials one of those.

A check of URLs would miss WebSockets, and a name whose answer changes. A refused request gets no response,
so that Chrome reports a failure and never shows a page of ours as the site's.
"""

import logging
import re
import secrets
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from urllib.parse import urlsplit

import h11
import trio

from ..wire.addresses import is_public
from ..wire.hosts import is_allowed
from ..wire.urls import Proxy, endpoint_of
from .interfaces import far_ones, is_offline
from .resolver import Endpoint, mapped

Resolver = Callable[[str], Awaitable[list[str]]]

_BLOCK_BYTES = 120 << 10
_HEAD_BYTES = 4 << 20  # Chrome sends URLs of up to 2 MiB
_RESPONSE_HEAD_BYTES = 256 << 10  # Chrome's limit
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_HEADER = re.compile(rb"(?:([\w!#$%&'*+.^`|~-]+)[ \t]*(:)|([ \t]))(.*)")  # or the rest of a folded one
_LOGIN_SECONDS = 30
_DIAL_SECONDS = 10
_FAILURES_REMEMBERED = 1_000
_DISCONNECTED = "net::ERR_INTERNET_DISCONNECTED"
_BROKEN = (OSError, ValueError, h11.ProtocolError, trio.BrokenResourceError, trio.ClosedResourceError)

_log = logging.getLogger(__name__)


async def resolve(host: str) -> list[str]:
    return [str(found[4][0]) for found in await trio.socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def _mended(head: bytes) -> bytes:
    """Drop the space before a header's colon, and any line that is no header."""
    status, *lines = head.strip().splitlines() or [b""]
    headers = (b"".join(header.groups(b"")) for line in lines if (header := _HEADER.fullmatch(line)))
    return b"\r\n".join([status, *headers, b"\r\n"])


class Peer:
    """One side of the proxy: a stream, and the state of HTTP on it."""

    def __init__(self, stream: trio.SocketStream, role: type[h11.CLIENT] | type[h11.SERVER]) -> None:
        self.stream = stream
        self.http = h11.Connection(role, max_incomplete_event_size=_HEAD_BYTES)
        self._unread = b""

    async def receive(self) -> h11.Event:
        while not isinstance(event := self.http.next_event(), h11.Event):
            self.http.receive_data(await self._more())
        if isinstance(event, h11.ConnectionClosed):
            raise trio.BrokenResourceError
        return event

    async def _more(self) -> bytes:
        """Read on. A response's head is read whole and mended, since h11 refuses some that Chrome takes."""
        data, self._unread = bytearray(self._unread), b""
        if self.http.our_role is h11.SERVER or self.http.their_state is not h11.SEND_RESPONSE:
            return bytes(data or await self.stream.receive_some(_BLOCK_BYTES))
        while not (end := _END_OF_HEAD.search(data)):
            if len(data) > _RESPONSE_HEAD_BYTES or not (more := await self.stream.receive_some(_BLOCK_BYTES)):
                raise trio.BrokenResourceError
            data += more
        self._unread = bytes(data[end.end() :])
        return _mended(bytes(data[: end.start()]))

    async def send(self, event: h11.Event) -> None:
        if data := self.http.send(event):
            await self.stream.send_all(data)

    async def pass_body_to(self, other: "Peer") -> None:
        while isinstance(event := await self.receive(), h11.Data):
            await other.send(event)
        await other.send(h11.EndOfMessage())

    def start_next_request(self) -> bool:
        if reusable := self.http.states == {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
            self.http.start_next_cycle()
        return reusable


class Guard:
    """One session's proxy on loopback. Only its Chrome context is told the password."""

    def __init__(self, allowed: Iterable[str], resolver: Resolver = resolve, *, host_rules: str = "") -> None:
        self._allowed = list(allowed)
        self._resolve, self._host_rules = resolver, host_rules
        self._login = "capd", secrets.token_urlsafe()
        self._credentials = b"Basic " + b64encode(":".join(self._login).encode())
        self._failures: dict[Endpoint, str] = {}
        self._serving = trio.CancelScope()

    async def serve(self, task_status: trio.TaskStatus[Proxy] = trio.TASK_STATUS_IGNORED) -> None:
        """Serve until `stop`."""
        with self._serving:
            (listener,) = await trio.open_tcp_listeners(0, host="127.0.0.1")
            async with listener:
                task_status.started(
                    Proxy(f"http://127.0.0.1:{listener.socket.getsockname()[1]}", self._login)
                )
                await trio.serve_listeners(self._attend, [listener])

    def stop(self) -> None:
        self._serving.cancel()

    def failure_of(self, url: str) -> str | None:
        """Return why the URL's host was last not reached, beginning with Chrome's name for such an error."""
        with suppress(ValueError):
            return self._failures.get(endpoint_of(url))
        return None

    async def _attend(self, stream: trio.SocketStream) -> None:
        try:
            await self._relay(Peer(stream, h11.SERVER))
        except* _BROKEN:
            pass
        except* Exception:
            _log.exception("the proxy of a `publicOnly` session failed")

    async def _relay(self, chrome: Peer) -> None:
        server: Peer | None = None
        dialled: Endpoint | None = None
        try:
            while request := await self.admitted(chrome):
                url = request.target.decode()
                endpoint = endpoint_of(f"https://{url}" if request.method == b"CONNECT" else url)
                if not (
                    server
                    and dialled == endpoint
                    and request.method != b"CONNECT"
                    and server.start_next_request()
                ):
                    if server:
                        server.stream.socket.close()
                    server, dialled = Peer(await self._dial(endpoint), h11.CLIENT), endpoint
                if request.method == b"CONNECT":
                    await _tunnel(chrome, server)
                    return
                await _forward(request, chrome, server)
                if not chrome.start_next_request():
                    return
        finally:
            if server:
                server.stream.socket.close()

    async def admitted(self, chrome: Peer) -> h11.Request | None:
        """Return the next request if it has the password. Otherwise ask for that."""
        with trio.move_on_after(_LOGIN_SECONDS):
            request = await chrome.receive()
            assert isinstance(request, h11.Request)
            if secrets.compare_digest(
                dict(request.headers).get(b"proxy-authorization", b""), self._credentials
            ):
                return request
            headers = [
                ("Proxy-Authenticate", 'Basic realm="capd"'),
                ("Content-Length", "0"),
                ("Connection", "close"),
            ]
            await chrome.send(h11.Response(status_code=407, headers=headers))
        return None

    async def _dial(self, endpoint: Endpoint) -> trio.SocketStream:
        try:
            stream = await _connect(*await self._permitted(endpoint))
        except ConnectionError as error:
            self._failures[endpoint] = str(error)
            if len(self._failures) > _FAILURES_REMEMBERED:
                del self._failures[next(iter(self._failures))]
            raise
        self._failures.pop(endpoint, None)
        return stream

    async def _permitted(self, endpoint: Endpoint) -> tuple[list[str], int]:
        """Return the addresses that may be dialled, and the port."""
        try:
            host, port = mapped(self._host_rules, endpoint)
            addresses = await self._resolve(host)
        except (OSError, ValueError) as error:
            unanswered = isinstance(error, socket.gaierror) and error.errno == socket.EAI_AGAIN
            failure = _DISCONNECTED if unanswered and is_offline() else "net::ERR_NAME_NOT_RESOLVED"
            raise ConnectionError(failure) from None
        if not is_allowed(self._allowed, endpoint):
            addresses = far_ones(list(filter(is_public, addresses)))
        if not addresses:
            reason = f"{endpoint[0]} has no public address"
            raise ConnectionError(f"net::ERR_BLOCKED_BY_CLIENT ({reason})")
        return addresses, port


async def _connect(addresses: list[str], port: int) -> trio.SocketStream:
    for address in addresses:
        failure = "net::ERR_CONNECTION_TIMED_OUT"
        with trio.move_on_after(_DIAL_SECONDS):
            try:
                return await trio.open_tcp_stream(address, port)
            except OSError:
                offline = is_public(address) and is_offline()
                failure = _DISCONNECTED if offline else "net::ERR_CONNECTION_REFUSED"
    raise ConnectionError(failure)


async def _forward(request: h11.Request, chrome: Peer, server: Peer) -> None:
    origin = urlsplit(request.target)
    path = request.target[len(origin.scheme) + len("://") + len(origin.netloc) :]
    headers = [pair for pair in request.headers.raw_items() if not pair[0].lower().startswith(b"proxy-")]
    await server.send(h11.Request(method=request.method, target=path or b"/", headers=headers))
    await chrome.pass_body_to(server)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_until_hung_up, chrome, nursery.cancel_scope)
        while not isinstance(response := await server.receive(), h11.Response):
            pass  # such as 103 Early Hints
        await chrome.send(
            h11.Response(
                status_code=response.status_code, reason=response.reason, headers=response.headers.raw_items()
            )
        )
        await server.pass_body_to(chrome)
        nursery.cancel_scope.cancel()


async def _until_hung_up(chrome: Peer, forwarding: trio.CancelScope) -> None:
    """Give up on a silent server when Chrome does. Chrome sends nothing else before it has its response."""
    await trio.lowlevel.wait_readable(chrome.stream.socket)
    if not await chrome.stream.socket.recv(1, socket.MSG_PEEK):
        forwarding.cancel()


async def _tunnel(chrome: Peer, server: Peer) -> None:
    async def pipe(source: trio.SocketStream, sink: trio.SocketStream) -> None:
        while data := await source.receive_some(_BLOCK_BYTES):
            await sink.send_all(data)
        nursery.cancel_scope.cancel()

    await chrome.receive()  # the end of the request
    await chrome.send(h11.Response(status_code=200, headers=[]))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(pipe, chrome.stream, server.stream)
        nursery.start_soon(pipe, server.stream, chrome.stream)
