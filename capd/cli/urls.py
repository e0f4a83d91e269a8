"""`capd urls`: the pages that a site's sitemaps list."""

from contextlib import aclosing
from pathlib import Path
from typing import Any

import click
import trio

from ..client.asynchronous import AsyncClient
from ..client.own_daemon import own_daemon
from ..client.page_options import PageOptions
from ..jobs.fetch import Fetched, fetch
from ..jobs.urls import SitemapWalk
from ..wire.operations.opening import take_login
from .common import example, warn
from .page_options import URL, opening_options

_HOW_TO_FETCH = ("headers", "auth", "http_auth", "insecure", "proxy", "public_only", "allow_hosts")
_OPEN_MS = 120_000


@click.command(
    epilog=example(
        "capd urls example.com | capd bulk - -o dataset",
        "capd urls https://example.com/blog/sitemap.xml --limit 20 | capd perf - -o runs",
    )
)
@click.argument("site", type=URL)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=1_000_000,
    metavar="N",
    help="Print at most this many. [default: 1000000]",
)
@opening_options(*_HOW_TO_FETCH)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86_400, min_open=True),
    default=30,
    metavar="SECONDS",
    help="The time limit for each file. [default: 30]",
)
def urls(site: str, limit: int, **options: Any) -> None:
    """Print the URLs in a site's sitemaps, one a line.

    SITE is a site, whose robots.txt names its sitemaps, or a sitemap's URL or file. What has to be left
    out is named on stderr.
    """
    site, login = take_login(site)
    options["http_auth"] = login or options["http_auth"]
    page = PageOptions.from_keywords(**options).for_urls([site])
    page.check()
    with own_daemon() as socket:
        if not trio.run(_print_pages, socket, page, site, limit):
            raise click.ClickException("found no URLs")


async def _print_pages(socket: Path, page: PageOptions, site: str, limit: int) -> int:
    """Print the first `limit` pages, and return their number."""
    printed = 0
    async with AsyncClient(socket, session="urls", start=False) as client:

        async def fetch_file(url: str, most_bytes: int) -> Fetched:
            return await fetch(client, url, most_bytes=most_bytes, seconds=page.timeout)

        await client.run([{**page.opening(domains=[]), "timeoutMs": _OPEN_MS}])
        async with aclosing(SitemapWalk(fetch_file, warn).pages(site)) as sitemaps:
            async for pages in sitemaps:
                click.echo("".join(f"{url}\n" for url in pages[: limit - printed]).encode(), nl=False)
                printed += len(pages)
                if printed > limit:
                    warn(f"the site has more URLs than the --limit of {limit:,}")
                    return limit
    return printed
