"""The mouse, the history and scrolling, and what every action's result tells."""

import pytest

from tests.support.errors import fails


def value(client, expression):
    return client.eval(expression)["value"]


def test_clicks_have_a_count_a_button_and_a_place(client, site):
    client.open(viewport={"width": 400, "height": 300})
    client.navigate(
        site.page("""<p>Row</p><script>seen = []; for (const type of ["dblclick", "contextmenu"])
            addEventListener(type, e => { e.preventDefault(); seen.push([type, e.target.localName]) });
            onclick = e => last = [e.x, e.y]</script>""")
    )
    client.click("p", count=2)
    client.click("p", button="right")
    client.click(x=350, y=250)
    assert value(client, "[seen, last]") == [[["dblclick", "p"], ["contextmenu", "p"]], [350, 250]]
    with fails("BAD_REQUEST", "400x300"):
        client.click(x=400, y=0)
    with fails("BAD_REQUEST", "either `selector`"):
        client.click("p", x=1, y=1)


def test_hovering_opens_a_menu(client, site):
    client.navigate(site.url("hover-menu.html"))
    with fails("NOT_FOUND", "only hidden.*`hover`"):
        client.click("text=Settings", timeout_ms=500)
    client.hover("text=Account")
    assert client.click("text=Settings", wait_until="load")["url"] == site.url("green.html")


@pytest.mark.parametrize(
    ("selector", "near"),
    [
        ("#user-name", "#id_username"),
        ("text=Sing in", "text=Sign in"),
        ("Sign in", "text=Sign in"),
        ("form > .btn-primery", r"\.btn-primary"),
        ("[capd=e9]", "new snapshot"),
    ],
)
def test_a_selector_that_finds_nothing_says_what_is_near(client, site, selector, near):
    client.navigate(site.page("<input id=id_username><button class=btn-primary>Sign in</button>"))
    with fails("NOT_FOUND", f"nothing matches.*{near}"):
        client.click(selector, timeout_ms=200)


def test_an_icon_is_found_by_its_name(client, site):
    client.navigate(site.page("<button aria-label='Run it' onclick='ran = 1'>▶</button>"))
    client.click("text=run it")
    assert value(client, "ran") == 1


@pytest.mark.parametrize("policy", ["accept", "dismiss", "leave"])
def test_an_action_names_the_dialog_that_it_caused(client, site, policy):
    client.open(dialogs=policy)
    client.navigate(site.page("<select onchange='confirm(`Sure?`)'><option>1<option>2</select>"))
    assert client.select("select", "2")["dialogs"] == [
        {"type": "confirm", "message": "Sure?", "answer": policy}
    ]


def test_back_and_reload(each_client, site):
    each_client.navigate(first := site.page("<title>First</title><a href=#part>Part</a>"))
    with fails("NAVIGATION_FAILED", "first page"):
        each_client.back()
    each_client.click("a")
    each_client.navigate(second := site.page("<title>Second</title>"))
    each_client.eval("stale = true")
    assert each_client.reload()["url"] == second and not value(each_client, "window.stale")
    assert [each_client.back()["url"] for _ in range(2)] == [f"{first}#part", first]
    assert value(each_client, "document.title") == "First"


@pytest.mark.parametrize("case", ["app-shell-inner-scroll", "app-shell-iframe"])
def test_scrolling_moves_the_main_panel(client, site, case):
    client.open(viewport={"width": 1280, "height": 720})
    client.navigate(site.url(f"{case}.html"))
    assert client.scroll("bottom").items() >= {"x": 0, "y": 2280}.items()
    assert value(client, "document.querySelector('main')?.scrollTop ?? frames[0].scrollY") == 2280


def test_what_does_not_scroll_is_not_said_to_have(client, site):
    client.navigate(site.url("app-shell-inner-scroll.html"))
    with fails("BAD_REQUEST", "does not scroll"):
        client.scroll("bottom", selector="nav")
    assert client.scroll(selector="main > :last-child")["y"] > 2000
