"""The gallery, used in Chrome as a person would."""

import json
import random

import pytest
from msgspec import Raw
from PIL import Image

from capd.jobs.bulk.gallery import Gallery, copies
from capd.jobs.bulk.manifest import Line
from capd.jobs.store import open_store
from capd.wire.notes import Note
from tests.support.pictures import picture
from tests.support.site import serving

HOSTILE = "</script><script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
PICTURE = "a #1%.png"
LONG_URL = "https://example.com/" + "long/" * 62
BUTTON = {"box": [100, 40, 200, 60], "role": "button", "name": HOSTILE, "tag": "button", "interactive": True}
LINK = {"box": [0, 0, 90, 30], "role": "link", "name": "Home", "tag": "a", "interactive": True, "href": "/"}
LINK_TEXT = {"box": [1, 1, 88, 28], "role": "StaticText", "text": "Home", "tag": "#text", "parent": 0}


def write_gallery(folder, count, special, pages=0):
    Image.new("RGB", (640, 360), "white").save(folder / PICTURE)
    gallery = Gallery(open_store(folder))
    for index in range(count):
        fields = {"url": "https://example.com/", "status": "success", "title": f"title {index}"}
        fields |= {"files": {"screenshot": PICTURE}, "meta": Raw(b"{}"), **special.get(index, {})}
        gallery.add(Line(index=index, **fields))
    gallery.finish(pages)
    return (folder / "index.html").as_uri()


def failure(code, error, url):
    return {"status": "error", "code": code, "error": error, "url": url, "files": {}, "title": None}


class Visitor:
    def __init__(self, client):
        self.client = client

    def value(self, expression):
        return self.client.eval(expression)["value"]

    def text(self, selector):
        self.client.wait(selector=selector)
        return self.value(f"document.querySelector({json.dumps(selector)}).innerText")

    def rows(self):
        self.client.wait(selector="main[aria-busy=false]")
        facts = self.value(
            "[...document.querySelectorAll('main .facts :first-child')].map(e => e.textContent)"
        )
        return [int(fact.removeprefix("row ")) for fact in facts]

    def search(self, words):
        self.client.type("#search", words, clear=True)
        return self.rows()


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    (folder / "page.html").write_text(f"<h1>Café</h1>{HOSTILE}")
    (folder / "page.txt").write_text("Café")
    for name, elements in {"boxes": [BUTTON], "link": [LINK, LINK_TEXT, BUTTON]}.items():
        (folder / f"{name}.json").write_text(json.dumps({"width": 640, "height": 360, "elements": elements}))
    special = {
        0: {"files": {"screenshot": PICTURE, "html": "page.html", "elements": "boxes.json"}},
        1: {"meta": Raw(json.dumps({"label": "red shoes", "size": 42, HOSTILE: HOSTILE}).encode())},
        2: {"final_url": "https://example.com/login", "notes": [Note("REDIRECTED", "it is another page")]},
        3: failure("TIMEOUT", f"{LONG_URL} did not load: raise --timeout", LONG_URL),
        4: {"http_status": 404, "notes": [Note("WALL", "a bot check"), Note("CUT", "raise --max-height")]},
        5: {"value": Raw(b'{"sold":"out"}')},
        6: {"url": "https://café.example/é x", "final_url": "https://xn--caf-dma.example/%C3%A9%20x"},
        7: {
            "device": "iPhone SE",
            "files": {"screenshot": PICTURE, "text": "page.txt", "elements": "link.json"},
        },
        150: {"duplicate_of": 21},
    }
    write_gallery(folder, 250, special, pages=300)
    return folder


@pytest.fixture
def visitor(client, dataset):
    client.navigate((dataset / "index.html").as_uri())
    return Visitor(client)


@pytest.mark.slow
def test_a_search_finds_what_the_cards_show(visitor):
    searches = {"SHOES red": [1], "label: red": [1], "/login": [2], "404": [4], "row 21": [21, 150], "(": []}
    searches |= {"value sold": [5], "error": [1, 3], "duplicate": [150], "redirected": [2]}
    searches |= {'"red shoes"': [1], "“a bot check” 404": [4], '"shoes red"': []}
    assert {words: visitor.search(words) for words in searches} == searches
    visitor.search("shoes")
    assert visitor.text("#count") == "1 match"
    assert visitor.text(".meta").startswith("label: red shoessize: 42")
    assert visitor.value("window.ran ?? 0") == 0
    visitor.search("title 150")
    visitor.client.click("text=same as row 21")
    assert visitor.rows()[0] == 21


def test_cards_say_what_went_wrong_and_each_note_has_a_filter(visitor):
    assert "250 of 300 pages are done" in visitor.text("header .notice")
    assert visitor.text(".cause").endswith("did not load: raise --timeout")
    assert visitor.text(".final") == "redirected to https://example.com/login"
    for code, rows in {"REDIRECTED": [2], "WALL": [4], "CUT": [4]}.items():
        visitor.client.click(f"button[value={code}]")
        assert visitor.rows() == rows
    assert "CUT raise --max-height" in visitor.text("article")


@pytest.mark.parametrize(
    "leave", ["article:nth-child(40) img", "article:nth-child(40) img; #close", "another page"]
)
def test_back_returns_to_the_same_list(visitor, leave):
    client = visitor.client
    client.click("button[value=success]")
    visitor.search("title 1")
    client.click("#next")
    before, position = visitor.rows(), client.scroll(selector="article:nth-child(40)")["y"]
    client.wait(expression=f"history.state.scrollY === {position}")
    if leave == "another page":
        client.navigate("about:blank")
        client.eval("setTimeout(() => history.back())")
        client.wait(selector="article")
    else:
        for selector in leave.split("; "):
            client.click(selector)
        if "#close" not in leave:
            assert visitor.text("#heading") == f"Row {before[39]}"
            client.eval("history.back()")
        client.wait(expression="!document.querySelector('dialog').open")
    assert before[0] == 149
    assert visitor.rows() == before
    assert visitor.value("[search.value, page.value, scrollY]") == ["title 1", "2", position]


def test_html_is_shown_as_source(visitor):
    visitor.client.click("text=html")
    assert visitor.text("dialog pre") == f"<h1>Café</h1>{HOSTILE}"
    assert visitor.value("window.ran ?? 0") == 0


def test_served_text_is_read_as_utf_8_and_back_leads_to_its_picture(client, dataset):
    visitor = Visitor(client)
    with serving(dataset) as served:
        client.navigate(served.url("index.html"))
        client.click("article:nth-child(8) img")
        client.click("dialog a[href$=text]")
        assert visitor.text("dialog pre") == "Café"
        client.eval("history.back()")
        client.click("dialog:has(.picture) a[href$=text]")
        client.click("dialog:has(pre) #close")
        client.wait(expression="!document.querySelector('dialog').open")
        assert visitor.rows()[0] == 0


def test_the_viewer_goes_on_past_a_page_and_the_list_follows_it(visitor):
    client = visitor.client
    client.click("article:nth-child(60) img")
    for key, row in [("Right", 60), ("Right", 61), ("Left", 60), ("Left", 59)]:
        client.press(f"Arrow{key}")
        client.wait(expression=f"heading.textContent === 'Row {row}'")
    for _ in range(2):
        client.click("#next-row")
    client.wait(expression="heading.textContent === 'Row 61'")
    client.eval("history.back()")
    client.wait(
        expression="document.activeElement.querySelector(':scope > img')?.alt === 'Picture of row 61'"
    )
    assert visitor.rows()[0] == 60
    assert 0 < visitor.value("document.activeElement.getBoundingClientRect().bottom") < 720


def test_a_phones_picture_has_its_size_and_its_boxes_are_read_by_mouse_and_keys(visitor):
    client = visitor.client
    client.click("article:nth-child(8) img")
    client.wait(expression=f"document.querySelector('.picture img').width === {640 // 2}")
    client.click("rect.text")
    assert visitor.text("#pointed") == 'link "Home" <a> [0, 0, 90, 30] /'
    client.eval("document.querySelector('dialog .facts a:last-child').focus()")
    read = []
    for key in ("Tab", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        client.press(key)
        read.append(visitor.text("#pointed").split()[0])
    assert read == ["link", "StaticText", "button", "button", "StaticText"]


@pytest.mark.parametrize("width", [1280, 375])
def test_boxes_lie_over_the_picture(visitor, tmp_path, width):
    client = visitor.client
    client.open(viewport={"width": width, "height": 700})
    client.click("article img")
    client.click("rect")
    assert visitor.text("#pointed") == f'button "{HOSTILE}" <button> [100, 40, 200, 60]'

    def drawn():
        image = picture(client.screenshot(tmp_path / "shown.png", selector=".picture")["path"])
        box = image.getchannel("G").point(lambda green: green < 150).getbbox()
        return box and [edge * 640 / image.width for edge in box]

    assert drawn() == pytest.approx([100, 40, 300, 100], abs=4)
    client.click("button.interactive")
    assert drawn() is None


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_focus_is_in_sight_on_a_phone(visitor, scheme):
    client = visitor.client
    tab = client.open(viewport={"width": 375, "height": 600})
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    client.command("Emulation.setEmulatedMedia", media, session_id=tab["sessionId"])
    in_sight = """(focused => {
      const box = focused.getBoundingClientRect(), style = getComputedStyle(focused);
      return focused.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2))
        && style.outlineStyle === "solid" && document.documentElement.scrollWidth <= 375;
    })(document.activeElement)"""
    for key in ["Tab"] * 26 + ["Shift+Tab"] * 20:
        client.press(key)
        assert visitor.value(in_sight), visitor.value("document.activeElement.outerHTML")


def test_sources_past_the_copies_are_fetched_when_the_folder_is_served(client, tmp_path, monkeypatch):
    monkeypatch.setattr(copies, "_MOST_FILES", 2)
    sources = [random.Random(0).randbytes(1 << 20).hex(), "in a chunk", "not copied"]
    for index, source in enumerate(sources):
        (tmp_path / f"{index}.html").write_text(source)
    url = write_gallery(tmp_path, 3, {index: {"files": {"html": f"{index}.html"}} for index in range(3)})
    visitor = Visitor(client)
    client.navigate(f"{url}#row=1&view=html")
    assert visitor.text("dialog pre") == "in a chunk"
    client.press("ArrowRight")
    assert "python -m http.server" in visitor.text("dialog .notice")
    with serving(tmp_path) as served:
        client.navigate(served.url("index.html#row=2&view=html"))
        assert visitor.text("dialog pre") == "not copied"


@pytest.mark.slow
def test_100_000_rows_are_paged_filtered_and_searched(client, tmp_path):
    failures = dict.fromkeys((1, 40_001, 80_001), failure("TIMEOUT", HOSTILE, "javascript:ran=1"))
    client.navigate(write_gallery(tmp_path, 100_000, failures))
    visitor = Visitor(client)
    assert visitor.rows() == list(range(60))
    client.wait(expression="document.images[0].naturalWidth === 640")
    client.type("#page", "34", clear=True)
    client.press("Enter")
    assert visitor.rows() == list(range(1980, 2040))
    client.click("button[value=error]")
    assert visitor.rows() == [1, 40_001, 80_001]
    assert HOSTILE in visitor.text("main")
    assert visitor.value("[window.ran ?? 0, document.links.length]") == [0, 0]
    client.click("button[value=success]")
    assert visitor.search("TITLE 9999") == [9999, *range(99_990, 100_000)]
    visitor.search("title")
    client.wait(expression="count.textContent === '99,997 matches'")
