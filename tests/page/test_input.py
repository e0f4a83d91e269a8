"""`eval`, waits on the page, and input that a page cannot tell from a person's."""

import pytest

from tests.support.errors import fails

RECORDER = """<script>seen = [];
for (const type of ["mousedown", "click", "keydown", "input", "wheel"])
  addEventListener(type, e => seen.push([type, e.isTrusted, e.key ?? e.target.id]), true)</script>"""


def value(client, expression):
    return client.eval(expression)["value"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("({a: [1, 'é', null]})", {"value": {"a": [1, "é", None]}}),
        ("new Promise(done => setTimeout(done, 10, 7))", {"value": 7}),
        ("await Promise.resolve(1) + 1", {"value": 2}),
        ("() => 1+1", {"value": 2}),
        ("async function () { return await 3 };", {"value": 3}),
        ("(() => 4)()", {"value": 4}),
        ("undefined", {"value": None}),
        ("NaN", {"value": None, "unserializable": "NaN"}),
    ],
)
def test_eval_gives_json(client, expression, expected):
    assert client.eval(expression) == expected


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("missing", "ReferenceError: missing"),
        ("Promise.reject('refused')", "refused"),
        ("1 +", "SyntaxError"),
        ("window", "JSON"),
        ("location = 'about:blank?next'; new Promise(() => {})", "navigated away"),
    ],
)
def test_eval_errors_name_their_cause(client, expression, cause):
    with fails("JS_ERROR", cause):
        client.eval(expression)


def test_an_endless_eval_does_not_keep_the_page(client):
    client.eval("kept = 1")
    with fails("TIMEOUT", "timeoutMs"):
        client.eval("while (true);", timeout_ms=200)
    assert value(client, "kept") == 1


def test_waits_for_selectors_and_expressions_last_through_a_navigation(client, site):
    second = site.page(
        "<p hidden>Done</p><script>setTimeout(() => document.querySelector('p').hidden = false, 200)</script>"
    )
    client.navigate(site.page(f"<i>spinner</i><script>setTimeout(() => location = '{second}', 200)</script>"))
    client.wait(selector="i", state="hidden")
    client.wait(selector="text=done")
    assert client.wait(expression="document.querySelector('p:not([hidden])').textContent") == {
        "value": "Done"
    }
    with fails("TIMEOUT", "'#never'"):
        client.wait(selector="#never", timeout_ms=100)
    with fails("TIMEOUT", "last false"):
        client.wait(expression="() => false", timeout_ms=500)
    with fails("TIMEOUT", "ReferenceError"):
        client.wait(expression="never.ready", timeout_ms=500)
    with fails("BAD_REQUEST", "valid CSS"):
        client.wait(selector="p[[")


def test_a_click_is_real_and_waits_for_its_element(each_client, site):
    each_client.navigate(
        site.page(f"""{RECORDER}<div id=veil style="position:fixed;inset:0"></div>
            <div style="height:3000px"></div>
            <h1>Sign in</h1><button id=go disabled><b id=label>Sign  in</b></button>
            <script>setTimeout(() => go.disabled = false, 100);
            setTimeout(() => veil.remove(), 300)</script>""")
    )
    each_client.click("text=sign in")
    assert value(each_client, "seen") == [["mousedown", True, "label"], ["click", True, "label"]]


def test_a_click_that_cannot_land_says_why(client, site):
    client.navigate(
        site.page("<button>Go</button><p hidden>x</p><div id=veil style='position:fixed;inset:0'></div>")
    )
    with fails("TIMEOUT", 'covered by <div id="veil">'):
        client.click("button", timeout_ms=1_000)
    with fails("NOT_FOUND", "nothing matches"):
        client.click("#absent", timeout_ms=300)
    with fails("NOT_FOUND", "only hidden"):
        client.click("p", timeout_ms=500)


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_input_reaches_frames_and_shadow_roots(each_client, site, host):
    inner = site.page(
        """<div style="height:900px"></div><p><template shadowrootmode=open><input id=name>
        <button id=send onclick="parent.postMessage(this.previousElementSibling.value, '*')">
        Send</button></template></p>""",
        host=host,
    )
    each_client.navigate(
        site.page(f"""<div style="height:2000px"></div>
            <iframe src="{inner}" style="border:9px solid;padding:20px"></iframe>
            <script>onmessage = e => got = e.data</script>""")
    )
    each_client.type("#name", "hello")
    each_client.click("#send")
    assert each_client.wait(expression="got", timeout_ms=5_000) == {"value": "hello"}


@pytest.mark.slow
def test_a_click_lands_on_a_page_that_a_phone_shrinks(each_client, site):
    each_client.open(device="iPhone 15")
    each_client.navigate(
        site.page(f"{RECORDER}<button id=far style='position:absolute;left:900px;top:4000px'>x</button>")
    )
    each_client.click("#far")
    assert value(each_client, "seen.at(-1)") == ["click", True, "far"]


def test_typing_appends_clears_and_keeps_any_text(each_client, site):
    each_client.navigate(
        site.page(f"{RECORDER}<input id=a type=email value=old><textarea id=b></textarea><p>x</p>")
    )
    each_client.type("#a", "A+b")
    assert value(each_client, "a.value") == "oldA+b"
    assert ["keydown", True, "+"] in value(each_client, "seen")
    each_client.type("#a", "new", clear=True)
    text = "é 🎉\tline\n'\"{{x.result}}"
    each_client.type("#b", text)
    assert value(each_client, "[a.value, b.value]") == ["new", text]
    with fails("BAD_REQUEST", "not a field"):
        each_client.type("p", "x")


@pytest.mark.parametrize("modifier", ["ctrl", "Meta"])
def test_keys_and_chords(each_client, site, modifier):
    each_client.navigate(site.page("<form action=solid.html><input id=a name=q value=old></form>"))
    each_client.press(f"{modifier}+a", selector="#a")
    for key in ("Shift+x", "y", "ArrowLeft", "+", "enter"):
        each_client.press(key)
    assert value(each_client, "location.search") == "?q=X%2By"
    with fails("BAD_REQUEST", "did you mean `Enter`"):
        each_client.press("Entr")


def test_a_click_on_a_link_waits_for_its_page(each_client, site):
    each_client.navigate(site.page("<a href='green.svg?seconds=0.3'>slow</a>"))
    each_client.click("a")
    assert value(each_client, "document.documentElement.localName") == "svg"


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.slow
def test_scrolling_turns_the_wheel_and_ends_where_asked(each_client, site, smooth):
    each_client.open(viewport={"width": 400, "height": 300})
    each_client.navigate(
        site.page(f"""{RECORDER}<body style="margin:0"><div id=box style="height:200px;overflow:auto">
            <div style="height:700px"></div></div><div style="height:1000px"></div>
            <div id=mark style="height:100px"></div><div style="height:700px"></div>""")
    )
    assert each_client.scroll("bottom", smooth=smooth).items() >= {"x": 0, "y": 1700}.items()
    assert each_client.scroll(250, smooth=smooth).items() >= {"x": 0, "y": 250}.items()
    assert each_client.scroll(selector="#mark", smooth=smooth).items() >= {"x": 0, "y": 1100}.items()
    assert each_client.scroll("bottom", selector="#box", smooth=smooth).items() >= {"x": 0, "y": 500}.items()
    assert value(each_client, "seen.some(([type, trusted]) => type == 'wheel' && trusted)")
