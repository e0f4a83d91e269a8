"""Response bodies, in `request` and in HAR, are the bytes that were sent."""

import gzip
import json
import threading
from base64 import b64decode
from pathlib import Path

import pytest

from capd.wire import limits
from tests.support.errors import fails
from tests.support.home import eventually

SENT = {
    "/latin": (b"caf\xe9", "text/html; charset=iso-8859-1"),
    "/marked.js": (b"\xef\xbb\xbf1", "text/javascript"),
    "/binary": (bytes(range(256)), "application/octet-stream"),
}


def content(text, encoding=None):
    return b64decode(text) if encoding == "base64" else text.encode()


def serve_samples(site):
    for path, (body, kind) in SENT.items():
        site.routes[path] = lambda request, body=body, kind=kind: request.reply(
            gzip.compress(body), content_type=kind, headers={"Content-Encoding": "gzip"}
        )
    return site.page(
        "<iframe src=/latin></iframe><script src=/marked.js></script><script>fetch('/binary')</script>"
    )


def read(client, path):
    def answered():
        listed = client.requests(session=client.session)["requests"]
        return [each for each in listed if path in each["url"] and each["httpStatus"]]

    return client.request(eventually(answered)[-1]["requestId"])


def test_bodies_are_exact_and_outlive_their_page(each_client, site):
    each_client.open(bodies=True)
    each_client.navigate(serve_samples(site), wait_until="networkidle")
    each_client.navigate(site.page("", host="localhost"))
    for path, (body, _) in SENT.items():
        found = read(each_client, path)
        assert content(found["body"], found.get("encoding")) == body, path


def test_a_failed_call_shows_what_was_posted_and_answered_even_in_a_frame(client, site):
    client.open(bodies=True)
    call = "<script>fetch('/status?code=422&body=no+title', {method: 'POST', body: 'draft'})</script>"
    client.navigate(
        site.page(f"<iframe src={site.page(call, host='localhost')}></iframe>"), wait_until="networkidle"
    )
    found = read(client, "code=422")
    assert (found["httpStatus"], found["postData"], found["body"]) == (422, "draft", "no title")
    assert found["responseHeaders"]["Content-Length"] == "8"
    with fails("NOT_FOUND", "recent requests"):
        client.request("nothing")


def test_a_body_that_is_not_kept_says_why(client, site):
    client.navigate(site.url("solid.html"))
    assert "`bodies`" in read(client, "solid.html")["missing"]
    client.open(bodies=True)
    site.routes["/vast"] = lambda request: request.reply(bytes(limits.BODY_BYTES + 1))
    client.eval("fetch('/vast').then(response => response.blob()).then(blob => blob.size)")
    found = read(client, "/vast")
    assert (found["body"], found["missing"]) == (None, "it was dropped: the limit for one body is 32 MiB")


def test_half_a_body_is_given_only_with_the_error_that_ended_it(client, site):
    may_end = threading.Event()

    def half(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/csv\r\nContent-Length: 8\r\n\r\nhalf")
        may_end.wait(30)
        request.close_connection = True

    site.routes["/half"] = half
    client.open(bodies=True)
    client.navigate(site.page("<script>fetch('/half').then(r => r.text())</script>"), wait_until="load")
    found = read(client, "/half")
    may_end.set()
    assert (found["body"], found["missing"]) == (None, "it is still arriving")
    assert "MISMATCH" in eventually(lambda: read(client, "/half")["error"])
    assert read(client, "/half")["body"] == "half"


def test_a_har_has_bodies_and_true_sizes_and_reasons(client, site, tmp_path):
    site.routes["/etag"] = lambda request: request.reply(
        *(("", 304) if request.headers["If-None-Match"] else ("kept",)),
        headers={"ETag": "x", "Cache-Control": "no-cache"},
    )
    client.open(bodies=True)
    cursor = client.run([])["cursor"]
    with client.har(tmp_path / "live.har"):
        client.navigate(serve_samples(site), wait_until="networkidle")
        client.eval("fetch('/status?code=200', {method: 'POST', body: new Uint8Array([255, 254, 253, 0])})")
        for _ in range(2):
            client.eval("fetch('/etag').then(response => response.text())")
        client.navigate(site.url("solid.html"))
    client.har_export(tmp_path / "spooled.har", replay_from=cursor, session=client.session)
    for name in ("live.har", "spooled.har"):
        entries = json.loads(Path(tmp_path / name).read_text())["log"]["entries"]
        last = {entry["request"]["url"].removeprefix(site.url("")[:-1]): entry for entry in entries}
        for path, (body, _) in SENT.items():
            stored = last[path]["response"]["content"]
            assert content(stored["text"], stored.get("encoding")) == body, (name, path)
        assert last["/status?code=200"]["request"]["bodySize"] == 4
        assert [last["/etag"]["response"][key] for key in ("status", "statusText")] == [304, "Not Modified"]


@pytest.mark.parametrize("what", ["trace", "screencast", "rewind", "popup", "frame", "worker"])
def test_bodies_are_still_kept_after_another_cdp_session_has_left(client, site, tmp_path, what):
    client.open(bodies=True)
    other = site.page("other", host="localhost")
    client.navigate(site.page(f"<a href={site.page('popup')} target=_blank rel=opener>Open</a>"))
    if what == "rewind":
        client.open(rewind=5)
        client.wait(ms=300)
        client.open(rewind=0)
    elif what == "popup":
        client.tab_select(client.click("a")["opened"][0]["tab"])
        client.eval("setTimeout(close)")
        eventually(lambda: len(client.tabs()["tabs"]) == 1)
    elif what == "frame":
        frame = f"Object.assign(document.createElement('iframe'), {{src: '{other}', onload: done}})"
        client.eval(f"new Promise(done => document.body.append({frame})).then(on => on.target.remove())")
    elif what == "worker":
        worker = "new Worker('data:text/javascript,postMessage(1)').onmessage = done"
        client.eval(f"new Promise(done => {worker}).then(on => on.target.terminate())")
    else:
        start = {"path": str(tmp_path / "a.json")} if what == "trace" else {"dir": str(tmp_path)}
        client.run([{"kind": f"{what}.start", **start}, {"kind": f"{what}.stop"}])
    client.wait(ms=200)
    client.navigate(page := site.page("the next document"))
    client.navigate(site.page("and one more", host="localhost"))
    assert read(client, page)["body"] == "<!doctype html>the next document"
