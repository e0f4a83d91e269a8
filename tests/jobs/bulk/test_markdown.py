"""`--capture markdown`, and a line's `value`. One job captures all the pages of each."""

import json

import pytest
from markdown_it import MarkdownIt

from tests.jobs.bulk.datasets import verified
from tests.support.home import fresh_home
from tests.support.site import CASES, serving

pytestmark = pytest.mark.needs_programs

SYNTAX = r"<script>alert(1)</script> [a](b) *c* _d_ `e` \<f> &amp; ~~g~~ ![h](i) \\*j*"
SHADOW = (
    "<p id=host>light</p><script>host.attachShadow({mode: '%s'}).innerHTML = 'dark <slot></slot>'</script>"
)
PAGES = {
    "headings": ("<h1>One</h1><div role=heading aria-level=3>Three</div>text", "# One\n\n### Three\n\ntext"),
    "links": (
        "<base href='http://me:pw@a.test/b/'><a href=../c>link</a>, <a href='javascript:1'>script</a>"
        "<p><a href=d><h2>Card</h2><b>bold</b> end</a>",
        "[link](http://a.test/c), script\n\n## [Card](http://a.test/b/d)\n\n[**bold** end](http://a.test/b/d)",
    ),
    "image": (
        "<img src=/green.svg alt=Green> <img src='data:,' alt=inline>",
        "![Green](SITE/green.svg) inline",
    ),
    "hidden": (
        "<style>.gone { display: none }</style><p class=gone>a<p hidden>b<p style=opacity:0>c</p>"
        "<p style=visibility:hidden>d <span style=visibility:visible>shown</span></p><template>e</template>"
        "<p style='position:absolute;left:-9999px'>f<p style='height:0;overflow:hidden'>g</p>"
        "<noscript>h</noscript>"
        "<details><summary>Folded</summary>i<p>j</details>"
        "<canvas>k</canvas><dialog>l</dialog><script>'m'</script>",
        "shown\n\nFolded",
    ),
    "fades in": ("<p style='margin-top:2000px;opacity:0;transition:1s'>later", "later"),
    "fields": (
        "<form><input name=childNodes value=Ada> <input type=password value=secret>"
        "<input type=hidden value=x>"
        "<select><option>a<option selected>b</select><button>Go</button><button>Stop</button></form>",
        "Ada b Go Stop",
    ),
    "structure": (
        "<nav><ol start=3><li>a<ul><li>b</ul><li></ol></nav>"
        "<table><tr><th>x<th>y<tr><td>1|2<td><p>3<p>4</table>"
        "<pre><code class=language-py>if a_:\n  <b>*b</b></code></pre>",
        "3. a\n   - b\n\n| x | y |\n| --- | --- |\n| 1\\|2 | 3 4 |\n\n```py\nif a_:\n  *b\n```",
    ),
    "layout table": ("<table><tr><td><h1>Title</h1><td>text</table>", "# Title\n\ntext"),
    "prose": ("A well-known snake_case (2 * 3 < 7), in C++ & 2.0!",) * 2,
    "open shadow": (SHADOW % "open", "dark light"),
    "closed shadow": (SHADOW % "closed", "dark light"),
    "frame": ("<iframe srcdoc='<h2>Inside</h2>'></iframe>", "## Inside"),
    "deep": ("<div>" * 500 + "deep", "deep"),
    "syntax": (SYNTAX.replace("&", "&amp;").replace("<", "&lt;"), None),
}
VALUES = {
    "({n: [1, 'é', null], at: new Date(0)})": {"n": [1, "é", None], "at": "1970-01-01T00:00:00.000Z"},
    "Promise.resolve('late')": "late",
    "false": False,
    "'a\\ud800'": "a\ufffd",
    "undefined": None,
    "NaN": None,
    "1n": None,
    "window": None,
    "document.body": None,
    "new Map([[1, 2]])": None,
    "(a => a.a = a)({})": None,
    "({get a() { throw 1 }})": None,
    "'x'.repeat(2e6)": None,
    "Array(1e9)": None,
    "Array(500).fill().reduce(inner => [inner], [])": None,
}


@pytest.fixture(scope="module")
def captured():
    """Each page's line and Markdown, by its name."""
    with serving(CASES) as site, fresh_home("shell") as home:
        pages = {name: html for name, (html, _) in PAGES.items()}
        pages |= {code: f"<script>window.result = () => {code}</script>" for code in VALUES}
        rows = [{"url": site.page(html), "name": name} for name, html in pages.items()]
        options = ("--capture", "markdown", "--js", "window.result?.()")
        home.capd("bulk", "-", "-o", "out", *options, input=json.dumps(rows))
        lines = verified(home.cwd / "out")
        texts = [(home.cwd / "out" / line["files"]["markdown"]).read_text() for line in lines]
        return {
            line["meta"]["name"]: (line, text.replace(site.url(""), "SITE/").strip())
            for line, text in zip(lines, texts, strict=True)
        }


@pytest.mark.parametrize("name", [name for name, (_, markdown) in PAGES.items() if markdown])
def test_markdown_is_what_the_page_shows(captured, name):
    assert captured[name][1] == PAGES[name][1]


def test_text_that_looks_like_markup_stays_text(captured):
    [_, paragraph, _] = MarkdownIt().enable("strikethrough").parse(captured["syntax"][1])
    assert [(token.type, token.content) for token in paragraph.children] == [("text", SYNTAX)]


@pytest.mark.parametrize("code", VALUES)
def test_the_value_is_json_or_null(captured, code):
    line, _ = captured[code]
    assert (line["status"], line["value"]) == ("success", VALUES[code])
