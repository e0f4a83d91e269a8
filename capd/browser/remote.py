"""The `remote` provider, and the way from an endpoint to a browser that somebody else runs."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import urlsplit

import msgspec
import trio

from ..common import fetching
from ..settings.values import Settings
from ..wire.errors import CapdError
from .providers import Link, Provider

_CONNECT_SECONDS = 10


class RemoteProvider(Provider):
    id = "remote"

    def __init__(self, settings: Callable[[], Settings]) -> None:
        self._settings = settings

    def available(self) -> bool:
        return self._settings().endpoint is not None

    def advice(self) -> str:
        return "`endpoint` is not set"

    @asynccontextmanager
    async def browser(self) -> AsyncIterator[str]:
        endpoint = self._settings().endpoint
        assert endpoint is not None
        yield endpoint


class _Version(msgspec.Struct, rename="camel"):
    web_socket_debugger_url: str


@asynccontextmanager
async def linked(supplied: Link | str) -> AsyncIterator[Link]:
    """A link to what a provider has supplied."""
    if isinstance(supplied, Link):
        yield supplied
        return
    from . import websocket

    problem = f"no answer within {_CONNECT_SECONDS} s"
    async with trio.open_nursery() as nursery:
        transport = None
        with trio.move_on_after(_CONNECT_SECONDS):
            try:
                transport = await nursery.start(websocket.run, await _socket_url(supplied))
            except (OSError, ValueError) as error:
                problem = str(error)
        if transport:
            yield Link(transport, borrowed=True, protocol_url=lambda: _json_url(supplied, "protocol"))
            nursery.cancel_scope.cancel()
            return
    raise CapdError(
        "LAUNCH_FAILED", f"cannot attach to the browser at {without_secrets(supplied)}: {problem}"
    )


def without_secrets(endpoint: str) -> str:
    """The endpoint's scheme and host alone: its login, path and query are often the key to it."""
    url = urlsplit(endpoint)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"


async def fetch(url: str) -> bytes:
    """Get one of the browser's JSON pages: directly, like the WebSocket, whatever the environment's proxy."""
    get = partial(fetching.fetch, url, seconds=_CONNECT_SECONDS, proxy=fetching.NO_PROXY)
    answer = await trio.to_thread.run_sync(get, abandon_on_cancel=True)
    if answer.status != 200:
        raise OSError(f"HTTP {answer.status}: {answer.body[:200].decode(errors='replace')}")
    return answer.body


async def _socket_url(endpoint: str) -> str:
    if urlsplit(endpoint).scheme in ("ws", "wss"):
        return endpoint
    try:
        version = msgspec.json.decode(await fetch(_json_url(endpoint, "version")), type=_Version)
    except msgspec.DecodeError:
        raise ValueError("its /json/version is not Chrome's") from None
    given, named = urlsplit(endpoint), urlsplit(version.web_socket_debugger_url)
    # The login goes along only to the host that it was given for.
    is_same_host = (named.hostname, named.port) == (given.hostname, given.port)
    return named._replace(netloc=given.netloc).geturl() if is_same_host else named.geturl()


def _json_url(endpoint: str, name: str) -> str:
    url = urlsplit(endpoint)
    prefix = url.path.partition("/devtools/")[0].rstrip("/").removesuffix("/json/version")
    return url._replace(scheme=url.scheme.replace("ws", "http"), path=f"{prefix}/json/{name}").geturl()
