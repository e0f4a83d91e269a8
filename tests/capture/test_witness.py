"""What was on the screen while a page was scrolled is in its picture."""

import json
from pathlib import Path

import pytest

from tests.support.picture_pages import MAGENTA, codes, show
from tests.support.pictures import BLACK, BLUE, GREEN, RED, WHITE, colours, column, picture

DESKTOP = {"width": 1280, "height": 720}

# Blocks of 300 px that show only while their top is on the screen, by a style that no rule of capd's knows.
SHY = """<style>body { margin: 0 } .shy { height: 300px; background: #0f0;
    clip-path: inset(0 100% 0 0) }</style>
    <script>onload = onscroll = () => document.querySelectorAll(".shy").forEach(block => {
        const { top, bottom } = block.getBoundingClientRect();
        block.style.clipPath = top < innerHeight && bottom > 0 ? "none" : "";
    })</script>"""
BLOCK = "<div class=shy></div>"

# Only the rows on the screen exist. Each has a button, and a secret in red.
ROWS = """<style>body {{ margin: 0 }} #list > div {{ position: absolute; height: 100px; width: 100%;
    background: #0f0 }} button {{ position: absolute; left: 200px; top: 10px; width: 80px; height: 30px;
    border: 0; background: #00f }}</style>
    <main id=panel style="{style}"><div id=list style="position:relative;height:1600px"></div></main><script>
    const rows = () => [0, 1, 2, 3, 4].map(n => n + Math.floor((scrollY + panel.scrollTop) / 100));
    const draw = () => list.innerHTML = rows().filter(row => row < 16).map(row =>
        `<div style="top:${{row * 100}}px"><button aria-label=${{row}}></button>
        <b class=secret style="background:red">SECRET ${{row}}</b></div>`).join("");
    draw(); addEventListener("scroll", draw, true)</script>"""


def height_of(colour, shot, x):
    return sum(height for each, height in column(picture(shot), x) if each == colour)


@pytest.mark.parametrize(
    ("case", "x", "green"),
    [
        ("fade-and-rise.html", 100, 400),
        ("reveal-at-fold.html", 100, 400),
        ("look-put-back.html", 100, 300),
        ("pinned-scrub.html", 100, 300),
        ("panel-evicts.html", 100, 8 * 700),
        ("footer-in-panel.html", 100, 1800),
        ("footer-in-panel.html", 700, 1800),
        ("false-cut.html", 600, 6000),
    ],
)
def test_a_page_is_as_a_reader_saw_it(client, site, case, x, green):
    show(client, site.url(case), **DESKTOP)
    shot = client.screenshot(full_page=True)
    assert (height_of(GREEN, shot, x), shot["notes"]) == (green, [])


def test_a_short_virtual_table_has_every_row(client, site):
    show(client, site.url("virtual-short-list.html"), **DESKTOP)
    shot = client.screenshot(full_page=True, elements=True)
    texts = [each.get("text", "") for each in json.loads(Path(shot["elements"]).read_text())["elements"]]
    assert [text for text in texts if text.startswith("Order ")] == [f"Order {n}" for n in range(1, 91)]
    image = picture(shot)
    rows = [image.crop((0, top, 100, top + 30)) for top in range(image.height - 2700, image.height, 30)]
    assert (all(len(colours(row)) > 2 for row in rows), GREEN in colours(rows[-1]), shot["notes"]) == (
        True,
        True,
        [],
    )


@pytest.mark.parametrize("scale", [1, 1.5])
def test_fixed_and_sticky_things_show_once_and_the_file_is_always_the_same(client, site, scale):
    page = f"""{SHY}<header style="position:fixed;top:0;width:100%;height:50px;background:red;z-index:1">
        </header>
        <a style="position:fixed;top:340px;width:100px;height:40px;background:#000;z-index:1"></a>{BLOCK * 3}
        <div style="position:sticky;top:50px;height:40px;background:#00f;z-index:1"></div>{BLOCK * 2}"""
    show(client, site.page(page), scale=scale)
    shots = [client.screenshot(full_page=True) for _ in range(3 if scale == 1 else 1)]
    runs = [(RED, 50), (GREEN, 290), (BLACK, 40), (GREEN, 520), (BLUE, 40), (GREEN, 600)]
    assert column(picture(shots[0]), 50) == [(colour, height * scale) for colour, height in runs]
    assert len({shot["sha256"] for shot in shots}) == 1


def test_a_header_that_leaves_the_flow_shifts_nothing(client, site):
    gaps = f"<div style='height:100px;background:#00f'></div>{BLOCK}" * 4
    script = "<script>addEventListener('scroll', () => bar.style.position = scrollY ? 'fixed' : '')</script>"
    show(
        client,
        site.page(f"{SHY}<header id=bar style='top:0;height:60px;background:red'></header>{gaps}{script}"),
    )
    assert column(picture(client.screenshot(full_page=True)), 50) == [
        (RED, 60),
        *[(BLUE, 100), (GREEN, 300)] * 4,
    ]


def test_what_moves_with_the_scrolling_stays_in_one_piece(client, site):
    show(
        client,
        site.page("""<body style="margin:0;height:1600px"><div style="height:1200px;overflow:hidden">
            <div id=far style="height:1200px;
            background:repeating-linear-gradient(#00f 0 50px, red 0 100px)"></div>
            </div><script>onscroll = () => far.style.translate = `0 ${scrollY * 0.35}px`</script>"""),
    )
    assert column(picture(client.screenshot(full_page=True)), 50) == [
        *[(BLUE, 50), (RED, 50)] * 12,
        (WHITE, 400),
    ]


@pytest.mark.parametrize("style", ["", "height:100vh;overflow:auto"])
def test_masks_and_elements_hold_for_the_screens_pixels(client, site, style):
    show(client, site.page(ROWS.format(style=style)))
    shot = client.screenshot(full_page=True, mask=[".secret"], elements=True)
    image, listing = picture(shot), Path(shot["elements"]).read_text()
    assert (colours(image), "SECRET" in listing, shot["notes"]) == ({GREEN, BLUE, MAGENTA}, False, [])
    assert [colour for colour, _ in column(image, 5)].count(MAGENTA) == 16
    elements = json.loads(listing)["elements"]
    buttons = [
        (each["name"], each["box"], elements[each["parent"]]["box"])
        for each in elements
        if each["interactive"] and each["tag"] == "button"
    ]
    assert buttons == [(str(n), [200, 100 * n + 10, 80, 30], [0, 100 * n, 600, 100]) for n in range(16)]


@pytest.mark.slow
def test_an_element_and_a_clip_have_what_was_on_the_screen(client, site):
    show(client, site.page(f"{SHY}<p style='height:500px'></p><main style='width:300px'>{BLOCK * 4}</main>"))
    assert column(picture(client.screenshot(selector="main")), 50) == [(GREEN, 1200)]
    assert colours(picture(client.screenshot(clip={"x": 20, "y": 700, "width": 200, "height": 900}))) == {
        GREEN
    }


@pytest.mark.slow
def test_a_section_that_shows_its_parts_in_turn_is_cut(client, site):
    show(
        client,
        site.page("""<body style="margin:0"><div style="height:500px"></div><div style="height:1600px">
            <div style="position:sticky;top:0;height:400px;overflow:hidden">
            <div id=track style="display:flex">
            <h1 style="flex:0 0 100%">One</h1><h1 style="flex:0 0 100%">Two</h1>
            <h1 style="flex:0 0 100%">Three</h1>
            </div></div></div>
            <script>onscroll = () => track.style.translate = `${Math.min(0, 500 - scrollY)}px`
            </script>"""),
    )
    [note] = client.screenshot(full_page=True)["notes"]
    assert (note["code"], note["boxes"]) == ("CUT", [[0, 500, 600, 400]])


STEPS = """<style>body {{ margin: 0 }} .step {{ height: 300px; width: 100px; margin-bottom: 30px;
    background: #00f }} .on {{ background: {} }}</style><div style="height:450px"></div>
    <div class=step></div><div class=step></div><div class=step></div><div class=step></div>
    <div style="height:400px"></div><script>const steps = [...document.querySelectorAll(".step")];
    onscroll = () => {{ const now = steps.findLast(step => step.getBoundingClientRect().top < 130);
        if (now) steps.forEach(step => step.classList.toggle("on", step === now)) }}</script>"""


@pytest.mark.parametrize("lit", ["red", "#ccf"])
def test_a_block_that_is_lit_in_its_turn_is_in_one_piece_or_cut(client, site, lit):
    show(client, site.page(STEPS.format(lit)))
    shot = client.screenshot(full_page=True)
    blocks = [[0, top, 100, 300] for top in range(450, 1770, 330)]
    torn = [box for box in blocks if len(colours(picture(shot).crop((0, box[1], 100, box[1] + 300)))) > 1]
    assert sorted(box for note in shot["notes"] for box in note["boxes"]) == torn
    assert lit != "red" or not torn


def test_a_sticky_figure_is_as_it_began_and_is_cut(client, site):
    show(
        client,
        site.page("""<body style="margin:0"><div style="height:350px"></div><div>
            <div id=figure style="position:sticky;top:0;height:300px;background:#0f0">0</div>
            <div style="position:relative;height:1500px;width:50px;background:#000"></div></div><script>
            onscroll = () => { const step = Math.floor((scrollY - 150) / 400); if (step < 0) return;
                figure.textContent = step + 1; figure.style.background = step ? "red" : "#0f0" }</script>"""),
    )
    shot = client.screenshot(full_page=True)
    assert column(picture(shot), 40) == [(WHITE, 350), (GREEN, 300), (BLACK, 1500)]
    assert [(note["code"], note["boxes"]) for note in shot["notes"]] == [("CUT", [[0, 350, 600, 300]])]


PAINT = "const pen = it.getContext('2d'); pen.fillStyle = colour; pen.fillRect(0, 0, 300, 300)"


@pytest.mark.parametrize(
    ("top", "height", "width", "change"),
    [
        (0, 100, 600, "it.className = colour == 'red' ? 'small' : ''"),
        (50, 100, 100, "it.style.background = colour"),
        (50, 100, 100, PAINT),
        (700, 300, 600, PAINT),
    ],
    ids=["a header's class", "a colour", "a canvas", "a canvas further down"],
)
def test_what_sticks_is_as_it_began(client, site, top, height, width, change):
    show(
        client,
        site.page(f"""<style>body {{ margin: 0 }} #it {{ display: block; position: sticky; top: 0;
            width: {width}px; height: {height}px; background: #0f0 }} #it.small {{ height: 40px }}</style>
            <div style="height:{top}px"></div><canvas id=it></canvas><div style="height:1000px"></div><script>
            const paint = colour => {{ {change} }}; onscroll = () =>
                scrollY > {top} + 300 ? paint("red") : {top} > 400 && scrollY > 300 && paint("#0f0")
            </script>"""),
    )
    shot = client.screenshot(full_page=True)
    expected = [run for run in [(WHITE, top), (GREEN, height), (WHITE, 1000)] if run[1]]
    assert (column(picture(shot), 50), shot["notes"]) == (expected, [])


def test_a_table_of_contents_marks_what_it_did_at_the_top(client, site):
    show(
        client,
        site.page("""<style>a { display: block; height: 300px; background: #00f; transition: 9s }
            .on { background: #0f0 }</style><body style="margin:0;height:1600px">
            <nav style="position:fixed;width:150px;height:100%;overflow:auto">
            <a class=on></a><a></a><a></a></nav>
            <script>onscroll = () => scrollY > 900 && document.querySelectorAll("a")
                .forEach((entry, n) => entry.classList.toggle("on", n == 2))</script>"""),
    )
    assert column(picture(client.screenshot(full_page=True)), 50) == [(GREEN, 300), (BLUE, 600), (WHITE, 700)]


def test_the_same_pixels_are_one_file_whether_or_not_the_screen_was_photographed(client, site):
    show(
        client,
        site.page("""<body style="margin:0"><div style="height:900px"></div>
            <div id=block style="height:300px;background:#0f0"></div>"""),
    )
    unwatched = client.screenshot(full_page=True)
    client.eval("void (onscroll = () => block.dataset.at = scrollY)")
    assert client.screenshot(full_page=True)["sha256"] == unwatched["sha256"]


def test_a_menu_that_scrolling_would_close_stays_open(client, site):
    show(client, site.url("open-menu-full-page.html"))
    client.click("#b")
    assert height_of(GREEN, client.screenshot(full_page=True), 100) == 200
    assert client.eval("m.hidden") == {"value": False}


def test_a_popup_that_the_scrolling_did_close_is_in_the_picture(client, site):
    show(
        client,
        site.page(f"""{SHY}<div style="height:900px"></div>{BLOCK}
            <button id=b style="position:absolute;top:600px">
            </button><script>b.onclick = () => {{ const popup = document.createElement("div");
            popup.style = "position:absolute;top:630px;width:200px;height:90px;background:#00f";
            document.body.append(popup); addEventListener("scroll", () => popup.remove()) }}</script>"""),
    )
    client.eval("scrollTo(0, 450)")
    client.click("#b")
    shot = client.screenshot(full_page=True)
    assert (column(picture(shot), 100), codes(shot)) == (
        [(WHITE, 630), (BLUE, 90), (WHITE, 180), (GREEN, 300)],
        [],
    )


LONG_NAV = f"<nav style='position:fixed;top:0;width:150px;height:100vh;overflow:auto'>{'<p>Entry' * 60}</nav>"


@pytest.mark.parametrize("beside", ["", LONG_NAV], ids=["alone", "sidebar"])
def test_a_page_that_cannot_tell_is_not_scrolled_and_is_whole(client, site, beside):
    bands = "".join(f"<p style='margin:0;height:100px;background:rgb({n},0,99)'></p>" for n in range(170))
    show(client, site.page(f"<body style='margin:0'>{bands}{beside}"), width=1280)
    session = client.open()["sessionId"]
    frame = client.command("Page.getFrameTree", session_id=session)["frameTree"]["frame"]["id"]
    world = client.command("Page.createIsolatedWorld", {"frameId": frame}, session_id=session)

    def unseen_by_the_page(expression):
        asked = {"expression": expression, "contextId": world["executionContextId"]}
        return client.command("Runtime.evaluate", asked, session_id=session)["result"].get("value")

    unseen_by_the_page("scrolls = 0; addEventListener('scroll', () => scrolls++)")
    assert column(picture(client.screenshot(full_page=True)), 1279) == [((n, 0, 99), 100) for n in range(170)]
    assert unseen_by_the_page("scrolls") == 0


@pytest.mark.slow
def test_what_there_was_no_time_to_see_is_cut(client, site):
    show(client, site.page(SHY + BLOCK * 60), width=100)
    shot = client.screenshot(full_page=True, timeout_ms=8000)
    [[_, top, _, height]] = [box for note in shot["notes"] if note["code"] == "CUT" for box in note["boxes"]]
    assert (colours(picture(shot).crop((0, 0, 100, top))), top + height) == ({GREEN}, 18_000)
