"""Decides which requests get a session's `headers`, which often hold a key. No I/O."""

from contextlib import suppress
from urllib.parse import urlsplit

from ...wire import Json
from ...wire.hosts import matches_origin
from ...wire.operations.opening import Open
from ...wire.urls import origin_of
from .exchanges import Exchange

_REQUESTS_REMEMBERED = 1_000


class ExtraHeaders:
    """One setting of `headers`. They go to `headerHosts`, or else to the first page's origin."""

    def __init__(self, options: Open) -> None:
        self._headers, self._globs = options.headers or {}, options.header_hosts or []
        self._origins: set[str] = set()  # the first page's, and those that a redirect may take them to
        self._first_page: Exchange | None = None
        self._sent_to: dict[str, str] = {}  # the origins of the latest requests that got them, by `Fetch` id

    def take_page(self, page: Exchange) -> None:
        """Hear of a tab's document. One that got no answer, as after a typo, is no first page."""
        if page is self._first_page and page.error and page.response is None:
            self._first_page, self._origins = None, set()
        elif not (self._first_page or self._globs or page.finished or page.response) and (
            origin := _origin(page.url)
        ):
            self._first_page, self._origins = page, {origin}

    def overrides(self, paused: Json) -> Json:
        """Return the parameters of `Fetch.continueRequest` that add them. Chrome pauses each hop anew."""
        if not self._headers or not (origin := _origin(paused["request"]["url"])):
            return {}
        redirected_from = self._sent_to.pop(paused.get("redirectedRequestId", ""), None)
        if redirected_from and _is_same_site_moved(redirected_from, origin):
            self._origins.add(origin)
        if origin not in self._origins and not any(matches_origin(glob, origin) for glob in self._globs):
            return {}
        self._sent_to[paused["requestId"]] = origin
        if len(self._sent_to) > _REQUESTS_REMEMBERED:
            del self._sent_to[next(iter(self._sent_to))]
        both = [*paused["request"]["headers"].items(), *self._headers.items()]
        by_name = {name.lower(): {"name": name, "value": value} for name, value in both}
        return {"headers": list(by_name.values())}


def _origin(url: str) -> str | None:
    with suppress(ValueError):
        return origin_of(url)
    return None


def _is_same_site_moved(old_origin: str, new_origin: str) -> bool:
    """Tell whether a redirect only goes to `https`, to `www.`, or to both."""
    old, new = urlsplit(old_origin), urlsplit(new_origin)
    is_upgrade = (old.scheme, new.scheme) == ("http", "https")
    is_same_service = (old.scheme, old.port) == (new.scheme, new.port)
    return new.hostname in (old.hostname, f"www.{old.hostname}") and (is_upgrade or is_same_service)
