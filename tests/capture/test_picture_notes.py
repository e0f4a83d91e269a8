"""What a picture's notes say, what they keep quiet about, and masks."""

import pytest

from tests.support.errors import fails
from tests.support.picture_pages import BANDS_HTML, MAGENTA, PAGE_STATE, codes, show
from tests.support.pictures import BLUE, GREEN, WHITE, colours, column, picture

ARTICLE = (
    "<nav><a href=/>Home</a></nav><h1>A title</h1><p style='height:900px'>Some words — “quoted” → Ελλάδα"
)
FIXED = "position:fixed;background:#eee;"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (ARTICLE, []),
        ("", ["BLANK"]),
        ("<meta name=color-scheme content=dark>", ["BLANK"]),
        (f"{ARTICLE}<div style='position:fixed;inset:0;background:#fff'>", ["BLANK"]),
        ("<body style='background:#00f'>", []),
        ("<p>.", []),
        (f"{ARTICLE}<p style='{FIXED}inset:0;opacity:.5'></p><p style='{FIXED}inset:25%'>News", ["COVERED"]),
        (f"{ARTICLE}<div style='{FIXED}inset:0'>Are you 18? <button>Yes</button></div>", ["COVERED"]),
        (f"<p style='{FIXED}inset:0;opacity:.5'></p><main style='position:relative'>{ARTICLE}", []),
        ("<svg width=600 height=400><rect width=600 height=400 /></svg>", []),
        (
            f"{ARTICLE}<dialog id=d>Sure? <button>Yes</button></dialog><script>d.showModal()</script>",
            ["COVERED"],
        ),
        (f"{ARTICLE}<div style='{FIXED}inset:0;background:#0008'><form><input></form></div>", ["COVERED"]),
        (
            f"{ARTICLE}<div style='{FIXED}bottom:0'>We use cookies on this site. <button>OK</button></div>",
            ["COVERED"],
        ),
        (
            f"{ARTICLE}<div role=dialog hidden style='{FIXED}inset:0'>We use cookies. <button>"
            "OK</button></div>",
            [],
        ),
        (
            f"{ARTICLE}<div style='{FIXED}bottom:0'>Your changes have been saved. <button>"
            "Undo</button></div>",
            [],
        ),
        (
            f"{ARTICLE}<header style='{FIXED}top:0'>The best cookies in town. <button>Menu</button></header>",
            [],
        ),
        (f"<div style='{FIXED}inset:0'><p>Bake the cookies for an hour. <button>Print</button></div>", []),
        ("<p>\U00030edd\U00011013", ["NO_FONT"]),
        ("<p>Shown<p hidden>\U00030edd<p>\ue000", []),
    ],
)
def test_the_notes_of_a_page(client, site, html, expected):
    show(client, site.page(html))
    assert codes(client.screenshot()) == expected


def test_a_cover_in_a_closed_shadow_root_is_noted(client, site):
    show(client, site.url("closed-shadow-consent.html"))
    assert codes(client.screenshot()) == ["COVERED"]


def test_a_pdf_has_notes_too_and_they_name_the_font(client, site):
    show(client, site.page("<p>\U00030edd"))
    [note] = client.pdf()["notes"]
    assert (note["code"], "fonts-noto-cjk" in note["text"]) == ("NO_FONT", True)
    client.navigate(site.page(""))
    assert codes(client.pdf()) == ["BLANK"]


@pytest.mark.parametrize("area", [{}, {"full_page": True}, {"selector": "main"}])
@pytest.mark.parametrize("scale", [pytest.param(1, marks=pytest.mark.slow), 1.5])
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
        with fails("BAD_REQUEST", "`mask`.*not a valid CSS selector"):
            client.screenshot(mask=[wrong])
