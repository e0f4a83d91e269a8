"""`follow()` and `capd events`, above all when the daemon or the reader goes away."""

import json
import subprocess
import time
from contextlib import aclosing, closing

import trio

from capd import AsyncClient
from capd.client import start
from capd.settings.places import find_places
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.spool import Tally
from tests.support.wire import bind_emit

EMITTED = "Runtime.bindingCalled"


def emit(home, text):
    with home.client() as client:
        bind_emit(client)
        client.eval(f"emit('{text}')")


def payloads(output):
    return [json.loads(line)["params"]["payload"] for line in output.splitlines()]


def test_follow_starts_at_the_call(client):
    bind_emit(client)
    with closing(client.follow(events=[EMITTED], session=client.session)) as follower:
        client.eval("emit('first')")
        assert next(follower)["params"]["payload"] == "first"


async def test_the_trio_client_follows_across_a_stop_and_a_kill(home):
    def restarts():
        emit(home, "one")
        daemon.terminate()
        daemon.wait()
        second = home.serve()
        emit(home, "two")
        second.kill()
        second.wait()
        home.serve()
        emit(home, "three")

    daemon, tally, heard = home.serve(), Tally(), []
    async with trio.open_nursery() as nursery, aclosing(AsyncClient(start=False).follow(0)) as follower:
        nursery.start_soon(trio.to_thread.run_sync, restarts)
        while len(heard) < 3:
            if tally.add(item := await anext(follower)).get("method") == EMITTED:
                heard.append(item["params"]["payload"])
    assert heard == ["one", "two", "three"]


def test_a_follower_replaces_a_dead_daemon_but_not_a_stopped_one(home, monkeypatch):
    monkeypatch.setattr(start, "_SUPERVISOR_SECONDS", 0)
    daemon = home.serve()
    emit(home, "before")
    daemon.kill()
    daemon.wait()
    lost = {"start": True, "lost_at": time.monotonic()}
    start.try_reconnect(places := find_places(), **lost).close()
    home.capd("stop")
    assert start.try_reconnect(places, **lost) is None
    with fails("DAEMON_UNAVAILABLE", "none came"):
        start.try_reconnect(places, start=True, lost_at=time.monotonic() - 61)


def test_a_cursor_file_gives_each_event_once(home):
    home.serve()
    arguments = ("events", "--match", EMITTED, "--cursor-file", "seen")
    emit(home, "one")
    assert payloads(home.capd(*arguments).stdout) == ["one"]
    emit(home, "two")
    follower = home.spawn(*arguments, "--follow", stdout=subprocess.PIPE)
    event = json.loads(follower.stdout.readline())
    assert event["params"]["payload"] == "two"
    saved = home.cwd / "seen"
    eventually(lambda: int(saved.read_text().partition(":")[2]) >= event["seq"])
    follower.kill()
    follower.wait()
    emit(home, "three")
    saved.write_text(f"\ufeff{saved.read_text().strip()}\r\n")
    assert payloads(home.capd(*arguments, "--from", "0").stdout) == ["three"]

    saved.write_text("0badc0de:1")
    assert "remove the file" in home.capd(*arguments, expect=2).stderr
    assert saved.read_text() == "0badc0de:1"


def test_events_as_a_har_file(daemon, client, site):
    url = client.navigate(site.page("hello"))["url"]
    path = daemon.capd("events", "--session", client.session, "--har", "seen.har").stdout.strip()
    assert path == str(daemon.cwd / "seen.har")
    assert json.loads((daemon.cwd / "seen.har").read_text())["log"]["entries"][0]["request"]["url"] == url
