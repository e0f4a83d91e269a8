"""`elements`: each box lies on its pixels. The elements of these pages each have a colour of their own."""

import hashlib
import json
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image, ImageChops

from tests.support.errors import fails
from tests.support.picture_pages import codes, show
from tests.support.pictures import picture

HEAD = """<meta name=viewport content="width=device-width,initial-scale=1"><style>body { margin: 0 }
    button { display: block; width: 61.3px; height: 23.6px; margin: 7.3px; border: 0; padding: 0 }</style>"""


def button(number, style=""):
    return f"<button aria-label={number} style='background:rgb({number * 9},90,200);{style}'></button>"


def elements_of(shot):
    content = Path(shot["elements"]).read_bytes()
    listing = json.loads(content)
    assert hashlib.sha256(content).hexdigest() == shot["elementsSha256"]
    assert [listing[key] for key in ("version", "width", "height")] == [1, shot["width"], shot["height"]]
    return listing["elements"]


def edges_of_buttons(shot):
    """By their numbers: as listed, and as painted."""
    listed, painted, image = {}, {}, picture(shot)
    for element in elements_of(shot):
        if element["role"] == "button":
            x, y, width, height = element["box"]
            listed[int(element["name"])] = (x, y, x + width, y + height)
    for number in range(1, 20):
        distance = ImageChops.difference(image, Image.new("RGB", image.size, (number * 9, 90, 200)))
        others = distance.point(lambda level: 255 * bool(level)).convert("L")
        if edges := others.point(lambda level: not level).getbbox():
            painted[number] = pytest.approx(edges, abs=1)
    return listed, painted


@pytest.fixture(scope="module")
def hard_page(site):
    deeper = site.page(HEAD + button(12))
    frame = site.page(f"{HEAD}{button(10)}<iframe src={deeper} height=30></iframe>{button(11)}", "localhost")
    return site.page(f"""{HEAD}{button(1, "position:fixed;right:3px;top:40px")}{
        button(2, "position:sticky;top:0;left:0;margin-left:200px")
    }
        {button(3, "transform:translate(90px,3px) scale(1.5)")}
        <div id=panel style="height:50px;width:50px;overflow:auto">{button(4)}{button(5)}{button(6)}</div>
        <div><template shadowrootmode=open>{HEAD}{button(7)}<slot></slot></template>{button(8)}</div>
        <div><template shadowrootmode=closed>{HEAD}{button(9)}</template></div>
        <iframe src={frame} width=180 height=100 style="border:4px solid;padding:3px"></iframe>
        {button(13, "visibility:hidden")}<p style="opacity:0">{button(14)}</p>{button(15, "display:none")}
        {button(16, "position:absolute;clip:rect(0 0 0 0)")}
        <section style="margin-top:900px">{button(17)}
        <iframe src={site.page(HEAD + button(18, "zoom:1.5"))} style="display:block;scale:0.5"></iframe>
        <iframe src={site.page(HEAD + button(19), "localhost")}></iframe></section>
        <script>panel.scrollTop = 15</script>""")


@pytest.mark.parametrize(
    ("screen", "area", "count"),
    [
        ({"viewport": {"width": 600, "height": 400}}, {}, 11),
        ({"viewport": {"width": 600, "height": 400, "scale": 2}}, {"full_page": True}, 14),
        ({"device": "Pixel 7"}, {}, 11),
        ({"device": "Pixel 7"}, {"full_page": True}, 14),
        ({"viewport": {"width": 600, "height": 400, "scale": 1.5}}, {"selector": "section"}, 3),
        ({}, {"clip": {"x": 20, "y": 90, "width": 300, "height": 200}}, 6),
    ],
)
def test_boxes_lie_on_their_pixels(client, hard_page, screen, area, count):
    client.open(**screen)
    client.navigate(hard_page)
    client.eval(
        "changes = 0; new MutationObserver(() => changes++).observe(document, {subtree: true, "
        "attributes: true, childList: true})"
    )
    shot = client.screenshot(elements=True, **area)
    listed, painted = edges_of_buttons(shot)
    assert listed == painted
    assert (len(listed), shot["notes"]) == (count, [])
    assert client.eval("changes") == {"value": 0}


def test_boxes_in_a_scrolled_page_and_in_an_unrolled_panel(each_client, site):
    buttons = "".join(button(number, "margin-top:150px") for number in range(1, 8))
    show(each_client, site.page(HEAD + buttons))
    each_client.eval("scrollTo(0, 333)")
    listed, painted = edges_of_buttons(each_client.screenshot(elements=True))
    assert (listed, list(listed)) == (painted, [2, 3, 4])
    each_client.navigate(site.page(f"{HEAD}<main style='position:fixed;inset:20px;overflow:auto'>{buttons}"))
    listed, painted = edges_of_buttons(each_client.screenshot(elements=True, full_page=True))
    assert (listed, len(listed)) == (painted, 7)


def test_roles_names_text_and_parents(client, site, tmp_path):
    show(
        client,
        site.page("""<nav aria-label=Site><div><a href="/a?b">Go <img alt=home src=/green.svg width=9>
        </a></div></nav>
            <h2>A   title</h2><label>Town <input value=Oslo></label><button disabled>Off</button>
            <span style="cursor:pointer">More</span><p hidden>Hidden"""),
    )
    listed = elements_of(client.screenshot(tmp_path / "a.png", elements=tmp_path / "a.json"))
    keys = ("tag", "role", "name", "interactive", "parent", "text")
    assert [tuple(element.get(key) for key in keys) for element in listed] == [
        ("nav", "navigation", "Site", False, None, None),
        ("a", "link", "Go home", True, 0, None),
        ("#text", "StaticText", "Go", False, 1, "Go"),
        ("img", "image", "home", False, 1, None),
        ("h2", "heading", "A title", False, None, None),
        ("#text", "StaticText", "A title", False, 4, "A title"),
        ("label", "LabelText", "", False, None, None),
        ("#text", "StaticText", "Town", False, 6, "Town"),
        ("input", "textbox", "Town", True, 6, "Oslo"),
        ("button", "button", "Off", False, None, None),
        ("#text", "StaticText", "Off", False, 9, "Off"),
        ("span", "generic", "", True, None, None),
        ("#text", "StaticText", "More", False, 11, "More"),
    ]
    assert listed[1]["href"] == site.url("a?b")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a.json", "a.png"]


def test_roles_and_names_are_those_of_chromes_whole_tree(client, site, docs):
    alike = """<style>.starred::before { content: "*" }</style><a href=/>One</a> <a href=/> Two
        words&nbsp;here</a> <a href=/ class=starred>Three</a> <a href=/ aria-hidden=true>Four</a> <a>Five</a>
        <p aria-hidden=true><a href=/>Six</a></p><button>Seven</button><label>Eight <button>Nine</button>
        </label>
        <table><tr><td>Layout<td>only</table><table><tr><th>Data<tr><td>Ten<td>Eleven</table>
        <ul><li>a<li>b</ul><ul role=none><li>c</ul><h2>Twelve</h2><h2
        style="text-transform:uppercase">t</h2>"""
    for url in (site.page(alike), docs.url("library/getpass.html")):
        client.navigate(url)
        tree = client.command("Accessibility.getFullAXTree", session_id=client.open()["sessionId"])["nodes"]
        chromes = Counter(
            (node["role"]["value"], node.get("name", {}).get("value", "").strip()) for node in tree
        )
        listed = elements_of(client.screenshot(full_page=True, elements=True))
        ours = Counter(
            (e["role"], e["name"]) for e in listed if e["role"] not in ("StaticText", "generic", "none")
        )
        assert (ours - chromes, ours.total() > 15) == ({}, True)


def test_what_is_painted_over_is_marked(client, site):
    cover = "<div style='position:absolute;top:0;width:99px;height:50px;{}'></div>"
    frame = f"<iframe src={site.page(HEAD + button(7), 'localhost')} height=40></iframe>"
    rows = [
        button(1) + cover.format("background:red"),
        button(2) + cover.format("background:#0008;pointer-events:none"),
        button(3) + cover.format(""),
        button(4) + cover.format("background:red;z-index:-1"),
        button(5, "position:relative;z-index:2") + cover.format("background:red;z-index:1"),
        f"<div style='opacity:.9'>{button(6, 'position:relative;z-index:9')}</div>"
        f"{cover.format('background:red')}",
        frame + cover.format("background:red"),
    ]
    show(
        client,
        site.page(HEAD + "".join(f"<div style='position:relative;height:200px'>{row}</div>" for row in rows)),
    )
    listed = elements_of(client.screenshot(full_page=True, elements=True))
    covered = {element["name"]: element["covered"] for element in listed if element["role"] == "button"}
    assert covered == {"1": True, "2": True, "3": False, "4": False, "5": False, "6": True, "7": True}
    dimming = (
        "<style>p::before { content: ''; position: fixed; inset: 0; z-index: -1; background: red }</style>"
    )
    client.navigate(site.page(f"{HEAD}{dimming}{button(1)}<div style='position:fixed'><p>Cookies?"))
    listed = elements_of(client.screenshot(elements=True))
    assert [element["covered"] for element in listed if element["tag"] in ("button", "#text")] == [
        True,
        False,
    ]


def test_no_password_and_nothing_masked_is_listed(client, site):
    show(
        client,
        site.page("""<label><input type=checkbox> Use <input type=password value=SECRET1></label>
            <input style="-webkit-text-security:disc" value=SECRET2><a
            href="http://a:SECRET3@b.test/">Link</a>
            <a href="mailto:SECRET4">Write to <b class=mask id=who>SECRET4</b></a><input class=mask
            value=SECRET5>
            <h1><button aria-labelledby=who>Call</button></h1><label class=mask for=f>SECRET6</label>
            <input id=f>
            <div><template shadowrootmode=closed><p class=mask>SECRET7</p></template></div><p>Public"""),
    )
    text = Path(client.screenshot(elements=True, mask=[".mask"])["elements"]).read_text()
    assert ("SECRET" in text, "Public" in text, "http://b.test/" in text) == (False, True, True)


def test_a_page_that_moves_is_taken_again_or_noted(client, site):
    moving = "<style>@keyframes go { to { margin-left: 500px } }</style>" + button(
        1, "animation:go 2s linear infinite"
    )
    show(client, site.page(HEAD + moving))
    shot = client.screenshot(elements=True, animations="leave")
    assert (codes(shot), shot["partial"]) == (["UNSETTLED"], True)
    shot = client.screenshot(elements=True, animations="finish")
    listed, painted = edges_of_buttons(shot)
    assert (listed, len(listed), shot["notes"]) == (painted, 1, [])


def test_a_file_that_cannot_be_written_leaves_no_picture(client, tmp_path):
    with fails("CAPTURE_FAILED", "cannot write"):
        client.screenshot(tmp_path / "a.png", elements=tmp_path)
    with fails("BAD_REQUEST", "the same file"):
        client.screenshot(tmp_path / "a.png", elements=tmp_path / "a.png")
    assert not list(tmp_path.iterdir())


def test_the_command_saves_elements_and_refuses_a_mask_for_a_pdf(daemon, site):
    url = site.page(HEAD + button(1) + button(2, "color:red"))
    shot = json.loads(
        daemon.capd(
            "shot", url, "-o", "e.png", "--elements", "e.json", "--mask", "[style*=red]", "--json"
        ).stdout
    )
    listed, painted = edges_of_buttons(shot)
    assert (shot["elements"], listed, list(listed)) == (str(daemon.cwd / "e.json"), painted, [1])
    assert "would still hold" in daemon.capd("shot", url, "-o", "e.pdf", "--mask", "p", expect=2).stderr


SELECTORS = {
    "<main><p class='price is-new css-1x2y3z'>X</p></main>": "main > p.price",
    "<div id=cart><div><span><b>X</b></span></div></div>": "#cart b",
    "<p id=ember1234 class=active>X</p>": "body > p",
    "<p id='a b' data-testid=total>X</p>": "[data-testid=total]",
    "<nav><ul><li><ol><li><a class='a b c'>X</a></ol></ul></nav>": "nav ol > li > a.a.b",
    "<form><input name=q value=X><input name=classList></form>": "body > form > input[name=q]",
    "<x-a id=card><template shadowrootmode=closed><p>X</p></template></x-a>": "#card >>> p",
    "<iframe name=ad srcdoc='<h1>X</h1>'></iframe>": "body > iframe[name=ad] >>> body > h1",
}


def test_an_insertion_changes_no_selector(client, site):
    for inserted in ("", "<p>New</p><div><form></form></div>"):
        show(client, site.page(inserted + inserted.join(SELECTORS)))
        elements = elements_of(client.screenshot(elements=True, full_page=True))
        assert [each["selector"] for each in elements if each.get("text") == "X"] == [*SELECTORS.values()]


def test_a_style_has_what_is_set_and_no_url(client, site):
    style = "color:red;font:bold 20px serif,cursive;border:1px solid blue;background:url(/green.svg?token)"
    show(client, site.page(f"<p style='{style}'>Text</p>"))
    box, text = (each["style"] for each in elements_of(client.screenshot(elements=True)))
    border = {"border-width": "1px", "border-style": "solid", "border-color": "rgb(0, 0, 255)"}
    assert box == {"color": "rgb(255, 0, 0)", **border}
    assert text == {
        "color": "rgb(255, 0, 0)",
        "font-family": "serif",
        "font-size": "20px",
        "font-weight": "700",
    }
