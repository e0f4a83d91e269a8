"""Fetching a URL without Chrome."""

import time
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

if TYPE_CHECKING:
    import urllib3

NO_PROXY = ""

_MOST_REDIRECTS = 10
_READ_BYTES = 1 << 16


class Fetched(NamedTuple):
    url: str  # after any redirects
    status: int
    headers: Mapping[str, str]  # their names in any case
    body: bytes  # with its Content-Encoding undone
    truncated: bool  # it was longer than `most_bytes`


def fetch(
    url: str,
    *,
    seconds: float,
    most_bytes: int = 64 << 20,
    headers: Mapping[str, str] | None = None,
    proxy: str | None = None,
    insecure: bool = False,
) -> Fetched:
    """GET an http(s) URL, following redirects. Blocks. Raises OSError if no whole answer comes in time.

    An error status is an answer. `proxy` is a URL, NO_PROXY, or None for what the environment names. A login
    in either URL is sent. Credentials and cookies do not follow a redirect to another origin.
    """
    import urllib3

    deadline = time.monotonic() + seconds
    try:
        with _pool(_proxy_for(url) if proxy is None else proxy, insecure) as pool:
            response = pool.request(
                "GET",
                without_login(url),
                headers={"Accept-Encoding": "gzip", **login_header(url), **(headers or {})},
                timeout=seconds,
                retries=urllib3.Retry(None, 0, 0, _MOST_REDIRECTS, other=0, respect_retry_after_header=False),
                preload_content=False,
            )
            with response:
                body = bytearray()
                while len(body) <= most_bytes and (chunk := response.read1(_READ_BYTES, decode_content=True)):
                    body += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError(f"no whole answer in {seconds:g} s")
    except (urllib3.exceptions.HTTPError, ValueError) as error:
        raise OSError(_first_cause(error)) from None
    url = without_login(url)
    for hop in response.retries.history if response.retries else ():
        url = urljoin(url, hop.redirect_location)
    return Fetched(url, response.status, response.headers, bytes(body[:most_bytes]), len(body) > most_bytes)


def login_header(url: str, name: str = "Authorization") -> dict[str, str]:
    """The header for the `user:password@` in a URL, if it has one."""
    parts = urlsplit(url)
    if parts.username is None:
        return {}
    login = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {name: f"Basic {b64encode(login.encode()).decode()}"}


def without_login(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def _proxy_for(url: str) -> str:
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(without_login(url))
    return NO_PROXY if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme, NO_PROXY)


def _pool(proxy: str, insecure: bool) -> "urllib3.PoolManager":
    import urllib3

    if insecure:
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    checks = "CERT_NONE" if insecure else "CERT_REQUIRED"
    if proxy == NO_PROXY:
        return urllib3.PoolManager(cert_reqs=checks)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    login = login_header(proxy, "Proxy-Authorization")
    return urllib3.ProxyManager(without_login(proxy), proxy_headers=login, cert_reqs=checks)


def _first_cause(error: BaseException) -> str:
    """Say what went wrong at the bottom. urllib3's own messages repeat the URL, which may hold a secret."""
    while cause := error.__cause__ or getattr(error, "reason", None) or error.__context__:
        if not isinstance(cause, BaseException):
            break
        error = cause
    return str(error) if isinstance(error, OSError) else f"{type(error).__name__}: {str(error)[:200]}"
