"""`capd urls`: a site's pages, from its sitemaps."""

import gzip
import json

import pytest

from capd import CapdError
from capd.jobs import urls
from capd.jobs.fetch import Fetched
from tests.support.site import CASES, serving

SITE = "https://a.example"


def urlset(*pages):
    return f"<urlset>{''.join(f'<url><loc>{page}</loc></url>' for page in pages)}</urlset>".encode()


def index(*sitemaps):
    entries = "".join(f"<sitemap><loc>{sitemap}</loc></sitemap>" for sitemap in sitemaps)
    return f"<sitemapindex>{entries}</sitemapindex>".encode()


async def walk(files, start=SITE):
    """Return the pages and the warnings of a site that has these files."""

    async def fetch(url, most_bytes):
        if isinstance(body := files.get(url.removeprefix(SITE)), Exception):
            raise body
        return Fetched(
            url,
            404 if body is None else 200,
            "",
            None,
            (body or b"")[:most_bytes],
            len(body or b"") > most_bytes,
        )

    warnings = []
    pages = [page async for some in urls.SitemapWalk(fetch, warnings.append).pages(start) for page in some]
    return [page.removeprefix(SITE) for page in pages], warnings


async def test_indexes_are_followed_in_order_and_nothing_comes_twice():
    files = {
        "/robots.txt": f"\ufeffSITEMAP: /index.xml\r\nUser-agent: *\r\nsitemap: {SITE}/list.txt # 2".encode(),
        "/index.xml": index("/one.xml.gz", "/index.xml", "/inner.xml", "/one.xml.gz"),
        "/one.xml.gz": gzip.compress(urlset(f"{SITE}/1?a&amp;b", f"{SITE}/2")),
        "/inner.xml": index("/index.xml", "/two.xml"),
        "/two.xml": b"\n<?xml version='1.0' encoding='iso-8859-1'?>"
        + urlset("/2", "/cafe").replace(b"fe", b"f\xe9"),
        "/list.txt": f"\ufeff{SITE}/4\r\n\r\n{SITE}/2\r\n".encode(),
    }
    assert await walk(files) == (["/1?a&b", "/2", "/café", "/4"], [])


@pytest.mark.parametrize(
    ("start", "place"),
    [
        ("", "/sitemap.xml"),
        ("/", "/sitemap_index.xml"),
        ("/docs/", "/docs/sitemap.xml"),
        ("/a.xml?p=2", "/a.xml?p=2"),
    ],
)
async def test_a_sitemap_is_found_without_robots_txt(start, place):
    files = {"/sitemap.xml": b"<!doctype html><html>Not found</html>", place: urlset("/1")}
    assert await walk(files, SITE + start) == (["/1"], [])


async def test_only_web_urls_are_printed_and_each_is_one_line():
    pages = urlset(
        "file:///etc/hostname", "javascript:1", "", "/" + "x" * 9000, f"{SITE}/a b&#10;{SITE}/c&#155;"
    )
    found, [warning] = await walk({"/sitemap.xml": pages})
    assert found == [f"/a%20b%0A{SITE}/c%C2%9B"]
    assert "left out 4 of the entries" in warning


@pytest.mark.parametrize(
    ("bad", "kept", "cause"),
    [
        (None, [], "HTTP 404"),
        (CapdError("TIMEOUT", "no answer"), [], "no answer"),
        (urlset("/kept", "/a&b"), ["/kept"], "XML is broken"),
        (b"x" * 2001, [], "larger than the limit"),
        (gzip.compress(urlset("/1") + b" " * 2000), [], "larger than the limit"),
        (gzip.compress(urlset("/1"))[:-12], [], "gzip is damaged"),
        (b'<!DOCTYPE urlset [<!ENTITY a "aa">]>' + urlset("/&a;"), [], "entities"),
        (b"<urlset>" + b"<a>" * 200, [], "nested deeper"),
        (index("file:///etc/hostname"), [], "no http: or https: URLs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_sitemap_costs_itself(monkeypatch, bad, kept, cause):
    monkeypatch.setattr(urls, "MOST_BYTES", 2000)
    pages, [warning] = await walk(
        {"/sitemap.xml": index("/bad", "/good"), "/bad": bad, "/good": urlset("/good")}
    )
    assert pages == [*kept, "/good"]
    assert f"{SITE}/bad" in warning
    assert cause in warning


async def test_a_full_index_gives_its_first_url_after_one_sitemap():
    files, asked = {"/sitemap.xml": index(*(f"{SITE}/{n}" for n in range(50_000))), "/0": urlset("/a")}, []

    async def fetch(url, most_bytes):
        asked.append(path := url.removeprefix(SITE))
        return Fetched(url, 200, "text/xml", None, files[path], False)

    sitemaps = urls.SitemapWalk(fetch, pytest.fail).pages(f"{SITE}/sitemap.xml")
    assert [await anext(sitemaps), await anext(sitemaps)] == [[], [f"{SITE}/a"]]
    await sitemaps.aclose()
    assert asked == ["/sitemap.xml", "/0"]


async def test_depth_and_count_have_limits(monkeypatch):
    chain = {f"/{n}.xml": index(f"/{n + 1}.xml", f"/pages{n}") for n in range(9)}
    chain |= {f"/pages{n}": urlset(f"/{n}") for n in range(9)}
    pages, [warning] = await walk(chain, f"{SITE}/0.xml")
    assert pages == ["/4", "/3", "/2", "/1", "/0"]
    assert "limit of 5" in warning
    monkeypatch.setattr(urls, "MOST_SITEMAPS", 1000)
    with pytest.raises(CapdError, match="limit of 1,000 sitemaps"):
        await walk({"/sitemap.xml": index(*range(1000))})


@pytest.mark.slow
def test_the_command_fetches_as_pages_are_fetched_and_pipes_into_bulk(home):
    with serving(CASES) as site:
        pages = [site.url(f"solid.html?{colour}") for colour in ("ff0000", "00ff00")]
        packed = gzip.compress(urlset(*pages))
        site.routes["/robots.txt"] = lambda request: request.reply(f"Sitemap: {site.url('moved')}")
        site.routes["/moved"] = lambda request: request.reply(status=301, headers={"Location": "/s.xml.gz"})
        site.routes["/s.xml.gz"] = lambda request: request.reply(packed, content_type="application/gzip")
        address = f"127.0.0.1:{site.port}"

        refused = home.capd("urls", address, "--public-only", expect=1)
        assert (refused.stdout, site.requests) == ("", [])
        listed = home.capd(
            "urls", address, "--public-only", "--allow-host", address, "--header", "X-Key: 7"
        ).stdout
        assert listed.split() == pages
        assert [headers["X-Key"] for _, headers in site.requests] == ["7"] * 3

        home.capd("bulk", "-", "-o", "out", input=listed)
        lines = (home.cwd / "out/manifest.jsonl").read_text().splitlines()
        assert [json.loads(line)["finalUrl"] for line in lines] == pages

        (home.cwd / "index.xml").write_bytes(index(site.url("s.xml.gz")))
        limited = home.capd("urls", "index.xml", "--limit", "1")
        assert limited.stdout.split() == pages[:1]
        assert "--limit" in limited.stderr
        del site.routes["/robots.txt"]
        assert "found no sitemap" in home.capd("urls", address, expect=1).stderr
