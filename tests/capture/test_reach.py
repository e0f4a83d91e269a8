"""What a page has laid out is in its full page, or the page gets `CUT`."""

import pytest

from tests.support.picture_pages import codes, show
from tests.support.pictures import GREEN, colours, picture

LINES = "<p>A line of text" * 60
WHEEL = "<script>addEventListener('wheel', () => {})</script>"
GRID = """<div style="position:fixed;inset:0;overflow:hidden"><canvas width=585 height=400></canvas>
    <div style="position:absolute;inset:0 0 0 auto;width:15px"><div style="position:absolute;width:15px;
    height:{};background:#888"></div></div></div>"""


@pytest.mark.parametrize(
    ("case", "box"),
    [
        ("wheel-editor.html", [0, 0, 1280, 720]),
        ("wheel-sections.html", [0, 0, 1280, 720]),
        ("board-sideways.html", [0, 50, 1280, 670]),
    ],
)
def test_what_cannot_be_brought_in_is_cut(client, site, case, box):
    show(client, site.url(case), width=1280, height=720)
    [note] = client.screenshot(full_page=True)["notes"]
    assert (note["code"], note["boxes"]) == ("CUT", [box])


@pytest.mark.parametrize(
    ("layout", "is_cut"),
    [
        (GRID.format("20%") + WHEEL, True),
        (GRID.format("100%") + WHEEL, False),
        (f"{LINES}<div style='height:390px;overflow:auto'>{LINES}</div>", True),
        (f"{LINES}<iframe srcdoc='{LINES}' width=500 height=390></iframe>", True),
        (f"{LINES}<iframe srcdoc='{LINES}' width=500 height=200></iframe>", False),
        (f"{LINES}<div style='height:200px;overflow:auto'>{LINES}</div>", False),
        (f"{LINES}<pre style='overflow:auto'>{('code ' * 50 + chr(10)) * 40}</pre>", False),
        (f"<nav style='position:fixed;width:150px;height:100%;overflow:auto'>{LINES}</nav>{LINES}", True),
        (f"<nav style='position:fixed;right:0;height:100%;overflow:auto'>{LINES}</nav><b>A page</b>", True),
        (
            f"""<div style='height:100vh;overflow:hidden;position:relative'>An application<aside
            style='position:absolute;top:100%;height:300px;background:red'></aside></div>{WHEEL}""",
            False,
        ),
    ],
)
def test_only_a_large_part_that_has_more_is_cut(client, site, layout, is_cut):
    show(client, site.page(f"<body style='margin:0'><b>Title</b>{layout}"))
    assert codes(client.screenshot(full_page=True)) == ["CUT"] * is_cut


SLIDES = "".join(
    f"<div style='position:absolute;top:0;width:600px;height:400px;background:#0f0;transform:{place}'></div>"
    for place in ("none", "translate(900px, 1600px)")
)
CENTRED = "<div style='position:absolute;left:50%;width:600px;height:900px;transform:translateX(-50%)'></div>"


@pytest.mark.parametrize(
    ("style", "content", "size", "notes"),
    [
        ("body { overflow: hidden; min-height: 420px }", SLIDES, (600, 400), []),
        ("html { overflow: hidden }", SLIDES + WHEEL, (600, 400), ["CUT"]),
        ("body { overflow: hidden }", f"{SLIDES}<div style='height:900px'></div>", (600, 900), []),
        ("body { overflow: hidden }", CENTRED, (600, 900), []),
        ("body { overflow-x: hidden }", SLIDES, (600, 2000), []),
        ("", SLIDES, (1500, 2000), []),
    ],
)
def test_what_transforms_carry_out_of_a_locked_viewport_is_left_out(
    client, site, style, content, size, notes
):
    show(client, site.page(f"<style>body {{ margin: 0; background: #0f0 }} {style}</style>{content}"))
    shot = client.screenshot(full_page=True)
    assert (picture(shot).size, colours(picture(shot)), codes(shot)) == (size, {GREEN}, notes)


@pytest.mark.every_case
def test_an_embedded_pdf_is_drawn_or_cut(each_client, site):
    show(each_client, site.url("embedded-pdf.html"), width=1280, height=720)
    for area in ({"full_page": True}, {}):
        shot = each_client.screenshot(**area)
        boxes = [box[2:] for note in shot["notes"] if note["code"] == "CUT" for box in note["boxes"]]
        assert boxes == ([] if GREEN in colours(picture(shot)) else [[804, 504]])
