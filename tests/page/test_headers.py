"""`headers` go to their own origin, from every kind of target, and to no other."""

import json
from contextlib import suppress

import pytest

from capd import CapdError
from capd.wire.hosts import matches_origin
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, picture
from tests.support.proxy import untrusted_site
from tests.support.site import CASES, serving

KEY = {"X-Key": "s3cret"}


@pytest.fixture
def site():
    with serving(CASES) as site:
        site.routes["/go"] = lambda request: request.reply(
            status=302, headers={"Location": request.query["to"]}
        )
        site.routes["/ping"] = lambda request: request.reply(headers={"Cache-Control": "no-store"})
        yield site


def hosts_with_key(site):
    return {headers["Host"].partition(":")[0] for _, headers in site.requests if headers["X-Key"]}


def gets_key(client, site, host):
    url = site.page("", host)
    client.navigate(url, wait_until="load")
    return any(headers["X-Key"] for path, headers in site.requests if url.endswith(path))


@pytest.mark.every_case
def test_every_kind_of_target_sends_them_home_and_nowhere_else(each_client, site):
    home, away = site.url(""), site.url("", "localhost")
    asking = f"""for (const host of {[home, away]}) fetch(`${{host}}ping?WHO`, {{mode: 'no-cors'}});
        new WebSocket('{away.replace("http", "ws")}ping?socket');"""
    for who in ("worker", "shared", "service"):
        script = asking.replace("WHO", who)
        site.routes[f"/{who}.js"] = lambda r, script=script: r.reply(script, content_type="text/javascript")
    frame, popup = (site.page(f"<script>{asking.replace('WHO', who)}</script>", "localhost") for who in "fp")
    each_client.open(headers=KEY)
    each_client.navigate(
        site.page(f"""<iframe src={frame}></iframe><img src="/go?to={away}ping?redirected"><script>
        new Worker("worker.js"); new SharedWorker("shared.js");
        navigator.serviceWorker.register("service.js");
        onload = () => open("{popup}"); fetch("/go?to={away}ping?fetched", {{mode: "no-cors"}})</script>""")
    )

    def asked(host):
        mine = [(path, h) for path, h in site.requests if h["Host"].startswith(host)]
        return {path[6:]: h["X-Key"] for path, h in mine if path.startswith("/ping?")}

    targets = {"worker", "shared", "service", "f", "p"}
    eventually(lambda: set(asked("localhost")) == targets | {"redirected", "fetched", "socket"})
    eventually(lambda: asked("127") == dict.fromkeys(targets, "s3cret"))
    assert hosts_with_key(site) == {"127.0.0.1"}


def test_they_stay_with_the_first_page_until_they_are_set_again(client, site):
    session_id = client.open(headers=KEY)["sessionId"]
    with fails("NAVIGATION_FAILED"):
        client.navigate("127.0.0.1:1")
    client.navigate(site.url(f"go?to={site.url('ping', 'localhost')}"))
    assert hosts_with_key(site) == {"127.0.0.1"}
    client.open(locale="de")
    assert not gets_key(client, site, "localhost")
    with suppress(CapdError):
        client.command("Page.crash", session_id=session_id)
    eventually(lambda: client.session not in json.dumps(client.status()["sessions"]))
    assert [gets_key(client, site, host) for host in ("localhost", "127.0.0.1")] == [False, True]
    client.open(headers=KEY)
    assert [gets_key(client, site, host) for host in ("localhost", "127.0.0.1")] == [True, False]
    client.open(headers={})
    assert not gets_key(client, site, "localhost")


@pytest.mark.slow
def test_they_follow_a_redirect_to_www_and_to_https_but_not_to_another_port(client, site):
    client.open(headers=KEY, insecure=True)
    client.navigate(site.url(f"go?to={site.url('ping', 'www.shop.localhost')}", "shop.localhost"))
    assert hosts_with_key(site) == {"shop.localhost", "www.shop.localhost"}
    assert gets_key(client, site, "www.shop.localhost")
    with untrusted_site() as secure, serving(CASES) as neighbour:
        client.open(headers=KEY)
        for url in (secure.url("solid.html").replace("http:", "https:"), neighbour.url("solid.html")):
            client.navigate(site.url(f"go?to={url}"))
        assert (hosts_with_key(secure), hosts_with_key(neighbour)) == ({"127.0.0.1"}, set())


def test_header_hosts_take_the_place_of_the_first_page(client, site):
    client.open(headers=KEY, header_hosts=["*.shop.localhost"])
    hosts = ("127.0.0.1", "a.shop.localhost", "b.shop.localhost", "shop.localhost")
    assert [gets_key(client, site, host) for host in hosts] == [False, True, True, False]


def test_a_websocket_has_them_only_if_every_host_may(client, site):
    client.open(headers=KEY, header_hosts=["*"])
    client.navigate(site.page("<script>new WebSocket('/ping')</script>"))
    assert eventually(lambda: [h["X-Key"] for path, h in site.requests if path == "/ping"]) == ["s3cret"]


def test_a_fetched_file_has_them_until_it_is_redirected_away(client, site, tmp_path):
    client.open(headers=KEY)
    url = site.url(f"go?to={site.url('ping', 'localhost')}")
    client.run([{"kind": "job.fetch", "url": url, "path": tmp_path / "file", "mostBytes": 100}])
    assert [(path[:3], h["X-Key"]) for path, h in site.requests] == [("/go", "s3cret"), ("/pi", None)]


def test_they_replace_chromes_own(client, site):
    own = {"Cookie": "a=1", "user-agent": "me", "Referer": "https://example.com/a", "Accept-Language": "xx"}
    client.open(headers=own)
    client.navigate(site.page("<img src=/ping>"))
    for _, headers in site.requests[:2]:
        assert {name: headers.get_all(name) for name in own} == {name: [own[name]] for name in own}


@pytest.mark.slow
def test_they_do_not_break_a_module_of_another_origin(daemon, site, tmp_path):
    site.routes["/cors.js"] = lambda request: request.reply(
        "document.body.style.background = '#0f0'",
        headers={"Access-Control-Allow-Origin": "*"},
        content_type="text/javascript",
    )
    url = site.url("header-breaks-cdn-module.html")
    for flags, hosts in (
        ((), {"127.0.0.1"}),
        (("--header-host", "*host", "--header-host", "127.*"), {"127.0.0.1", "localhost"}),
    ):
        daemon.capd("shot", url, "--header", "X-Key: s3cret", *flags, "-o", tmp_path / "x.png")
        assert colours(picture(tmp_path / "x.png")) == {GREEN}
        assert hosts_with_key(site) == hosts


@pytest.mark.parametrize("wrong", [{"Host": "a"}, {"a b": "c"}, {"A": "b\r\nC: d"}])
def test_one_that_chrome_would_not_send_is_refused(client, wrong):
    with fails("BAD_REQUEST", "`headers`"):
        client.open(headers=wrong)


@pytest.mark.parametrize(
    ("glob", "origin", "matches"),
    [
        ("Example.com", "http://example.com:8000", True),
        ("example.com", "https://example.com.evil.test", False),
        ("*.example.com", "https://evilexample.com", False),
        ("example.com:443", "https://example.com", True),
        ("example.com:443", "https://example.com:8443", False),
        ("https://example.com/", "https://example.com", True),
        ("https://example.com", "http://example.com", False),
        ("[::1]:80", "http://[::1]", True),
        ("bücher.test", "https://xn--bcher-kva.test", True),
    ],
)
def test_globs_of_hosts(glob, origin, matches):
    assert matches_origin(glob, origin) == matches
