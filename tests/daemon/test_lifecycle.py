"""How a daemon starts and ends."""

import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import trio
import trio.testing

from capd import Client, serve
from capd.settings.places import find_places
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.wire import Wire


def pid_through_a_new_client(_=None):
    with Client() as client:
        return client.status()["pid"]


def test_racing_clients_end_up_on_one_daemon(home):
    with ThreadPoolExecutor(12) as pool:
        pids = set(pool.map(pid_through_a_new_client, range(12)))
    assert pids == {process.pid for process in home.processes()} and len(pids) == 1


def test_of_racing_daemons_one_wins_and_the_others_say_busy(home):
    daemons = [home.spawn("serve", stderr=subprocess.PIPE, text=True) for _ in range(3)]
    eventually(lambda: [daemon.poll() for daemon in daemons].count(1) == 2 and home.is_listening())
    (winner,) = [daemon for daemon in daemons if daemon.poll() is None]
    assert all("BUSY" in daemon.stderr.read() for daemon in daemons if daemon is not winner)
    assert pid_through_a_new_client() == winner.pid


def test_a_batch_straight_after_a_shutdown_reaches_a_new_daemon(home):
    with Client() as client:
        first = client.status()["pid"]
        cursor = client.run([{"kind": "open"}])["cursor"]
        client.shutdown()
        assert client.status()["pid"] != first
        assert client.replay(cursor)["events"][-1]["method"] == "capd.chromeExited"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_answers_what_is_under_way_and_stops_cleanly(home, how):
    daemon = home.serve()
    with home.client(session="default") as client, Wire(home) as waiting:
        client.open()
        follower = client.follow(events=["capd.chromeExited"])
        waiting.send({"operations": [{"kind": "eval", "expression": "new Promise(() => window.began = 1)"}]})
        client.wait(expression="window.began")
        daemon.send_signal(how)
        assert daemon.wait(30) == 0
        assert waiting.receive()["code"] == "CHROME_EXITED"
        assert next(follower)["params"] == {"expected": True}
        follower.close()
    assert not home.socket.exists()


def test_sigterm_finishes_a_recording(home, site):
    daemon, path = home.serve(), home.cwd / "cut.webm"
    with home.client() as client:
        client.navigate(site.url("solid.html"))
        client.video_start(path)
        client.wait(ms=500)
    daemon.terminate()
    assert daemon.wait(40) == 0
    probe = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", path]
    assert float(subprocess.check_output(probe)) >= 0.45


def test_sigterm_does_not_wait_for_a_frozen_chrome(home):
    daemon = home.serve()
    with home.client() as client:
        client.open()
        pid = client.status()["chrome"]["pid"]
    next(process for process in home.processes() if process.pid == pid).suspend()
    daemon.terminate()
    assert daemon.wait(30) == 0


async def test_an_idle_daemon_exits_but_not_while_it_is_needed(home, mock_clock, nursery):
    idle, ended = 100, trio.Event()
    mock_clock.rate = 1

    async def run_daemon():
        await serve._serve(find_places(), {}, idle, None, None)
        ended.set()

    async def stays():
        for _ in range(4):
            mock_clock.jump(idle / 2)
            await trio.testing.wait_all_tasks_blocked(0.01)
        return not ended.is_set() and home.is_listening()

    async def ask(wire, operation, **fields):
        reply = await trio.to_thread.run_sync(partial(wire.run, operation, client="ann", **fields))
        assert reply["status"] == "success"

    nursery.start_soon(run_daemon)
    await trio.to_thread.run_sync(eventually, home.is_listening)
    with Wire(home) as wire:
        await ask(wire, {"kind": "status"})
        assert await stays()
        await ask(wire, {"kind": "status"}, inlineBytes=0)
    assert await stays()
    with Wire(home) as wire:
        await ask(wire, {"kind": "har.start", "path": str(home.cwd / "a.har")})
    assert await stays()
    with Wire(home) as wire:
        await ask(wire, {"kind": "har.stop"})
    await trio.testing.wait_all_tasks_blocked(0.01)
    mock_clock.jump(2 * idle)
    await ended.wait()


def test_the_idle_exit_is_a_success(home):
    assert home.spawn("serve", "--idle-exit", 0.01, stderr=subprocess.DEVNULL).wait(60) == 0


def test_a_daemon_that_cannot_start_says_why(home):
    home.socket.write_text("precious")
    with Client() as client, fails("DAEMON_UNAVAILABLE", "no socket is in the way"):
        client.status()
    assert home.socket.read_text() == "precious"
