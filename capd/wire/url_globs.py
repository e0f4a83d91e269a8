"""The globs of `block`, `routes` and `live`, in which `*` is any text. `fnmatch` never backtracks."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache


def spelled_out(typed: Iterable[str]) -> Iterator[str]:
    """A glob need not spell out the scheme or the query, and plain text matches anywhere."""
    for glob in typed:
        glob = f"*{glob}" if "*" in glob else f"*{glob}*"
        yield from (glob, f"{glob}?*")


def matches_url(typed: Iterable[str], url: str) -> bool:
    return any(fnmatchcase(url, _only_stars(glob)) for glob in spelled_out(typed))


def is_live(typed: Iterable[str], url: str) -> bool:
    """Match from the URL's start. A tracker that is told the page's address must not pass for the page."""
    address, mark, query = url.partition("?")
    from_host = address.partition("://")[2]
    for glob in typed:
        text = address if "://" in glob else from_host
        if glob.startswith("/"):
            text = "/" + from_host.partition("/")[2]
        if "?" in glob:
            text += mark + query
        endings = ("",) if glob.endswith("*") else ("", "*") if glob.endswith("/") else ("", "/*", ":*")
        if any(fnmatchcase(text, _only_stars(glob + ending)) for ending in endings):
            return True
    return False


@lru_cache(maxsize=4_096)
def _only_stars(glob: str) -> str:
    return glob.replace("[", "[[]").replace("?", "[?]")
