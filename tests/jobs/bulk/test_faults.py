"""Pages, hosts and browsers that misbehave, and being polite to hosts."""

import json
import socket
import threading
import time
from contextlib import suppress
from email.utils import formatdate
from itertools import pairwise
from types import SimpleNamespace

import psutil
import pytest

import capd
from capd.jobs.bulk import robots
from capd.jobs.bulk.faults import retry_after
from capd.jobs.bulk.plan import Pace
from capd.jobs.fetch import Fetched
from tests.jobs.bulk.datasets import (
    SMALL,
    Visits,
    assert_solids,
    colour,
    colours_of,
    line_count,
    solids,
    verified,
)
from tests.support.errors import fails
from tests.support.home import browser_path
from tests.support.pictures import GREEN
from tests.support.processes import command_line, descendants
from tests.support.proxy import basic, proxy_with_login


def gaps(times):
    return [later - earlier for earlier, later in pairwise(times)]


def kill(home, argument):
    """Those of the job's processes that have this argument. Returns how many there were."""
    [daemon] = set(home.processes()) & set(psutil.Process().children())
    victims = [daemon] if argument in command_line(daemon) else descendants(daemon.pid, argument)
    for process in victims:
        with suppress(psutil.Error):
            process.kill()
    return len(victims)


def test_a_page_that_hangs_costs_its_own_row(site, out):
    painted = site.page("<body style='background:#0f0'><img src=/never width=0 height=0>")
    urls = [site.url("busy-loop.html"), site.url("never"), painted, site.url("alert-on-load.html")]
    capd.bulk([*urls, *solids(site, 4)], out, timeout=3, retries=0, **SMALL)
    lines = verified(out)
    assert [line["code"] for line in lines] == ["TIMEOUT", "TIMEOUT", *[None] * 6]
    assert [line["index"] for line in lines if line["partial"]] == [2]
    assert colours_of(out, lines[2]) == {GREEN}


def test_a_page_has_a_deadline_however_many_steps_it_has(site, out):
    capd.bulk(solids(site, 1), out, timeout=1, retries=0, steps=[{"kind": "wait", "ms": 200}] * 500)
    assert "deadline of 3 s" in verified(out)[0]["error"]


@pytest.mark.slow
def test_transient_faults_are_retried_and_retry_after_is_kept(site, out):
    asked, drops = [], iter(range(3))

    def busy(request):
        asked.append(time.monotonic())
        request.reply("wait", 429, {"Retry-After": 1}) if len(asked) == 1 else request.reply("here")

    def dropping(request):
        request.close_connection = True
        if next(drops, None) is None:
            request.reply("here")

    site.routes |= {"/busy": busy, "/dropping": dropping}
    others = [site.url("dropping", "localhost"), site.url("status?code=502", "a.localhost")]
    capd.bulk([site.url("busy"), site.url("busy?2"), *others], out, tabs=1, retries=3, **SMALL)
    lines = verified(out)
    assert [line["httpStatus"] for line in lines] == [200, 200, 200, 502]
    assert [lines[n]["attempts"] for n in (0, 1, 3)] == [2, 1, 4]
    assert gaps(asked)[0] >= 1


def test_a_host_that_says_tomorrow_is_left_alone(site, out):
    site.routes["/closed"] = lambda request: request.reply("closed", 503, {"Retry-After": 86_400})
    summary = capd.bulk([site.url("closed")] * 10 + solids(site, 1, "localhost"), out, tabs=1, **SMALL)
    assert (summary["succeeded"], summary["causes"]) == (1, {"BUSY": 10})
    assert sum(path == "/closed" for path, _ in site.requests) == 3


def test_retry_after_may_be_a_date():
    assert retry_after(formatdate(time.time() + 100, usegmt=True)) == pytest.approx(100, abs=10)
    assert [retry_after(header) for header in (" 7", "soon", "-1", None)] == [7, None, None, None]


def test_only_loopback_is_spared_the_default_limit():
    hosts = ["example.com", "localhost.example.com", "localhost:81", "127.0.0.1:81", "[::1]"]
    assert [Pace().limit(host) for host in hosts] == [2, 2, None, None, None]


def test_per_host_holds_and_a_slow_host_idles_no_tab(site, out):
    others_done, held_up = threading.Event(), []
    visits = Visits(0.2)

    def slow(request):
        held_up.append(not others_done.wait(20))
        visits(request)

    def progress(done, failed, total):
        if done >= 5:
            others_done.set()

    site.routes["/slow"] = slow
    urls = [site.url(f"slow?{n}") for n in range(6)] + solids(site, 5, "localhost")
    assert capd.bulk(urls, out, per_host=2, progress=progress, **SMALL)["succeeded"] == 11
    assert (visits.most_at_once, any(held_up)) == (2, False)


def test_delay_and_robots(site, out):
    def robots_txt(request):
        rules = "User-agent: *\nDisallow: /*secret\nAllow: /visit?no-secret\nCrawl-delay: 0.6\n"
        host = request.headers["Host"].partition(":")[0]
        request.reply(rules, {"127.0.0.1": 200, "localhost": 404}[host])

    ruled, free = Visits(), Visits()
    site.routes |= {"/robots.txt": robots_txt, "/visit": ruled, "/secret": free}
    urls = [site.url(f"visit?{query}") for query in ("a", "secret", "no-secret")]
    urls += [site.url(f"secret?{n}", "localhost") for n in range(3)]
    capd.bulk(urls, out, robots=True, delay=0.3, **SMALL)
    assert [line["code"] for line in verified(out)] == [None, "ROBOTS", None, None, None, None]
    assert len(ruled.began) == 2 and min(gaps(ruled.began)) >= 0.6
    assert len(free.began) == 3 and min(gaps(free.began)) >= 0.3
    assert sum(path == "/robots.txt" for path, _ in site.requests) == 2


def test_robots_that_cannot_be_read_forbids(site, out):
    site.routes["/robots.txt"] = lambda request: request.reply(status=500)
    assert capd.bulk(solids(site, 2), out, robots=True)["causes"] == {"ROBOTS": 2}
    assert [path for path, _ in site.requests] == ["/robots.txt"]


def test_robots_is_asked_again_after_a_503_and_as_pages_are(site, out):
    """The site is the proxy, too, so its routes see whole URLs."""
    answers = iter([("", 503), ("", 302, {"Location": "/moved"})])
    site.routes["/robots.txt"] = lambda request: request.reply(*next(answers))
    site.routes["/moved"] = lambda request: request.reply("User-agent: *\nDisallow: /no", content_type="x/y")
    site.routes["/yes"] = lambda request: request.reply("yes")
    urls = [f"http://far.test/{path}" for path in ("yes", "no", "yes?2")]
    capd.bulk(urls, out, robots=True, proxy=site.url(""), headers={"X-Key": "k"}, **SMALL)
    assert [(line["code"], line["attempts"]) for line in verified(out)] == [
        (None, 1),
        ("ROBOTS", 0),
        (None, 1),
    ]
    asked = [(path, headers["X-Key"]) for path, headers in site.requests[:3]]
    assert asked == [(f"http://far.test/{path}", "k") for path in ("robots.txt", "robots.txt", "moved")]


async def test_robots_is_read_again_each_day_and_a_failure_is_not_for_ever(monkeypatch):
    answers = iter([(500, ""), (200, "/a"), (500, ""), (200, "/b")])

    async def fetch(url, most_bytes):
        status, path = next(answers)
        return Fetched(url, status, "text/plain", None, f"User-agent: *\nDisallow: {path}".encode(), False)

    rules, forbidden = robots.Robots("site.test", retries=2), []
    for now in (0, 30, 100, 80_000, 90_000, 90_100):
        monkeypatch.setattr(robots, "time", SimpleNamespace(monotonic=lambda now=now: now))
        forbidden.append("".join([p for p in "ab" if await rules.objection(f"http://site.test/{p}", fetch)]))
    assert forbidden == ["ab", "ab", "a", "a", "a", "b"]


@pytest.mark.parametrize("browser", ["shell", "full"])
def test_a_429_that_chrome_will_not_show_is_like_any_other(home, site, out, browser):
    home.configure(executablePath=browser_path(browser))
    asked = {"empty": [], "binary": [], "always": []}

    def busy(request):
        (times := asked[kind := request.query["kind"]]).append(time.monotonic())
        if len(times) > 1 and kind != "always":
            request.reply("here")
        else:
            body, content_type = (
                ("", "text/html") if kind == "empty" else ("wait", "application/octet-stream")
            )
            request.reply(body, 429, {"Retry-After": 1}, content_type)

    site.routes["/busy"] = busy
    capd.bulk([site.url(f"busy?kind={kind}", f"{kind}.localhost") for kind in asked], out, retries=1, **SMALL)
    assert [(line["httpStatus"], line["attempts"]) for line in verified(out)] == [
        (200, 2),
        (200, 2),
        (429, 2),
    ]
    assert all(min(gaps(times)) >= 1 for times in asked.values())


def test_a_proxy_that_is_down_stops_the_job_and_fails_no_row(site, out):
    with socket.socket() as unused, fails("NAVIGATION_FAILED", "PROXY"):
        unused.bind(("127.0.0.1", 0))
        capd.bulk(solids(site, 3), out, proxy=f"127.0.0.1:{unused.getsockname()[1]}", **SMALL)
    assert line_count(out) == 0


@pytest.mark.parametrize("browser", ["shell", "full"])
@pytest.mark.slow
def test_a_wrong_proxy_password_stops_the_job_and_the_right_one_resumes_it(home, site, out, browser):
    home.configure(executablePath=browser_path(browser))
    urls = [site.url(f"page?{n}") for n in range(3)]
    with proxy_with_login("ada:s3cret") as proxy:
        with fails("NAVIGATION_FAILED"):
            capd.bulk(urls, out, proxy=f"ada:guess@127.0.0.1:{proxy.port}", **SMALL)
        assert line_count(out) == 0
        capd.bulk(urls, out, proxy=f"ada:s3cret@127.0.0.1:{proxy.port}", **SMALL)
    assert [line["title"] for line in verified(out)] == ["through the proxy"] * 3


@pytest.mark.parametrize("robots_too", [False, True])
def test_a_wrong_proxy_password_for_a_tunnel_stops_the_job(site, out, robots_too):
    urls = [f"https://127.0.0.1:{site.port}/page"]
    with proxy_with_login("ada:s3cret") as proxy, fails("NAVIGATION_FAILED"):
        capd.bulk(urls, out, proxy=f"ada:guess@127.0.0.1:{proxy.port}", robots=robots_too, **SMALL)
    assert line_count(out) == 0


def test_a_407_that_asks_for_no_login_costs_its_own_row(site, out):
    """The site is the proxy, too."""
    urls = [site.url("status?code=407&body=no"), *[site.page("here")] * 2]
    capd.bulk(urls, out, proxy=site.url(""), **SMALL)
    assert [line["code"] for line in verified(out)] == ["NAVIGATION_FAILED", None, None]


def test_a_sites_407_that_a_proxy_passes_on_costs_its_own_row(site, out):
    def proxy(request):
        is_admitted = request.headers["Proxy-Authorization"] == basic("ada:s3cret")
        status = {"rude.test": 407, "far.test": 200}.get(request.headers["Host"], 502) if is_admitted else 407
        request.reply("page", status, {"Proxy-Authenticate": "Basic realm=x"})

    site.routes["/page"] = proxy
    urls = ["http://rude.test/page", "http://far.test/page"]
    capd.bulk(urls, out, proxy=f"ada:s3cret@127.0.0.1:{site.port}", tabs=1, **SMALL)
    assert [(line["code"], line["httpStatus"]) for line in verified(out)] == [
        ("NAVIGATION_FAILED", 407),
        (None, 200),
    ]


@pytest.mark.parametrize("options", [{}, {"wait_for": "main"}])
def test_a_page_whose_script_threw_is_not_told_to_wait_longer(site, out, options):
    url = site.page("<p aria-busy=true>Loading…<script>undefinedFunction()</script>")
    capd.bulk([url], out, timeout=2, retries=0, **options, **SMALL)
    [line] = verified(out)
    said = line["error"] or line["notes"][0]["text"]
    assert "threw ReferenceError: undefinedFunction is not defined" in said and "--timeout" not in said


@pytest.mark.parametrize("victim", ["--type=renderer", "--remote-debugging-pipe", "--job-folder"])
def test_a_killed_renderer_chrome_or_daemon_loses_no_row(home, site, out, victim):
    urls, killed = solids(site, 12), []

    def kill_once(request):
        killed.append(0 if killed else kill(home, victim))
        request.reply(status=204)

    site.routes["/kill"] = kill_once
    urls[5] = site.page(f"<html style='background:rgb{colour(5)}'><img src=/kill hidden>")
    capd.bulk(urls, out, **SMALL)
    assert killed[0] and assert_solids(out, 12)[5]["attempts"] > 1


@pytest.mark.slow
def test_logins_outlive_a_chrome_that_dies_between_pages(home, site, out, tmp_path):
    cookie = {"name": "user", "value": "ann", "domain": "127.0.0.1", "path": "/"}
    (auth := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))

    def progress(done, failed, total):
        if done == 1:
            assert kill(home, "--remote-debugging-pipe")

    urls = [site.page("<script>document.title = document.cookie</script>")] * 2
    capd.bulk(urls, out, auth=auth, tabs=1, delay=0.5, progress=progress, **SMALL)
    assert [line["title"] for line in verified(out)] == ["user=ann"] * 2


def test_a_browser_that_cannot_start_fails_the_job_and_no_row(home, site, out):
    home.configure(executablePath="/bin/false")
    with fails("LAUNCH_FAILED"):
        capd.bulk(solids(site, 2), out, **SMALL)
    home.configure()
    capd.bulk(solids(site, 2), out, **SMALL)
    assert_solids(out, 2)


def test_a_job_runs_beside_the_daemon_that_holds_the_profile(home, site, out):
    home.configure(profile="work")
    home.serve()
    with home.client() as client:
        client.open()
    capd.bulk(solids(site, 1), out, **SMALL)
    assert_solids(out, 1)
