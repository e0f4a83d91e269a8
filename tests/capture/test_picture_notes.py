"""What a picture's notes say, and what they keep quiet about."""

import pytest

from tests.support.picture_pages import codes, show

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
