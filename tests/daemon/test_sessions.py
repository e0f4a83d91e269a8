"""Sessions: what they share, how long they last, and what they say once their tab has died."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from capd.settings.values import NO_LOGINS_FLAG
from tests.support.errors import fails
from tests.support.home import BROWSERS, browser_path, eventually, fresh_home
from tests.support.processes import descendants
from tests.support.site import ENDLESS_PROMISE

NEVER = f"document.title = 'waiting'; {ENDLESS_PROMISE}"


def titles(client):
    return {session["name"]: session["title"] for session in client.status()["sessions"]}


def renderers(pid):
    return [process.pid for process in descendants(pid, "--type=renderer")]


def test_status_and_replay_start_no_chrome_and_close_stops_it(home):
    home.serve()
    with home.client() as client:
        assert client.replay()["events"] == []
        assert client.status()["chrome"]["running"] is False
        client.eval("1")
        chrome = psutil.Process(client.status()["chrome"]["pid"])
        assert "headless" in chrome.exe()
        client.close_browser()
        eventually(lambda: home.processes() == [psutil.Process(client.status()["pid"])])
        assert client.eval("2") == {"value": 2}
        news = [event["method"] for event in client.replay(events=["capd.[cs]*"])["events"]]
        assert news[:3] == ["capd.chromeStarted", "capd.sessionOpened", "capd.chromeExited"]


@pytest.mark.slow
def test_sessions_are_isolated_unless_they_ask_not_to_be(each_daemon, site):
    def cookie(session, **options):
        with each_daemon.client(session=session) as client:
            client.open(**options)
            client.navigate(site.url("solid.html"))
            return client.eval(f"[document.cookie, document.cookie = 'who={session}'][0]")["value"]

    cookie("default")
    assert cookie("private", ephemeral=True) == ""
    assert cookie("shared", isolated=False, ephemeral=True) == "who=default"
    with each_daemon.client(session="default") as client:
        client.eval("document.cookie = 'who=; max-age=0'")
        client.session_close()


def test_a_session_outlives_its_connection_unless_it_is_ephemeral(daemon, client):
    client.eval("kept = 1")
    client.close()
    with daemon.client(session="brief") as brief:
        brief.open(ephemeral=True)
        assert "brief" in titles(client)
    eventually(lambda: "brief" not in titles(client))
    assert client.eval("kept") == {"value": 1}


def test_clients_that_race_for_a_new_session_get_one_tab(daemon, client):
    def open_it(_):
        with daemon.client(session=client.session) as racer:
            return racer.open()["targetId"]

    with ThreadPoolExecutor() as pool:
        assert len(set(pool.map(open_it, range(4)))) == 1


@pytest.mark.parametrize("browser", BROWSERS)
@pytest.mark.needs_programs
@pytest.mark.slow
def test_a_death_in_mid_call_is_told_and_then_there_is_a_fresh_start(browser, site):
    with fresh_home(browser) as home, ThreadPoolExecutor() as pool:
        home.serve()
        auth = home.cwd / "auth.json"
        auth.write_text('{"cookies": [{"name": "user", "value": "ada", "domain": "127.0.0.1"}]}')
        with home.client() as client, home.client(session=client.session) as waiter, home.client() as watcher:
            for victims, code in ((renderers, "TARGET_GONE"), (lambda pid: [pid], "CHROME_EXITED")):
                client.open(viewport={"width": 321, "height": 200}, isolated=True, auth=auth)
                client.navigate(site.url("solid.html"))
                waiting = pool.submit(waiter.wait, event="Page.loadEventFired", timeout_ms=15_000)
                calling = pool.submit(client.eval, NEVER, timeout_ms=15_000)
                eventually(lambda: titles(watcher) == {client.session: "waiting"})
                for pid in victims(watcher.status()["chrome"]["pid"]):
                    os.kill(pid, signal.SIGKILL)
                assert (calling.exception().code, waiting.exception().code) == (code, code)
                for _ in range(2):
                    with fails("TARGET_GONE", "`navigate` gives it"):
                        client.screenshot()
                client.navigate(site.url("solid.html"))
                assert client.eval("[innerWidth, document.cookie]") == {"value": [321, "user=ada"]}


@pytest.mark.needs_programs
@pytest.mark.slow
def test_a_spare_renderer_that_has_died_does_not_become_the_next_tab(site):
    with fresh_home("full") as home, home.client() as client:
        home.configure(
            executablePath=browser_path("full"), flags=[NO_LOGINS_FLAG]
        )  # so that it keeps a spare
        home.serve()
        client.open(isolated=True)
        for _ in range(3):
            for pid in renderers(client.status()["chrome"]["pid"]):
                os.kill(pid, signal.SIGKILL)
            with fails("TARGET_GONE"):
                client.eval(NEVER)
            assert client.navigate(site.url("solid.html"))["httpStatus"] == 200


def test_a_tab_closed_by_a_raw_command_is_gone(client):
    opened = client.run([{"kind": "open"}])
    client.eval("console.log('last words')")
    client.command("Target.closeTarget", {"targetId": opened["results"][0]["result"]["targetId"]})
    eventually(lambda: client.session not in titles(client))
    with fails("TARGET_GONE"):
        client.eval("1")
    with fails("TARGET_GONE"):
        client.wait(event="Page.loadEventFired")
    earlier = client.wait(event="Runtime.consoleAPICalled", replay_from=opened["cursor"])
    assert earlier["params"]["args"][0]["value"] == "last words"
    client.open()
    assert client.eval("1") == {"value": 1}
