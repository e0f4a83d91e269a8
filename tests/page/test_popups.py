"""Popups as tabs to work in, and downloads as files to keep."""

from pathlib import Path

import pytest

from capd.wire import limits
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import GREEN, picture


@pytest.mark.every_case
def test_a_popup_is_named_selected_pictured_and_closed(each_client, site):
    each_client.open(viewport={"width": 300, "height": 200})
    each_client.navigate(site.url("new-tab-link.html"))
    (opened,) = each_client.click("a")["opened"]
    assert (opened["url"], opened["current"]) == (site.url("green.html"), False)
    assert each_client.tab_select(opened["tab"]) == opened | {"current": True}
    shot = picture(each_client.screenshot())
    assert (shot.size, shot.getpixel((290, 190))[:3]) == ((300, 200), GREEN)
    assert [tab["current"] for tab in each_client.tabs()["tabs"]] == [False, True]
    (left,) = each_client.tab_close(opened["tab"])["tabs"]
    assert (left["title"], left["current"]) == ("new-tab-link", True)
    with fails("NOT_FOUND", "open tabs are 1"):
        each_client.tab_select(opened["tab"])
    with fails("BAD_REQUEST", "session.close"):
        each_client.tab_close()


@pytest.mark.parametrize(
    ("html", "button"),
    [
        ("<a onclick='open(`{}`, ``, `width=200`)'>x</a>", "left"),
        ("<a onclick='open(`{}`, ``, `noopener`)'>x</a>", "left"),
        ("<a href='{}'>x</a>", "middle"),
    ],
)
def test_every_way_to_open_a_tab_is_named(each_client, site, html, button):
    url = site.page("<title>report</title>", host="localhost")
    each_client.navigate(site.page(html.format(url)))
    (opened,) = each_client.click("a", button=button)["opened"]
    assert (opened["url"], opened["title"]) == (url, "report")
    assert "opened" not in each_client.hover("a")


def test_the_opener_is_current_again_when_a_popup_closes_itself(client, site):
    popup = site.page("<title>popup</title>")
    client.navigate(site.page(f"<title>opener</title><a onclick='window.open(`{popup}`)'>x</a>"))
    client.tab_select(client.click("a")["opened"][0]["tab"])
    assert client.eval("setTimeout(close, 100); document.title") == {"value": "popup"}
    eventually(lambda: len(client.tabs()["tabs"]) == 1)
    assert client.eval("document.title") == {"value": "opener"}


def test_each_session_keeps_its_own_download(each_daemon, site):
    kept = []
    for name in ("first", "second"):
        with each_daemon.client(session=f"downloading-{name}") as client:
            client.navigate(site.url(f"download.html?{name}"))
            kept += client.click("button")["downloads"]
            client.session_close()
    assert [(each["name"], each["bytes"]) for each in kept] == [("report.csv", 6), ("report.csv", 7)]
    assert [Path(each["path"]).read_text() for each in kept] == ["?first", "?second"]


@pytest.mark.parametrize("attribute", ["", "download", "target=_blank"])
def test_a_link_to_a_slow_file_answers_with_the_file(each_client, site, attribute):
    def slow_file(request):
        site.closing.wait(0.3)
        request.reply("a,b", headers={"Content-Disposition": 'attachment; filename="../x.csv"'})

    site.routes["/slow-file"] = slow_file
    each_client.navigate(site.page(f"<a href=/slow-file {attribute}>x</a>"))
    result = each_client.click("a")
    (download,) = result["downloads"]
    assert Path(download["path"]).read_text() == "a,b"
    assert "/" not in download["name"]
    assert "opened" not in result


def test_a_download_past_the_limit_or_denied_says_so(client, site):
    def huge(request):
        request.send_response(200)
        request.send_header("Content-Type", "application/zip")
        request.send_header("Content-Length", str(limits.DOWNLOAD_BYTES + 1))
        request.end_headers()
        request.wfile.write(bytes(100_000))
        site.closing.wait()

    site.routes["/huge.zip"] = huge
    client.navigate(site.page("<a href=/huge.zip>x</a>"))
    (download,) = client.click("a")["downloads"]
    assert (download["path"], download["error"]) == (None, "it is larger than the limit of 512 MiB")
    client.open(downloads="deny")
    client.navigate(site.url("download.html?x"))
    assert "`deny`" in client.click("button")["downloads"][0]["error"]


@pytest.mark.slow
def test_a_popup_past_the_limit_is_said_to_be_closed(client, site):
    client.navigate(site.page("<button onclick='window.open()'>More</button>"))
    client.eval(f"for (let n = 0; n < {limits.POPUPS}; n++) window.open()", discard=True)
    result = client.click("button")
    assert "opened" not in result and f"{limits.POPUPS} at most" in result["blocked"]


def test_a_download_with_a_very_long_name_gets_a_path(client, site):
    client.navigate(site.page(f"<a href='data:text/plain,tea' download={'茶' * 90}.txt>Save</a>"))
    (download,) = client.click("a")["downloads"]
    assert download["name"] == "茶" * 83 + ".txt" and Path(download["path"]).read_text() == "tea"
