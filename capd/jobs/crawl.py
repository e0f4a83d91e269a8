"""The URLs of a site's pages, found by loading each and following its links."""

import re
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit, urlunsplit

import trio

from ..client.asynchronous import AsyncClient
from ..client.page_options import PageOptions
from ..wire.errors import CapdError, is_error_status
from ..wire.urls import origin_of, without_login
from .bulk import faults
from .bulk.robots import Robots
from .fetch import Fetch
from .urls import MOST_URL_CHARS

MOST_DEPTH = 20  # of links from the first page
MOST_QUERIES = 100  # of one path: a calendar's or a search's never end
MOST_WAITING = 100_000

_RETRIES = 2
_NO_PAGE = re.compile(
    r"\.(?:7z|avif|bz2|css|csv|deb|dmg|docx?|epub|exe|gif|gz|ico|iso|jpe?g|js|json|mov|mp[34]|ogg|pdf|png|pptx?"
    r"|rpm|svg|tar|tgz|wav|web[mp]|whl|woff2?|xlsx?|xml|xz|zip)$",
    re.IGNORECASE,
)
# A careless site acts when such a link is only loaded.
_ACTS = re.compile(
    r"(?<![a-z])(?:(?:log|sign)[-_]?(?:out|off)|unsubscribe)(?![a-z])|/(?:delete|destroy|remove)/?(?:\?|$)",
    re.I,
)
_TRACKING = re.compile(r"utm_\w+|gclid|fbclid")


class Visited(NamedTuple):
    url: str  # after redirects
    status: int | None
    retry_after: str | None
    links: list[str]


async def visit(client: AsyncClient, options: PageOptions, url: str) -> Visited:
    """Let the page settle, so that the links which its scripts draw are there."""
    reply = await client.run([options.navigation(url), options.timed("job.links")])
    page, found = (outcome["result"] for outcome in reply["results"])
    return Visited(page["url"], page["httpStatus"], page.get("retryAfter"), found["links"])


class Crawl:
    """Loads one page at a time, nearest to the first one first. `warn` hears of whatever is left out."""

    def __init__(
        self,
        visit: Callable[[str], Awaitable[Visited]],
        fetch: Fetch,
        warn: Callable[[str], None],
        delay: float,
    ) -> None:
        self._visit, self._fetch, self._warn, self._delay = visit, fetch, warn, delay
        self._robots: dict[str, Robots] = {}
        self._waiting: deque[tuple[str, int]] = deque()
        self._seen: set[str] = set()
        self._considered: set[int] = set()  # a site's menus are on every page
        self._queries: dict[str, int] = {}
        self._warned: set[str] = set()
        self._origin = ""

    async def pages(self, site: str) -> AsyncGenerator[list[str], None]:
        """Yield each page's URL as soon as it has loaded. If the first does not, raises CapdError."""
        self._waiting.append((first := page_address(site), 0))
        self._seen.add(first)
        while self._waiting:
            url, depth = self._waiting.popleft()
            try:
                page = await self._load(url)
            except CapdError as error:
                if not depth or error.code not in ("NAVIGATION_FAILED", "TIMEOUT", "TARGET_GONE"):
                    raise
                if not error.details.get("download"):
                    self._warn(f"left out {url}: {error}")
                continue
            final = page_address(page.url)
            self._origin = self._origin or origin_of(final)  # a site may send its visitors on to `www.`
            if final != url and (final in self._seen or not self._is_on_site(final)):
                continue
            self._seen.add(final)
            yield [final]
            for link in page.links:
                if hash(link) not in self._considered:
                    self._considered.add(hash(link))
                    self._consider(link, depth + 1)

    async def _load(self, url: str) -> Visited:
        host = urlsplit(url).netloc
        robots = self._robots.setdefault(host, Robots(host, _RETRIES))
        for attempt in range(1, _RETRIES + 2):
            try:
                if reason := await robots.objection(url, self._fetch):
                    raise CapdError("NAVIGATION_FAILED", reason)
            except faults.Retry as retry:
                await trio.sleep(retry.seconds)
                continue
            await trio.sleep(max(self._delay, robots.crawl_delay) if self._origin else 0)
            page = await self._visit(url)
            if not is_error_status(page.status):
                return page
            if page.status not in faults.TRANSIENT_STATUSES or attempt > _RETRIES:
                raise CapdError("NAVIGATION_FAILED", f"it answered with HTTP {page.status}")
            asked = faults.retry_after(page.retry_after) or faults.backoff(attempt)
            if asked > faults.LONGEST_WAIT:
                raise CapdError("BUSY", f"{url} asks for a wait of {asked:.0f} s, so the crawl ends here")
            await trio.sleep(asked)
        raise CapdError("NAVIGATION_FAILED", "its robots.txt could not be read")

    def _consider(self, link: str, depth: int) -> None:
        if len(link) > MOST_URL_CHARS or not self._is_on_site(link):
            return
        url = page_address(link)
        path = urlsplit(url).path
        if url in self._seen or _NO_PAGE.search(path):
            return
        if _ACTS.search(url.removeprefix(self._origin)):
            self._warn_once("left out links that may log out or delete", url)
        elif depth > MOST_DEPTH:
            self._warn_once(f"left out pages that are more than {MOST_DEPTH} links away", url)
        elif "?" in url and self._queries.get(path, 0) >= MOST_QUERIES:
            self._warn_once(f"left out all but {MOST_QUERIES} queries of a path", url)
        elif len(self._waiting) >= MOST_WAITING:
            self._warn_once(f"left out links while {MOST_WAITING:,} others were waiting", url)
        else:
            self._queries[path] = self._queries.get(path, 0) + ("?" in url)
            self._seen.add(url)
            self._waiting.append((url, depth))

    def _is_on_site(self, url: str) -> bool:
        with suppress(ValueError):
            return url.startswith("http") and origin_of(url) == self._origin
        return False

    def _warn_once(self, what: str, example: str) -> None:
        if what not in self._warned:
            self._warned.add(what)
            self._warn(f"{what}, such as {example}")


def page_address(url: str) -> str:
    """Drop what does not tell one page from another. A fragment such as `#/about` is a route."""
    parts = urlsplit(without_login(url)[0])
    fields = parse_qsl(parts.query, keep_blank_values=True)
    kept = [field for field in fields if not _TRACKING.fullmatch(field[0])]
    query = parts.query if kept == fields else urlencode(kept)
    route = parts.fragment if parts.fragment.startswith(("/", "!/")) else ""
    return urlunsplit((parts.scheme, parts.netloc, parts.path or "/", query, route))
