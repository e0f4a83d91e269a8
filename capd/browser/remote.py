"""The `remote` provider, and the way from an endpoint to a browser that somebody else runs."""

from base64 import b64encode
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from urllib.parse import unquote, urlsplit

import msgspec
import trio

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
                url = await _socket_url(supplied)
                transport = await nursery.start(websocket.run, url, _login_header(url))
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


def _login_header(url: str) -> dict[str, str]:
    """The header for the `user:password@` in a URL, if it has one."""
    parts = urlsplit(url)
    if parts.username is None:
        return {}
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {b64encode(login.encode()).decode()}"}


async def fetch(url: str) -> bytes:
    """Get one of the browser's JSON pages: directly, like the WebSocket, whatever the environment's proxy."""
    import http.client
    import urllib.error
    import urllib.request

    parts = urlsplit(url)
    request = urllib.request.Request(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl())
    for name, value in _login_header(url).items():
        request.add_unredirected_header(name, value)

    def get() -> bytes:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=_CONNECT_SECONDS) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            with error:
                raise OSError(f"HTTP {error.code}: {error.read(200).decode(errors='replace')}") from None
        except urllib.error.URLError as error:
            raise OSError(str(error.reason)) from None
        except http.client.HTTPException as error:
            raise OSError(f"it gave no HTTP answer ({type(error).__name__})") from None

    return await trio.to_thread.run_sync(get, abandon_on_cancel=True)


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
