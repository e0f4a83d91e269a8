"""CDP over a WebSocket."""

import math
import ssl
from contextlib import suppress
from urllib.parse import urlsplit

import trio
from trio_websocket import ConnectionClosed, ConnectionRejected, WebSocketConnection, wrap_client_stream

_LONGEST_MESSAGE = 1 << 30
_READ_BYTES = 1 << 18
_QUEUED_MESSAGES = 256
_PING_SECONDS = 10
_PONG_SECONDS = 50  # a pong waits its turn behind a large reply


class WebSocketTransport:
    def __init__(self, socket: WebSocketConnection) -> None:
        self._socket = socket
        self._queue, self._unsent = trio.open_memory_channel[bytes](math.inf)

    def send(self, message: bytes) -> None:
        self._queue.send_nowait(message)

    async def receive(self) -> list[bytes]:
        try:
            message = await self._socket.get_message()
        except ConnectionClosed:
            raise trio.EndOfChannel from None
        data = message.encode() if isinstance(message, str) else message
        # A relay may indent Chrome's JSON, and an event must stay one line.
        return [data.replace(b"\n", b" ").replace(b"\r", b" ")]

    async def write_backlog(self) -> None:
        with suppress(ConnectionClosed):
            async for message in self._unsent:
                await self._socket.send_message(message.decode())  # Chrome takes only text frames


async def run(url: str, headers: dict[str, str], task_status: trio.TaskStatus[WebSocketTransport]) -> None:
    """Connect, then keep the transport going. Raises OSError or ValueError if it cannot connect."""
    parts = urlsplit(url)
    secure, host = parts.scheme == "wss", parts.hostname or ""
    stream: trio.SocketStream | trio.SSLStream[trio.SocketStream]
    stream = await trio.open_tcp_stream(host, parts.port or (443 if secure else 80))
    if secure:
        stream = trio.SSLStream(stream, ssl.create_default_context(), server_hostname=host)
    resource = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    connected, refusal = False, None
    try:
        if isinstance(stream, trio.SSLStream):
            await stream.do_handshake()
        async with trio.open_nursery() as nursery:
            socket = await wrap_client_stream(
                nursery,
                stream,
                parts.netloc.rpartition("@")[2],
                resource,
                extra_headers=[(name.encode(), text.encode()) for name, text in headers.items()],
                message_queue_size=_QUEUED_MESSAGES,
                max_message_size=_LONGEST_MESSAGE,
                receive_buffer_size=_READ_BYTES,
            )
            if socket.closed:
                raise ConnectionClosed(socket.closed)
            transport, connected = WebSocketTransport(socket), True
            nursery.start_soon(transport.write_backlog)
            task_status.started(transport)
            await _until_silent(socket)
            await trio.aclose_forcefully(stream)  # which the transport's reader learns as the end
    except* (ConnectionRejected, ConnectionClosed, trio.BrokenResourceError) as group:
        refusal = _refusal(group.exceptions[0])
    finally:
        await trio.aclose_forcefully(stream)
    if refusal and not connected:  # raised in `except*`, it would be wrapped in a group before Python 3.11.4
        raise ConnectionError(refusal)


async def _until_silent(socket: WebSocketConnection) -> None:
    """A network that drops a connection need not say so."""
    with suppress(ConnectionClosed, trio.TooSlowError):
        while True:
            await trio.sleep(_PING_SECONDS)
            with trio.fail_after(_PONG_SECONDS):
                await socket.ping()


def _refusal(error: BaseException) -> str:
    if isinstance(error, ConnectionRejected) and error.status_code == 401:
        return "it refused the WebSocket with HTTP 401; put the right `user:password@` in `endpoint`"
    if isinstance(error, ConnectionRejected):
        return (
            f"it refused the WebSocket with HTTP {error.status_code}; Chrome's ws:// URL changes at each "
            "start, while its http:// one does not"
        )
    return str(error.__cause__ or "it closed the connection")
