"""Text, Markdown and HTML: that they keep what a page means, and say the same."""

import re
import uuid

import pytest
from markdown_it import MarkdownIt

from capd.capture.markdown import lost_words
from tests.support.picture_pages import codes
from tests.support.pictures import GREEN, picture
from tests.support.site import CASES

pytestmark = pytest.mark.needs_programs

SHADOW = "<p><template shadowrootmode=open>%s</template>%s</p>"
TWIN = "<span style='position:absolute;clip:rect(1px,1px,1px,1px);overflow:hidden'><math>%s</math></span>"
CODE = "def b():\n    return 2"
LISTING = (f"```\n{CODE}\n```", CODE)
GRID = (CASES / "grid-order.html").read_text()
ORDERED = (
    "|  |  |\n| --- | --- |\n| first | 10 |\n| second | 20 |\n| third | 30 |",
    "first\t10\nsecond\t20\nthird\t30",
)
PRICES = ("| Tea | Price |\n| --- | --- |\n| Green | 1 |", "Tea\tPrice\nGreen\t1")

# A page, its Markdown and its text.
PAGES = {
    "blocks": ("a <b>b</b><div>c</div><i hidden>d</i><p>e<br>f", "a **b**\n\nc\n\ne  \nf", "a b\nc\n\ne\nf"),
    "slots": (
        SHADOW % ("<slot name=b></slot> <slot name=a></slot>", "<u slot=a>1</u><u slot=b>2</u>3"),
        "2 1",
        "2 1",
    ),
    "secret": ("pin <p contenteditable style=-webkit-text-security:disc>1234", "pin", "pin"),
    "letters": ("<style>u { display: inline-block }</style><u>H</u><u>i</u>", "Hi", "Hi"),
    "scripts": (
        "10<sup>6</sup>, H<sub>2</sub>O, x<sup>n+1</sup>, 1<sup>st</sup>",
        "10<sup>6</sup>, H<sub>2</sub>O, x<sup>n+1</sup>, 1<sup>st</sup>",
        "10^6, H_2O, x^(n+1), 1st",
    ),
    "raised by style": (
        "$19<span style='font-size:60%;position:relative;top:-.5em'>99</span>"
        " m<u style=vertical-align:super>2",
        "$19<sup>99</sup> m<sup>2</sup>",
        "$19^99 m^2",
    ),
    "struck": (
        "<span style=text-decoration:line-through>80</span> 55, <del>9</del> 7",
        *["~~80~~ 55, ~~9~~ 7"] * 2,
    ),
    "MathML": (
        "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>x</mi><mn>10</mn></msup><msqrt><mi>y</math>",
        *[r"$\frac{1}{2}x^{10}\sqrt{y}$"] * 2,
    ),
    "typeset": (
        f"So <span><span aria-hidden=true>2x</span>{TWIN % '<mi>x</mi><mo>=</mo><mn>2</mn>'}</span> holds.",
        *["So $x=2$ holds."] * 2,
    ),
    "TeX": (
        "<span><span style=display:none><math><semantics><mi>a</mi><annotation encoding=application/x-tex>"
        r"\alpha_*</annotation></semantics></math></span><img aria-hidden=true src=/green.svg></span>",
        *[r"$\alpha_*$"] * 2,
    ),
    "hidden formula": ("a <span hidden><math><mi>x</mi></math></span>", "a", "a"),
    "unselectable numbers": (
        "<style>u { display: flex } b { user-select: none }</style><pre><code>"
        "<u><b>1</b><i>def b():\n</i></u><u><b>2</b><i>    return 2\n</i></u></code></pre>",
        *LISTING,
    ),
    "numbers with a margin": (
        "<style>b { margin-right: 1em }</style><pre><b> 9</b>def b():\n<b>10</b>    return <i>2</i></pre>",
        *LISTING,
    ),
    "a column of numbers": (f"<table><tr><td><pre>1\n2</pre><td><pre>{CODE}</pre></table>", *LISTING),
    "a row for each line": (
        "<style>td { white-space: pre; font-family: monospace }</style>"
        "<table><tr><td>1<td>def b():<tr><td>2<td>    return 2</table>",
        *LISTING,
    ),
    "numbers that are code": ("<pre><b>1</b> a\n<b>2</b> b</pre>", "```\n1 a\n2 b\n```", "1 a\n2 b"),
    "an empty line": (
        "<pre><div>a</div><div style=height:1lh></div><div>b</div>",
        "```\na\n\nb\n```",
        "a\n\nb",
    ),
    "rowspan": (
        "<table><tr><th>Tea<th>Small<th>Large<tr><td rowspan=2>Green<td>1<td>2<tr><td>3<td>4</table>",
        "| Tea | Small | Large |\n| --- | --- | --- |\n| Green | 1 | 2 |\n| Green | 3 | 4 |",
        "Tea\tSmall\tLarge\nGreen\t1\t2\nGreen\t3\t4",
    ),
    "colspan": (
        "<table><tr><th rowspan=2>Tea<th colspan=2>Price<tr><th>S<th>L<tr><td colspan=2>None<td>2</table>",
        "| Tea | Price S | Price L |\n| --- | --- | --- |\n| None |  | 2 |",
        "Tea\tPrice S\tPrice L\nNone\t\t2",
    ),
    "a head apart": (
        "<div><table><tr><th>Tea<th>Price</table></div><table><tr><td>Green<td>1</table>",
        *PRICES,
    ),
    "a head within": (
        "<table><thead><tr><td colspan=2><table><tr><th>Tea<th>Price</table>"
        "<tbody><tr><td>Green<td>1</table>",
        *PRICES,
    ),
    "a bold head": ("<table><tr style=font-weight:bold><td>Tea<td>Price<tr><td>Green<td>1</table>", *PRICES),
    "headings in cells": ("<table><tr><th>Tea<th>Price<tr><td><h3>Green</h3><td>1</table>", *PRICES),
    "grid": (GRID, *ORDERED),
    "grid with no numbers": (re.sub(r" aria-rowindex=\d", "", GRID), *ORDERED),
    "pinned columns": (
        "<div role=grid><div role=row aria-rowindex=1><p role=columnheader aria-colindex=2>Price</p>"
        "<p role=columnheader aria-colindex=1>Tea</div>"
        "<div role=row aria-rowindex=2><p role=gridcell aria-colindex=2>1</div>"
        "<div role=row aria-rowindex=2><p role=gridcell aria-colindex=1>Green</div></div>",
        *PRICES,
    ),
}


@pytest.fixture(scope="module")
def reader(_shared_homes):
    home = _shared_homes["shell"]
    if not home.is_listening():
        home.serve()
    with home.client(session=f"test-{uuid.uuid4().hex[:8]}") as client:
        yield client
        client.session_close()


def read(client, url, **options):
    client.navigate(url, wait_until="load")
    forms = {"html": True, "text": True, "markdown": True, "waitUntil": "load"}
    return client.run([{"kind": "job.content", **forms, **options}])["results"][0]["result"]


@pytest.mark.parametrize("name", PAGES)
def test_the_meaning_survives(reader, site, name):
    html, markdown, text = PAGES[name]
    content = read(reader, site.page(html))
    assert (content["text"], content["notes"]) == (text, [])
    assert content["markdown"].strip() == markdown


@pytest.mark.parametrize(
    "text", ["[1]: https://a.test/", "[<u>a b</u>]: /c", "# a", "- a", "1. a", "> a", "---"]
)
def test_a_line_that_looks_like_markup_stays_text(reader, site, text):
    content = read(reader, site.page(f"<p>{text}"))
    assert MarkdownIt().render(content["markdown"]).replace("&gt;", ">") == f"<p>{content['text']}</p>\n"


def test_words_that_the_converter_lost_are_counted():
    assert lost_words("<p>a <b>b</b> &#38; a</p>", "a **b** & a") == 0
    assert lost_words("<p>a <b>b</b> a</p>", "a") == 2


def test_a_snapshot_has_a_grid_as_rows_in_the_order_shown(reader, site):
    reader.navigate(site.url("grid-order.html"))
    assert reader.snapshot()["text"] == "first | 10\nsecond | 20\nthird | 30"


def test_frames_of_any_origin_are_read_in_their_place(reader, site):
    inner = site.page("<p>Two<input type=password value=hunter2><iframe srcdoc=Three></iframe>", "localhost")
    content = read(reader, site.page(f"<p>One</p><iframe src={inner}></iframe><p>Four"))
    assert content["text"].split() == content["markdown"].split() == ["One", "Two", "Three", "Four"]
    assert "hunter2" not in content["html"] and content["notes"] == []
    saved = content["html"].replace(inner, "/never")
    assert read(reader, site.page(saved))["text"] == content["text"]


@pytest.mark.parametrize("tag", ["iframe", "embed"])
def test_a_pdf_in_a_frame_is_a_link_and_cut(reader, site, tag):
    site.routes["/a.pdf"] = lambda request: request.reply(b"%PDF-1.4", content_type="application/pdf")
    content = read(reader, site.page(f"<{tag} src=/a.pdf>"))
    assert (content["markdown"], codes(content)) == (f"[Embedded page]({site.url('a.pdf')})\n", ["CUT"])


@pytest.mark.parametrize(
    "page",
    [
        "<style id=s></style><div></div><script>s.sheet.insertRule(RULE)</script>",
        "<style id=s>p {}</style><div></div><script>s.sheet.insertRule(RULE)</script>",
        "<div></div><script>document.adoptedStyleSheets = [SHEET]</script>",
        "<p id=p><script>Object.assign(p.attachShadow({mode: 'closed'}),"
        " {innerHTML: '<div></div>', adoptedStyleSheets: [SHEET]})</script>",
    ],
)
def test_html_keeps_the_styles_that_a_script_made(reader, site, page):
    page = page.replace("SHEET", "(sheet => (sheet.insertRule(RULE), sheet))(new CSSStyleSheet)")
    html = read(reader, site.page(page.replace("RULE", "'div { height: 400px; background: #0f0 }'")))["html"]
    reader.navigate(site.page(re.sub("<script>.*</script>", "", html)))
    assert picture(reader.screenshot()).getpixel((100, 100)) == GREEN


@pytest.mark.every_case
def test_xml_is_itself_and_not_the_viewer(each_client, site):
    feed = '<rss version="2.0"><channel><title>Tea news</title></channel></rss>'
    site.routes["/feed.xml"] = lambda request: request.reply(feed, content_type="application/xml")
    content = read(each_client, site.url("feed.xml"))
    assert (content["html"], content["text"], content["markdown"]) == (feed, feed, f"```xml\n{feed}\n```\n")


def test_a_full_page_has_what_scrolling_brings_with_no_screenshot(reader, site):
    assert codes(read(reader, site.url("text-below-fold.html"))) == ["CUT"]
    content = read(reader, site.url("text-below-fold.html"), fullPage=True)
    assert all("Real content" in content[form] for form in ("text", "markdown"))
    assert ">Real content<" in content["html"] and "green.svg?far)" in content["markdown"]
    assert content["notes"] == []


HIDES_AGAIN = """<p style=height:2000px>First<p id=late style=visibility:hidden>Second<p style=height:2000px>
<script>new IntersectionObserver(([seen]) =>
  late.style.visibility = seen.isIntersecting ? "visible" : "hidden").observe(late)</script>"""
FULL_PAGES = [{"fullPage": True}, {"screenshot": {"kind": "screenshot", "fullPage": True}}]


@pytest.mark.parametrize("options", FULL_PAGES)
def test_a_full_page_has_what_shows_only_on_the_screen(reader, site, options):
    assert read(reader, site.page(HIDES_AGAIN), **options)["text"].split() == ["First", "Second"]


@pytest.mark.parametrize("options", FULL_PAGES)
@pytest.mark.slow
def test_a_virtual_list_is_read_whole(reader, site, options):
    content = read(reader, site.url("text-virtual-list.html"), **options)
    for form in ("text", "markdown", "html"):
        assert re.findall(r"Row (\d+)", content[form]) == [str(number + 1) for number in range(200)]
    assert content["notes"] == []


def test_a_virtual_list_that_was_not_scrolled_is_cut_and_a_blank_stretch_is_not(reader, site):
    assert codes(read(reader, site.url("text-virtual-list.html"))) == ["CUT"]
    assert codes(read(reader, site.page("<p>row" * 30 + "<div style=height:5000px></div>end"))) == []


VIRTUAL_GRID = """<div role=grid id=g style="width:400px;height:200px;overflow:auto">
<div id=rows style="position:relative;width:1000px;height:900px"></div></div><script>
const near = (at, size, count, room) => [...Array(count).keys()]
  .filter(each => (each + 1) * size > at && each * size < at + room);
(g.onscroll = () => rows.innerHTML = near(g.scrollTop, 30, 30, 200).reverse().map(row =>
  `<div role=row aria-rowindex=${row + 1} style="position:absolute;top:${row * 30}px">`
  + near(g.scrollLeft, 100, 10, 400).map(column => `<div role=gridcell aria-colindex=${column + 1}
    style="position:absolute;left:${column * 100}px">${row}.${column}</div>`).join("") + "</div>").join(""))()
</script>"""


def test_a_grid_that_draws_few_rows_and_columns_is_read_whole_and_left_where_it_was(reader, site):
    content = read(reader, site.page(VIRTUAL_GRID), fullPage=True)
    cells = [line.split("\t") for line in content["text"].splitlines()]
    assert cells == [[f"{row}.{column}" for column in range(10)] for row in range(30)]
    assert reader.eval("[g.scrollTop, g.scrollLeft]")["value"] == [0, 0]
