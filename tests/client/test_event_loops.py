"""`AsyncClient` under asyncio and under Trio, with each way in which they cancel."""

import asyncio
import io
import json
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

import anyio
import pytest
import uvicorn
from fastapi import FastAPI, Response

import capd
from capd.client import asynchronous
from tests.support.errors import fails
from tests.support.pictures import BLUE, GREEN, colours, picture
from tests.support.site import ENDLESS_PROMISE

SMALL = {"width": 320, "height": 240}


async def by_scope(work, ready):
    async with anyio.create_task_group() as group:
        group.start_soon(work)
        await ready()
        group.cancel_scope.cancel()


async def by_task_cancel(work, ready):
    task = asyncio.create_task(work())
    await ready()
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
    assert task.cancelled()


async def by_wait_for(work, ready):
    task = asyncio.create_task(work())
    await ready()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(task, 0.01)


each_loop = pytest.mark.parametrize("loop", ["asyncio", "trio"])
each_way_to_cancel = pytest.mark.parametrize(
    ("loop", "cancel"),
    [("trio", by_scope), ("asyncio", by_scope), ("asyncio", by_task_cancel), ("asyncio", by_wait_for)],
)


@each_way_to_cancel
def test_a_cancelled_call_ends_its_batch_its_recording_and_its_rewind(loop, cancel, daemon, tmp_path):
    client = capd.AsyncClient(daemon.socket)  # before any loop runs, as at the top of a module
    results = {}

    async def work():
        async with (
            client.rewind(tmp_path) as results["rewind"],
            client.har(tmp_path / "a.har") as results["har"],
        ):
            await client.eval(f"console.log('stuck'), {ENDLESS_PROMISE}")

    async def main():
        async with client, capd.AsyncClient(daemon.socket) as watcher:
            await client.open(viewport=SMALL)
            cursor = (await client.run([{"kind": "eval", "expression": "window.kept = 7"}]))["cursor"]

            async def first(method):
                async with aclosing(
                    watcher.follow(cursor, events=[method], session=client.session)
                ) as events:
                    return await anext(events)

            await cancel(work, lambda: first("Runtime.consoleAPICalled"))
            assert (await first("capd.batchCancelled"))["params"]["kind"] == "eval"
            assert await client.eval("kept") == {"value": 7}

    anyio.run(main, backend=loop)
    assert results["har"]["entries"] == len(json.loads((tmp_path / "a.har").read_text())["log"]["entries"])
    assert "CANCELLED" in Path(results["rewind"]["path"]).read_text()


@each_way_to_cancel
def test_a_call_that_is_cancelled_while_it_connects_leaves_no_socket(loop, cancel, monkeypatch):
    connecting, may_connect = threading.Event(), threading.Event()
    near, far = socket.socketpair()

    def connect(*_, **__):
        connecting.set()
        may_connect.wait()
        return near

    async def main():
        async with capd.AsyncClient() as client:
            await cancel(client.tabs, lambda: anyio.to_thread.run_sync(connecting.wait))
        may_connect.set()

    monkeypatch.setattr(asynchronous, "connect", connect)
    anyio.run(main, backend=loop)
    with far:
        far.settimeout(20)
        assert far.recv(1) == b""


@each_loop
def test_tasks_take_turns_and_closing_ends_a_call_under_way(loop, daemon):
    answers = {}

    async def square(client, n):
        answers[n] = (await client.eval(f"{n} ** 2"))["value"]

    async def stuck(client):
        with fails("DAEMON_UNAVAILABLE"):
            await client.wait(ms=20_000)

    async def main():
        async with anyio.create_task_group() as outer, capd.AsyncClient(daemon.socket) as client:
            async with anyio.create_task_group() as group:
                for n in range(5):
                    group.start_soon(square, client, n)
            outer.start_soon(stuck, client)
            await anyio.wait_all_tasks_blocked()

    anyio.run(main, backend=loop)
    assert answers == {n: n * n for n in range(5)}


def test_under_asyncio_it_starts_a_daemon_and_follows_it_to_the_next(home):
    async def main():
        async with capd.AsyncClient() as client, aclosing(client.follow(0, events=["capd.op*"])) as events:
            for _ in range(2):
                await client.wait(ms=0)
                yield (await asyncio.wait_for(anext(events), 60))["seq"], (await client.status())["pid"]
                await client.shutdown()

    async def collected():
        return [each async for each in main()]

    (first_seq, first_pid), (next_seq, next_pid) = asyncio.run(collected())
    assert first_seq < next_seq and first_pid != next_pid


def test_a_program_on_asyncio_imports_no_trio(daemon):
    check = (
        "import asyncio, sys, capd; asyncio.run(capd.AsyncClient().status()); sys.exit('trio' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], env=daemon.env).returncode == 0


def test_a_fastapi_route_takes_pictures_side_by_side(daemon, site, tmp_path):
    app, both_have_loaded = FastAPI(), asyncio.Barrier(2)

    @app.get("/picture")
    async def take_picture(url: str):
        async with capd.AsyncClient(daemon.socket) as client:
            await client.open(viewport=SMALL)
            await client.navigate(url)
            await both_have_loaded.wait()
            shot = await client.screenshot(tmp_path / f"{client.session}.png")
        return Response(Path(shot["path"]).read_bytes(), media_type="image/png")

    def colours_of(code):
        query = urlencode({"url": site.url(f"solid.html?{code}")})
        with urlopen(f"http://127.0.0.1:{listener.getsockname()[1]}/picture?{query}", timeout=60) as reply:
            return colours(picture(io.BytesIO(reply.read())))

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        threads.submit(server.run, [listener])
        try:
            assert list(threads.map(colours_of, ["00ff00", "0000ff"])) == [{GREEN}, {BLUE}]
        finally:
            server.should_exit = True
