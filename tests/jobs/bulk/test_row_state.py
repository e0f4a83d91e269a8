"""A row starts with no cookies or storage but those of `auth`."""

import json
import time

import pytest

import capd
from tests.jobs.bulk.datasets import verified
from tests.support.errors import fails
from tests.support.home import browser_path

STORES = ["cookie", "local", "session", "indexedDB", "caches", "files", "buckets"]
# Says what it finds, then stores in every way: now, and again as it is left.
HOARDER = """<p id=busy aria-busy=true>hoarder<script>(async () => {
  const folder = await navigator.storage.getDirectory();
  const found = {
    cookie: document.cookie, local: localStorage.length, session: sessionStorage.length,
    indexedDB: (await indexedDB.databases()).length, caches: (await caches.keys()).length,
    files: !(await folder.keys().next()).done, buckets: (await navigator.storageBuckets.keys()).length};
  (onpagehide = () => {
    document.cookie = "a=1; SameSite=None; Secure; Partitioned"; localStorage.a = sessionStorage.a = 1 })();
  await new Promise(done => indexedDB.open("a").onsuccess = done);
  await Promise.all([
    caches.open("a"), folder.getFileHandle("a", {create: true}), navigator.storageBuckets.open("a")]);
  top.postMessage(Object.keys(found).filter(name => found[name]), "*");
})();
reports = []; onmessage = event => reports.push(event.data) == 2 && (busy.className = "done")</script>"""


@pytest.mark.parametrize(
    ("browser", "options", "found"),
    [
        ("shell", {}, []),
        ("shell", {"http_auth": "with:site-isolation"}, []),
        ("full", {}, []),
        ("shell", {"share_state": True}, STORES),
    ],
)
def test_no_kind_of_storage_of_any_frame_reaches_the_next_row(home, site, out, browser, options, found):
    home.configure(executablePath=browser_path(browser))
    site.routes["/kept.css"] = lambda request: request.reply(
        headers={"Cache-Control": "max-age=600"}, content_type="text/css"
    )
    frame = f"<iframe src={site.page(HOARDER, 'localhost')}></iframe>"
    url = site.page(f"<link rel=stylesheet href=/kept.css>{HOARDER}{frame}")
    reading = {"wait_until": "load", "wait_for": ".done", "js": "reports"}
    capd.bulk([url] * 3, out, capture="text", tabs=1, **reading, **options)
    assert [line["value"] for line in verified(out)] == [[[], []], [found, found], [found, found]]
    assert sum(path == "/kept.css" for path, _ in site.requests) == 1  # so one tab served all three


@pytest.mark.parametrize(
    "script",
    [
        "navigator.sendBeacon('/late')",
        "fetch('/late', {keepalive: true})",
        "onpagehide = () => navigator.sendBeacon('/late')",
        "self.fetchLater?.('/late')",
    ],
)
def test_a_cookie_that_comes_after_its_row_has_ended_reaches_no_other(site, out, script):
    def late(request):
        time.sleep(0.5)
        request.reply(headers={"Set-Cookie": "late=1"})

    def later(request):
        time.sleep(1)
        request.reply("<script>document.title = document.cookie</script>")

    site.routes |= {"/late": late, "/later": later}
    urls = [site.page(f"<p>first<script>{script}</script>"), site.url("later")]
    capd.bulk(urls, out, capture="text", tabs=1, wait_until="load")
    assert verified(out)[1]["title"] == ""


@pytest.mark.parametrize(
    "options", [{}, {"headers": {"X-Key": "7"}}, {"public_only": True, "allow_hosts": ["127.0.0.1"]}]
)
def test_every_row_has_the_logins_as_they_are_in_the_file(site, out, tmp_path, options):
    cookie = {"name": "user", "value": "ann", "domain": "127.0.0.1", "path": "/"}
    stores = {name: [{"name": "token", "value": "7"}] for name in ("localStorage", "sessionStorage")}
    origin = {"origin": site.url("").rstrip("/"), **stores}
    (auth := tmp_path / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": [origin]}))
    url = site.page("""<p>page<script>
        document.title = [document.cookie, localStorage.token, sessionStorage.token];
        document.cookie = "user=nobody"; document.cookie = "seen=1";
        localStorage.token = sessionStorage.token = 8</script>""")
    capd.bulk([url] * 3, out, capture="har", bodies=True, tabs=1, auth=auth, **options)
    for line in verified(out):
        assert line["title"] == "user=ann,7,7"
        [entry] = json.loads((out / line["files"]["har"]).read_text())["log"]["entries"]
        assert "<p>page" in entry["response"]["content"]["text"]
    assert {site.url(path) for path, _ in site.requests} == {url}


def test_state_cannot_be_both_shared_and_isolated(out):
    with fails("BAD_REQUEST", "`share_state` cannot work with `isolate`"):
        capd.bulk(["localhost"], out, share_state=True, isolate=True)
