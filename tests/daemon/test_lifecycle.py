"""How a daemon starts and ends."""

import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from capd import Client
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
    with home.client() as client, Wire(home) as waiting:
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


def test_an_idle_daemon_exits_but_not_while_it_is_needed(home):
    idle = 0.6
    daemon = home.serve("--idle-exit", idle)

    def stays():
        time.sleep(1.5 * idle)
        return daemon.poll() is None

    with Wire(home) as wire:
        assert stays()
        wire.run({"kind": "status"}, client="ann", inlineBytes=0)
    assert stays()
    with Wire(home) as wire:
        wire.run({"kind": "har.start", "path": str(home.cwd / "a.har")}, client="ann")
    assert stays()
    with Wire(home) as wire:
        wire.run({"kind": "har.stop"})
    assert daemon.wait(30) == 0


def test_a_daemon_that_cannot_start_says_why(home):
    home.socket.write_text("precious")
    with Client() as client, fails("DAEMON_UNAVAILABLE", "no socket is in the way"):
        client.status()
    assert home.socket.read_text() == "precious"
