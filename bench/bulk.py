"""Pages a second, and the whole machine's CPU a page, on Python's documentation as 1280x720 PNG.

Each tool's start is included, and capd runs with its defaults. Each peer first runs with several numbers of
tabs, and keeps its best; PLAYWRIGHT_TABS, PUPPETEER_TABS and SLOW_TABS name other numbers to try. Arguments
choose among `fast`, `slow` and `guarded`. PAGES sets the length. Nothing else may run on the machine.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from .bulk_site import DOCS, capd_bulk, documentation, nginx, slow_nginx, workspace
from .harness import CHROME, ROUNDS, alternate, npm_peer, table

PAGES = int(os.environ.get("PAGES", 120))
FEWER_PAGES = PAGES // 3
HERE = Path(__file__).parent


class Run(NamedTuple):
    rate: float
    cpu_ms: float
    kib: float


def playwright(tabs, urls, out):
    return [sys.executable, "-P", HERE / "bulk_playwright.py", CHROME, tabs, urls, out]


def puppeteer(tabs, urls, out):
    return ["node", HERE / "bulk_puppeteer.cjs", CHROME, tabs, urls, out]


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def measure(pages, command):
    env = {**os.environ, "NODE_PATH": str(npm_peer("puppeteer-core@24") / "node_modules")}
    with workspace(pages) as (urls, out):
        began, busy = time.perf_counter(), busy_seconds()
        subprocess.run(command(urls, out), env=env, check=True, capture_output=True)
        seconds, busy = time.perf_counter() - began, busy_seconds() - busy
        sizes = [picture.stat().st_size for picture in out.rglob("*.png")]
    assert len(sizes) == len(pages)
    return Run(len(pages) / seconds, 1000 * busy / len(pages), sum(sizes) / len(pages) / 1024)


def tuned(pages, peer, variable, choices):
    """Return a peer's name and its command, with its best number of tabs."""
    tabs, *others = os.environ.get(variable, choices).split(",")
    if others:
        tabs = max([tabs, *others], key=lambda tabs: measure(pages, partial(peer, tabs)).rate)
    return f"{peer.__name__.title()}, {tabs} tabs", partial(peer, tabs)


def race(pages, *others, ours=capd_bulk):
    """Return capd's samples and then each other's, as one Run of lists for each."""
    commands = {"capd": ours, **dict(others)}
    runs = alternate({name: partial(measure, pages, each) for name, each in commands.items()}, max(5, ROUNDS))
    return [Run(*zip(*runs[name], strict=True)) for name in commands]


def fast(results):
    with nginx(DOCS) as address:
        pages = documentation(address, PAGES)
        peers = [
            tuned(pages, each, f"{each.__name__.upper()}_TABS", "2,3,4") for each in (playwright, puppeteer)
        ]
        ours, *theirs = race(pages, *peers)
    for (name, _), peer, rate, cpu in zip(peers, theirs, (1.5, 1.1), (None, 0.9), strict=True):
        results.ratio("Bulk screenshots", "pages/s", ours.rate, name, peer.rate, at_least=rate)
        results.ratio("The whole machine's CPU", "ms a page", ours.cpu_ms, name, peer.cpu_ms, at_most=cpu)
        results.ratio("Bulk screenshots' size", "KiB a page", ours.kib, name, peer.kib)


def slow(results):
    with slow_nginx(DOCS, 0.2) as address:
        pages = documentation(address, FEWER_PAGES)
        peer = tuned(pages, puppeteer, "SLOW_TABS", "3,4,6")
        ours, theirs = race(pages, peer)
    results.ratio("Pages that answer after 200 ms", "pages/s", ours.rate, peer[0], theirs.rate)


def guarded(results):
    with nginx(DOCS) as address:
        flags = ("--public-only", "--allow-host", address.removeprefix("http://"))
        pages = documentation(address, FEWER_PAGES)
        ours, plain = race(pages, ("plain", capd_bulk), ours=lambda urls, out: capd_bulk(urls, out, *flags))
    results.ratio("With `--public-only`", "pages/s", ours.rate, "without it", plain.rate, at_least=0.9)


if __name__ == "__main__":
    for part in (fast, slow, guarded):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with table(f"bulk_{part.__name__}") as results:
                part(results)
