"""Whose a session is, when it ends, and that it never comes back without its options."""

import json
import subprocess
import sys

import pytest
import trio

import capd
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.proxy import untrusted_site
from tests.support.wire import Wire

GONE = ("TARGET_GONE", "`open` it again")


def names(daemon):
    with daemon.client() as client:
        return {session["name"] for session in client.status()["sessions"]}


def was_asked_for(site, url):
    return any(url.endswith(path) for path, _ in site.requests)


def test_a_client_has_a_tab_of_its_own_with_the_profiles_logins(daemon, site):
    with daemon.client() as first, daemon.client() as second:
        first.open(headers={"X-Key": "s3cret"}, device="Pixel 7")
        first.navigate(site.page("<script>document.cookie = 'own=1; path=/own'</script>"))
        site.routes["/own"] = lambda request: request.reply(f"<title>{request.headers['X-Key']}</title>")
        assert second.navigate(site.url("own"))["title"] == "None"
        assert second.eval("[document.cookie, navigator.maxTouchPoints]")["value"] == ["own=1", 0]
        assert {first.session, second.session} <= names(daemon)
    eventually(lambda: not {first.session, second.session} & names(daemon))


@pytest.mark.every_case
def test_a_login_outlasts_the_client_that_made_it(each_daemon, site):
    url = site.page("", "outlasts.localhost")
    with each_daemon.client() as first:
        first.navigate(url, wait_until="load")
        first.eval("document.cookie = 'login=1'")
    eventually(lambda: first.session not in names(each_daemon))
    with each_daemon.client() as second:
        second.navigate(url, wait_until="load")
        assert second.eval("document.cookie") == {"value": "login=1"}


def test_a_time_zone_reaches_no_frame_of_another_client(daemon, site):
    zone = "Intl.DateTimeFormat().resolvedOptions().timeZone"
    frame = site.page(f"<script>top.postMessage({zone}, '*')</script>", "localhost")
    url = site.page(f"<script>onmessage = event => heard = event.data</script><iframe src={frame}></iframe>")
    with daemon.client() as abroad, daemon.client() as at_home:
        abroad.open(timezone="Pacific/Chatham")
        for client in (abroad, at_home):
            client.navigate(url, wait_until="load")
            assert client.wait(expression="window.heard") == client.eval(zone)


def test_its_rewind_is_found_with_no_name(daemon, site, tmp_path):
    with daemon.client() as client, client.rewind():
        client.navigate(url := site.page(""), wait_until="load")
    daemon.capd("rewind", "-o", tmp_path / "saved")
    assert url in (tmp_path / "saved/events.jsonl").read_text()


def test_it_ends_when_its_client_is_killed(daemon):
    program = "import capd; c = capd.Client(); c.eval('1'); print(c.session, flush=True); c.wait(ms=60_000)"
    with subprocess.Popen([sys.executable, "-c", program], env=daemon.env, stdout=subprocess.PIPE) as script:
        name = script.stdout.readline().decode().strip()
        assert name in names(daemon)
        script.kill()
    eventually(lambda: name not in names(daemon))


@pytest.mark.parametrize("session", [None, "cancelled"])
async def test_a_cancelled_call_ends_neither_the_tab_nor_its_guard(daemon, site, session):
    url = site.page("")
    async with capd.AsyncClient(daemon.socket, session=session) as client:
        await client.open(public_only=True, ephemeral=True)
        cursor = (await client.run([{"kind": "eval", "expression": "kept = 1"}]))["cursor"]
        with trio.move_on_after(0.2):
            await client.wait(ms=60_000)
        await client.wait(event="capd.batchCancelled", replay_from=cursor)
        assert await client.eval("kept") == {"value": 1}
        with fails("NAVIGATION_FAILED"):
            await client.navigate(url)
    assert not was_asked_for(site, url)


def test_what_chrome_would_keep_for_the_profile_stays_with_the_client(daemon, site, tmp_path):
    auth = tmp_path / "auth.json"
    auth.write_text('{"cookies": [{"name": "b", "value": "2", "domain": "lingers.localhost"}]}')
    url = site.page("", "lingers.localhost")
    with untrusted_site() as secure, daemon.client() as first, daemon.client() as second:
        second.navigate(url)
        second.eval("document.cookie = 'a=1'")
        untrusted = secure.url("solid.html").replace("http:", "https:")
        with fails("NAVIGATION_FAILED", "ERR_CERT"):
            first.navigate(untrusted)
        first.open(insecure=True, auth=auth)
        assert first.navigate(untrusted)["httpStatus"] == 200
        first.navigate(url)
        assert [each.eval("document.cookie")["value"] for each in (first, second)] == ["a=1; b=2", "a=1"]
        with fails("NAVIGATION_FAILED", "ERR_CERT"):
            second.navigate(untrusted)


def test_a_session_that_another_closed_is_gone_even_if_it_has_a_namesake(daemon, client, site):
    client.open(locale="de")
    with daemon.client(session=client.session) as other:
        other.session_close()
        for _ in range(2):
            for attempt in (client.screenshot, lambda: client.navigate(site.url("").replace("//", "//a:b@"))):
                with fails(*GONE):
                    attempt()
            other.eval("1")
    with fails(*GONE), client.rewind():
        pass
    client.open()
    assert client.eval("1") == {"value": 1}


def test_whoever_closes_a_session_may_start_afresh_unless_it_was_guarded(client):
    client.open()
    client.session_close()
    assert client.eval("1") == {"value": 1}
    client.session_close()
    client.open(public_only=True, ephemeral=True)
    client.session_close()
    with fails(*GONE):
        client.eval("1")


def test_a_connection_remembers_what_it_opened(daemon, client):
    with Wire(daemon) as wire:
        wire.run({"kind": "open"}, session=client.session)
        client.session_close()
        assert wire.run({"kind": "eval", "expression": "1"}, session=client.session)["code"] == "TARGET_GONE"


def test_no_way_in_brings_a_guarded_session_back_bare_after_a_stop(home, site):
    url = site.page("")
    assert home.capd("start").stdout == f"{home.socket}\n"
    assert home.is_listening()
    with capd.Client() as own, capd.Tools(public_only=True) as tools:
        own.open(public_only=True)
        assert tools["browser_navigate"](url="about:blank")["status"] == "success"
        home.capd("run", "-", "--session", "kept", input='[{"kind": "open", "publicOnly": true}]')
        home.capd("browse", "--public-only", "navigate", "about:blank")
        home.capd("stop")
        with fails(*GONE):
            own.navigate(url)
        assert tools["browser_navigate"](url=url)["code"] == "NAVIGATION_FAILED"
    batch = json.dumps([{"kind": "navigate", "url": url}])
    assert "TARGET_GONE" in home.capd("run", "-", "--session", "kept", input=batch, expect=1).stderr
    assert "TARGET_GONE" in home.capd("shot", url, "--session", "kept", expect=1).stderr
    home.capd("browse", "navigate", url, expect=1)
    with home.client(session="browse") as namesake:
        assert namesake.session_close()["closed"]
        namesake.open()
    home.capd("browse", "navigate", url, expect=1)
    assert not was_asked_for(site, url)
    home.capd("run", "-", "--session", "kept", input='[{"kind": "open"}, {"kind": "session.close"}]')
    home.capd("run", "-", "--session", "kept", input=batch)


@pytest.mark.parametrize("fault", ["domain", "cookie", "storage"])
def test_a_refused_open_changes_nothing_that_the_page_could_notice(client, site, tmp_path, fault):
    good = {"name": "a", "value": "1", "domain": "127.0.0.1"}
    database = {"name": "db", "version": 0, "stores": []}
    state = {
        "cookies": [good, *[{"name": "b", "value": "2"}] * (fault == "cookie")],
        "origins": [{"origin": site.url("")[:-1], "indexedDB": [database] * (fault == "storage")}],
    }
    (tmp_path / "auth.json").write_text(json.dumps(state))
    client.navigate(site.page("<script>resizes = 0; onload = () => onresize = () => resizes++</script>"))
    probe = """new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))
        .then(() => [innerWidth, resizes, document.cookie, navigator.language])"""
    before = client.eval(probe)
    change = {"viewport": {"width": 99, "height": 99}, "locale": "de", "auth": tmp_path / "auth.json"}
    with fails("BAD_REQUEST", "`domains`" if fault == "domain" else "`auth`"):
        client.open(**change, domains=["Nonesuch"] if fault == "domain" else None)
    assert client.eval(probe) == before
