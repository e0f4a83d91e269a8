"""`capd urls`: the pages that a site's sitemaps list."""

from collections.abc import Callable
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Any

import click
import trio

from ..client.asynchronous import AsyncClient
from ..client.own_daemon import own_daemon
from ..client.page_options import PageOptions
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
    out is named on stderr. A public site cannot lead to private hosts, but those of --allow-host.
    """
    site, login = take_login(site)
    options["http_auth"] = login or options["http_auth"]
    page = PageOptions.from_keywords(**options).for_urls([site])
    page.check()
    guard = DefaultGuard(page)
    with own_daemon(protecting_flags(page, guarded=guard.guards(site), urls_have_logins=False)) as socket:
        if not trio.run(_print_pages, socket, guard.options_for(site), site, limit, _choice(page, site)):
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
    socket: Path, page: PageOptions, site: str, limit: int, may_print: Callable[[str], bool]
) -> int:
    """Print the first `limit` pages, and return their number."""
    printed = 0
    async with AsyncClient(socket, session="urls", start=False, front_end="flags") as client:

        async def fetch_file(url: str, most_bytes: int) -> Fetched:
            return await fetch(client, url, most_bytes=most_bytes, seconds=page.timeout)

        await client.run([{**page.opening(domains=[]), "timeoutMs": _OPEN_MS}])
        async with aclosing(SitemapWalk(fetch_file, warn, may_print).pages(site)) as sitemaps:
            async for pages in sitemaps:
                click.echo("".join(f"{url}\n" for url in pages[: limit - printed]).encode(), nl=False)
                printed += len(pages)
                if printed > limit:
                    warn(f"the site has more URLs than the --limit of {limit:,}")
                    return limit
    return printed
