"""What a change to a real page is called."""

import pytest

import capd

WORDS = "apples bread cheese dates eggs figs grapes honey".split()  # noqa: SIM905
PARAGRAPHS = "".join(f"<p>We deliver {word} to your door.</p>" for word in WORDS)
ROWS = "".join(f"<tr><td>{word}<td>{n + 5}<td><a href=/>Edit</a>" for n, word in enumerate(WORDS[:4]))
PAGE = f"""<style>body {{ margin: 0; font: 15px/1.37 sans-serif; color: #333 }}
    td {{ border: 1px solid #ccc }} table {{ width: 300px; table-layout: fixed }}
    aside {{ width: 130px; background: #eef }} main {{ padding: 9px; flex: 1 }}
    tr:nth-child(odd) {{ background: #eee }} .tick::before {{ content: "+ " }}</style>
    <header><a href=/>Pricing</a> <a href=/>Blog</a></header>
    <div style=display:flex><aside>{"".join(f"<div>{word}</div>" for word in WORDS * 2)}</aside>
    <main><h1>Our shop</h1><p class=price>30 days</p>{PARAGRAPHS}<button id=buy>Buy</button>
    <ul><li>First<li>Second</ul><table>{ROWS}</table><div class=tick>In stock</div>
    <canvas id=chart width=90 height=40></canvas> <img id=logo width=40 height=40 src=/green.svg?seconds=0>
    <div id=columns style=display:flex>
    <section class=a>Left</section><section class=b>Right side</section></div>
    <input id=agree type=checkbox></main></div>
    <footer style="border-top:1px solid">All rights reserved</footer>
    <script>chart.getContext("2d").fillRect(5, 5, 30, 30)</script>"""
INSERT = "$('.price').insertAdjacentHTML('afterend', '<p class=new>Now with a new line.</p>')"
REDRAW = "chart.getContext('2d').fillRect(60, 30, 3, 3)"
ADDED, PUSHED = ("added", "main > p.new"), ("moved", "main > p")
CHANGES = {
    "$('.price').textContent = '80 days'": [("text", "main > p.price")],
    "$('header a').textContent = 'All our prices'": [("text", "header > a")],
    "$('td + td').textContent = 6": [("text", "main tbody > tr > td")],
    "buy.style.color = '#141414'": [("style", "#buy")],
    "$('.price').style.color = '#3c3c3c'": [("style", "main > p.price")],
    "$('aside').style.background = '#e8e8ff'": [("style", "aside")],
    "columns.style.background = 'pink'": [("style", "#columns")],
    INSERT: [ADDED, PUSHED],
    "$('.price').remove()": [("removed", "main > p.price"), PUSHED],
    "$('li').insertAdjacentHTML('afterend', '<li>Between')": [
        ("added", "main > ul > li"),
        ("moved", "main > ul > li"),
    ],
    "$('tr').insertAdjacentHTML('afterend', '<tr><td>nuts<td>6<td><a href=/>Edit</a>')": [
        ("added", "main > table > tbody > tr"),
        ("moved", "main > table > tbody > tr"),
    ],
    "columns.append($('.a'))": [("moved", "#columns > section.a"), ("moved", "#columns > section.b")],
    "buy.style.marginLeft = '30px'": [("moved", "#buy")],
    "$('table').style.width = '330px'": [("resized", "main > table")],
    "$('h1').style.marginTop = '40px'": [("moved", "main > h1")],
    REDRAW: [("pixels", "#chart")],
    f"{INSERT}; {REDRAW}": [ADDED, ("pixels", "#chart"), PUSHED],
    f"{INSERT}; $('.tick').style.color = 'red'": [
        ADDED,
        ("style", "main > div.tick"),
        PUSHED,
    ],
    "logo.style.filter = 'hue-rotate(40deg)'": [("pixels", "#logo")],
    "agree.checked = true": [("pixels", "#agree")],
    "buy.title = 'Unseen'; $('.price').className = 'cost'": [],
}


@pytest.fixture
def compared(client, site, tmp_path):
    """Takes the page before and after each script."""

    def compare(script, page=PAGE, **options):
        client.navigate(site.page(page), wait_until="load")
        options = {"full_page": True, "elements": True} | options
        client.screenshot(tmp_path / "a.png", **options)
        client.eval(f"{{ const $ = css => document.querySelector(css); {script} }}; 0")
        client.screenshot(tmp_path / "b.png", **options)
        return capd.diff(tmp_path / "a.png", tmp_path / "b.png")["pages"][0]["changes"]

    client.open(viewport={"width": 560, "height": 400})
    return compare


def named(changes):
    return [(change["kind"], change["selector"]) for change in changes]


def test_each_change_is_named_by_its_smallest_element(compared):
    found = {script: named(compared(script)) for script in CHANGES}
    assert {script: found[script] for script in CHANGES if found[script] != CHANGES[script]} == {}


def test_a_change_has_its_values_and_its_box(compared, client):
    text, style = compared("$('.price').textContent = '60 days'; buy.style.color = 'red'")
    assert (text["before"], text["after"]) == ("30 days", "60 days")
    assert (style["before"], style["after"]) == ({"color": "rgb(0, 0, 0)"}, {"color": "rgb(255, 0, 0)"})
    box = client.eval("(({x, y, width, height}) => [x, y, width, height])(buy.getBoundingClientRect())")
    assert style["box"] == pytest.approx(box["value"], abs=1)


def test_what_is_pushed_out_of_the_viewport_is_not_removed(compared):
    assert named(compared(INSERT, full_page=False)) == [ADDED, PUSHED]


def test_rounding_on_a_phones_screen_is_no_change(compared, client):
    client.open(viewport={"width": 560, "height": 400, "scale": 2.625})
    assert named(compared(INSERT)) == [ADDED, PUSHED]


def test_an_insertion_is_found_without_elements(compared):
    added, moved = compared(INSERT, elements=False)
    assert (added["kind"], moved["kind"]) == ("added", "moved")
    assert added["box"][0] > 130 and added["box"][3] < 25
    assert moved["after"][1] - moved["before"][1] in (35, 36)


def test_what_is_smoothed_another_way_is_the_same(compared):
    page = "<svg width=300 height=150><circle cx=40 cy=40 r=30 /><path d='M90 9L190 70' stroke=blue /></svg>"
    assert compared("$('svg').setAttribute('viewBox', '0.2 0.1 300 150')", page) == []
    page = "<p style='text-rendering:geometricPrecision'>We deliver 30 apples to your door."
    assert compared("$('p').style.marginLeft = '0.3px'", page) == []
    assert named(compared("$('p').style.marginLeft = '1px'", page)) == [("moved", "body > p")]


def test_a_border_that_changes_like_anti_aliasing_is_a_change(compared):
    page = "<p style='height:30px;background:black;border-bottom:1px solid #777'></p>"
    assert named(compared("$('p').style.borderColor = '#999'", page)) == [("style", "body > p")]
