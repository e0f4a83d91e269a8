"""The blocking and the Trio client."""

import os
import signal
import subprocess
import sys
from contextlib import aclosing

import trio

import capd
from capd.wire.operations import KINDS
from tests.support.errors import fails
from tests.support.pictures import GREEN, colours, picture


def test_every_managed_operation_has_a_method():
    methods = {kind.replace(".", "_") for kind in KINDS}
    assert methods - set(dir(capd.Client)) == set()


def test_a_client_starts_the_daemon_and_makes_its_paths_absolute(home, site, monkeypatch):
    monkeypatch.chdir(home.cwd)
    with capd.Client() as client:
        client.navigate(site.url("solid.html?00ff00"))
        assert client.screenshot("here.png")["path"] == str(home.cwd / "here.png")
    assert colours(picture(home.cwd / "here.png")) == {GREEN}


def test_a_client_may_be_told_not_to_start_one(home):
    with fails("DAEMON_UNAVAILABLE", "no daemon"):
        capd.Client(start=False).status()


def test_a_batch_is_never_sent_twice_but_the_client_carries_on(home):
    daemon = home.serve()
    with capd.Client() as client:
        client.status()
        os.kill(daemon.pid, signal.SIGSTOP)
        with (
            subprocess.Popen(["sh", "-c", f"sleep 0.3; kill -9 {daemon.pid}"]),
            fails("DAEMON_UNAVAILABLE", "in part"),
        ):
            client.status()
        daemon.wait()
        assert client.status()["pid"] != daemon.pid


def test_large_results_come_inline(client):
    assert client.eval("'x'.repeat(3e6)") == {"value": "x" * 3_000_000}


def test_what_is_not_json_is_refused_before_it_is_sent(client):
    with fails("BAD_REQUEST", "JSON"):
        client.command("Browser.getVersion", {"a": object()})


def test_the_blocking_client_imports_no_event_loop():
    check = "import sys, capd; capd.Client; sys.exit(bool({'trio', 'anyio', 'asyncio'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


async def test_tasks_share_a_trio_client_and_survive_a_cancelled_call(daemon, client):
    answers = {}

    async def square(n):
        answers[n] = (await shared.eval(f"{n} ** 2"))["value"]

    async with capd.AsyncClient(daemon.socket, session=client.session) as shared:
        with trio.move_on_after(0.1):
            await shared.wait(ms=20_000)
        async with trio.open_nursery() as nursery:
            for n in range(5):
                nursery.start_soon(square, n)
        with fails("JS_ERROR"):
            await shared.eval("boom")
    assert answers == {n: n * n for n in range(5)}


async def test_a_trio_client_records_and_follows(daemon, client, tmp_path):
    async with capd.AsyncClient(daemon.socket, session=client.session) as recorder:
        cursor = (await recorder.run([]))["cursor"]
        async with recorder.trace(tmp_path / "t.json") as trace:
            await recorder.eval("console.log('hi'); performance.mark('from trio')")
        async with aclosing(
            recorder.follow(cursor, events=["Runtime.console*"], session=client.session)
        ) as events:
            assert (await anext(events))["params"]["args"][0]["value"] == "hi"
    assert trace["bytes"] == (tmp_path / "t.json").stat().st_size
    assert "from trio" in (tmp_path / "t.json").read_text()


async def test_a_daemon_that_is_older_than_its_client_is_named_with_the_way_out(daemon, monkeypatch):
    with daemon.client() as client:
        with fails("BAD_REQUEST", "`sparkle`$"):
            client.wait(ms=0, sparkle=True)
        monkeypatch.setattr("capd.client.versions.__version__", "10.0.0")
        way_out = f"`sparkle`; the running daemon is capd {capd.__version__}, older.*`capd stop`"
        with fails("BAD_REQUEST", way_out):
            client.wait(ms=0, sparkle=True)
    async with capd.AsyncClient(daemon.socket) as client:
        with fails("BAD_REQUEST", way_out):
            await client.wait(ms=0, sparkle=True)


def test_one_string_stands_for_a_list_of_one(client, tmp_path):
    client.open(viewport="100x100", hide=".ad", block="/ads")
    client.navigate("data:text/html,<div class=ad>Ad</div><p style='position:fixed;inset:0;margin:0'>")
    assert colours(picture(client.screenshot(tmp_path / "a.png", mask="p")["path"])) == {(255, 0, 255)}
    assert client.eval("document.body.innerText.trim()")["value"] == ""
