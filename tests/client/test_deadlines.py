"""A daemon or a Chrome that is frozen."""

import json
import signal
from contextlib import contextmanager

import psutil
import pytest

import capd
from capd.client import deadlines, own_daemon
from capd.daemon import chrome
from tests.support.errors import fails


@contextmanager
def suspended(pid):
    (process := psutil.Process(pid)).suspend()
    try:
        yield
    finally:
        if process.is_running():
            process.resume()


@pytest.mark.parametrize(
    ("operations", "seconds"),
    [
        ([{"kind": "status"}], 10),
        ([{"kind": "open"}, {"kind": "eval", "timeoutMs": 2_000}], 42),
        ([{"kind": "wait", "ms": 32_000, "timeoutMs": 31_000}], 73),
        ([{"kind": "wait", "ms": "{{a.result.value}}"}], 86_440),
        ([{"kind": "eval", "timeoutMs": 86_400_000}] * 10_000, 2_000_000),
        ("nonsense", 10),
    ],
)
def test_a_client_waits_for_the_batchs_timeouts_and_a_margin(operations, seconds):
    assert deadlines.reply_seconds({"operations": operations}) == seconds


async def test_both_clients_give_up_on_a_suspended_daemon_and_carry_on_after_it(home, monkeypatch):
    daemon = home.serve()
    unsendable = {"expression": "0" * (8 << 20), "timeout_ms": 1}
    with home.client() as blocking:
        async with capd.AsyncClient(start=False) as with_trio:
            with monkeypatch.context() as patch, suspended(daemon.pid):
                patch.setattr(deadlines, "MARGIN_SECONDS", 0.1)
                for call in (blocking.status, blocking.follow, lambda: blocking.eval(**unsendable)):
                    with fails("DAEMON_UNAVAILABLE", "did not answer.*`capd stop`"):
                        call()
                follow = with_trio.follow().__anext__
                for call in (with_trio.status, follow, lambda: with_trio.eval(**unsendable)):
                    with fails("DAEMON_UNAVAILABLE", "did not answer.*`capd stop`"):
                        await call()
            assert blocking.status()["pid"] == (await with_trio.status())["pid"] == daemon.pid


def test_a_suspended_daemon_can_be_stopped(home):
    daemon = home.serve()
    daemon.send_signal(signal.SIGSTOP)
    home.capd("stop")
    assert daemon.poll() == 0


def test_a_daemon_that_is_stuck_is_killed(home):
    stuck = (
        "from capd.daemon.socket import server\nserver._admit = lambda line: __import__('time').sleep(600)"
    )
    (home.cwd / "sitecustomize.py").write_text(
        f"{stuck}\nfrom capd.client import deadlines\ndeadlines.MARGIN_SECONDS = 0.2"
    )
    home.env["PYTHONPATH"] = str(home.cwd)
    daemon = home.serve()
    assert "was killed" in home.capd("stop").stderr and daemon.poll() == -signal.SIGKILL
    del home.env["PYTHONPATH"]
    home.serve()  # which clears the dead one's temporary folder


async def test_a_frozen_chrome_is_given_up_and_replaced(home, monkeypatch):
    monkeypatch.setattr(chrome, "_FROZEN_SECONDS", 0.2)
    monkeypatch.setattr("capd.browser.local._EXIT_SECONDS", 0.1)

    async def run(kind, **fields):
        return (await runtime.run([{"kind": kind, **fields}]))["results"][0]["result"]

    async with capd.Runtime() as runtime:
        await run("open")
        frozen = (await run("status"))["chrome"]["pid"]
        with suspended(frozen):
            with fails("TIMEOUT"):
                await run("eval", expression="1", timeoutMs=50)
            await run("wait", event="capd.chromeExited", match={"expected": False}, replayFrom=0)
            await run("open")
        assert (await run("status"))["chrome"]["pid"] != frozen


@pytest.mark.slow
def test_a_bulk_job_replaces_its_frozen_daemon_and_loses_no_page(home, site, monkeypatch):
    monkeypatch.setattr(own_daemon, "_PING_SECONDS", 0.05)
    monkeypatch.setattr(own_daemon, "_FROZEN_SECONDS", 3)
    frozen = []

    def freeze_once(request):
        if not frozen:
            frozen.extend(each for each in home.processes() if "--job-folder" in each.cmdline())
            frozen[0].suspend()
        request.reply("<h1>Shop</h1>")

    site.routes["/freezes"] = freeze_once
    capd.bulk([site.url("freezes"), site.url("solid.html")], home.cwd / "out", tabs=1)
    lines = (home.cwd / "out/manifest.jsonl").read_text().splitlines()
    assert [json.loads(line)["status"] for line in lines] == ["success"] * 2
    assert not frozen[0].is_running()
