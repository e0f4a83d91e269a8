"""The report, opened from the disk in a real browser."""

import shutil

import pytest
from PIL import Image

import capd
from tests.diffs.datasets import dataset
from tests.support.errors import fails
from tests.support.pictures import RED, colours, picture

HOSTILE = "</script><img src=x onerror='hacked = 1'>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of 25 changed pages. The datasets are gone, as they are from an artifact of CI."""
    folder = tmp_path_factory.mktemp("report")
    urls = [f"/{n}" for n in range(24)]
    before = dict.fromkeys(urls, "Blog") | {"/x": {"meta": {"label": HOSTILE * 5}}, "/same": ""}
    after = dict.fromkeys(urls, "News") | {
        "/x": {"meta": {"label": HOSTILE * 5}, "text": HOSTILE},
        "/same": "",
    }
    sides = dataset(folder / "a", before), dataset(folder / "b", after, options={HOSTILE: 1})
    capd.diff(*sides, folder / "out")
    for side in sides:
        shutil.rmtree(side)
    return (folder / "out/index.html").as_uri()


def value(client, expression):
    return client.eval(expression)["value"]


def titles(client):
    return value(client, "[...document.querySelectorAll('article')].map(each => each.ariaLabel)")


def test_a_cause_leads_to_its_pages_and_text_stays_text(client, report):
    client.navigate(report)
    assert len(titles(client)) == 20
    assert value(client, "document.querySelector('#causes li').innerText").startswith("24 pages")
    client.click("#causes li:nth-child(2) button")
    assert titles(client) == [HOSTILE * 5]
    assert value(client, "[window.hacked ?? 0, document.querySelectorAll('[src=x]').length]") == [0, 0]
    client.click("[data-verdict=same]")
    assert titles(client) == ["/same"]


def test_the_box_lies_on_the_change_and_the_slider_bares_either_side(client, report):
    client.navigate(report)
    place = """(() => { const [image, box] = ['img', '.box'].map(css => document.querySelector(css));
        const [a, b] = [image, box].map(each => each.getBoundingClientRect());
        return [image.naturalWidth, b.x - a.x, b.y - a.y, b.width, b.height] })()"""
    assert value(client, place) == pytest.approx([200, 18, 18, 160, 22], abs=1)
    client.press("b")
    sides = [
        picture(client.screenshot(selector=f"article:first-child .window:nth-child({n}) img")) for n in (1, 2)
    ]
    assert sides[0] != sides[1]
    client.press("s")
    for key, side in (("End", sides[0]), ("Home", sides[1])):
        client.eval("document.querySelector('[type=range]').focus()")
        client.press(key)
        shown = picture(client.screenshot(selector="article:first-child .window:first-child img"))
        assert shown.crop((9, 9, 99, 49)) == side.crop((9, 9, 99, 49))


def test_the_keyboard_reaches_every_page(client, report):
    client.navigate(report)
    client.eval("document.querySelector('article:last-child').focus()")
    for key in "jjk":
        client.press(key)
    assert (value(client, "document.activeElement.ariaLabel"), len(titles(client))) == ("/20", 25)
    for key in "//23":
        client.press(key)
    assert titles(client) == ["/23"]


def test_it_fits_a_phone_in_the_dark(client, report):
    client.open(viewport={"width": 375, "height": 667}, color_scheme="dark")
    client.navigate(report)
    client.click("#more-pages")
    for key in "zs":
        client.press(key)
        assert value(client, "document.documentElement.scrollWidth") <= 375
    assert max(picture(client.screenshot()).getpixel((1, 1))) < 50


def test_a_tall_picture_opens_at_its_change(client, tmp_path):
    files = tmp_path / "a.png", tmp_path / "b.png"
    image = Image.new("RGB", (300, 5000), "white")
    image.save(files[0])
    image.paste("red", (100, 4000, 120, 4020))
    image.save(files[1])
    capd.diff(*files, tmp_path)
    client.navigate((tmp_path / "index.html").as_uri())
    client.press("b")
    assert RED in colours(picture(client.screenshot()))


def test_a_report_replaces_only_a_report(tmp_path):
    before, after = (dataset(tmp_path / name, {"/": name}) for name in "ab")
    capd.diff(before, after, out := tmp_path / "out")
    capd.diff(before, before, out)
    assert [file.name for file in out.rglob("*.*")] == ["index.html"]
    (out / "index.html").write_text("Mine")
    with fails("BAD_REQUEST", "is no report"):
        capd.diff(before, after, out)
