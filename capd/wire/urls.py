"""URLs as people type them."""

import re

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_LOOPBACK_OR_PORT = re.compile(
    r"(?:(?:[^/?#]*\.)?localhost|127(?:\.\d+){3}|\[::1\]|[^/?#]*:\d+)(?:[/?#]|$)", re.IGNORECASE
)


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
