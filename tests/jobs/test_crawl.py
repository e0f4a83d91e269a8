"""`capd urls --crawl` keeps to its site, its robots.txt and its limits."""

from itertools import pairwise

import pytest
import trio

from capd.jobs.crawl import MOST_DEPTH, MOST_QUERIES, Crawl, Visited
from capd.jobs.fetch import Fetched
from tests.support.errors import fails
from tests.support.site import CASES, serving

SITE = "https://shop.test"


async def crawl(visit, robots="", delay=0):
    """Returns the paths that were printed, when each page was loaded, and the warnings."""
    times, warnings = [], []

    async def fetch(url, most_bytes):
        return Fetched(url, 200, "text/plain", None, robots.encode(), False)

    async def timed(url):
        times.append(trio.current_time())
        page = visit(url.removeprefix(SITE))
        return page if isinstance(page, Visited) else Visited(url, 200, None, [SITE + path for path in page])

    found = Crawl(timed, fetch, warnings.append, delay).pages(SITE)
    return [url.removeprefix(SITE) async for urls in found for url in urls], times, warnings


def test_it_finds_the_links_that_scripts_draw_and_keeps_to_the_site(home):
    with serving(CASES) as site:
        pages = {
            "/": f"""<a href=a#part>A</a> <a href="a?utm_source=x">A</a> <a href=private>P</a>
                <a href=gone>G</a>
                <a href={site.url("elsewhere", "localhost")}>E</a> <a href=/logout>Out</a> <p id=host></p>
                <script>fetch("/green.svg").then(() => {{
                  host.attachShadow({{mode: "open"}}).innerHTML = "<a href=drawn>D</a>" }})</script>""",
            "/a": "<a href=/>Home</a>",
            "/drawn": "Drawn",
            "/robots.txt": "User-agent: *\nDisallow: /private",
        }
        site.routes |= dict.fromkeys(pages, lambda request: request.reply(pages[request.path]))
        done = home.capd("urls", site.url(""), "--crawl")
        assert done.stdout.split() == [site.url(path) for path in ("", "a", "drawn")]
        assert not {"/private", "/elsewhere", "/logout"} & {path for path, _ in site.requests}
        assert all(word in done.stderr for word in ("robots.txt disallows", "HTTP 404", "log out"))


@pytest.mark.parametrize(("robots", "pause"), [("", 1), ("User-agent: *\nCrawl-delay: 7", 7)])
async def test_it_pauses_between_pages(autojump_clock, robots, pause):
    _, times, _ = await crawl(lambda path: ["/a", "/b"], robots, delay=1)
    assert [later - earlier for earlier, later in pairwise(times)] == [pause, pause]


async def test_it_waits_as_long_as_the_server_asks(autojump_clock):
    answers = [Visited(SITE, 429, "30", []), []]
    paths, times, _ = await crawl(lambda path: answers.pop(0))
    assert (paths, times[1] - times[0]) == (["/"], 30)


async def test_a_site_with_no_end_is_cut_and_that_is_said():
    paths, _, [warning] = await crawl(lambda path: [f"{path}more/"])
    assert len(paths) == MOST_DEPTH + 1 and "links away" in warning
    paths, _, [warning] = await crawl(lambda path: [f"/days?day={day}" for day in range(1000)])
    assert len(paths) == MOST_QUERIES + 1 and "queries" in warning


async def test_a_redirect_is_printed_once_and_one_to_another_site_never():
    moves = {"/old": f"{SITE}/new", "/older": f"{SITE}/new", "/away": "https://other.test/"}
    paths, _, _ = await crawl(lambda path: Visited(moves[path], 200, None, []) if path in moves else moves)
    assert paths == ["/", "/new"]


async def test_a_first_page_that_fails_is_an_error():
    with fails("NAVIGATION_FAILED", "HTTP 403"):
        await crawl(lambda path: Visited(SITE, 403, None, []))
