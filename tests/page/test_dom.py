"""The rules in `inpage/dom/`, as tables of small pages on one warm tab. Each asks about `#x`."""

import json

import pytest

from capd.page.inpage.loader import standalone

LIBRARY = 'globalThis[Symbol.for("capd")]'
MODULES = ("controls", "consent", "covers", "overlays", "panels")  # with what they import, all of them
ROWS = "<p style='height:50px;margin:0'>row</p>" * 20


@pytest.fixture(scope="module")
def ask(_shared_homes, site):
    home = _shared_homes["shell"]
    if not home.is_listening():
        home.serve()
    with home.client(session="test-dom") as client:
        client.open(viewport={"width": 800, "height": 600})
        client.navigate(site.page("<!doctype html><body style=margin:0>"))
        for name in MODULES:
            client.eval(standalone(f"dom/{name}.js", "toString"))

        def ask(html, module, question):
            return client.eval(f"""{{
              document.body.setHTMLUnsafe({json.dumps(html)});
              const dom = {LIBRARY}.require("dom/{module}.js"), x = document.getElementById("x");
              {question} }}""")["value"]

        yield ask
        client.session_close()


def table(*rows):
    return pytest.mark.parametrize(("html", "expected"), rows)


@table(
    ("<p id=x>a", [True, True, True]),
    ("<p id=x style=opacity:0>a", [True, True, False]),
    ("<div style=opacity:0><p id=x>a", [True, True, False]),
    ("<p id=x style=visibility:hidden>a", [True, False, False]),
    ("<div hidden><p id=x>a", [False, False, False]),
    ("<details><p id=x>a", [False, False, False]),
    ("<form id=x><input name=checkVisibility>", [True, True, True]),
)
def test_whether_it_has_a_box_is_visible_and_is_painted(ask, html, expected):
    assert ask(html, "visibility", "[dom.hasBox(x), dom.isVisible(x), dom.isPainted(x)]") == expected


@table(
    ("<p id=x>a", False),
    ("<p id=x style='height:0'>a", False),
    ("<p id=x style='height:0;overflow:hidden'>a", True),
    ("<p id=x style='height:0;overflow-x:clip'>a", False),
    ("<p id=x style='position:absolute;left:-9999px'>a", True),
    ("<p id=x style='position:absolute;top:-90px'>a", True),
    ("<p id=x style='position:absolute;top:5000px'>a", False),
    ("<p id=x style='position:fixed;top:5000px'>a", True),
    ("<p id=x style='position:absolute;clip:rect(0,0,0,0)'>a", True),
    ("<p id=x style='position:absolute;clip:rect(0,99px,99px,0)'>words", False),
    ("<p id=x style='position:absolute;clip-path:inset(50%)'>a", True),
)
def test_whether_it_is_out_of_sight_for_good(ask, html, expected):
    assert ask(html, "visibility", "!!dom.clipperOf(x, getComputedStyle(x), null)") == expected


@table(
    ("<div style='height:40px'><div id=x>", 100),
    ("<div style='height:40px;overflow:hidden'><div id=x>", 40),
    ("<div style='height:40px;contain:paint'><div id=x>", 40),
    ("<div style='height:40px;overflow:hidden'><div id=x style=position:absolute>", 100),
    ("<div style='height:40px;overflow:hidden;position:relative'><div id=x style=position:absolute>", 40),
    ("<div style='height:40px;overflow:hidden;position:relative'><div id=x style=position:fixed>", 100),
    ("<div style='height:40px;overflow:hidden;translate:0px'><div id=x style=position:fixed>", 40),
    ("<div style='position:absolute;clip:rect(0,99px,30px,0)'><div id=x>", 30),
)
def test_how_much_of_its_height_is_let_through(ask, html, expected):
    html = "<style>#x { width: 50px; height: 100px }</style>" + html
    assert ask(html, "visibility", "dom.letThrough(x, x.getBoundingClientRect()).height") == expected


@table(
    ("<div id=x>a <b>b</b><div>c</div><i hidden>d</i><i style=visibility:hidden>e</i>", "a b c"),
    ("<p id=x><template shadowrootmode=open>dark <slot></slot></template>light", "dark light"),
    ("<div id=x>pin <input value=1><p contenteditable style=-webkit-text-security:disc>1234", "pin"),
)
def test_the_words_that_it_shows(ask, html, expected):
    assert ask(html, "text", "dom.shownText(x)").split() == expected.split()


@table(
    ("<input id=x type=checkbox checked>", "true"),
    ("<input id=x type=radio>", "false"),
    ("<input id=x type=checkbox checked aria-checked=false>", "true"),
    ("<input id=x type=checkbox role=switch aria-checked=true>", "true"),
    ("<input id=x type=checkbox role=switch checked aria-checked=false>", "false"),
    ("<input id=x type=checkbox role=switch checked>", "true"),
    ("<p id=x role=checkbox aria-checked=mixed>", "mixed"),
    ("<p id=x role=switch><input type=checkbox checked hidden>", "true"),
    ("<p id=x role=switch aria-checked=false><input type=checkbox checked hidden>", "false"),
    ("<p id=x role=option><input type=checkbox checked>", "false"),
)
def test_whether_it_is_checked(ask, html, expected):
    assert ask(html, "controls", "dom.checkedState(x)") == expected


@table(
    ("<input id=x type=PASSWORD>", True),
    ("<input id=x name=user_password>", True),
    ("<input id=x style=-webkit-text-security:disc>", True),
    ("<textarea id=x style=-webkit-text-security:square></textarea>", True),
    ("<p id=x contenteditable style=-webkit-text-security:disc>", True),
    ("<input id=x autocomplete=current-password>", True),
    ("<input id=x autocomplete=new-password>", True),
    ("<input id=x autocomplete=one-time-code>", True),
    ("<input id=x autocomplete='billing CC-NUMBER'>", True),
    ("<input id=x autocomplete=cc-csc>", True),
    ("<input id=x autocomplete=cc-name>", False),
    ("<input id=x type=checkbox name=show_password>", False),
    ("<input id=x>", False),
)
def test_whether_it_is_a_secret_field(ask, html, expected):
    assert ask(html, "secret", "dom.isSecretField(x)") == expected


@table(
    (f"<div id=x style='height:100vh;overflow:auto'>{ROWS}</div>", True),
    (f"<div id=x style='height:100vh;width:150px;overflow:auto'>{ROWS}</div>", False),
    (f"<div id=x style='height:200px;overflow:auto'>{ROWS}</div>", False),
    (f"<div id=x style='height:100vh;overflow:auto'>{ROWS}</div>{ROWS}", False),
    ("<iframe id=x style='display:block;border:0;width:100%;height:100vh'></iframe>", True),
)
def test_whether_it_is_the_main_panel(ask, html, expected):
    assert ask(html, "panels", "dom.mainPanel() === x") == expected


@table((ROWS * 5, False), (ROWS + "<div style=height:9000px>", True), ("<div style=height:9000px>", False))
def test_whether_a_list_is_virtual(ask, html, expected):
    html = "<div id=x style='height:400px;overflow:auto'>" + html
    assert ask(html, "panels", "dom.isVirtual(x, [...x.querySelectorAll('p')])") == expected


@table(
    ("", ([], False)),
    ("<nav style='inset:0 0 auto'><a href=/>Home</a></nav>", ([], False)),
    ("<div style='inset:auto 0 0'>We use cookies here. <button>OK</button>", (["banner"], False)),
    ("<div style='inset:0'></div>", ([], True)),
    ("<div style='inset:0;background:#0008;pointer-events:none;z-index:1'></div>", (["backdrop"], False)),
    ("<div style='inset:0;background:#0008'><p role=dialog style=height:99px>Sure?", (["dialog"], True)),
)
def test_what_lies_over_the_page_and_whether_it_blocks(ask, html, expected):
    html = f"<style>nav, div {{ position: fixed }}</style><button>Buy</button>{ROWS}{html}"
    asks = f"{LIBRARY}.require('dom/consent.js').asksForConsent"
    kinds = ask(html, "covers", f"dom.findCovers({asks}).map(cover => cover.kind)")
    assert (kinds, ask(html, "overlays", "dom.overlays().blocking")) == expected
