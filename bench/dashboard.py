"""What a viewer of the dashboard costs another client, as a ratio to the same work with nobody watching.

The viewers watch the very tab that the client works in, and its events. An idle one never answers, and a
slow one answers once a second.
"""

import os
import threading
import time
from contextlib import contextmanager
from functools import partial
from urllib.parse import quote

import psutil
import trio
from trio_websocket import open_websocket_url

import capd
from bench import harness

SECONDS = float(os.environ.get("SECONDS_EACH", 1))
PAGE = "data:text/html," + quote("<h1 id=text style='font-size:200px'>0</h1>")
CHANGE = "text.textContent++"
PAUSES = {"an idle viewer": float("inf"), "a slow viewer": 1}


async def watch(url, pause, connected, leave):
    async def one(path):
        address = url.replace("http", "ws", 1).replace("/?", f"{path}?session=default&")
        async with open_websocket_url(address, max_message_size=1 << 24) as socket:
            await socket.get_message()
            connected.release()
            while True:
                await trio.sleep(pause)
                await socket.send_message("next")
                await socket.get_message()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(one, "/live")
        nursery.start_soon(one, "/rows")
        await trio.to_thread.run_sync(leave.wait)
        nursery.cancel_scope.cancel()


@contextmanager
def viewer(url, pause):
    connected, leave = threading.Semaphore(0), threading.Event()
    thread = threading.Thread(target=trio.run, args=(watch, url, pause, connected, leave))
    thread.start()
    try:
        assert connected.acquire(timeout=30) and connected.acquire(timeout=30), "the viewer got nothing"
        yield
    finally:
        leave.set()
        thread.join()


def rate(work, each=1):
    began, count = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - began) < SECONDS:
        work()
        count += each
    return count / elapsed


def measure(client, folder):
    shot = [{"kind": "eval", "expression": CHANGE}, {"kind": "screenshot", "path": folder / "shot.png"}]
    burst = f"{CHANGE}; for (let i = 0; i < 1000; i++) console.log(i); console.clear()"
    return {
        "Screenshots": rate(partial(client.run, shot)),
        "Events": rate(partial(client.eval, burst), 1000),
        "memory": psutil.Process(client.status()["pid"]).memory_info().rss / 2**20,
    }


def main():
    with (
        harness.daemon() as socket,
        capd.Client(socket, session="default") as client,
        harness.table("dashboard") as table,
    ):
        client.open(viewport={"width": 1280, "height": 720})
        client.navigate(PAGE)
        url = client.dashboard()["url"]
        alone = partial(measure, client, socket.parent)
        alone()  # warms up, and fills the spool

        def watched(pause):
            with viewer(url, pause):
                return alone()

        contenders = {"no viewer": alone} | {name: partial(watched, pause) for name, pause in PAUSES.items()}
        results = harness.alternate(contenders, 2 * harness.ROUNDS)
        for name in PAUSES:
            for key, work, unit, target in (
                ("Screenshots", "Screenshots", "a second", {"at_least": 0.9}),
                ("Events", "Events", "a second", {"at_least": 0.9}),
                ("memory", "The daemon's memory", "MiB", {"at_most": 1.1}),
            ):
                ours, theirs = ([each[key] for each in results[who]] for who in (name, "no viewer"))
                table.ratio(f"{work} with {name}", unit, ours, "no viewer", theirs, **target)


if __name__ == "__main__":
    main()
