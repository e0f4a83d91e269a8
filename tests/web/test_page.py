"""The dashboard's page in a real browser: one daemon's Chrome looks at another daemon."""

import json
import socket
import threading
import uuid
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
import pytest

from capd import CapdError
from tests.support.home import fresh_home
from tests.support.wire import bind_emit, emitting

pytestmark = pytest.mark.needs_programs

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
ROWS = "[...document.querySelectorAll('#events > *')].map(row => row.innerText.replace(/\\s+/g, ' '))"


@pytest.fixture(scope="module")
def watched():
    with fresh_home("shell") as home:
        with (home.path / "config.toml").open("a") as settings:
            settings.write("spoolQuotaMiB = 1\n")
        home.serve()
        yield home


@pytest.fixture
def shop(watched, client):
    """A session of the watched daemon, while `client` has the dashboard open."""
    with watched.client(session=MARKUP) as shop:
        shop.open(viewport={"width": 400, "height": 300})
        start = client.run([{"kind": "open", "viewport": {"width": 1280, "height": 800}}])["cursor"]
        client.navigate(shop.dashboard()["url"], wait_until="load")
        yield shop
        client.session_close()
        shop.session_close()
        logged = client.replay(start, events=["Runtime.exceptionThrown", "Log.*"], session=client.session)
        for event in logged["events"]:
            assert event["params"].get("entry", {}).get("level") == "warning", str(event)


def until_text(client, selector, words):
    client.wait(expression=f"document.querySelector('{selector}').textContent.includes({json.dumps(words)})")


def test_it_shows_sessions_events_and_captures_with_pages_text_as_text(client, shop, site):
    shop.navigate(url := site.page(f"<title>{MARKUP}</title><script>console.log('logged {MARKUP}')</script>"))
    shop.screenshot()
    with shop.har():
        pass
    until_text(client, "#sessions", MARKUP + MARKUP + url)
    until_text(client, "#events", f"logged {MARKUP}")
    until_text(client, "#captures", ".har")
    until_text(client, "#spool", "of 1 MiB")
    client.wait(expression="document.querySelector('a.capture img')?.naturalWidth === 400")
    client.click(".is-console summary")
    client.wait(expression="document.querySelector('#events pre')?.textContent.includes('onerror')")
    assert client.eval("document.querySelectorAll('b, img[src=x]').length")["value"] == 0
    assert 0 < client.eval("document.querySelector('meter').value")["value"] <= 1 << 20


@pytest.mark.slow
def test_the_live_view_follows_the_tab_to_its_end_and_back(client, shop, site):
    def shows(*colour):
        pixel = "live.getContext('2d').getImageData(99, 99, 1, 1).data"
        client.wait(
            expression=f"!live.hidden && {list(colour)}.every((v, i) => Math.abs(v - {pixel}[i]) < 16)"
        )

    shop.navigate(site.page("<body style='background:#0f0'>"))
    client.click(".session")
    shows(0, 255, 0)
    shop.eval("document.body.style.background = '#00f'")
    shows(0, 0, 255)
    shop.session_close()
    until_text(client, "#screen", "has no tab")
    shop.navigate(site.page("<body style='background:#f00'>"))
    shows(255, 0, 0)


@pytest.mark.slow
def test_the_event_stream_filters_and_resumes_from_its_cursor_and_shows_gaps(client, shop):
    client.type("#from", shop.run([{"kind": "status"}])["cursor"])
    client.type("#match", "console\n")
    shop.navigate("data:text/html,<script>console.log('one')</script>")
    until_text(client, "#events", "one")
    client.click("#pause")
    shop.eval("console.log('two')")
    client.click("#pause")
    until_text(client, "#events", "two")
    assert [row.split()[-1] for row in client.eval(ROWS)["value"]] == ["one", "two"]

    client.click("#pause")
    shop.eval("for (let i = 0; i < 3000; i++) console.log('x'.repeat(400)); console.log('last')")
    client.click("#pause")
    until_text(client, "#events", "last")
    gap, *rest = client.eval(ROWS)["value"]
    assert gap.startswith("Gap: events ") and len(rest) == 500  # the rows around it were trimmed away
    assert "Gap: " in client.eval("gaps.innerText")["value"]

    client.eval("from.value = 0; match.value = 'last'")
    counts = set()
    for _ in range(3):
        client.eval("apply.click()")
        until_text(client, "#events", "last")
        counts.add(client.eval("gaps.innerText")["value"])
    assert len(counts) == 1 and "events were gone" in counts.pop()

    client.type("#from", "nonsense\n", clear=True)
    until_text(client, "#events", "'nonsense' is neither")


def search(client, words, until):
    client.type("#match", f"{words}\n", clear=True)
    until_text(client, "#events", until)
    return client.eval(ROWS)["value"]


@pytest.mark.slow
def test_a_failure_is_found_by_any_word_however_much_has_followed(client, shop, site):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        refused = f"http://127.0.0.1:{closed.getsockname()[1]}/cart"
    shop.navigate(site.page("shop"))
    shop.eval(f"""(async () => {{
      await fetch('/status?code=503');
      await fetch('{refused}').catch(() => {{}});
      console.error('%cdeclined', 'color: red', {{code: 402}});
      for (let i = 0; i < 1100; i++) console.log('chatter', i);
    }})()""")
    until_text(client, "#events", "chatter 1099")
    assert search(client, "declined", "declined")[-1].endswith("error declined {code: 402}")
    assert all("503" in row for row in search(client, "503", "request503"))
    assert f"net::ERR_CONNECTION_REFUSED GET {refused}" in search(client, "/cart", "REFUSED")[-1]
    assert all(" request " in row for row in search(client, "network", "request200"))
    assert len(search(client, "failed", "declined")) == 3
    assert "Page.loadEventFired" in search(client, "Page.load*", "loadEventFired")[-1]

    assert len(search(client, "chatter", "chatter 1099")) == 200
    client.click("#earlier")
    until_text(client, "#events", "chatter 700")
    assert [int(row.split()[-1]) for row in client.eval(ROWS)["value"]] == list(range(700, 1100))
    client.type("#match", "\n", clear=True)
    client.click("#failures")
    client.wait(expression=f"{ROWS}.length == 3")

    client.click("#failures")
    until_text(client, "#events", "chatter 1099")
    client.click("text=chatter 1099")
    shop.eval("for (let i = 0; i < 600; i++) console.log('more', i)")
    until_text(client, "#events", "more 599")
    in_view = "document.querySelector('#events [open]').getBoundingClientRect().top < innerHeight"
    assert client.eval(in_view)["value"]


@pytest.mark.parametrize(
    ("viewer", "chatter"),
    [("pauses", 2500), ("comes late", 2500), ("comes late", 8000), ("looks back", 2500)],
    ids=["paused", "opened late", "its start was evicted", "earlier"],
)
@pytest.mark.slow
def test_a_slow_request_on_a_chatty_page_ends_as_a_red_row(client, shop, site, viewer, chatter):
    may_fail, path = threading.Event(), f"/slow-{uuid.uuid4().hex}"
    site.routes[path] = lambda request: (may_fail.wait(60), request.reply(status=504))
    shop.navigate(site.page("shop"))
    bind_emit(shop)
    shop.eval(f"window.slow = fetch('{path}').then(reply => reply.text()); 0")
    until_text(client, "#events", f"pendingGET {site.url(path)}")
    client.eval("pause.click()")
    shop.eval(f"{emitting(chatter, 1)}; for (let i = 0; i < 250; i++) console.log('chatter', i)")
    if viewer == "pauses":
        client.eval("pause.click()")
        client.wait(expression=f"cursor.innerText.split(':')[1] >= {shop.status()['spool']['lastSeq']}")
        client.eval("pause.click()")
    elif viewer == "comes late":
        client.reload()
        until_text(client, "#events", "chatter 249")
    may_fail.set()
    shop.eval("slow")
    if viewer == "pauses":
        client.eval("pause.click()")
    elif viewer == "looks back":
        client.reload()
        client.click("#earlier")
    until_text(client, "#events", f"504GET {site.url(path)}")
    assert len([row for row in client.eval(ROWS)["value"] if path in row]) == 1
    client.eval("[...document.querySelectorAll('.is-request.failure')].at(-1).open = true")
    until_text(client, "#events [open]", "No body: the spool holds none. A saved rewind has it")


@pytest.mark.slow
def test_earlier_rows_leave_no_hole_while_new_ones_arrive(client, shop):
    def log(first, last):
        shop.eval(f"for (let i = {first}; i <= {last}; i++) console.log('counted', i)")

    log(0, 599)
    search(client, "counted", "counted 599")
    client.eval("""const plain = fetch, released = new Promise(resolve => window.release = resolve);
      fetch = async (url, init) => (url.includes('/before/') && await released, plain(url, init))""")
    client.click("#earlier")
    log(600, 1099)
    until_text(client, "#events", "counted 1099")
    client.eval("release()")
    until_text(client, "#events", "counted 200")
    assert [int(row.split()[-1]) for row in client.eval(ROWS)["value"]] == list(range(200, 1100))


@pytest.mark.slow
def test_a_filter_takes_a_messages_words_and_leaves_a_pause_alone(client, shop, site):
    shop.navigate(site.page("shop"))
    shop.eval("console.error('request timed out'); console.error('AxiosError: Network Error')")
    until_text(client, "#events", "AxiosError")
    client.click("#pause")
    shop.eval("console.error('another request timed out')")
    for words in ("request timed out", "Network Error", '"Network Error"'):
        (row,) = search(client, words, words.strip('"'))
        assert " console " in row
    assert len(search(client, "timed out", "timed out")) == 1
    assert client.eval("pause.innerText")["value"] == "Resume"
    client.click("#pause")
    until_text(client, "#events", "another request timed out")


def test_on_a_phone_a_tap_on_a_session_shows_its_live_view(client, shop):
    client.open(viewport={"width": 375, "height": 400})
    client.click(".session")
    client.wait(expression="!live.hidden")
    box = client.eval("live.getBoundingClientRect().toJSON()")["value"]
    assert 0 <= box["top"] < box["bottom"] <= 400 and box["height"] > 100


def test_focus_and_clicks_hold_while_titles_change(client, shop, site):
    shop.navigate(site.page("<script>setInterval(() => document.title = Date.now(), 50)</script>"))
    client.wait(selector=".session")
    client.eval(
        "window.first = document.querySelector('.session'); first.focus(); window.was = first.innerText"
    )
    client.wait(expression="document.querySelector('.session').innerText != was")
    assert client.eval("document.activeElement === first && first.isConnected")["value"]


@pytest.mark.slow
def test_each_capture_plays_or_downloads_and_the_button_saves_a_rewind(client, shop, site, watched):
    shop.open(rewind=10)
    shop.navigate(site.page("<body style='background:#0f0'>"))
    with shop.trace() as trace:
        pdf = shop.pdf()
    shop.video_start()
    shop.wait(ms=1500)
    client.click(".session")
    until_text(client, "#sessions", "● video")
    with pytest.raises(CapdError):
        shop.command("Page.crash", session_id=shop.open()["sessionId"])
    until_text(client, "#screen", "the tab crashed")
    until_text(client, "#captures", "Partial")
    assert "● video" not in client.eval("sessions.innerText")["value"]
    client.click(".save")
    client.wait(selector="#saved a")
    assert client.eval("saved.querySelector('a').innerText")["value"].startswith(f"{watched.path}/captures/")

    def link(words):
        return client.eval(f"document.querySelector('a.capture[title*=\"{words}\"]').href")["value"]

    for capture in (trace, pdf):
        size = f"fetch('{link(capture['path'])}').then(reply => reply.blob()).then(blob => blob.size)"
        assert client.eval(size)["value"] == capture["bytes"]
    for url in (link(".partial.webm"), client.eval("saved.querySelector('a').href")["value"]):
        client.navigate(url)
        client.wait(expression="document.querySelector('video')?.videoWidth === 400")


@contextmanager
def tunnel(port):
    """Yields a port that leads to another, and a function that cuts the connections so far."""
    ends = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                ends.extend(pair := (listener.accept()[0], socket.create_connection(("127.0.0.1", port))))
                for way in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=way, daemon=True).start()

    def cut():
        while ends:
            with ends.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1], cut
        finally:
            listener.shutdown(socket.SHUT_RDWR)
            cut()


@pytest.mark.slow
def test_it_tells_a_cut_connection_from_a_suspended_daemon_and_a_stopped_one(client, home):
    daemon = psutil.Process(home.serve().pid)
    with home.client() as watched:
        url = watched.dashboard()["url"]
    with tunnel(port := urlsplit(url).port) as (near_end, cut):
        client.open(viewport={"width": 375, "height": 700})
        client.navigate(url.replace(f":{port}", f":{near_end}"))
        until_text(client, "#cursor", ":")
        assert client.eval("document.documentElement.scrollWidth")["value"] <= 375
        cut()
        until_text(client, "#trouble", "connection was cut")
    client.navigate(url)
    until_text(client, "#daemon", "Chrome is not running")
    daemon.suspend()
    try:
        until_text(client, "#trouble", "suspended")
    finally:
        daemon.resume()
    until_text(client, "#daemon", "Chrome is not running")
    home.stop()
    until_text(client, "#trouble", "It has stopped")
