"""The URLs of a site's pages, from the sitemaps that its robots.txt names."""

import gzip
import hashlib
import io
import re
import zlib
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from protego import Protego

from ..wire.errors import CapdError
from .fetch import Fetch, Fetched
from .lists import sitemaps
from .lists.rows import GZIP_MAGIC, looks_like_url
from .lists.sitemaps import Location

MOST_BYTES = 50 << 20  # of one sitemap, unpacked: the protocol's own limit
MOST_DEPTH = 5  # of indexes above a sitemap
MOST_SITEMAPS = 250_000  # the protocol lets each index name 50,000
MOST_URL_CHARS = 8192

_ROBOTS_BYTES = 512 << 10
_CHUNK_BYTES = 1 << 20
_USUAL_PLACES = ("/sitemap.xml", "/sitemap_index.xml", "/sitemap.xml.gz", "/sitemap.txt")
_NAMES_A_SITEMAP = re.compile(r"sitemap|(?:\.(?:xml|gz|txt|rss|atom)|/feed/?)$", re.IGNORECASE)
_UNSAFE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


class SitemapWalk:
    """Reads a site's sitemaps in their order, each once. `warn` hears of whatever is left out."""

    def __init__(
        self, fetch: Fetch, warn: Callable[[str], None], may_list: Callable[[str], bool] = lambda url: True
    ) -> None:
        self._fetch, self._warn, self._may_list = fetch, warn, may_list
        self._seen_sitemaps: set[str] = set()
        self._seen_pages: set[bytes] = set()

    async def pages(self, site: str) -> AsyncGenerator[list[str], None]:
        """Yield the new URLs of each sitemap. `site` is a site, a sitemap's URL or a sitemap's `file:` URL.

        Raises NOT_FOUND if there is no sitemap, and TOO_LARGE past the limit on their number.
        """
        first, fetched = await self._first_sitemaps(site)
        waiting = deque((url, 0) for url in self._unseen(first))
        while waiting:
            url, depth = waiting.popleft()
            try:
                pages, children = self._read(fetched or await self._download(url))
            except ValueError as error:
                self._warn(f"left out {url}: {error}")
                continue
            finally:
                fetched = None
            yield pages
            if children and depth == MOST_DEPTH:
                self._warn(f"left out {url}: indexes are nested deeper than the limit of {MOST_DEPTH}")
            else:
                waiting.extendleft((child, depth + 1) for child in reversed(self._unseen(children)))

    async def _first_sitemaps(self, site: str) -> tuple[list[str], Fetched | None]:
        """Return where to begin, and the first one's content if finding it meant reading it."""
        parts = urlsplit(site)
        if parts.scheme == "file":
            with Path(unquote(parts.path)).open("rb") as file:
                return [site], Fetched(site, 200, "", None, file.read(MOST_BYTES), bool(file.read(1)))
        if _NAMES_A_SITEMAP.search(parts.path) and parts.path != "/robots.txt":
            return [site], None
        # A site in a folder, as on a shared host, has its own sitemap there.
        folder = "" if parts.path == "/robots.txt" else parts.path.rstrip("/")
        robots = await self._fetch(urljoin(site, "/robots.txt"), _ROBOTS_BYTES)
        if robots.status == 200:
            named = Protego.parse(robots.body.decode("utf-8-sig", "replace")).sitemaps
            if urls := [url for text in named if (url := _web_url(text, robots.url))]:
                return urls, None
        elif robots.status >= 500 or robots.status == 429:
            self._warn(f"could not read {robots.url}: HTTP {robots.status}")
        reasons = []
        for place in dict.fromkeys((folder + _USUAL_PLACES[0], *_USUAL_PLACES)):
            try:
                fetched = await self._download(url := urljoin(site, place))
                if next(_locations(fetched), None):
                    return [url], fetched
                reasons.append(f"{place} (it is empty)")
            except ValueError as error:
                reasons.append(f"{place} ({error})")
        raise CapdError(
            "NOT_FOUND",
            f"found no sitemap in robots.txt (HTTP {robots.status}), nor at {', '.join(reasons)}. "
            "If the site has one, give its URL; if not, use --crawl",
        )

    async def _download(self, url: str) -> Fetched:
        """Fetch one sitemap. Raises ValueError for a fault that the others need not share."""
        try:
            fetched = await self._fetch(url, MOST_BYTES)
        except CapdError as error:
            if error.code not in ("NAVIGATION_FAILED", "TIMEOUT"):
                raise
            raise ValueError(error.message) from None
        if fetched.status != 200:
            raise ValueError(f"HTTP {fetched.status}")
        return fetched

    def _read(self, fetched: Fetched) -> tuple[list[str], list[str]]:
        """Return the new pages and the sitemaps that a sitemap lists, as far as it can be read."""
        pages: list[str] = []
        children: list[str] = []
        unusable = private = 0
        try:
            for text, is_sitemap, _ in _locations(fetched):
                if not (url := _web_url(text, fetched.url)):
                    unusable += 1
                elif not self._may_list(url):
                    private += 1
                elif is_sitemap:
                    children.append(url)
                elif (
                    digest := hashlib.blake2b(url.encode(), digest_size=12).digest()
                ) not in self._seen_pages:
                    self._seen_pages.add(digest)
                    pages.append(url)
        except ValueError as error:
            if not (pages or children):
                raise
            self._warn(f"left out the rest of {fetched.url}: {error}")
        if unusable:
            self._warn(
                f"left out {unusable:,} of the entries of {fetched.url}: they are no http: or https: URLs"
            )
        if private:
            self._warn(
                f"left out {private:,} of the entries of {fetched.url}: their hosts are private, "
                "and --allow-host does not name them"
            )
        return pages, children

    def _unseen(self, urls: list[str]) -> list[str]:
        unseen = [url for url in dict.fromkeys(urls) if url not in self._seen_sitemaps]
        self._seen_sitemaps.update(unseen)
        if len(self._seen_sitemaps) > MOST_SITEMAPS:
            raise CapdError(
                "TOO_LARGE",
                f"the site has more than the limit of {MOST_SITEMAPS:,} sitemaps: give the URL of one",
            )
        return unseen


def _locations(fetched: Fetched) -> Iterator[Location]:
    """Return the entries of a sitemap in XML or in text, gzipped or not. Raises ValueError."""
    content = fetched.body
    if content.startswith(GZIP_MAGIC) and not fetched.cut:
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MOST_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"its gzip is damaged: {error}") from None
    if fetched.cut or len(content) > MOST_BYTES:
        raise ValueError(f"it is larger than the limit of {MOST_BYTES >> 20} MiB")
    stream = io.BytesIO(content)
    if content[:_CHUNK_BYTES].decode("utf-8-sig", "replace").lstrip().lower().startswith("http"):
        lines = (line.decode("utf-8-sig", "replace").strip() for line in stream)
        return (Location(line if "://" in line else "", False, {}) for line in lines if line)
    return sitemaps.locations(iter(partial(stream.read, _CHUNK_BYTES), b""))


def _web_url(text: str, base: str) -> str | None:
    """Return an entry as an absolute URL that is safe to print, or None if it is not one of the web."""
    url = _UNSAFE.sub(lambda character: quote(character[0]), text[: MOST_URL_CHARS + 1])
    try:
        url = url if not url or url.startswith(("http://", "https://")) else urljoin(base, url)
    except ValueError:
        return None
    return (
        url
        if url.startswith(("http://", "https://")) and len(url) <= MOST_URL_CHARS and looks_like_url(url)
        else None
    )
