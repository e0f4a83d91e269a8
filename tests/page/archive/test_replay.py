"""Pages from an archive, and routes, in real Chrome. The names in `.test` do not resolve."""

import gzip
import json
import random
import time

import pytest

from tests.support.errors import fails
from tests.support.hars import entry, write_har
from tests.support.home import eventually

SHOP = "https://shop.test/"
JS = "text/javascript"
WORDS = " ".join(random.Random(1).choices([f"word{n}" for n in range(3_000)], k=20_000))


@pytest.fixture
def replay(client, tmp_path):
    """Open the client on an archive of these entries and a blank shop, and go there."""

    def open_(*entries, page="<title>Shop</title>", **options):
        client.open(archive=write_har(tmp_path / "a.har", entry(SHOP, page), *entries), **options)
        return client.navigate(SHOP)

    return open_


def value(client, expression):
    return client.eval(expression)["value"]


def fetched(client, url, **init):
    return value(client, f"fetch({json.dumps(url)}, {json.dumps(init)}).then(r => r.text(), () => 'failed')")


def missed(result):
    return [note["text"] for note in result["notes"] if note["code"] == "NOT_ARCHIVED"]


@pytest.mark.every_case
def test_frames_workers_and_popups_over_https(each_client, tmp_path):
    page = """<iframe src=https://ads.test/frame></iframe>
    <button onclick="window.open('/popup')">Open</button><script>
    const hear = target => new Promise(resolve => target.onmessage = event => resolve(event.data));
    navigator.serviceWorker.register("/service.js")
      .then(() => navigator.serviceWorker.ready).then(own => own.active.postMessage(0));
    heard = Promise.all([
      window, new Worker("/worker.js"), new SharedWorker("/shared.js").port, navigator.serviceWorker,
    ].map(hear));
    </script>"""
    ask = "fetch('/word').then(answer => answer.text())"
    har = write_har(
        tmp_path / "a.har",
        entry(SHOP, page),
        entry(SHOP + "word", "shop"),
        entry("https://ads.test/word", "ads"),
        entry("https://ads.test/frame", f"<script>{ask}.then(word => top.postMessage(word, '*'))</script>"),
        entry(SHOP + "worker.js", f"{ask}.then(postMessage)", kind=JS),
        entry(
            SHOP + "shared.js", f"onconnect = e => {ask}.then(word => e.ports[0].postMessage(word))", kind=JS
        ),
        entry(SHOP + "service.js", "importScripts('more.js')", kind=JS),
        entry(SHOP + "more.js", f"onmessage = e => {ask}.then(word => e.source.postMessage(word))", kind=JS),
        entry(SHOP + "popup", "<title>Popup</title>"),
    )
    each_client.open(archive=har)
    assert each_client.navigate("shop.test")["notes"] == []
    assert each_client.eval("heard", timeout_ms=10_000)["value"] == ["ads", "shop", "shop", "shop"]
    assert value(each_client, "[origin, isSecureContext, new Date().getFullYear()]") == [
        SHOP[:-1],
        True,
        2021,
    ]
    assert each_client.click("button")["opened"][0]["title"] == "Popup"


def test_http_works_as_it_did(client, replay):
    old_cookie = "b=2; Expires=Fri, 05 Mar 2021 00:00:00 GMT"
    replay(
        entry(
            SHOP + "login", status=302, headers={"Location": "home", "Set-Cookie": "a=1; Secure"}, post="x=1"
        ),
        entry(SHOP + "home", "welcome", headers={"Set-Cookie": old_cookie}),
        *(entry(f"{SHOP}poll?_={n}", str(n)) for n in (1, 2)),
        entry(SHOP + "own.js", "own = 1", kind=JS, headers={"Cross-Origin-Resource-Policy": "same-origin"}),
        entry(
            "https://api.test/q", "cart", headers={"Access-Control-Allow-Origin": "*"}, post='{"query":"a"}'
        ),
        entry(
            "https://api.test/q", "user", headers={"Access-Control-Allow-Origin": "*"}, post='{"query":"b"}'
        ),
        entry(SHOP + "down", status=0, _error="net::ERR_CONNECTION_REFUSED"),
        entry(SHOP + "private", "no", status=401, headers={"WWW-Authenticate": "Basic"}),
        entry(SHOP + "digits", "0123456789"),
        page="<script src=own.js></script>",
    )
    assert fetched(client, "/login", method="POST", body="x=1") == "welcome"
    assert value(client, "[document.cookie, own]") == ["a=1; b=2", 1]
    assert [fetched(client, "/poll?_=9") for _ in range(3)] == ["1", "2", "2"]
    as_json = {"method": "POST", "headers": {"Content-Type": "application/json"}}
    assert fetched(client, "https://api.test/q", body='{"query":"b"}', **as_json) == "user"
    assert [fetched(client, path) for path in ("/down", "/private")] == ["failed", "no"]
    assert fetched(client, "/digits", headers={"Range": "bytes=2-4"}) == "234"
    assert missed(client.screenshot()) == []


def test_misses_and_near_matches_are_told(client, replay):
    page = "<script src=app.js?v=2></script><img src=gone.png><button onclick=fetch('/later')>Go</button>"
    [told] = missed(replay(entry(SHOP + "app.js?v=1", "ran = 1", kind=JS), page=page))
    assert f"{SHOP}gone.png is not in the archive" in told
    assert f"{SHOP}app.js?v=2 got the archive's answer to {SHOP}app.js?v=1" in told
    assert missed(client.click("button")) == [f"{SHOP}later is not in the archive"]
    assert missed(client.hover("button")) == []
    assert missed(client.screenshot()) == [f"{told}; {SHOP}later is not in the archive"]
    client.eval("document.querySelector('button').onclick = () => location = '/next'", discard=True)
    with fails("NAVIGATION_FAILED", "next: it is not in the archive"):
        client.click("button")
    with fails("NAVIGATION_FAILED", "other: it is not in the archive; `live` can let it through"):
        client.navigate(SHOP + "other")


def test_nothing_reaches_the_network_but_what_is_live(client, site, tmp_path):
    site.routes["/live/word"] = lambda request: request.reply(request.headers["X-Key"])
    page = """<link rel=prefetch href=/leak/prefetch><img src=/leak/image?/live/><script>
    navigator.sendBeacon("/leak/beacon"); new EventSource("/leak/stream");
    const closing = path =>
      new Promise(resolve => new WebSocket(`ws://${location.host}${path}`).onclose = resolve);
    done = fetch("/live/word").then(answer => answer.text()).then(async word => {
      await closing("/leak/socket"); await closing("/live/socket"); await closing("/leak/again");
      return word;
    });
    </script>"""
    har = write_har(tmp_path / "a.har", entry(site.url("/"), page))
    client.open(archive=har, live=["*/live/*"], headers={"X-Key": "given"})
    before = len(site.requests)
    client.navigate(site.url("/"), wait_until="load")
    assert value(client, "done") == "given"
    assert [path for path, _ in site.requests[before:]] == ["/live/word", "/live/socket"]
    assert "/leak/socket is a WebSocket" in missed(client.screenshot())[0]


def test_answers_are_throttled_at_their_first_size(client, replay):
    sizes = {
        "gzip": len(gzip.compress(WORDS.encode())) + 2_000,
        "br": len(gzip.compress(WORDS.encode())) - 1_000,
    }
    recorded = [
        entry(SHOP + name, WORDS, headers={"Content-Encoding": name}, _transferSize=size)
        for name, size in sizes.items()
    ]
    replay(*recorded, routes=[{"url": "/mock", "body": "x" * 50_000}])
    client.open(network="200/1600/1600")
    for name, size in (sizes | {"mock": 50_000}).items():
        assert len(fetched(client, name)) == (50_000 if name == "mock" else len(WORDS))
        timing = eventually(
            lambda name=name: value(client, f"performance.getEntriesByName('{SHOP}{name}')[0]?.toJSON()")
        )
        assert timing["encodedBodySize"] == pytest.approx(size, abs=200)
        assert timing["duration"] >= 200 + 0.9 * size / 204.8


def test_capds_own_har_has_no_secrets_and_still_replays(daemon, client, site, tmp_path):
    site.routes["/session"] = lambda request: request.reply(
        "token-" + "9f8e7d6c5b4a", headers={"Set-Cookie": "t=token-9f8e7d6c5b4a"}
    )
    site.routes["/me"] = lambda request: request.reply("Ann")
    url = site.page("""<input type=password><button>Go</button><script>
    document.querySelector("button").onclick = async () => {
      const body = "pwd=" + document.querySelector("input").value;
      const token = await (await fetch("/session", {method: "POST", body})).text();
      await fetch("http://127.0.0.1:1/down").catch(() => {});
      document.title = await (await fetch("/me?token=" + token)).text();
    }</script>""")

    def log_in(client):
        client.navigate(url)
        client.fill("input", "hunter22")
        return client.click("button")

    with daemon.client() as recorder:
        recorder.open(bodies=True, isolated=True)
        with recorder.har(tmp_path / "own.har"):
            log_in(recorder)
    assert "hunter22" not in (text := (tmp_path / "own.har").read_text()) and "9f8e7d6c5b4a" not in text
    before = len(site.requests)
    client.open(archive=tmp_path / "own.har")
    result = log_in(client)
    assert (result["title"], result["notes"], site.requests[before:]) == ("Ann", [], [])


def test_an_archive_that_cannot_be_used_changes_nothing(client, tmp_path):
    (tmp_path / "cut.har").write_text('{"log": {"entries": [')
    with fails("BAD_REQUEST", r"cut\.har is damaged: it ends in the middle"):
        client.open(archive=tmp_path / "cut.har")
    with fails("BAD_REQUEST", "no such file or folder"):
        client.open(archive=tmp_path / "none.har")
    with fails("BAD_REQUEST", "`live` names exceptions to `archive`"):
        client.open(live=["*"])


def test_a_picture_tells_of_a_route_that_no_request_has_matched(replay, client, tmp_path):
    routes = [{"url": "/cart", "body": "3"}, {"url": "/cart", "method": "PUT"}, {"url": "/typo"}]
    replay(page="Shop", routes=routes)
    assert fetched(client, "/cart") == "3"
    text = "no request matched the route 'PUT /cart' or the route '/typo'"
    assert client.screenshot(tmp_path / "a.png")["notes"] == [{"code": "NO_MATCH", "text": text}]


def test_a_tie_between_different_answers_is_a_miss(replay, client):
    replay(*(entry(f"{SHOP}s?id={n}&lang=en", str(n)) for n in (1, 2)))
    assert fetched(client, "/s?id=3&lang=en") == "failed"
    assert "id=3&lang=en is equally near" in missed(client.press("a"))[0]


def test_routes(client, site, tmp_path):
    (tmp_path / "style.css").write_text("body { color: rgb(1, 2, 3) }")
    routes = [
        {"url": "/api/items", "method": "post", "status": 500, "body": "no"},
        {"url": "/api/items", "json": [1], "headers": {"Set-Cookie": "routed=1; Path=/"}},
        {"url": "api.test/*", "json": None},
        {"url": "*.css", "file": "style.css"},
        {"url": "/green.svg", "abort": True},
        {"url": "/status", "delayMs": 300},
        {"url": "/big", "body": "x" * 20_000},
    ]
    (tmp_path / "routes.json").write_text(json.dumps(routes))
    client.open(routes=tmp_path / "routes.json")
    client.navigate(site.page("<link rel=stylesheet href=/theme.css>"))
    assert value(client, "getComputedStyle(document.body).color") == "rgb(1, 2, 3)"
    assert [fetched(client, "/api/items", method=method) for method in ("POST", "GET")] == ["no", "[1]"]
    assert "routed=1" in value(client, "document.cookie")
    assert fetched(client, "https://api.test/a", method="PUT", headers={"X-A": "1"}) == "null"
    assert fetched(client, "/green.svg") == "failed"
    began = time.monotonic()
    assert fetched(client, "/status?code=200&body=real") == "real" and time.monotonic() - began >= 0.3
    client.open(network="200/800/800")
    began = time.monotonic()
    assert len(fetched(client, "/big")) == 20_000 and time.monotonic() - began >= 0.39
    client.open(routes=[], network="none")
    assert fetched(client, "/green.svg").startswith("<svg")


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ({"json": 1, "body": "a"}, "only one of"),
        ({"abort": True, "status": 500}, "has no answer"),
        ({"headers": {"A": "b\r\nC: d"}}, "HTTP does not allow"),
        ({"delay": 5}, "unknown field `delay`"),
        ({"file": "/no/such.json"}, "no such file"),
    ],
)
def test_a_bad_route_is_refused(client, route, cause):
    with fails("BAD_REQUEST", cause):
        client.open(routes=[{"url": "*", **route}])
