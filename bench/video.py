"""Distinct frames in 6 s of a page that changes at every frame, beside Playwright; and memory over a minute.

python -m bench.video [webm] [mp4] [memory]
"""

import asyncio
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil
from playwright.async_api import async_playwright

from capd import Client
from tests.support.site import CASES, serving
from tests.support.videos import barcodes

from .harness import CHROME, ROUNDS, alternate, daemon, lend_playwright_our_programs, table

SECONDS, FPS = 6, 60
SIZE = {"width": 1280, "height": 720}


def judged(path, finish_seconds):
    return {"frames": len(set(barcodes(path))), "finish": finish_seconds, "mib": path.stat().st_size / 2**20}


def with_capd(url, path):
    with daemon() as socket, Client(socket) as client:
        client.open(viewport=SIZE)
        client.navigate(url)
        time.sleep(0.5)
        with client.video(path, fps=FPS, max_seconds=SECONDS, timeout_ms=120_000):
            time.sleep(SECONDS)
            stopped = time.monotonic()
        finish = time.monotonic() - stopped
    return judged(path, finish)


def with_playwright(url, path):
    async def record():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=CHROME)
            page = await browser.new_page(viewport=SIZE)
            await page.goto(url)
            await asyncio.sleep(0.5)
            await page.screencast.start(path=path, fps=FPS, size=SIZE)
            await asyncio.sleep(SECONDS)
            stopped = time.monotonic()
            await page.screencast.stop()
            finish = time.monotonic() - stopped
            await browser.close()
            return finish

    return judged(path, asyncio.run(record()))


def compare(results, url, path, at_least):
    runs = alternate(
        {"capd": partial(with_capd, url, path), "peer": partial(with_playwright, url, path)}, min(ROUNDS, 2)
    )

    def row(work, unit, key, **target):
        ours, theirs = ([run[key] for run in runs[name]] for name in ("capd", "peer"))
        results.ratio(f"{path.suffix} video: {work}", unit, ours, "Playwright", theirs, **target)

    row(f"distinct frames of {SECONDS * FPS}", "frames", "frames", at_least=at_least)
    row("from the stop to a finished file", "s", "finish")
    row("size", "MiB", "mib")


def peak_mib(url, path, seconds):
    """The daemon's and ffmpeg's resident memory at their highest."""
    peak = 0
    with daemon() as socket, Client(socket) as client:
        client.open(viewport=SIZE)
        client.navigate(url)
        process = psutil.Process(client.status()["pid"])
        with client.video(path, fps=FPS, timeout_ms=300_000):
            watched = [process, *(child for child in process.children() if child.name() == "ffmpeg")]
            for _ in range(seconds * 4):
                time.sleep(0.25)
                peak = max(peak, sum(each.memory_info().rss for each in watched))
    return peak / 2**20


def main(parts):
    lend_playwright_our_programs()
    with serving(CASES) as site, tempfile.TemporaryDirectory() as folder:
        url, webm = site.url("barcode.html"), Path(folder) / "video.webm"
        for part in parts:
            with table(part) as results:
                if part == "memory":
                    long, short = [peak_mib(url, webm, 60)], [peak_mib(url, webm, SECONDS)]
                    work = "daemon and ffmpeg during a video of 60 s"
                    results.ratio(work, "MiB", long, f"one of {SECONDS} s", short, at_most=1.1)
                else:
                    compare(results, url, webm.with_suffix(f".{part}"), {"webm": 1.7, "mp4": 0.95}[part])


if __name__ == "__main__":
    main(sys.argv[1:] or ["webm", "mp4", "memory"])
