"""The jobs' safe defaults. Chrome's resolver, and so the guard's, maps every name to loopback or nowhere."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest

import capd
from capd.browser.flags import chrome_flags
from capd.client.page_options import PageOptions
from capd.jobs.protection import DefaultGuard, protecting_flags
from capd.settings.values import Settings
from capd.wire.addresses import is_spelled_private
from capd.wire.hosts import is_allowed
from tests.jobs.bulk.datasets import verified
from tests.support.errors import fails
from tests.support.site import CASES, serving

PRIVATE = """127.0.0.1:8000 10.1.2.3 [::1] [fc00::1]:81 0x7f.1 2130706433 localhost LOCALHOST. wiki wiki:8000
    a.localhost printer.local db.internal shop.test shop.test. ann:pw@wiki"""
NOT_PRIVATE = """example.com 1.2.3.4 16909060 [2600::1] test.example localhost.example.com contest.example ai.
    example%2Ecom example\u3002com example.com\\@localhost localhost@example.com 127.0.0.1.example.com ["""
MAPS = "MAP *.example 127.0.0.1, MAP *.test 127.0.0.1, MAP * ~NOTFOUND"


def test_which_hosts_are_spelled_as_private():
    assert [host for host in PRIVATE.split() if not is_spelled_private(f"http://{host}/")] == []
    assert [host for host in NOT_PRIVATE.split() if is_spelled_private(f"http://{host}/")] == []


@pytest.mark.parametrize(
    ("glob", "host", "allowed"),
    [
        ("*.corp.example", "a.b.corp.example", True),
        ("*.corp.example", "a.corp.example.com", False),
        ("*.corp.example:81", "a.corp.example", False),
        ("WIKI:*", "wiki", True),
        ("10.*", "10.0.0.1", True),
        ("10.*", "10.example.com", False),
        ("::1", "::1", True),
        ("*", "::1", True),
    ],
)
def test_allowed_hosts_are_globs(glob, host, allowed):
    assert is_allowed([glob], (host, 80)) == allowed


@pytest.fixture
def servers(home):
    """A site that stands in for a public one, and a private server that its page asks for."""
    home.configure(flags=[f"--host-resolver-rules={MAPS}"])
    with serving(CASES) as site, serving(CASES) as private:
        inner = private.url("green.svg", "inner.test")
        site.routes["/prying"] = lambda request: request.reply(
            f"<p>page<img src={inner}?from={request.headers['Host'].partition(':')[0]}>"
        )
        yield site, private


def askers(private):
    return {path.partition("=")[2] for path, _ in private.requests}


def test_only_a_row_that_is_spelled_as_private_reaches_private_hosts(servers, tmp_path):
    site, private = servers
    hosts = ["www.shop.example", "shop.test", "www.shop.example", "127.0.0.1", "inward.example"]
    urls = [site.url("prying", host) for host in hosts]
    capd.bulk(urls, tmp_path, capture="text", tabs=1, allow_hosts=["*.shop.example"])
    *loaded, inward = verified(tmp_path)
    assert [line["status"] for line in loaded] == ["success"] * 4
    assert inward["netError"] == "net::ERR_BLOCKED_BY_CLIENT" and "--allow-host" in inward["error"]
    assert askers(private) == {"shop.test", "127.0.0.1"}

    summary = capd.bulk(urls, tmp_path, capture="text", retry_failed=True, allow_hosts=["*"])
    assert (summary["succeeded"], "inward.example" in askers(private)) == (5, True)


def test_public_only_guards_every_row(servers, tmp_path):
    site, _ = servers
    summary = capd.bulk([site.url("prying", "shop.test")], tmp_path, capture="text", public_only=True)
    assert (summary["causes"], site.requests) == ({"NAVIGATION_FAILED net::ERR_BLOCKED_BY_CLIENT": 1}, [])


def test_with_a_proxy_the_guard_is_off(servers, tmp_path):
    site, _ = servers  # which answers in the proxy's place
    capd.bulk(["http://shop.example/status?code=200&body=hi"], tmp_path, proxy=f"127.0.0.1:{site.port}")
    assert verified(tmp_path)[0]["httpStatus"] == 200


@pytest.mark.parametrize(
    "settings", [{"flags": ["--proxy-server=127.0.0.1:1"]}, {"endpoint": "ws://127.0.0.1:1/"}]
)
def test_where_the_guard_cannot_be_the_default_the_job_says_so_once(home, caplog, settings):
    home.configure(**settings)
    guards = partial(DefaultGuard().guards, page=PageOptions())
    assert not guards("http://wiki/") and not caplog.records
    assert not guards("http://a.example/") and not guards("http://b.example/")
    assert len(caplog.records) == 1


def test_a_dataset_of_1_1_0_resumes_guarded_with_separate_cookies_and_its_own_rules(home, servers, tmp_path):
    site, private = servers
    site.routes["/prying"] = lambda request: request.reply(
        f"<p aria-busy=true>never settles<img src={private.url('green.svg', 'inner.test')}>"
        "<script>document.title = confirm() + document.cookie; document.cookie = 'seen=1'</script>"
    )
    sample = Path(__file__).parents[1] / "formats/dataset-v1-half-made-by-1.1.0"
    shutil.copytree(sample / "dataset", out := tmp_path / "out")
    home.configure(flags=[f"--host-resolver-rules=MAP shop.example 127.0.0.1:{site.port}, {MAPS}"])
    summary = capd.bulk(sample / "urls.txt", out, capture="text", tabs=1, allow_hosts=["shop.example"])
    assert (summary["reused"], summary["succeeded"], summary["notes"]) == (1, 3, {})
    assert ([line["title"] for line in verified(out)][1:], private.requests) == (["true", "true"], [])
    record = json.loads((out / "job.json").read_text())
    assert (record["version"], record["options"]["waitUntil"]) == (2, "load")
    assert record["options"]["shareState"] is False

    site.routes["/prying"] = lambda request: request.reply(
        "<p>page<script>document.title = confirm()</script>"
    )
    capd.bulk(sample / "urls.txt", out, capture="text", allow_hosts=["shop.example"], refresh=True)
    assert verified(out)[1]["title"] == "false"
    assert json.loads((out / "job.json").read_text())["options"]["waitUntil"] == "settled"


def test_urls_neither_fetches_nor_prints_what_is_private_for_a_public_site(home, servers):
    site, private = servers
    pages = ["http://shop.example/", private.url("admin"), "http://wiki/", "http://db.internal/"]
    site.routes["/pages.txt"] = lambda request: request.reply("\n".join(pages))
    sitemaps = [private.url("a.xml"), private.url("b.xml", "inward.example"), "/pages.txt"]
    site.routes["/robots.txt"] = lambda request: request.reply("".join(f"Sitemap: {s}\n" for s in sitemaps))
    done = home.capd("urls", site.url("", "shop.example"), "--allow-host", "shop.*", "--allow-host", "wiki")
    assert (done.stdout.split(), private.requests) == (["http://shop.example/", "http://wiki/"], [])
    assert "left out 2 of the entries" in done.stderr
    assert home.capd("urls", site.url("pages.txt", "shop.test")).stdout.split() == pages


@pytest.mark.parametrize("job", [capd.bulk, capd.perf])
def test_headers_for_a_list_of_several_origins_need_their_hosts(servers, tmp_path, job):
    site, _ = servers
    urls = [site.url("solid.html", host) for host in ("mine.test", "theirs.test")]
    options = {"headers": {"X-Key": "7"}} | ({"runs": 1, "settle": 0} if job is capd.perf else {"tabs": 1})
    with fails("BAD_REQUEST", "several origins.*--header-host"):
        job(urls, tmp_path, **options)
    assert not site.requests
    job(urls, tmp_path, header_hosts=["mine.*"], **options)
    sent = {(headers["Host"].partition(":")[0], headers["X-Key"]) for _, headers in site.requests}
    assert sent == {("mine.test", "7"), ("theirs.test", None)}


@pytest.mark.parametrize(
    ("options", "in_urls", "isolated"),
    [
        ({}, False, False),
        ({"steps": ({"kind": "click"},)}, False, False),
        ({}, True, True),
        ({"auth": "/auth.json"}, False, True),
        ({"http_auth": "ann:pw"}, False, True),
        ({"headers": {"X-Key": "7"}}, False, True),
        ({"steps": ({"kind": "fill"},)}, False, True),
    ],
)
def test_only_a_job_without_logins_goes_without_site_isolation(options, in_urls, isolated):
    flags = protecting_flags(PageOptions(**options), guarded=False, urls_have_logins=in_urls)
    assert ("--site-per-process" in chrome_flags(Settings(flags=tuple(flags)), Path())) == isolated


@pytest.mark.parametrize(("flags", "frames"), [([], 1), (["--disable-site-isolation-trials"], 0)])
def test_the_headless_shell_gives_another_site_its_own_process(home, site, flags, frames):
    home.configure(flags=flags)
    home.serve()
    with home.client() as client:
        client.navigate(site.page(f"<iframe src={site.url('solid.html', 'localhost')}></iframe>"))
        targets = client.command("Target.getTargets")["targetInfos"]
    assert sum(target["type"] == "iframe" for target in targets) == frames
