"""A PDF has all that the page has laid out, though paper is narrow and nothing on it scrolls."""

import subprocess

import pytest

from tests.support.picture_pages import PAGE_STATE, codes
from tests.support.pictures import picture

LINES = "".join(f"<div style=height:24px;background:#0f0>Line {number}</div>" for number in range(120))
LAST = "<div style='width:140px;height:80px;background:#0f0'>LAST</div>"


def table(columns):
    return "<table><tr>" + "<td><div style=width:140px>cell</div>" * columns + f"<td>{LAST}</table>"


def green_pixels(printed, folder):
    """How many there are on all sheets, at 96 an inch."""
    subprocess.run(["pdftoppm", "-r", "48", "-png", printed["path"], folder / "sheet"], check=True)
    counts = (count for sheet in folder.glob("sheet*") for count in picture(sheet).getcolors(1 << 20))
    return 4 * sum(count for count, (red, green, blue) in counts if green > 200 and max(red, blue) < 140)


def words(printed):
    return subprocess.check_output(["pdftotext", printed["path"], "-"], text=True).split()


@pytest.mark.parametrize(
    ("case", "least"),
    [
        ("pdf-fixed-header.html", 0.97 * 120 * 24 * 739),
        ("pdf-wide-table.html", 0.25 * 140 * 80),
        ("pdf-print-only-image.html", 0.97 * 200 * (200 + 739)),
        ("pdf-script-sized-chart.html", 0.25 * 128 * 260),
    ],
)
def test_all_that_is_green_is_on_the_paper(client, site, tmp_path, case, least):
    client.navigate(site.url(case))
    printed = client.pdf()
    assert green_pixels(printed, tmp_path) > least
    assert printed["notes"] == []


@pytest.mark.parametrize(
    "page",
    [
        table(12),
        f"<pre style=overflow:auto>{'word ' * 100}LAST</pre>",
        f"<div style='height:60px;overflow:hidden'>{'word ' * 95}LAST</div>",
        f"{LINES}<footer style='position:fixed;bottom:0;width:100%;background:red'>LAST</footer>",
        f"<style>@media (width < 900px) {{ nav {{ position: fixed; top: 0 }} }}</style>"
        f"<nav>LAST</nav>{LINES}",
        f"<div style='height:600px;overflow:auto'>{LINES}LAST</div><p style=height:2000px>",
    ],
    ids=["wide page", "long line", "text that wraps", "bar at the foot", "a phone's bar", "tall scroller"],
)
def test_the_last_word_is_printed_once_and_the_page_is_left_as_it_was(client, site, page):
    client.navigate(site.page(page))
    before = client.eval(PAGE_STATE)
    printed = client.pdf()
    assert (words(printed).count("LAST"), printed["notes"]) == (1, [])
    assert client.eval(PAGE_STATE) == before


@pytest.mark.parametrize(
    ("page", "notes"),
    [
        (f"<div style=overflow:auto>{table(40)}</div>", ["CUT"]),
        (f"<div style=overflow:hidden>{table(40)}</div>", []),
        (f"<div style='position:fixed;left:-300px;width:300px;height:100%;overflow:auto'>{LINES}</div>a", []),
        (f"<div style='height:100px;overflow:auto'>{LINES}</div>", []),
    ],
    ids=["too wide", "cropped on purpose", "drawer", "small scroller"],
)
def test_what_cannot_fit_is_cut(client, site, page, notes):
    client.navigate(site.page(page))
    assert codes(client.pdf()) == notes


def test_a_chart_that_follows_its_box_does_not_grow_back(client, site):
    follow = "new ResizeObserver(() => c.width = box.clientWidth).observe(box)"
    chart = f"<div id=box><canvas id=c style=background:#0f0></canvas></div><script>{follow}</script>"
    client.navigate(site.page(chart))
    assert codes(client.pdf()) == []


def test_a_footer_that_is_made_for_paper_is_on_every_sheet(client, site):
    style = "<style>@media print { footer { position: fixed; bottom: 0 } }</style>"
    client.navigate(site.page(f"{style}{LINES}<footer>FOOT</footer>"))
    assert words(client.pdf()).count("FOOT") == 3
