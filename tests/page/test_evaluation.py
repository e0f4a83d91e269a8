"""A client's code runs once, and a busy page is waited for."""

import pytest

from tests.support.errors import fails


@pytest.mark.parametrize(
    "code",
    [
        "(async () => { await (await fetch('{}', {method: 'POST'})).json() })()",
        "await (await fetch('{}', {method: 'POST'})).json()",
        "(async () => { await fetch('{}', {method: 'POST'}); throw 'SyntaxError: of its own' })()",
    ],
)
def test_code_that_throws_a_syntax_error_does_not_run_again(client, site, code):
    url = site.page("no JSON")
    client.navigate(site.page("", headers={"Content-Security-Policy": "script-src 'none'"}))
    with fails("JS_ERROR", "SyntaxError"):
        client.eval(code.replace("{}", url))
    assert sum(url.endswith(path) for path, _ in site.requests) == 1


def test_a_wait_goes_on_past_a_thrown_syntax_error_but_not_past_bad_code(client, site):
    client.navigate(site.page("<script>tries = 0</script>"))
    parsed = "new Response(++tries < 3 ? '<' : '7').json()"
    assert client.wait(expression=parsed) == {"value": 7}
    for bad in ("1 +", "await 1 +"):
        with fails("JS_ERROR", "SyntaxError"):
            client.wait(expression=bad)


def test_a_wait_takes_truth_as_javascript_does(client):
    assert client.wait(expression="Infinity") == {"value": None, "unserializable": "Infinity"}
    assert client.wait(expression="(globalThis.rest ??= [NaN, -0, 0n, 1n]).shift()")["unserializable"] == "1n"


@pytest.mark.slow
def test_a_busy_page_is_waited_for(daemon, client, site, tmp_path):
    session_id = client.open()["sessionId"]
    client.navigate(site.url("solid.html"))
    with fails("TIMEOUT"):
        client.wait(expression="false", timeout_ms=100)
    task = "setTimeout(() => { for (const end = Date.now() + 3000; Date.now() < end;); })"
    client.command("Runtime.evaluate", {"expression": task}, session_id=session_id)
    daemon.capd("shot", "--session", client.session, "-o", tmp_path / "x.png")
    assert client.eval("document.title") == {"value": "solid"}


@pytest.mark.slow
def test_a_hung_page_is_not_replaced_in_silence(client, site):
    client.navigate(site.url("solid.html"))
    client.eval("setTimeout(() => { for (;;); })")
    with fails("TIMEOUT"):
        client.wait(expression="false", timeout_ms=300)
    assert client.open(timeout_ms=6_000)["replaced"] == "the tab stopped answering"
    with fails("NAVIGATION_FAILED", r"solid\.html.*replaced"):
        client.screenshot()
    assert client.navigate(site.url("solid.html"))["title"] == "solid"
