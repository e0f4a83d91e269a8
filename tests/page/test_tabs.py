"""Dialogs, popups, workers and frames, and what `open` can ask of a tab."""

import json
import stat
from pathlib import Path

import pytest

from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, picture


def spooled(client, cursor, *globs):
    return client.replay(cursor, events=list(globs) or None, session=client.session, limit=10_000)["events"]


def logged(client, cursor):
    return {
        event["params"]["args"][0]["value"] for event in spooled(client, cursor, "Runtime.consoleAPICalled")
    }


def now(client):
    return client.run([])["cursor"]


@pytest.mark.parametrize("domains", [None, []])
def test_a_dialog_is_answered(each_client, site, domains):
    cursor = now(each_client)
    each_client.open(domains=domains)
    assert each_client.navigate(site.url("alert-on-load.html"))["title"] == "done"
    assert colours(picture(each_client.screenshot())) == {GREEN}
    messages = [e["params"]["message"] for e in spooled(each_client, cursor, "Page.javascriptDialogOpening")]
    assert messages == ([] if domains == [] else ["hello"])


def test_dialogs_are_accepted_dismissed_or_left(each_client, site):
    each_client.navigate(site.page("<button onclick='answer = confirm()'>Ask</button>"))
    each_client.open(dialogs="accept")
    assert each_client.eval("[confirm(), prompt('name?', 'offered')]")["value"] == [True, "offered"]
    each_client.open(dialogs="dismiss")
    assert each_client.eval("[confirm(), prompt()]")["value"] == [False, None]
    tab = each_client.open(dialogs="leave")
    each_client.click("button")
    each_client.command("Page.handleJavaScriptDialog", {"accept": True}, session_id=tab["sessionId"])
    assert each_client.wait(expression="answer") == {"value": True}


def test_beforeunload_holds_neither_a_navigation_nor_a_close(each_client, site):
    each_client.navigate(site.url("beforeunload.html"))
    each_client.click("body")
    assert each_client.navigate(site.url("solid.html"))["title"] == "solid"
    target = each_client.open(isolated=True)["targetId"]
    each_client.navigate(site.url("beforeunload.html"))
    each_client.click("body")
    each_client.session_close()
    eventually(lambda: target not in json.dumps(each_client.command("Target.getTargets")))


def test_a_dismissed_beforeunload_leaves_the_page_usable(each_client, site):
    each_client.open(dialogs="dismiss")
    url = site.page("<a href=solid.html>leave</a><script>onbeforeunload = e => e.preventDefault()</script>")
    each_client.navigate(url)
    each_client.click("a")
    assert each_client.screenshot(timeout_ms=10_000)["url"] == url


def test_hiding_beats_important_rules_and_reaches_shadow_roots(client, site):
    client.open(hide=[".ad"])
    client.navigate(
        site.page("""<style>#top { display: block !important }</style><body bgcolor=#00ff00>
            <p id=top class=ad>Buy</p><p class=ad style="display: block !important">Today</p>
            <div><template shadowrootmode=open><p class=ad>Now</p></template></div>""")
    )
    assert colours(picture(client.screenshot())) == {GREEN}


def test_frames_workers_and_popups_are_spooled_from_their_first_line(each_client, site):
    def script(text):
        return site.page(f"<script>alert(1); console.log('{text}')</script>", host="localhost")

    for name in ("worker", "shared"):
        site.routes[f"/{name}.js"] = lambda r, name=name: r.reply(
            f"console.log('{name}')", content_type="text/javascript"
        )
    cursor = now(each_client)
    each_client.navigate(
        site.page(f"""<iframe src="{script("frame")}"></iframe><script>
            new Worker("/worker.js"); new SharedWorker("/shared.js");
            open("{script("popup")}"); open("{script("unrelated popup")}", "", "noopener")</script>""")
    )
    expected = {"frame", "worker", "shared", "popup", "unrelated popup"}
    eventually(lambda: logged(each_client, cursor) == expected)


def test_popups_close_with_their_session(daemon, site):
    popup = site.page("<title>popup</title>")
    with daemon.client(session="opener") as client:
        client.open(isolated=False)
        client.navigate(site.page(f"<script>open('{popup}')</script>"))
        eventually(lambda: popup in json.dumps(client.command("Target.getTargets")))
        client.session_close()
        eventually(lambda: popup not in json.dumps(client.command("Target.getTargets")))


@pytest.mark.parametrize(
    ("domains", "expected"),
    [(None, {"Page", "Runtime", "Network"}), (["Network"], {"Network"}), ([], set())],
)
@pytest.mark.slow
def test_domains_narrow_what_is_spooled(client, site, domains, expected):
    cursor = now(client)
    client.open(domains=domains)
    assert client.navigate(site.page("<script>console.log(1)</script>"))["httpStatus"] == 200
    assert {event["method"].split(".")[0] for event in spooled(client, cursor)} - {"capd"} == expected


def test_a_domain_that_a_client_enables_itself_is_spooled(client, site):
    cursor = now(client)
    client.command("Network.enable", session_id=client.open(domains=[])["sessionId"])
    client.navigate(site.url("solid.html"))
    assert spooled(client, cursor, "Network.responseReceived")


def test_lone_surrogates_become_replacement_characters(each_client, site):
    cursor, expected = now(each_client), "a\ufffd b\ufffd c\U0001f389 d\\ud83c e\\\ufffd"
    assert each_client.navigate(site.url("lone-surrogate.html"))["title"] == expected
    assert logged(each_client, cursor) == {expected}


def test_a_device_is_emulated_in_full(each_client, site):
    each_client.open(device="pixel-7")
    each_client.navigate(site.page("<meta name=viewport content='width=device-width'>"))
    facts = """[innerWidth, screen.width, devicePixelRatio, navigator.maxTouchPoints > 0,
        matchMedia('(pointer: coarse)').matches, navigator.userAgentData.mobile]"""
    assert each_client.eval(facts)["value"] == [412, 412, 2.625, True, True, True]
    assert "Pixel 7" in site.requests[-1][1]["User-Agent"]
    each_client.open(device="Desktop")
    each_client.navigate(site.url("solid.html"))
    assert each_client.eval(facts)["value"] == [1280, 1280, 1, False, False, False]


def test_opening_again_changes_only_what_it_names(client, site):
    first = client.open(viewport={"width": 500, "height": 400}, headers={"X-Team": "docs"})
    assert client.open(user_agent="tester") == first
    url = site.page("")
    client.navigate(url)
    headers = next(headers for path, headers in site.requests if url.endswith(path))
    assert (headers["X-Team"], headers["User-Agent"]) == ("docs", "tester")
    assert client.eval("innerWidth") == {"value": 500}


def test_blocking_covers_frames_and_matches_whole_globs(each_client, site):
    frame = site.page("<script>fetch('/in-frame.js')</script>", host="localhost")
    blocked_frame = site.page("")
    each_client.open(block=["*.js", blocked_frame])
    del site.requests[:]
    each_client.navigate(
        site.page(f"""<iframe src="{frame}"></iframe><iframe src="{blocked_frame}"></iframe>
            <script src="/a.js?v=1"></script><script>fetch("/a.json")</script>"""),
        wait_until="networkidle",
    )
    asked = {path for path, _ in site.requests}
    assert "/a.json" in asked
    assert not asked & {"/a.js?v=1", "/in-frame.js", "/" + blocked_frame.rpartition("/")[2]}


def test_hiding_works_under_a_strict_policy_and_can_be_undone(each_client, site):
    url = site.page(
        "<body bgcolor=#00ff00><h1 id=banner>Cookies</h1>",
        headers={"Content-Security-Policy": "default-src 'none'"},
    )
    each_client.open(hide=["#banner, .other"])
    each_client.navigate(url)
    assert colours(picture(each_client.screenshot())) == {GREEN}
    each_client.open(hide=[])
    assert colours(picture(each_client.screenshot())) > {GREEN}


@pytest.mark.parametrize("selector", ["p[", "p { color: red } a", ">>"])
def test_an_invalid_selector_to_hide_is_refused(client, selector):
    with fails("BAD_REQUEST", "`hide`"):
        client.open(hide=[selector])


def test_logins_are_saved_and_restored_without_asking_the_server(each_daemon, each_client, site, tmp_path):
    each_client.navigate(site.page("", headers={"Set-Cookie": "token=s3cret; HttpOnly"}))
    each_client.eval("localStorage.user = 'ada\"</script>'")
    saved = each_client.auth_save(tmp_path / "auth.json")
    assert (saved["cookies"], saved["origins"]) == (1, 1)
    assert stat.S_IMODE(Path(saved["path"]).stat().st_mode) == 0o600
    state = json.loads(Path(saved["path"]).read_text())
    assert set(state["cookies"][0]) == {
        "name",
        "value",
        "domain",
        "path",
        "expires",
        "httpOnly",
        "secure",
        "sameSite",
    }
    url = site.page("<script>document.title = localStorage.user</script>")
    with each_daemon.client(session="restored") as other:
        del site.requests[:]
        other.open(auth=saved["path"], ephemeral=True)
        assert other.navigate(url)["title"] == 'ada"</script>'
    assert [(url.endswith(p), h["Cookie"]) for p, h in site.requests if "favicon" not in p] == [
        (True, "token=s3cret")
    ]


def test_a_bad_auth_file_is_named(client, tmp_path):
    (tmp_path / "auth.json").write_text('{"cookies": [{"name": "a"}]}')
    with fails("BAD_REQUEST", r"auth\.json.*value"):
        client.open(auth=tmp_path / "auth.json")


def test_a_download_goes_to_a_folder_of_its_own(each_client, site):
    file = site.page("", headers={"Content-Disposition": "attachment; filename=report.txt"})
    each_client.navigate(site.page(f"<a href='{file}'>get</a>"))
    each_client.click("a")
    assert eventually((Path(each_client.status()["chrome"]["downloadDir"]) / "report.txt").exists)
