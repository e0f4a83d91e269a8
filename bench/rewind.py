"""What it costs to leave rewind on: in time beside Playwright's tracing, on a still page, and over an hour.

python -m bench.rewind [pages] [still] [hour]
"""

import os
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
import psutil
from playwright.sync_api import sync_playwright

from capd import Client
from capd.browser.connection import Message
from capd.capture.rewind.history import History
from tests.support.site import DOCS, serving

from .harness import CHROME, alternate, cpu_seconds, daemon, table

SIZE = {"width": 1280, "height": 720}
PAGES = [f"library/{file.name}" for file in sorted((DOCS / "library").glob("*.html"))[::10][:30]]
SCROLL = """(async () => {
  for (let step = 0; step < 5; step++) { scrollBy(0, 500); await new Promise(requestAnimationFrame); }
})()"""
STILL_SECONDS = 5


def visit_all(site, navigate, evaluate):
    began = time.perf_counter()
    for page in PAGES:
        navigate(site.url(page))
        evaluate(SCROLL)
    return time.perf_counter() - began


def with_capd(socket, site, rewind):
    with Client(socket, session=os.urandom(4).hex()) as client:
        client.open(viewport=SIZE, rewind=rewind)
        seconds = visit_all(site, client.navigate, client.eval)
        if rewind:
            assert client.status()["rewinds"][-1]["bytes"] > len(PAGES) * 50_000, "it kept too little"
        client.session_close()
    return seconds


def with_playwright(browser, site, tracing):
    with browser.new_context(viewport=SIZE) as context:
        if tracing:
            context.tracing.start(screenshots=True, snapshots=True)
        page = context.new_page()
        return visit_all(site, page.goto, page.evaluate)


def pages(results, site):
    with daemon() as socket, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROME)
        seconds = alternate(
            {
                "off": partial(with_capd, socket, site, 0),
                "on": partial(with_capd, socket, site, 30),
                "plain": partial(with_playwright, browser, site, False),
                "tracing": partial(with_playwright, browser, site, True),
            },
            rounds=2,
        )
    work = "30 pages with rewind on"
    results.ratio(work, "s", seconds["on"], "rewind off", seconds["off"], at_most=1.25)
    results.ratio(work, "s", seconds["on"], "Playwright with tracing", seconds["tracing"])
    results.ratio(work, "s", seconds["on"], "Playwright without", seconds["plain"])


def tree_cpu_seconds(process):
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += cpu_seconds(each)
    return total


def still(results, site):
    def percent(rewind):
        client.open(rewind=rewind)
        time.sleep(1)
        before = tree_cpu_seconds(process)
        time.sleep(STILL_SECONDS)
        return (tree_cpu_seconds(process) - before) / STILL_SECONDS * 100

    with daemon() as socket, Client(socket) as client:
        client.navigate(site.url(PAGES[0]))
        process = psutil.Process(client.status()["pid"])
        used = alternate({"on": partial(percent, 30), "off": partial(percent, 0)})
    results.beside(
        "A still page: the daemon and Chrome", "% of a core", used["on"], "rewind off", used["off"]
    )


def hour(results, _):
    """Five steps, five frames of 150 kB and 100 events of 1 kB a second, on a clock that races."""
    params, frame = msgspec.Raw(msgspec.json.encode({"text": "x" * 1000})), os.urandom(150_000)
    with tempfile.TemporaryDirectory() as folder:
        tempfile.tempdir = folder
        history, memory, disk = History("bench", lambda _: None), [], []
        history.activity.seconds = 30
        for tick in range(3600 * 5):
            history.activity.note(tick / 5)
            history.add_frame(tick / 5, frame)
            for _ in range(20):
                history.add_event(Message("Runtime.bindingCalled", params, time=tick / 5))
            if tick % 25 == 0:
                memory.append(psutil.Process().memory_info().rss / 2**20)
                disk.append(sum(file.stat().st_size for file in Path(folder).glob("*/*")) / 2**20)
        history.discard()
        tempfile.tempdir = None
    for what, samples in (("Memory", memory), ("Disk", disk)):
        first, last = [max(samples[:60])], [max(samples[-60:])]
        results.ratio(f"{what} in an hour's last 5 minutes", "MiB", last, "its first 5", first, at_most=1.1)


if __name__ == "__main__":
    with serving(DOCS) as docs:
        for part in sys.argv[1:] or ["pages", "still", "hour"]:
            with table(part) as found:
                globals()[part](found, docs)
