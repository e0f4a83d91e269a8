"""`capd urls`: a site's pages, from its sitemaps or its links."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
import trio

from ..client.asynchronous import AsyncClient
from ..client.own_daemon import own_daemon
from ..client.page_options import PageOptions
from ..jobs.crawl import Crawl, visit
from ..jobs.fetch import Fetched, fetch
from ..jobs.protection import DefaultGuard, protecting_flags
from ..jobs.urls import SitemapWalk
from ..wire.addresses import is_spelled_private
from ..wire.hosts import is_allowed
from ..wire.operations.opening import take_login
from ..wire.urls import endpoint_of
from .common import example, warn
from .page_options import URL, opening_options

_HOW_TO_FETCH = (
    "headers",
    "header_hosts",
    "auth",
    "http_auth",
    "insecure",
    "proxy",
    "public_only",
    "allow_hosts",
)
_LIMIT, _CRAWL_LIMIT = 1_000_000, 10_000
_CRAWL_DELAY = 1
_OPEN_MS = 120_000


@click.command(
    epilog=example(
        "capd urls example.com | capd bulk - -o dataset",
        "capd urls localhost:8000 --crawl > pages.txt",
        "capd urls https://example.com/blog/sitemap.xml --limit 20 | capd perf - -o runs",
    )
)
@click.argument("site", type=URL)
@click.option("--crawl", is_flag=True, help="Load the site's pages and follow their links.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"Print at most this many. [default: {_LIMIT}, but {_CRAWL_LIMIT} with --crawl]",
)
@click.option(
    "--delay",
    type=click.FloatRange(0, 86_400),
    metavar="SECONDS",
    help=f"With --crawl, the pause between pages. [default: {_CRAWL_DELAY}, but 0 for a private host]",
)
@opening_options(*_HOW_TO_FETCH)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=30,
    metavar="SECONDS",
    help="The time limit for each file or page. [default: 30]",
)
def urls(site: str, crawl: bool, limit: int | None, delay: float | None, **options: Any) -> None:
    """Print the URLs in a site's sitemaps, or those that its links lead to, one a line.

    SITE is a site, whose robots.txt names its sitemaps, or a sitemap's URL or file. What has to be left
    out is named on stderr. A public site cannot lead to private hosts, but those of --allow-host.
    """
    site, login = take_login(site)
    options["http_auth"] = login or options["http_auth"]
    page = PageOptions.from_keywords(**options).for_urls([site])
    page.check()
    if crawl and not site.startswith("http"):
        raise click.UsageError("--crawl needs an http: or https: site")
    if delay is None:
        delay = 0 if is_spelled_private(site) else _CRAWL_DELAY

    def walk(client: AsyncClient) -> AsyncGenerator[list[str], None]:
        async def fetch_file(url: str, most_bytes: int) -> Fetched:
            return await fetch(client, url, most_bytes=most_bytes, seconds=page.timeout)

        if crawl:
            return Crawl(partial(visit, client, page), fetch_file, warn, delay).pages(site)
        return SitemapWalk(fetch_file, warn, _choice(page, site)).pages(site)

    guarded = DefaultGuard().options_for(site, page)
    with own_daemon(
        protecting_flags(page, guarded=bool(guarded.public_only), urls_have_logins=False)
    ) as socket:
        if not trio.run(_print_pages, socket, guarded, walk, limit or (_CRAWL_LIMIT if crawl else _LIMIT)):
            raise click.ClickException("found no URLs")


def _choice(page: PageOptions, site: str) -> Callable[[str], bool]:
    """Return which URLs to print. `bulk` trusts a private one, so a stranger must not slip one in."""
    if not page.public_only and (site.startswith("file:") or is_spelled_private(site)):
        return lambda url: True

    def is_in_reach(url: str) -> bool:
        with suppress(ValueError):
            return not is_spelled_private(url) or is_allowed(page.allow_hosts or [], endpoint_of(url))
        return False

    return is_in_reach


async def _print_pages(
    socket: Path,
    page: PageOptions,
    walk: Callable[[AsyncClient], AsyncGenerator[list[str], None]],
    limit: int,
) -> int:
    """Print the first `limit` pages, and return their number."""
    printed = 0
    async with AsyncClient(socket, session="urls", start=False, front_end="flags") as client:
        await client.run([{**page.opening(domains=[], downloads="deny"), "timeoutMs": _OPEN_MS}])
        async with aclosing(walk(client)) as found:
            async for pages in found:
                click.echo("".join(f"{url}\n" for url in pages[: limit - printed]).encode(), nl=False)
                printed += len(pages)
                if printed > limit:
                    warn(f"the site has more URLs than the --limit of {limit:,}")
                    return limit
    return printed
