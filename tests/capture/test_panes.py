"""Panes, bars and frozen columns are in a full page as a reader has them."""

import pytest

from tests.support.picture_pages import BANDS, BANDS_HTML, codes, show
from tests.support.pictures import BLACK, BLUE, GREEN, RED, WHITE, colours, column, picture

BODY = "<!doctype html><body style='margin:0'>"
TEXT = "<div style='margin-left:200px;line-height:20px'>" + "A line of text<br>" * 60 + "</div>"
FOOT = "height:40px;background:red;bottom:0"
ENTRIES = "<div style='height:600px;background:#0f0'></div><div style='height:100px;background:#00f'></div>"
LOWERED, IN_PLACE = [(WHITE, 1160), (RED, 40)], [(WHITE, 360), (RED, 40), (WHITE, 800)]


def full_page(client, site, html):
    show(client, site.page(BODY + html))
    return client.screenshot(full_page=True)


@pytest.mark.parametrize(
    ("bar", "expected", "notes"),
    [
        (f"<div style='position:fixed;width:100%;{FOOT}'></div>", LOWERED, []),
        (f"<div style='position:sticky;{FOOT}'></div>", [(WHITE, 1200), (RED, 40)], []),
        (
            f"<div style='position:fixed;inset:0'><b style='position:absolute;width:250px;{FOOT}'></b></div>",
            LOWERED,
            [],
        ),
        (f"<div style='position:fixed;width:150px;{FOOT}'></div>", IN_PLACE, []),
        (f"<div role=dialog style='position:fixed;width:100%;{FOOT}'>.</div>", IN_PLACE, ["COVERED"]),
    ],
    ids=["fixed", "sticky", "a button", "covers nothing", "a dialog"],
)
def test_a_bar_that_would_cover_text_is_at_the_foot(client, site, bar, expected, notes):
    shot = full_page(client, site, TEXT + bar)
    assert (column(picture(shot), 100), codes(shot)) == (expected, notes)


@pytest.mark.parametrize(("height", "gap"), [(1200, [(WHITE, 460)]), (500, [])])
def test_a_drawer_above_a_bar_shows_all_its_entries(client, site, height, gap):
    shot = full_page(
        client,
        site,
        f"""<div style='height:{height}px;overflow:hidden'>{TEXT}</div>
        <nav style='position:fixed;inset:0 auto 40px 0;width:150px;overflow:auto'>{ENTRIES}</nav>
        <footer style='position:fixed;width:100%;{FOOT}'></footer>""",
    )
    assert (column(picture(shot), 100), codes(shot)) == ([(GREEN, 600), (BLUE, 100), *gap, (RED, 40)], [])


def test_what_the_page_scrolls_along_is_put_back(client, site):
    shot = full_page(
        client,
        site,
        f"""{TEXT}<div id=spy style='position:fixed;top:0;width:150px;height:90px;overflow:auto'>
        {ENTRIES}</div>
        <script>onscroll = () => {{ if (scrollY > 500) spy.scrollTop = 600 }}</script>""",
    )
    assert column(picture(shot), 100) == [(GREEN, 90), (WHITE, 1110)]
    assert client.eval("spy.scrollTop") == {"value": 0}


def test_a_sidebar_under_a_cover_shows_all_its_entries(client, site):
    shot = full_page(
        client,
        site,
        f"""<div style='height:400px;background:#000'></div><main style='position:relative'>{TEXT}
        <aside style='position:absolute;top:0;width:150px;height:100vh;overflow:auto'>{ENTRIES}""",
    )
    expected = [(BLACK, 400), (GREEN, 600), (BLUE, 100), (WHITE, 500)]
    assert (column(picture(shot), 100), codes(shot)) == (expected, [])


def panes(*widths_and_contents):
    return "<div style='display:flex;height:100vh'>" + "".join(
        f"<div style='width:{width}px;overflow:auto'>{content}</div>"
        for width, content in widths_and_contents
    )


@pytest.mark.parametrize(
    "layout",
    [
        panes((150, BANDS_HTML), (450, "Nothing is chosen")),
        panes((150, BANDS_HTML), (150, ENTRIES), (300, ENTRIES)),
        panes((250, BANDS_HTML), (350, ENTRIES)),
    ],
    ids=["a list", "three", "two wide ones"],
)
def test_panes_side_by_side_are_all_whole(client, site, layout):
    shot = full_page(client, site, layout)
    assert (column(picture(shot), 100), codes(shot)) == (BANDS, [])


ROWS = """<div id=rows style='position:relative;height:2000px'></div><script>const draw = () => {{
    const first = Math.floor(rows.parentNode.scrollTop / 50);
    rows.innerHTML = Array.from({{length: 9}}, (_, n) => first + n).filter(row => row < 40).map(row =>
        `<div style="position:absolute;top:${{row * 50}}px;height:50px;width:100%;background:#0f0">
        </div>`).join("");
    {} }}; draw(); addEventListener("scroll", draw, true)</script>"""


@pytest.mark.parametrize(
    ("layout", "box"),
    [
        (panes((150, ROWS.format("")), (450, BANDS_HTML)), [0, 0, 150, 3000]),
        (f"<div style='width:250px;height:100vh;overflow:auto'>{ENTRIES}</div>{TEXT}", [0, 0, 250, 400]),
        (
            f"<iframe style='width:150px;height:100vh;border:0' srcdoc=\"{ENTRIES}\"></iframe>",
            [0, 0, 150, 400],
        ),
    ],
    ids=["virtual", "in a long page", "a frame"],
)
def test_a_pane_that_is_not_brought_in_is_cut(client, site, layout, box):
    [note] = full_page(client, site, layout)["notes"]
    assert (note["code"], note["boxes"]) == ("CUT", [box])


def test_a_narrow_virtual_list_beside_an_empty_pane_is_whole(client, site):
    shot = full_page(client, site, panes((150, ROWS.format("")), (450, "Nothing is chosen")))
    assert (column(picture(shot), 100), codes(shot)) == ([(GREEN, 2000)], [])


def test_a_frozen_column_of_a_virtual_list_is_whole(client, site):
    gutter = "<div id=gutter style='position:sticky;left:0;width:50px;height:2000px;background:#eee'></div>"
    rows = ROWS.format("gutter.innerHTML = rows.innerHTML.replaceAll('#0f0', '#00f')")
    shot = full_page(
        client,
        site,
        f"""<style>#rows {{ flex: 1 }}</style>
        <main style='display:flex;height:100vh;overflow:auto'>{gutter}{rows}""",
    )
    assert (column(picture(shot), 20), codes(shot)) == ([(BLUE, 2000)], [])
    assert colours(picture(shot)) == {BLUE, GREEN}


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        (220, [(WHITE, 220), (GREEN, 600), (BLUE, 100), (WHITE, 20)]),
        (20, [(WHITE, 20), (GREEN, 160), (WHITE, 220)]),
    ],
    ids=["at the foot", "among other things"],
)
def test_a_low_list_is_the_subject_if_it_ends_the_screen(client, site, above, expected):
    shot = full_page(
        client,
        site,
        f"""<main style='height:100vh;overflow:auto'><div style='height:{above}px'></div>
        <div style='height:160px;overflow:auto'>{ENTRIES}</div></main>""",
    )
    assert (column(picture(shot), 300), codes(shot)) == (expected, [])


@pytest.mark.parametrize(
    ("height", "rows", "notes"),
    [("100%", [(GREEN, 600), (BLUE, 100)], []), ("300px", [(GREEN, 300), (WHITE, 400)], ["CUT"])],
    ids=["in the same place", "smaller"],
)
def test_a_panel_that_the_page_replaces_is_not_pasted_elsewhere(client, site, height, rows, notes):
    """The page replaces it at the last moment, when capd adopts the style sheet that shields it."""
    shot = full_page(
        client,
        site,
        f"""<main style='height:300px;margin:100px 0 0 200px'>
        <div id=panel style='height:{height};overflow:auto'>{ENTRIES}</div></main><script>
        panel.onscroll = () => panel.lastChild.style.opacity = +(panel.scrollTop > 200);
        const watch = () => document.adoptedStyleSheets.some(each => /@media/.test(each.cssRules[0].cssText))
            ? panel.replaceWith(panel.cloneNode(true)) : requestAnimationFrame(watch);
        watch()</script>""",
    )
    image = picture(shot)
    assert (column(image, 100), column(image, 300)) == ([(WHITE, 800)], [(WHITE, 100), *rows])
    assert codes(shot) == notes
