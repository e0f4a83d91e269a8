"""URLs as people type them."""

import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

Login = tuple[str, str]

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOOPBACK_OR_PORT = re.compile(
    r"(?:(?:[^/?#]*\.)?localhost|127(?:\.\d+){3}|\[::1\]|[^/?#]*:\d+)(?:[/?#]|$)", re.IGNORECASE
)
_WITH_LOGIN = re.compile(r"(\s*[a-z][a-z0-9+.-]*://)([^/\\?#]*)@(.*)", re.IGNORECASE | re.DOTALL)
_LOGIN_IN_TEXT = re.compile(r"""(?<=://)[^/\\?#\s"'`<>]*@""")
# In a URL that is not valid, a password may hold any character.
_POSSIBLE_LOGIN = re.compile(r"((?:[^:]*://)?+)(?!mailto:|data:)[^:]*:.*@", re.IGNORECASE | re.DOTALL)
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks4": 1080, "socks5": 1080}


class Proxy(NamedTuple):
    server: str
    login: Login | None = None

    def __repr__(self) -> str:
        return f"Proxy({self.server!r})"


def has_scheme(url: str) -> bool:
    """`host:8000` has none, although it looks as if it had."""
    return _SCHEME.match(url) is not None


def with_scheme(url: str) -> str:
    """Add a missing scheme: `https`, but `http` for loopback and for an explicit port."""
    url = url.strip()
    if has_scheme(url):
        return url
    url = url.removeprefix("//")
    return f"http://{url}" if _LOOPBACK_OR_PORT.match(url) else f"https://{url}"


def without_login(url: str) -> tuple[str, Login | None]:
    """Split a URL that has a scheme into itself without `user:password@`, and that login."""
    if not (parts := _WITH_LOGIN.fullmatch(url)):
        return url, None
    user, _, password = parts[2].partition(":")
    return parts[1] + parts[3], (unquote(user), unquote(password))


def split_leading_login(typed: str) -> tuple[str, str]:
    """Split `user:password@host`, which has no scheme, after its `@`. Any other text has no first part."""
    rest = without_login(f"http://{typed}")[0].removeprefix("http://")
    login = typed.removesuffix(rest)
    return (login, rest) if _POSSIBLE_LOGIN.match(login) else ("", typed)


def without_logins(text: str) -> str:
    """Take the login out of each URL in a text."""
    return _LOGIN_IN_TEXT.sub("", text) if "@" in text else text


def without_possible_login(typed: str) -> str:
    """Take whatever might be a login out of what was meant as a URL, and is none."""
    found = _POSSIBLE_LOGIN.match(typed)
    return found[1] + typed[found.end() :] if found else typed


def origin_of(url: str) -> str:
    """Return a web URL's origin, spelled as Chrome spells it. Raises ValueError."""
    parts = urlsplit(with_scheme(url))
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("`origin` must be that of a website, such as https://example.com")
    port = "" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}"
    return f"{parts.scheme}://{_in_url(parts.hostname)}{port}"


def endpoint_of(url: str) -> tuple[str, int]:
    """Return the host and the port that a web URL leads to. Raises ValueError."""
    parts = urlsplit(origin_of(url))
    return parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme]


def read_host(typed: str) -> tuple[str, int | None]:
    """Read HOST[:PORT]. Raises ValueError."""
    typed = typed.strip()
    bare_ipv6 = typed.count(":") > 1 and "[" not in typed
    parts = urlsplit(f"//[{typed}]" if bare_ipv6 else f"//{typed}")
    if not parts.hostname or not re.fullmatch(r"[\w.:\[\]-]+", typed):
        raise ValueError(f"{typed!r} is not HOST or HOST:PORT, such as 127.0.0.1:8000")
    return parts.hostname.encode("idna").decode(), parts.port


def read_proxy(typed: str) -> Proxy:
    """Read a proxy's URL, whose scheme is `http` by default. Raises ValueError, quoting none of it."""
    url, login = without_login(typed.strip() if "://" in typed else f"http://{typed.strip()}")
    try:
        parts = urlsplit(url)
        host, port = read_host(parts.netloc)
        server = f"{parts.scheme}://{_in_url(host)}:{port or _DEFAULT_PORTS[parts.scheme]}"
        if parts.path.strip("/") or parts.query or parts.fragment:
            raise ValueError
    except (ValueError, KeyError):
        raise ValueError(
            "give SCHEME://[USER:PASSWORD@]HOST:PORT, with http, https, socks4 or socks5"
        ) from None
    if login and parts.scheme.startswith("socks"):
        raise ValueError("Chrome cannot log in to a SOCKS proxy")
    return Proxy(server, login)


def _in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host.encode("idna").decode()
