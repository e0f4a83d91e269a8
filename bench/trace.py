"""From the stop of a trace of 300,000 marks to a finished file, beside Playwright; and the daemon's memory.

python -m bench.trace [speed] [memory]
"""

import asyncio
import mmap
import re
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import psutil
from playwright.async_api import async_playwright

from capd import Client

from .harness import CHROME, ROUNDS, alternate, daemon, table

MARKS = 300_000
CATEGORIES = ["blink.user_timing", "devtools.timeline"]
MAKE_MARKS = f"for (let i = 0; i < {MARKS}; i++) performance.mark('mark-' + i); performance.clearMarks()"
PATIENCE_MS = 900_000


def check(path, marks):
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        found = sum(1 for _ in re.finditer(rb"mark-\d", data))
    assert found >= marks, f"{path.name} holds {found} of {marks} marks"


def with_capd(path, times=1):
    with daemon() as socket, Client(socket) as client:
        client.open()
        process = psutil.Process(client.status()["pid"])
        sizes, done = [process.memory_info().rss], threading.Event()

        def watch():
            while not done.wait(0.05):
                sizes.append(process.memory_info().rss)

        threading.Thread(target=watch, daemon=True).start()
        with client.trace(path, categories=CATEGORIES, buffer_mib=1024, timeout_ms=PATIENCE_MS):
            for _ in range(times):
                client.eval(MAKE_MARKS, timeout_ms=PATIENCE_MS)
            stopped = time.monotonic()
        seconds = time.monotonic() - stopped
        done.set()
    check(path, MARKS * times)
    return {"seconds": seconds, "growth": (max(sizes) - sizes[0]) / 2**20, "peak": max(sizes) / 2**20}


def with_playwright(path):
    async def record():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=CHROME)
            page = await browser.new_page()
            await browser.start_tracing(page=page, path=path, categories=["-*", *CATEGORIES])
            await page.evaluate(MAKE_MARKS)
            stopped = time.monotonic()
            await browser.stop_tracing()
            seconds = time.monotonic() - stopped
            await browser.close()
            return seconds

    seconds = asyncio.run(record())
    check(path, MARKS)
    return seconds


def speed(results, folder):
    runs = alternate(
        {
            "json": partial(with_capd, folder / "trace.json"),
            "peer": partial(with_playwright, folder / "peer.json"),
            "perfetto": partial(with_capd, folder / "trace.pftrace"),
        },
        min(ROUNDS, 2),
    )
    for name, at_most in (("json", 1), ("perfetto", 0.3)):
        seconds = [run["seconds"] for run in runs[name]]
        work = f"trace of {MARKS:,} marks as {name}, from the stop to a finished file"
        results.ratio(work, "s", seconds, "Playwright's JSON", runs["peer"], at_most=at_most)
    results.figure(
        "the daemon's growth meanwhile", "MiB", [run["growth"] for run in runs["json"]], at_most=32
    )


def memory(results, folder):
    large, usual = ([with_capd(folder / "trace.pftrace", times)["peak"]] for times in (10, 1))
    work = f"the daemon during a Perfetto trace of {10 * MARKS:,} marks"
    results.ratio(work, "MiB", large, f"one of {MARKS:,}", usual, at_most=1.1)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "memory"]:
        with table(part) as results, tempfile.TemporaryDirectory() as folder:
            {"speed": speed, "memory": memory}[part](results, Path(folder))
