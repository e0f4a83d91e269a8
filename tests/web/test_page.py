"""The dashboard's page in a real browser: one daemon's Chrome looks at another daemon."""

import json

import pytest

from tests.support.home import fresh_home

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
ROWS = "[...document.querySelectorAll('#events > *')].map(row => row.innerText)"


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
        client.navigate(shop.dashboard()["url"])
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
    client.click("text=Runtime.consoleAPICalled")
    client.wait(expression="document.querySelector('#events pre')?.textContent.includes('onerror')")
    assert client.eval("document.querySelectorAll('b, img[src=x]').length")["value"] == 0
    assert 0 < client.eval("document.querySelector('meter').value")["value"] <= 1 << 20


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
    shop.eval("for (let i = 0; i < 400; i++) console.log('x'.repeat(4000)); console.log('last')")
    client.click("#pause")
    until_text(client, "#events", "last")
    _, two, gap, after, *_ = client.eval(ROWS)["value"]
    assert gap.startswith(f"Gap: events {int(two.split()[0]) + 1} to {int(after.split()[0]) - 1} ")

    client.type("#from", "nonsense\n", clear=True)
    until_text(client, "#events", "'nonsense' is neither")
