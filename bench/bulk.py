"""`capd bulk` with its defaults, against tuned peers. Each tool's start is included.

Arguments choose among `distant`, `docs`, `full`, `apps` and `guarded`. A peer first runs once with each of
several settings, and keeps its best. PUPPETEER_TABS, PLAYWRIGHT_TABS and PLAYWRIGHT_WAITS name others to try,
and a single one spares those runs. ROUNDS and PAGES set the length. Nothing else may run on the machine.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from .apps.pages import PAGES, UNCHANGING
from .apps.pictures import differs
from .apps.servers import LOOPBACK_ONLY, serving
from .bulk_site import DOCS, capd_bulk, distant_pages, documentation, nginx, workspace
from .harness import CHROME, RESULTS, alternate, npm_peer, table

ROUNDS = int(os.environ.get("ROUNDS", 5))
HERE = Path(__file__).parent
REFERENCES = RESULTS / "bulk-references"

_WITH_LOGINS = ("django", "wagtail")
_REFERENCE_TABS, _REFERENCE_SECONDS = "14", 15


class Run(NamedTuple):
    rate: float
    cpu_ms: float
    kib: float
    right: int  # all, if there is nothing to judge them by
    right_rate: float


def playwright(tabs, urls, out, *more):
    return [sys.executable, "-P", HERE / "bulk_playwright.py", CHROME, tabs, urls, out, *more]


def puppeteer(tabs, urls, out, *more):
    return ["node", HERE / "bulk_puppeteer.cjs", CHROME, tabs, urls, out, *more]


def given(command, *more):
    """Return a command with more arguments at its end."""
    return lambda *arguments: command(*arguments, *more)


def length(usual):
    return int(os.environ.get("PAGES", usual))


def busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


def measure(pages, command, count_right=len):
    env = {**os.environ, "NODE_PATH": str(npm_peer("puppeteer-core@24") / "node_modules")}
    with workspace(pages) as (urls, out):
        began, busy = time.perf_counter(), busy_seconds()
        subprocess.run(command(urls, out), env=env, check=True, capture_output=True)
        seconds, busy = time.perf_counter() - began, busy_seconds() - busy
        pictures = sorted(out.rglob("*.png"))
        assert len(pictures) == len(pages)
        kib = sum(picture.stat().st_size for picture in pictures) / len(pages) / 1024
        right = count_right(pictures)
    return Run(len(pages) / seconds, 1000 * busy / len(pages), kib, right, right / seconds)


def tuned(pages, peer, choices, *more):
    """Return a peer's name and its command, with its best number of tabs."""
    tabs, *others = os.environ.get(f"{peer.__name__.upper()}_TABS", choices).split(",")
    if others:
        rates = {each: measure(pages, partial(given(peer, *more), each)).rate for each in (tabs, *others)}
        print(f"{peer.__name__}'s pages a second, by tabs: {rates}")
        tabs = max(rates, key=rates.get)
    return f"{peer.__name__.title()}, {tabs} tabs", partial(given(peer, *more), tabs)


def race(pages, other, ours=capd_bulk, judges=(len, len)):
    """Return capd's samples and the other's, each as one Run of lists."""
    contenders = {
        each: partial(measure, pages, each, judge) for each, judge in zip((ours, other), judges, strict=True)
    }
    return [Run(*zip(*runs, strict=True)) for runs in alternate(contenders, ROUNDS).values()]


def against_puppeteer(results, work, pages, peer, at_least, ours=capd_bulk):
    name, command = peer
    ours, theirs = race(pages, command, ours)
    results.ratio(work, "pages/s", ours.rate, name, theirs.rate, at_least=at_least)
    results.ratio("The whole machine's CPU for them", "ms a page", ours.cpu_ms, name, theirs.cpu_ms)
    results.ratio("Their size", "KiB a page", ours.kib, name, theirs.kib)


def distant(results):
    with distant_pages(length(300)) as pages:
        peer = tuned(pages, puppeteer, "24,32,48")
        against_puppeteer(results, "Light pages that answer slowly", pages, peer, 0.85)


def docs(results):
    with nginx(DOCS) as address:
        pages = documentation(address, length(120))
        peer = tuned(pages, puppeteer, "3,4,6")
        against_puppeteer(results, "Documentation on loopback", pages, peer, 0.95)


def full(results):
    with nginx(DOCS) as address:
        pages = documentation(address, length(30))
        peer = tuned(pages, puppeteer, "2,3,4", "full")
        ours = given(capd_bulk, "--full-page")
        against_puppeteer(results, "Documentation as full pages", pages, peer, 0.8, ours)


def apps(results):
    with ExitStack() as stack:
        # JupyterLab's tabs share one workspace, so it has one page.
        paths = {name: PAGES[name] for name in PAGES if name not in _WITH_LOGINS}
        paths["jupyterlab"] = [UNCHANGING["jupyterlab"]]
        origins = {name: stack.enter_context(serving(name)) for name in paths}
        pages = [origins[name] + path for name in paths for path in paths[name]]
        home = stack.enter_context(tempfile.TemporaryDirectory())
        Path(home, "config.toml").write_text(f"flags = {json.dumps([LOOPBACK_ONLY])}")
        Path(home, "steps.json").write_text(json.dumps([{"kind": "wait", "ms": _REFERENCE_SECONDS * 1000}]))

        def capd(*job):
            return ["env", f"CAPD_HOME={home}", *capd_bulk(*job)]

        patiently = ("--tabs", _REFERENCE_TABS, "--timeout", "120", "--steps", Path(home, "steps.json"))
        judge_theirs = judge(pages, "playwright", partial(waiting(_REFERENCE_SECONDS), _REFERENCE_TABS))
        judge_ours = judge(pages, "capd", given(capd, *patiently))
        name, peer = with_shortest_wait(pages, judge_theirs)
        ours, theirs = race(pages, peer, capd, (judge_ours, judge_theirs))
    results.ratio(
        "Real applications", "right pictures/s", ours.right_rate, name, theirs.right_rate, at_least=2
    )
    results.beside("Their right pictures", f"of {len(pages)}", ours.right, name, theirs.right)


def waiting(seconds):
    return given(playwright, f"--wait={seconds}", f"--flag={LOOPBACK_ONLY}")


def judge(pages, tool, after_a_long_wait):
    """Take a tool's references, which also warms the servers. Returns a counter of its right pictures."""
    shutil.rmtree(folder := REFERENCES / tool, ignore_errors=True)
    with workspace(pages) as (urls, _):
        subprocess.run(after_a_long_wait(urls, folder), check=True)
    references = sorted(folder.rglob("*.png"))

    def count_right(pictures):
        wrong = [url for url, *pair in zip(pages, pictures, references, strict=True) if differs(*pair)]
        print(f"wrong from {tool}:", *wrong)
        return len(pages) - len(wrong)

    return count_right


def with_shortest_wait(pages, count_right):
    """Return Playwright's name and its command, with the shortest wait that gets its most right pictures."""
    tabs = os.environ.get("PLAYWRIGHT_TABS", "4")
    wait, *others = sorted(map(float, os.environ.get("PLAYWRIGHT_WAITS", "0.5,1,2,3,4").split(",")))
    if others:
        right = {
            each: measure(pages, partial(waiting(each), tabs), count_right).right for each in (wait, *others)
        }
        print(f"playwright's right pictures, by wait: {right}")
        wait = max(right, key=right.get)
    return f"Playwright, {tabs} tabs, {wait:g} s", partial(waiting(wait), tabs)


def guarded(results):
    with nginx(DOCS) as address:
        flags = ("--public-only", "--allow-host", address.removeprefix("http://"))
        ours, plain = race(documentation(address, length(40)), capd_bulk, given(capd_bulk, *flags))
    results.ratio("With `--public-only`", "pages/s", ours.rate, "without it", plain.rate, at_least=0.9)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (distant, docs, full, apps, guarded)}
    for name in sys.argv[1:] or parts:
        with table(f"bulk_{name}") as results:
            parts[name](results)
