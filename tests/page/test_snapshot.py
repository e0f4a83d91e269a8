"""`snapshot`: what it says of a page, and that `click` and `type` take its selectors."""

import re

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
