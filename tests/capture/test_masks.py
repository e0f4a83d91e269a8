"""A masked secret is in no pixel and no file. Each secret is red, and larger than its box."""

import json
from pathlib import Path

import pytest
from PIL import ImageChops

from tests.support.errors import fails
from tests.support.picture_pages import BANDS_HTML, MAGENTA, PAGE_STATE, show
from tests.support.pictures import BLUE, GREEN, WHITE, colours, column, picture

RED_TEXT = "color:red;font:60px/20px sans-serif"
SECRET = f"<p class=secret style='{RED_TEXT}'>SECRET</p>"
WORDS = f"<b style='{RED_TEXT}'>SECRET</b>"
DEFINE = f"""<script>customElements.define("x-row", class extends HTMLElement {{
    constructor() {{ super(); this.attachShadow({{mode: "MODE"}}).innerHTML = `{SECRET}` }} }})</script>"""
OPEN_ROW, CLOSED_ROW = (DEFINE.replace("MODE", mode) for mode in ("open", "closed"))
REBUILT = f"{CLOSED_ROW}<main id=m></main><script>setInterval(() => m.innerHTML = " + (
    "`<x-row style='display:block;margin-top:${Math.random() * 90}px'></x-row>`, 5)</script>"
)


def shadow(html, mode="closed", host="div"):
    return f"<{host}><template shadowrootmode={mode}>{html}</template></{host.split()[0]}>"


def has_red(shot):
    red, green, blue = picture(shot).split()
    return ImageChops.subtract(red, ImageChops.lighter(green, blue)).getextrema()[1] > 150


def assert_masked(client, **area):
    shot = client.screenshot(mask=[".secret"], elements=True, **area)
    assert not has_red(shot)
    assert MAGENTA in colours(picture(shot))
    assert "SECRET" not in Path(shot["elements"]).read_text()
    return shot


PAGES = {
    "the 501st closed root": shadow("") * 600 + shadow(SECRET),
    "a closed root 160 deep": "<div>" * 160 + shadow(SECRET),
    "closed roots in each other": "<div><template shadowrootmode=closed>" * 90
    + SECRET
    + "</template></div>" * 90,
    "a rebuilt component": REBUILT,
    "replaced sheets": f"{SECRET}<script>setInterval(() => document.adoptedStyleSheets = [])</script>",
    "display: contents": f"<p class=secret style='display:contents;{RED_TEXT};text-shadow:0 90px'>SECRET",
    "a host with display: contents": shadow(WORDS, host="div class=secret style=display:contents"),
    "a slot": f"<div><template shadowrootmode=closed><slot class=secret></slot></template>{WORDS}</div>",
    "a chosen option": f"<select style='{RED_TEXT}'><option>A<option class=secret selected>SECRET</select>",
    "a group of options": f"<select style='{RED_TEXT}'><optgroup class=secret><option>SECRET</select>",
    "a drawing's copy": """<svg><defs><g class=secret><text id=t y=60 font-size=60 fill=red>SECRET</text></g>
        </defs><use href=#t /></svg>""",
    "!important": f"""<p class=secret style='{RED_TEXT};visibility:visible!important;opacity:1!important;
        transition:all 9s!important'>SECRET""",
    "an earlier layer": f"<style>@layer a {{ * {{ visibility: visible !important }} }}</style>{SECRET}",
    "a shown child of a hidden match": f"""<p class=secret style=visibility:hidden><i
        style=visibility:visible>{WORDS}""",
    "generated content": shadow(
        f"<style>p::after {{ content: 'SECRET'; visibility: visible; {RED_TEXT} }}</style><p>",
        host="div class=secret",
    ),
    "the top layer": f"""<div class=secret>.<dialog id=d style=border:0>{WORDS}</dialog></div>
        <script>d.show()</script>""",
    "a view transition": f"""<style>::view-transition-group(*) {{ animation-duration: 99s }}</style>
        {SECRET}<script>onload = () => setTimeout(() => document.startViewTransition(
        () => document.body.style.marginTop = "200px"), 50)</script>""",
    "a view transition that waits": f"""{SECRET}<script>onload = () => setTimeout(() =>
        document.startViewTransition(() => new Promise(done => setTimeout(done, 1500))), 50)</script>""",
    "a sandboxed frame": f'<iframe sandbox srcdoc="{shadow(SECRET)}"></iframe>',
    "markup in a script and a template": f"""<script>'<template shadowrootmode="closed">'</script>
        <template>{shadow("", "open")}</template>{SECRET}""",
}


@pytest.mark.parametrize("name", PAGES)
def test_a_secret_is_in_no_pixel_and_no_element(client, site, name):
    show(client, site.page(PAGES[name]))
    assert has_red(client.screenshot(animations="leave"))
    assert_masked(client, animations="leave")


@pytest.mark.parametrize("area", [{}, {"full_page": True}])
def test_a_component_that_is_rebuilt_in_a_frame_of_another_site(each_client, site, area):
    frame = f"<iframe src={site.page(REBUILT, 'localhost')} height=200></iframe>"
    show(each_client, site.page(f"{frame}<div style=height:900px></div>{frame}"))
    for _ in range(2):
        assert_masked(each_client, **area)


def test_a_box_keeps_its_place_when_the_page_forgets_its_scale(client, site):
    frame = site.page(f"<iframe src={site.page('Own site')}></iframe>", "localhost")
    secret = "<div class=secret style=height:50px></div>"
    show(client, site.page(f"<body style='margin:50px 0'>{secret}<iframe src={frame}></iframe>"), scale=2)
    assert column(picture(client.screenshot(mask=[".secret"])), 900)[:2] == [(WHITE, 100), (MAGENTA, 100)]


def test_a_closed_root_that_comes_with_the_scrolling(client, site):
    late = "<script>onscroll = () => m.innerHTML ||= '<x-row></x-row>'</script>"
    show(client, site.page(f"{CLOSED_ROW}<p style=height:900px><main id=m style=height:99px></main>{late}"))
    assert_masked(client, full_page=True)


@pytest.mark.slow
def test_every_row_of_a_virtual_list_of_components(client, site):
    show(
        client,
        site.page(f"""{CLOSED_ROW}<body style=margin:0><main id=m style="height:2400px;position:relative">
            </main><script>(onscroll = () => {{
            const first = Math.floor(scrollY / 100);
            m.innerHTML = [0, 1, 2, 3, 4].map(n => (first + n) * 100).filter(top => top < 2400).map(top =>
                `<x-row style="position:absolute;top:${{top}}px;height:100px;width:100%"></x-row>`
            ).join("") }})()</script>"""),
    )
    shot = assert_masked(client, full_page=True)
    assert [colour for colour, _ in column(picture(shot), 30)].count(MAGENTA) == 24


def test_a_frame_that_comes_and_goes_gives_a_picture(each_client, site):
    frames = json.dumps(
        [f"<iframe src={site.page(SECRET, host)}></iframe>" for host in ("localhost", "127.0.0.1")]
    )
    churn = f"<script>let n = 0; setInterval(() => m.innerHTML = {frames}[n++ % 3] ?? '', 40)</script>"
    show(each_client, site.page(f"{SECRET}<main id=m></main>{churn}"))
    for _ in range(4):
        assert_masked(each_client)


@pytest.mark.slow
def test_ten_thousand_rows_fit_in_an_ordinary_timeout(client, site):
    show(client, site.page("<table>" + f"<tr><td>Row<td class=secret>{WORDS}" * 10_000))
    assert_masked(client)


def test_no_picture_is_written_of_what_cannot_be_hidden(client, site, tmp_path):
    style = "<style>@layer a { p::after { content: 'SECRET'; visibility: visible !important } }</style>"
    show(client, site.page(f"{style}<p class=secret style=display:contents></p>"))
    with fails("CAPTURE_FAILED", "mask.*<p> is still drawn"):
        client.screenshot(tmp_path / "a.png", mask=[".secret"], elements=True, timeout_ms=3000)
    assert not list(tmp_path.iterdir())


def test_names_and_links_that_repeat_a_secret_are_left_out(client, site):
    show(
        client,
        site.page("""<p class=secret>SECRET@a.test</p><input class=secret value="SECRET 2">
            <button aria-label="Copy SECRET@a.test">Copy</button><a href="/to?SECRET%40a.test">Write</a>
            <iframe srcdoc="<button title='secret 2'></button>"></iframe><a href=/public>Public</a>
            <p id=secret-2 style="font-family:secret2">Named</p>"""),
    )
    text = Path(client.screenshot(mask=[".secret"], elements=True)["elements"]).read_text()
    assert ("secret" in text.lower(), "/public" in text, '"Write"' in text) == (False, True, True)


def test_the_page_notices_nothing_of_a_mask(client, site):
    show(
        client,
        site.page("""<input id=i class=secret style="transition:all .01s"><p class=secret
            style="visibility:visible!important;transition:all .01s!important">A<script>i.focus(); seen = [];
            for (const type of ["blur", "transitionrun", "transitionend", "transitioncancel"])
                addEventListener(type, () => seen.push(type), true)</script>"""),
    )
    client.wait(ms=100)
    client.eval("seen = []")
    client.screenshot(mask=[".secret"])
    client.wait(ms=100)
    assert client.eval("[seen, document.activeElement.id]") == {"value": [[], "i"]}


def test_the_title_of_a_row_does_not_repeat_a_secret(client, site):
    show(client, site.page(f"<title>Account SECRET</title>{SECRET}"))
    for mask, title in ((".secret", ""), ("h1", "Account SECRET")):
        reply = client.run([{"kind": "job.content", "screenshot": {"kind": "screenshot", "mask": [mask]}}])
        assert reply["results"][0]["result"]["title"] == title


def test_a_match_that_does_not_show_gets_no_box(client, site):
    show(client, site.page("<p>Public<p class=secret style=visibility:hidden>A<p class=secret hidden>B"))
    assert MAGENTA not in colours(picture(client.screenshot(mask=[".secret"])))


@pytest.mark.parametrize("area", [{}, {"full_page": True}, {"selector": "main"}])
@pytest.mark.parametrize("scale", [1, 1.5])
def test_a_mask_is_a_solid_box_wherever_its_matches_are(client, site, area, scale):
    secret = "<p class=secret style='margin:0;height:40px;font-size:90px;transition:all 9s'>1234</p>"
    frame = site.page(f"<body style='margin:0;background:#00f'>{secret}", "localhost")
    show(
        client,
        site.page(
            f"""<body style="margin:0"><main style="height:500px;background:#0f0">{secret}<div
            style="height:60px"></div>
            <iframe src={frame} height=100 style="display:block;border:0;margin-bottom:20px"></iframe>
            <div style="height:20px;overflow:hidden"><template shadowrootmode=open>{secret}</template>
            </div></main>""",
        ),
        scale=scale,
    )
    before = client.eval(PAGE_STATE)
    shot = client.screenshot(mask=[".secret"], **area)
    runs = [(MAGENTA, 40), (GREEN, 60), (MAGENTA, 40), (BLUE, 60), (GREEN, 20), (MAGENTA, 20)]
    assert column(picture(shot), 30)[:6] == [(colour, height * scale) for colour, height in runs]
    assert (colours(picture(shot)), shot["notes"]) == ({MAGENTA, GREEN, BLUE}, [])
    assert client.eval(PAGE_STATE) == before


def test_what_keeps_moving_or_being_replaced_never_shows_beside_its_mask(client, site):
    show(
        client,
        site.page("""<script>let x = 0; (function move() { requestAnimationFrame(move);
            if (document.body) document.body.innerHTML = `<b
            style="margin-left:${x = (x + 37) % 500}px">secret</b>` })()</script><body>"""),
    )
    assert colours(picture(client.screenshot(mask=["b"]))) == {WHITE, MAGENTA}


def test_a_mask_that_matches_nothing_is_noted_and_a_wrong_one_refused(client, site):
    show(client, site.page(BANDS_HTML))
    [note] = client.screenshot(mask=["div", "#absent"])["notes"]
    assert (note["code"], "'#absent'" in note["text"], "div" in note["text"]) == ("NO_MATCH", True, False)
    for wrong in ("a{}", "a[", "p::before", "text=Secret"):
        with fails("BAD_REQUEST", "mask.*not a valid CSS selector"):
            client.screenshot(mask=[wrong])
