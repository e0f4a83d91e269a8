"""`--capture warc`. One job archives the same page twice, in one tab, so the second meets every cache."""

import base64
import gzip
import io
import random
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
from warcio.archiveiterator import ArchiveIterator

import capd
from capd.capture.network.warc_records import Archive
from capd.page.network.exchanges import Exchange
from capd.secrets.redaction import Redactor
from capd.wire import limits
from tests.jobs.bulk.datasets import verified
from tests.support.home import fresh_home
from tests.support.site import CASES, serving

pytestmark = pytest.mark.needs_programs

LOGIN = base64.b64encode(b"ada:secret-of-the-url").decode()
PAGE = """<!doctype html><meta charset=latin1><p>café</p><link rel=stylesheet href=/packed.css>
<script src=/bom.js></script><iframe src="http://localhost:%d/frame.html"></iframe><img src=/moved>
<script>
document.cookie = "key=secret-cookie";
const text = (...how) => fetch(...how).then(response => response.text());
fetch("/unread");
window.done = Promise.all([
  new Promise(resolve => new Worker("/worker.js").onmessage = resolve),
  new Promise(resolve => new EventSource("/stream").onmessage = resolve),
  text("/search", {method: "POST", body: new Uint8Array([0, 255, 1]), headers: {"X-Api-Key": "secret-key"}}),
  text("/login", {method: "POST", body: new URLSearchParams({password: "secret-typed"})}),
  text("/tagged").then(() => text("/tagged")),
  navigator.serviceWorker.register("/service.js").then(() => navigator.serviceWorker.ready),
]).then(() => 1)
</script>"""
FILES = {
    "/packed.css": ("text/css", b"p { color: green }" * 100),
    "/bom.js": ("text/javascript", b"\xef\xbb\xbfwindow.ran = 1"),
    "/frame.html": ("text/html", b"<img src=/in-frame.svg>"),
    "/in-frame.svg": ("image/svg+xml", b"<svg xmlns='http://www.w3.org/2000/svg'/>"),
    "/target.svg": ("image/svg+xml", b"<svg xmlns='http://www.w3.org/2000/svg' />"),
    "/worker.js": ("text/javascript", b"fetch('/in-worker').then(r => r.blob()).then(() => postMessage(1))"),
    "/in-worker": ("application/octet-stream", random.Random(0).randbytes(3 << 20)),
    "/service.js": (
        "text/javascript",
        b"oninstall = e => e.waitUntil(fetch('/in-service').then(r => r.text()))",
    ),
    "/in-service": ("text/plain", b"for the service worker"),
    "/unread": ("application/json", b"[]"),
    "/search": ("text/plain", b"found"),
    "/login": ("text/plain", b"welcome"),
}


def serve(site):
    def static(request):
        kind, body = FILES[request.path]
        headers = {"Cache-Control": "max-age=3600", "Content-Encoding": "gzip", "Set-Cookie": "id=secret-id"}
        request.reply(gzip.compress(body), headers=headers, content_type=kind)

    def page(request):
        if request.headers["Authorization"] != f"Basic {LOGIN}":
            return request.reply(status=401, headers={"WWW-Authenticate": "Basic"})
        return request.reply((PAGE % site.port).encode("latin-1"), content_type="text/html")

    def tagged(request):
        body, status = ("", 304) if request.headers["If-None-Match"] else ("tagged", 200)
        request.reply(body, status, {"ETag": '"1"', "Cache-Control": "no-cache"})

    site.routes |= dict.fromkeys(FILES, static) | {"/page": page, "/tagged": tagged}
    site.routes["/moved"] = lambda request: request.reply("gone", 302, {"Location": "/target.svg"})


def records(content):
    """Return the records by their type and path."""
    found = {}
    for record in ArchiveIterator(io.BytesIO(content)):
        path = "/" + record.rec_headers.get("WARC-Target-URI", "///").split("/", 3)[3]
        found[record.rec_type, path] = SimpleNamespace(
            warc=record.rec_headers, http=record.http_headers, body=record.raw_stream.read()
        )
    return found


@pytest.fixture(scope="module")
def job():
    with serving(CASES) as site, fresh_home("shell") as home:
        serve(site)
        options = ("--capture", "warc", "--tabs", "1", "--header", "X-Own: secret-header", "--js", "done")
        url = site.url("page").replace("//", "//ada:secret-of-the-url@")
        home.capd("bulk", "-", "-o", "out", *options, input=f"{url}\n{url}\n")
        lines = verified(home.cwd / "out")
        assert [(line["value"], line["notes"]) for line in lines] == [(1, [])] * 2
        yield SimpleNamespace(
            port=site.port, files=[home.cwd / "out" / line["files"]["warc"] for line in lines]
        )


@pytest.fixture(params=[0, 1], ids=["first row", "second row"])
def archive(job, request):
    return records(job.files[request.param].read_bytes())


@pytest.mark.slow
def test_warcio_finds_every_digest_right(job):
    checked = subprocess.run(
        [sys.executable, "-m", "warcio.cli", "check", "-v", *job.files], capture_output=True
    )
    assert checked.returncode == 0
    assert checked.stdout.count(b"digest pass") > 4 * len(FILES)


def test_every_body_is_what_was_sent_and_its_headers_agree(job, archive):
    sent = {path: body for path, (_, body) in FILES.items()}
    page = re.sub(r"secret-\w+", "[hidden]", PAGE % job.port)
    sent |= {"/page": page.encode("latin-1"), "/tagged": b"tagged"}
    for path, body in sent.items():
        response = archive["response", path]
        assert response.body == body, path
        assert (response.http["Content-Length"], response.http["Content-Encoding"]) == (str(len(body)), None)
        assert response.http.get_statuscode() == "200"
        assert archive["request", path].http["Host"].endswith(f":{job.port}")


def test_redirects_posts_revalidations_and_streams(archive):
    assert archive["response", "/moved"].http["Location"] == "/target.svg"
    assert archive["request", "/search"].body == b"\0\xff\1"
    digests = [archive[kind, "/tagged"].warc["WARC-Payload-Digest"] for kind in ("response", "revisit")]
    assert digests[0] == digests[1]
    assert archive["response", "/stream"].warc["WARC-Truncated"] == "time"


def test_no_cookie_or_credential_is_kept(job, archive):
    for (_, path), record in archive.items():
        kept = f"{record.warc}{record.http}{record.body}"
        assert "secret" not in kept, path
        assert LOGIN not in kept, path


@pytest.mark.slow
def test_a_body_past_the_limit_is_marked_and_noted(site, out):
    huge = gzip.compress(bytes(limits.BODY_BYTES + 1), 1)
    site.routes["/huge"] = lambda request: request.reply(huge, headers={"Content-Encoding": "gzip"})
    capd.bulk([site.page("page")], out, capture="warc", js="fetch('/huge').then(response => response.blob())")
    [line] = verified(out)
    assert [(note["code"], "/huge" in note["text"]) for note in line["notes"]] == [("CUT", True)]
    assert (
        records((out / line["files"]["warc"]).read_bytes())["response", "/huge"].warc["WARC-Truncated"]
        == "length"
    )


def test_a_video_that_came_in_ranges_is_whole_or_cut(site, out, tmp_path):
    source = ["-f", "lavfi", "-i", "testsrc=duration=1:size=160x120"]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-c:v", "libvpx", tmp_path / "a.webm"], check=True)
    video = (tmp_path / "a.webm").read_bytes()

    def ranges(request):
        start = int(re.search(r"\d+", request.headers["Range"])[0])
        part = video[start:][: int(request.query["most"])]
        headers = {"Content-Range": f"bytes {start}-{start + len(part) - 1}/{len(video)}"}
        request.reply(part, 206, headers, "video/webm")

    site.routes["/a.webm"] = ranges
    pages = [site.page(f"<video src=/a.webm?most={most}></video>") for most in (len(video), len(video) // 2)]
    capd.bulk(pages, out, capture="warc")
    whole, cut = verified(out)
    assert video in gzip.decompress((out / whole["files"]["warc"]).read_bytes()) and whole["notes"] == []
    assert [(note["code"], "/a.webm" in note["text"]) for note in cut["notes"]] == [("CUT", True)]


def test_odd_headers_and_http_2_make_valid_records():
    request = {"url": "https://a.test//b?c", "method": "GET", "headers": {":path": "//b?c", "é": "1"}}
    response = {"status": 200, "statusText": "Très bien", "headers": {"link": "é\n<b>"}}
    exchange = Exchange(0, None, "1", "1", "Other", request, 0, 0, 0, response=response, finished=True)
    Archive(file := io.BytesIO(), Redactor()).add(exchange, b"body")
    found = records(file.getvalue())
    assert found["request", "//b?c"].http.to_str() == "GET //b?c HTTP/1.1\r\nHost: a.test\r\n"
    assert [value for name, value in found["response", "//b?c"].http.headers if name == "link"] == [
        "%C3%A9",
        "<b>",
    ]
