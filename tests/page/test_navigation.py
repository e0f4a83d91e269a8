"""Navigation ends, with the right document or the right error, whatever the page does."""

import socket
import ssl
import subprocess
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import GREEN, RED, WHITE, colours, picture


def test_a_page_gives_its_url_status_and_title(each_client, site):
    url = site.url("solid.html?00ff00")
    assert each_client.navigate(url) == {"url": url, "httpStatus": 200, "title": "solid", "notes": []}


def test_a_url_may_lack_its_scheme(client, site):
    assert client.navigate(f"127.0.0.1:{site.port}/solid.html")["url"] == site.url("solid.html")


def test_a_move_within_the_document_returns_with_the_earlier_status(each_client, site):
    url = site.url("hash-target.html")
    each_client.navigate(url)
    for _ in range(2):
        assert each_client.navigate(f"{url}#end") == {
            "url": f"{url}#end",
            "httpStatus": 200,
            "title": "hash",
            "notes": [],
        }


@pytest.mark.parametrize("code", [404, 500])
def test_an_error_status_is_a_success_even_with_no_body(each_client, site, code):
    for query in (f"code={code}", f"code={code}&body=sorry"):
        result = each_client.navigate(site.url(f"status?{query}"))
        assert (result["url"], result["httpStatus"]) == (site.url(f"status?{query}"), code)
        assert each_client.screenshot()["url"] == result["url"]


def test_retry_after_is_passed_on(client, site):
    assert client.navigate(site.page("wait", status=429, headers={"Retry-After": "7"}))["retryAfter"] == "7"


def test_no_content_and_a_download_fail_and_leave_the_old_page(each_client, site):
    each_client.navigate(site.url("solid.html?00ff00"))
    with fails("NAVIGATION_FAILED", "204"):
        each_client.navigate(site.url("status?code=204"))
    with fails("NAVIGATION_FAILED", "download"):
        each_client.navigate(site.page("data", headers={"Content-Disposition": "attachment; filename=a.bin"}))
    assert each_client.screenshot()["url"] == site.url("solid.html?00ff00")


def test_a_new_tab_that_got_no_page_is_not_captured(client, site):
    with fails("NAVIGATION_FAILED"):
        client.navigate(site.url("status?code=204"))
    with fails("NAVIGATION_FAILED", "204"):
        client.screenshot()


def test_a_refused_port_fails_and_the_error_page_is_never_captured(each_client, site):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        dead = f"http://127.0.0.1:{unused.getsockname()[1]}/"
        with fails("NAVIGATION_FAILED", "ERR_CONNECTION_REFUSED"):
            each_client.navigate(dead)
        with fails("NAVIGATION_FAILED", "ERR_CONNECTION_REFUSED"):
            each_client.screenshot()
        with fails("NAVIGATION_FAILED", "ERR_CONNECTION_REFUSED"):
            each_client.navigate(site.page(f"<script>location = '{dead}'</script>"))
        for _ in range(3):  # the error page commits late, and must not be taken for the next one
            with fails("NAVIGATION_FAILED"):
                each_client.navigate(dead)
            assert each_client.navigate(site.url("solid.html"))["title"] == "solid"


def test_a_bad_certificate_fails(each_client, tmp_path):
    pem = tmp_path / "self-signed.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        with fails("NAVIGATION_FAILED", "ERR_CERT"):
            each_client.navigate(f"https://localhost:{server.server_port}/")
        server.shutdown()


def test_an_invalid_url_fails(client):
    with fails("NAVIGATION_FAILED", "invalid URL"):
        client.navigate("http://")


@pytest.mark.parametrize("first", ["redirect-before-load.html", "meta-refresh.html", "in the load handler"])
def test_redirects_are_followed(each_client, site, first):
    in_handler = site.page("<script>onload = () => location = 'solid.html?00ff00'</script>")
    for _ in range(3):
        result = each_client.navigate(site.url(first) if first.endswith(".html") else in_handler)
        assert [note["code"] for note in result.pop("notes")] == ["REDIRECTED"]
        assert result == {"url": site.url("solid.html?00ff00"), "httpStatus": 200, "title": "solid"}


def test_url_and_pixels_belong_to_one_document(each_client, site):
    first, second = site.url("redirect-after-load.html"), site.url("solid.html?00ff00")
    for _ in range(6):
        loaded, shot = each_client.run([{"kind": "navigate", "url": first}, {"kind": "screenshot"}])[
            "results"
        ]
        assert loaded["result"]["title"] == {first: "first", second: "solid"}[loaded["result"]["url"]]
        assert colours(picture(shot["result"])) == {{first: RED, second: GREEN}[shot["result"]["url"]]}


@pytest.mark.parametrize(
    "script",
    [
        "location = '/status?code=204'",
        "stop()",
        "onload = () => location = '/status?code=204'",
        "onload = () => location = '#top'",
        "onload = () => history.pushState({}, '', '?moved')",
        "location = 'javascript:void 0'",
        "onload = () => location = 'unknown-scheme:x'",
        "navigation.onnavigate = e => e.preventDefault(); onload = () => location = '/solid.html'",
    ],
)
def test_a_redirect_that_comes_to_nothing_leaves_the_page(each_client, site, script):
    url = site.page(f"<title>stays</title><body><script>{script}</script>")
    assert each_client.navigate(url, timeout_ms=10_000)["title"] == "stays"
    assert each_client.screenshot(timeout_ms=10_000)["url"].startswith(url)


@pytest.mark.parametrize(
    "script",
    [
        "new EventSource('/stream')",
        "fetch('/stream')",
        "setInterval(() => fetch('/status?code=200'), 100)",
        "setInterval(() => fetch('/status?code=200&t=' + Date.now()), 100)",
    ],
)
def test_networkidle_ignores_streams_and_polls_but_not_late_requests(client, site, script):
    late = """onload = () => setTimeout(
        () => fetch("/green.svg?seconds=0.7").then(() => document.title = "late"), 50)"""
    url = site.page(f"<script>{script}; {late}</script>")
    assert client.navigate(url, wait_until="networkidle", timeout_ms=10_000)["title"] == "late"


def test_networkidle_ends_on_the_event_source_case(each_client, site):
    each_client.open()
    each_client.navigate(site.url("event-source.html"), wait_until="networkidle", timeout_ms=4_500)
    assert colours(picture(each_client.screenshot())) == {GREEN}


@pytest.mark.parametrize(("query", "holds_up_load"), [("", True), ("?late", False)])
def test_a_font_that_never_comes_gives_way_to_the_fallback(each_client, site, query, holds_up_load):
    since = len(site.requests)
    loaded = each_client.navigate(site.url(f"endless-font.html{query}"), wait_until="load")
    assert loaded.get("partial", False) == holds_up_load
    eventually(lambda: "/never" in dict(site.requests[since:]))
    assert colours(picture(each_client.screenshot())) > {WHITE, (0, 0, 0)}


@pytest.mark.slow
def test_a_page_that_never_loads_times_out_unless_a_part_will_do(client, site):
    url = site.page("<body style='background:#0f0'><div style='height:5000px'></div><img src=/never>")
    client.navigate(site.url("solid.html"))  # so that the timeout is not spent on starting the tab
    with fails("TIMEOUT", "did not reach `load`"):
        client.navigate(url, timeout_ms=1_000, wait_until="load")
    assert client.navigate(url, timeout_ms=2_000)["partial"]
    assert "partial" not in client.navigate(url, wait_until="domcontentloaded")
    assert client.navigate(url, timeout_ms=2_000, wait_until="load", allow_partial=True)["partial"]
    assert colours(picture(client.screenshot(timeout_ms=3_000))) == {GREEN}


def test_after_a_server_that_never_answers_the_tab_works(each_client, site):
    each_client.navigate(site.url("solid.html"))
    with fails("TIMEOUT", "no document came"):
        each_client.navigate(site.url("never"), timeout_ms=500)
    assert each_client.eval("document.title") == {"value": "solid"}


@pytest.mark.parametrize("query", ["", "?again"])
@pytest.mark.slow
def test_after_an_endless_loop_the_next_navigation_works(each_client, site, query):
    each_client.open(viewport={"width": 300, "height": 200})
    with fails("TIMEOUT"):
        each_client.navigate(site.url(f"busy-loop.html{query}"), timeout_ms=1_000)
    each_client.navigate(site.url("solid.html?00ff00"))
    shot = picture(each_client.screenshot())
    assert (shot.size, colours(shot)) == ((300, 200), {GREEN})


@pytest.mark.parametrize(
    "pending",
    [
        "<meta http-equiv=refresh content='1; url=/solid.html'>",
        "<script>setTimeout(() => location = '/solid.html', 700)</script>",
    ],
)
def test_the_old_page_cannot_cancel_a_navigation(client, site, pending):
    client.navigate(site.page(pending))
    client.eval("0")
    slow = site.url("green.svg?seconds=1.5")
    assert client.navigate(slow)["url"] == slow


def test_the_old_page_may_leave_again_after_a_navigation_that_failed(client, site):
    client.navigate(site.page("<a href=/solid.html>On</a>"))
    with fails("NAVIGATION_FAILED"):
        client.navigate(site.url("status?code=204"))
    client.click("a")
    assert client.eval("document.title")["value"] == "solid"


def test_a_refresh_in_a_header_is_followed(client, site):
    first = site.page("<title>first</title>", headers={"Refresh": "0; url=/solid.html"})
    for wait_until in ("load", "settled"):
        assert client.navigate(first, wait_until=wait_until)["title"] == "solid"


def test_a_wall_needs_a_status_or_header_and_a_marker(client, site):
    def codes(html, **reply):
        return [note["code"] for note in client.navigate(site.page(html, **reply))["notes"]]

    check = "<title>Just a moment...</title>Verify you are human"
    assert codes(check, status=403) == ["HTTP_ERROR", "WALL"]
    assert codes(check, headers={"CF-Mitigated": "challenge"}) == ["WALL"]
    assert codes(check) == []
    assert codes("<p>Please solve the CAPTCHA to go on", status=429) == ["HTTP_ERROR", "WALL"]
    assert codes("<h1>Access Denied</h1>Reference #18.2d", status=403) == ["HTTP_ERROR", "WALL"]
    for own in (
        "<h1>403 Forbidden</h1>",
        "<h1>Members only</h1>Signing up is quick, and there is no captcha to solve.",
        "<h1>Access denied</h1>Only editors may see drafts.",
        "<h1>Log in</h1><input type=password><div class=g-recaptcha>I'm not a robot</div>",
    ):
        assert codes(own, status=403) == ["HTTP_ERROR"], own
