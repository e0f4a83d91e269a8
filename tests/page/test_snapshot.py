"""`snapshot`: what it says of a page, and that `click` and `type` take its selectors."""

import re

import pytest

from tests.support.errors import fails

FORM = """<title>Shop</title><style>.card { cursor: pointer }</style>
<h1>Your <em>basket</em></h1><p>Read <a href="/terms">the terms</a> first.<br>Really.</p>
<p hidden>unseen</p><p style="visibility:hidden">unseen <button>unseen</button></p>
<script>/* unseen */</script>
<table><tr><th>Item<th>Price<tr><td>Tea<td>3</table><ul><li>One<li>Two</ul><img alt="A teapot">
<details><summary>More</summary>unseen</details><input type=hidden value=unseen>
<label for=e>Email</label><input id=e type=email value="a@b.example">
<input type=password placeholder=Password value=unseen>
<label><input type=checkbox checked> Gift</label>
<label>Size <select><option>Small<option>Large</select></label>
<button aria-label=Close>x</button><input type=submit value=Pay disabled><div class=card><b>Offer</b></div>
<pre>two
lines</pre>"""

EXPECTED = """# Your basket
Read
[capd=e1] link: the terms (to: /terms)
first.
Really.
Item | Price
Tea | 3
- One
- Two
image: A teapot
[capd=e2] button: More
[capd=e3] email: Email (value: a@b.example)
[capd=e4] password: Password (value: •••)
[capd=e5] checkbox: Gift (checked)
[capd=e6] select: Size (value: Small; options: Small | Large)
[capd=e7] button: Close
[capd=e8] button: Pay (disabled)
[capd=e9] clickable: Offer
two
lines"""


def selector_of(client, words):
    return re.search(rf"(\[capd=e\d+\]) {words}", client.snapshot()["text"])[1]


def test_it_gives_what_a_reader_sees_and_keeps_its_selectors(client, site):
    client.navigate(url := site.page(FORM))
    assert client.snapshot() == {"url": url, "title": "Shop", "text": EXPECTED, "truncated": False}
    assert client.snapshot()["text"] == EXPECTED
    assert client.snapshot("table")["text"] == "Item | Price\nTea | 3"
    client.type("[capd=e6]", "Large")
    assert "(value: Large;" in client.snapshot("[capd=e6]")["text"]


def test_selectors_reach_into_frames_and_shadow_roots(each_client, site):
    button = "<button onclick='this.textContent += ` done`'>{}</button>".format
    far = site.page(button("far") + "<input placeholder=Far>", host="localhost")
    near = site.page(button("near") + f"<iframe title=Inner src='{far}'></iframe>")
    shadow = f"<p><template shadowrootmode=open>{button('<slot></slot>')}</template>shadow</p>"
    each_client.navigate(
        site.page(f"{shadow}<iframe title=Outer width=500 height=300 src='{near}'></iframe>end")
    )
    for name in ("near", "far", "shadow"):
        each_client.click(selector_of(each_client, f"button: {name}"))
    each_client.type(selector_of(each_client, "textbox"), "words")
    assert re.sub(r"\[capd=e\d+\] ", "", each_client.snapshot()["text"]).splitlines() == [
        "button: done",
        "frame: Outer",
        "  button: near done",
        "  frame: Inner",
        "    button: far done",
        "    textbox: Far (value: words)",
        "end",
    ]


def test_a_selector_never_hits_another_element(client, site):
    client.navigate(url := site.page("<button>Delete</button>"))
    old = selector_of(client, "button")
    client.eval("document.body.append(document.querySelector('button').cloneNode(true))")
    assert len(set(client.snapshot()["text"].splitlines())) == 2
    client.navigate(url)
    client.snapshot()
    with fails("NOT_FOUND"):
        client.click(old, timeout_ms=300)


def test_a_real_page_is_far_shorter_than_its_markup(client, docs):
    client.navigate(docs.url("library/json.html"))
    text = client.snapshot()["text"]
    assert "JSON encoder and decoder" in text and ">>> import json" in text
    assert len(text) < client.eval("document.documentElement.outerHTML.length")["value"] / 2


def lines_of(client, **fields):
    return re.sub(r"\[capd=e\d+\]", "*", client.snapshot(**fields)["text"]).splitlines()


BEHIND = "behind the dialog, and not usable until it closes:"
BOX = "position:fixed; top:40%; left:40%; background:#fff"
VEIL = "<div style='position:fixed; inset:0; background:#0008'></div>"


@pytest.mark.parametrize(
    ("dialog", "heading"),
    [
        (f"{VEIL}<div role=dialog style='{BOX}'><button>Agree</button></div>", BEHIND),
        (f"{VEIL}<div style='{BOX}'><button>Agree</button></div>", BEHIND),
        ("<div role=dialog style='position:fixed; inset:0'><button>Agree</button></div>", BEHIND),
        (f"<div role=dialog aria-modal=true style='{BOX}'><button>Agree</button></div>", "the page:"),
    ],
)
def test_a_dialog_comes_first_and_what_it_blocks_is_not_offered(client, site, dialog, heading):
    client.navigate(site.page(f"<button>Buy</button>{dialog}"))
    assert lines_of(client) == [
        "dialog",
        "* button: Agree",
        heading,
        "Buy" if heading == BEHIND else "* button: Buy",
    ]


def test_a_modal_after_a_long_page_and_one_in_a_closed_root(client, site):
    client.navigate(site.url("modal-after-long-page.html"))
    lines = lines_of(client)
    assert lines[:4] == ["dialog", "May we store cookies?", "* button: Agree", BEHIND]
    assert len(lines) == 404 and not any("*" in line for line in lines[4:])
    client.navigate(site.url("closed-shadow-consent.html"))
    assert lines_of(client) == ["dialog", "* button: Agree", BEHIND, "Buy"]
    client.click(selector_of(client, "button: Agree"))
    assert lines_of(client) == ["* button: Buy"]


def test_nothing_stands_twice_and_nothing_unseen_stands_at_all(client, site):
    client.navigate(
        site.page("""<p role=button aria-label=Save><template shadowrootmode=open><button aria-label=Save>
            </button></template></p><p>Colour:</p><input aria-label=Colour>
            <ul role=tablist><li role=tab aria-selected=true><a href=#one>One</a></ul>
            <div style="height:0; overflow:hidden"><button>Folded</button></div>
            <a href=#main style="position:absolute; left:-9999px">Skip</a><p inert><button>Inert</button>""")
    )
    assert lines_of(client) == [
        "* button: Save",
        "* textbox: Colour",
        "* tab: One (to: #one; selected)",
        "Inert",
    ]


def test_a_card_is_clicked_beside_its_button(client, site):
    client.navigate(site.url("card-with-button.html"))
    client.eval("c.querySelector('button').style = 'width:100%; height:200px'")
    assert lines_of(client) == ["* clickable: Project one", "* button: Star", "* clickable: Plain card"]
    client.click(selector_of(client, "clickable: Project"))
    assert client.snapshot()["title"] == "opened"


def test_code_keeps_its_lines(client, site):
    client.navigate(site.url("editor.html"))
    client.fill("#t", "if x:\n\n  y")
    assert lines_of(client) == ["* textbox", "```", "if x:", "", "  y", "```", "if a:", "    b()", "c()"]


def test_a_panel_can_be_scrolled_and_a_virtual_one_says_so(client, site):
    client.navigate(
        site.page("""<div id=list style="height:100px; overflow:auto; position:relative"></div><script>
            const draw = (first, rows) => list.innerHTML = "<div style='height:2000px'></div>" + Array.from(
              {length: rows}, (_, n) => first + n
            ).map(n => `<div style="position:absolute; top:${n * 20}px">Row ${n}</div>`).join("")</script>""")
    )
    client.eval("draw(0, 100)")
    whole = client.snapshot()
    assert "panel (scrolls; at 0 of 1900 px)" in whole["text"] and not whole["truncated"]
    client.eval("draw(0, 6); list.onscroll = () => draw(Math.floor(list.scrollTop / 20), 5)")
    assert client.snapshot()["truncated"] and "virtual" in lines_of(client, find="Row 99")[-1]
    client.scroll("bottom", selector=selector_of(client, "panel"))
    assert "Row 99" in lines_of(client)


def test_find_gives_the_lines_around_some_words_under_their_heading(client, site):
    client.navigate(site.page("<h1>Top</h1><h2>Rows</h2>" + "".join(f"<p>Row {n}." for n in range(50))))
    assert lines_of(client, find="row  20.") == [
        "…",
        "## Rows",
        "…",
        "Row 19.",
        "Row 20.",
        "Row 21.",
        "Row 22.",
    ]
    assert (client.snapshot(find="Row 4")["matches"], client.snapshot(find="absent")["text"]) == (11, "")
