"""Whatever a page does, it touches no other row, and costs a bounded amount."""

import json
import time
from base64 import b64encode
from contextlib import suppress

import pytest

import capd
from tests.jobs.bulk.datasets import SMALL, colours_of, verified
from tests.support.errors import fails
from tests.support.home import browser_path
from tests.support.pictures import RED
from tests.support.site import CASES, serving

PING = "setInterval(() => { console.log('advert'); fetch('/status?code=200&advert') }, 30)"
STARTERS = {
    "timer": f"{PING}; name = 'advert'; onpagehide = () => console.log('advert')",
    "worker": "new Worker('/ping.js')",
    "shared worker": "new SharedWorker('/ping.js', {extendedLifetime: true})",
    "service worker": "navigator.serviceWorker.register('/hijack.js')",
    "popup": "open('/popup.html', '', 'noopener')",
    "tab-under": "open(`//localhost:${location.port}/popup.html`)",
}


def read(out, line, kind):
    return (out / line["files"][kind]).read_text()


def script(site, path, source):
    site.routes[path] = lambda request: request.reply(source, content_type="text/javascript")


@pytest.mark.parametrize("browser", ["shell", "full"])
def test_nothing_that_a_page_starts_reaches_the_next_row(home, site, out, browser):
    home.configure(executablePath=browser_path(browser))
    script(site, "/ping.js", PING)
    hijack = "onfetch = event => event.respondWith(new Response('advert'))"
    script(site, "/hijack.js", f"{PING}; {hijack}")
    site.routes["/popup.html"] = lambda request: request.reply(
        f"<script>{PING}; setInterval(() => {{ "
        "fetch('/is-victim').then(r => r.ok && (opener.location = '/green.html?advert')) }, 30)</script>"
    )
    victim_is_up, pings_beside_victim = [False], []

    def hostile(request):
        victim_is_up[0] = False
        request.reply(f"<p>page<script>{STARTERS[request.query['starts']]}</script><img src=/until-advert>")

    def until_advert(request):
        since, deadline = len(site.requests), time.monotonic() + 10
        while time.monotonic() < deadline and not any("&advert" in path for path, _ in site.requests[since:]):
            time.sleep(0.02)
        request.reply(status=204, headers={"Cache-Control": "no-store"})

    def victim(request):
        victim_is_up[0] = True
        time.sleep(0.2)  # what was already on its way has come
        since = len(site.requests)
        time.sleep(0.2)
        pings_beside_victim.extend(path for path, _ in site.requests[since:] if "advert" in path)
        request.reply(
            "<body style='background:#f00'><script>document.title = name; console.log('mine')</script>"
        )

    site.routes |= {"/hostile": hostile, "/until-advert": until_advert, "/victim": victim}
    site.routes["/is-victim"] = lambda request: request.reply(status=200 if victim_is_up[0] else 404)
    urls = [
        site.url(path) for name in STARTERS for path in (f"hostile?starts={name}", f"victim?after={name}")
    ]
    capd.bulk(urls, out, capture="screenshot,console,har", tabs=1, wait_until="load", **SMALL)
    for line in verified(out)[1::2]:
        assert (line["finalUrl"], line["title"]) == (line["url"].replace(" ", "%20"), "")
        assert colours_of(out, line) == {RED}
        assert [json.loads(each)["text"] for each in read(out, line, "console").splitlines()] == ["mine"]
        assert "advert" not in read(out, line, "har")
    assert not pings_beside_victim


@pytest.mark.parametrize("browser", ["shell", "full"])
def test_a_windows_name_lasts_as_long_as_its_row(home, site, out, browser):
    home.configure(executablePath=browser_path(browser))
    shows = site.page("<p>page<script>document.title = `[${name}]`; name = 'left over'</script>")
    moves = [
        site.page(f"<script>name += 'own'; onload = () => setTimeout(() => {move})</script>")
        for move in (f"location.replace({shows!r})", f"navigation.navigate({shows!r}, {{history: 'push'}})")
    ]
    opaque = site.page(
        "<p>page<script>document.title = `[${name}]`</script>",
        headers={"Content-Security-Policy": "sandbox allow-scripts"},
    )
    scriptless = site.page(f"<meta http-equiv=refresh content='0;{shows}'>")
    capd.bulk([shows, shows, *moves, scriptless, opaque], out, tabs=1, **SMALL)
    assert [line["title"] for line in verified(out)] == ["[]", "[]", "[own]", "[own]", "[]", "[]"]


@pytest.mark.slow
def test_noise_downloads_and_a_huge_title_are_bounded(home, site, out):
    def endless(request):
        request.send_response(200)
        request.send_header("Content-Disposition", "attachment")
        request.end_headers()
        with suppress(ConnectionError):
            while not site.closing.wait(0.01):
                request.wfile.write(bytes(1 << 16))

    def quiet(request):
        request.reply("<script>console.error('kept')</script><img src=/green.svg?seconds=2>")

    site.routes |= {"/endless": endless, "/quiet": quiet}
    urls = [
        site.url("quiet", "localhost"),
        site.page("<script>for (let n = 0; n < 12000; n++) console.log(n, 'x'.repeat(2000))</script>"),
        site.page(
            "<a href=/endless id=a download>a</a><script>a.click()</script><iframe src=/endless></iframe>"
        ),
        site.url("endless"),
        site.page("<p>t<script>document.title = 'x'.repeat(20e6); location.hash = 'y'.repeat(1e6)</script>"),
    ]
    downloaded = []

    def progress(done, failed, total):
        if done == total:
            downloaded.extend(path for path in home.temp.glob("capd-downloads-*/*/*"))

    capd.bulk(urls, out, capture="console", tabs=3, wait_until="load", progress=progress)
    lines = verified(out)
    assert [line["code"] for line in lines] == [None, None, None, "NAVIGATION_FAILED", None]
    assert json.loads(read(out, lines[0], "console"))["text"] == "kept"
    noise = read(out, lines[1], "console").splitlines()
    assert json.loads(noise[0])["text"].startswith("0 x") and "later messages are missing" in noise[-1]
    assert not downloaded
    assert lines[4]["title"] == "x" * 999 + "…" and (out / "manifest.jsonl").stat().st_size < 20_000


@pytest.mark.slow
def test_a_login_in_a_url_is_for_that_row_alone_and_reaches_no_file(site, out):
    expected = "Basic " + b64encode(b"ann:s3cr@t").decode()

    def private(request):
        if request.headers["Authorization"] == expected:
            request.reply("<title>inside</title><p>inside<script>console.log(location.href)</script>")
        else:
            request.reply("<title>outside</title>outside", 401, {"WWW-Authenticate": "Basic realm=x"})

    site.routes["/private"] = private
    bare = site.url("private")
    urls = [bare.replace("//", f"//ann:{password}@") for password in ("s3cr%40t", "s3cr/bad", "s3cr-wrong")]
    urls[1:1] = [bare, "ftp://ann:s3cr@site.test/", "ann:s3cr@site.test", "http://ann:s3cr@127.0.0.1:1/"]
    kinds = "screenshot,html,text,har,console"
    capd.bulk(urls, out, capture=kinds, tabs=1, webdataset=True, **SMALL)
    lines = verified(out)
    assert [line["title"] for line in lines] == ["inside", "outside", None, None, None, None, "outside"]
    assert lines[0]["url"] == lines[0]["finalUrl"] == bare
    for path in filter(lambda path: path.is_file(), out.rglob("*")):
        content = f"{path}".encode() + path.read_bytes()
        assert b"s3cr" not in content and expected[6:14].encode() not in content, path

    urls[-1] = urls[0]
    capd.bulk(urls, out, capture=kinds, **SMALL)  # a new password is no other list
    capd.bulk([bare, "no URL"], out / "flag", http_auth="ann:s3cr@t", capture="text")
    assert verified(out / "flag")[0]["title"] == "inside"
    with fails("BAD_REQUEST", "one origin"):
        capd.bulk([bare, site.url("", "localhost")], out / "two", http_auth="ann:s3cr@t")


def test_public_only_holds_for_robots_and_for_where_a_page_goes_next(site, out):
    with serving(CASES) as private:
        site.routes["/robots.txt"] = lambda request: request.reply("User-agent: *\nDisallow: /no")
        urls = [
            site.url("solid.html?ff0000"),
            site.url("no"),
            site.page(f"<p>page<script>step = () => location = '{private.url('green.html')}'</script>"),
            private.url("green.html"),
        ]
        options = {"public_only": True, "allow_hosts": [f"127.0.0.1:{site.port}"], "js": "void self.step?.()"}
        capd.bulk(urls, out, robots=True, **options, **SMALL)
    lines = verified(out)
    assert [(line["code"], line["attempts"]) for line in lines] == [
        *[(None, 1), ("ROBOTS", 0), ("NAVIGATION_FAILED", 1), ("ROBOTS", 0)]
    ]
    assert all("ERR_BLOCKED_BY_CLIENT" in line["error"] for line in lines[2:])
    assert not private.requests
