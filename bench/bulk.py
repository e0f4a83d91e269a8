"""Pages a second on 120 pages of Python's documentation: 1280x720 PNG, each tool's start included.

Each peer first runs with 2, 3 and 4 tabs, and keeps its best. PLAYWRIGHT_TABS and PUPPETEER_TABS name
other numbers to try. capd runs with its defaults.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from .bulk_site import DOCS, capd_bulk, documentation, nginx, workspace
from .harness import CHROME, alternate, npm_peer, table

PAGES = 120
HERE = Path(__file__).parent


def playwright(tabs, urls, out):
    return [sys.executable, "-P", HERE / "bulk_playwright.py", CHROME, tabs, urls, out]


def puppeteer(tabs, urls, out):
    return ["node", HERE / "bulk_puppeteer.cjs", CHROME, tabs, urls, out]


def ceiling(tabs, urls, out):
    return [sys.executable, "-P", HERE / "bulk_ceiling.py", tabs, urls]


def measure(pages, command, pictures=PAGES):
    """Pages a second, and KiB a page."""
    env = {**os.environ, "NODE_PATH": str(npm_peer("puppeteer-core@24") / "node_modules")}
    with workspace(pages) as (urls, out):
        began = time.perf_counter()
        subprocess.run(command(urls, out), env=env, check=True, capture_output=True)
        seconds = time.perf_counter() - began
        sizes = [picture.stat().st_size for picture in out.rglob("*.png")]
    assert len(sizes) == pictures
    return PAGES / seconds, sum(sizes) / PAGES / 1024


def best_tabs(pages, peer):
    choices = os.environ.get(f"{peer.__name__.upper()}_TABS", "2,3,4").split(",")
    if len(choices) == 1:
        return choices[0]
    return max(choices, key=lambda tabs: measure(pages, partial(peer, tabs)))


def main():
    with nginx(DOCS) as address, table("bulk") as results:
        pages = documentation(address, PAGES)
        tabs = {peer: best_tabs(pages, peer) for peer in (playwright, puppeteer)}
        runs = alternate(
            {
                "capd": partial(measure, pages, capd_bulk),
                **{peer: partial(measure, pages, partial(peer, tabs[peer])) for peer in tabs},
                ceiling: partial(measure, pages, partial(ceiling, tabs[puppeteer]), pictures=0),
            }
        )
        speed, size = ({name: [run[n] for run in runs[name]] for name in runs} for n in (0, 1))
        for peer, target in ((playwright, 1.5), (puppeteer, 1)):
            name = f"{peer.__name__.title()}, {tabs[peer]} tabs"
            results.ratio("Bulk screenshots", "pages/s", speed["capd"], name, speed[peer], at_least=target)
            results.ratio("Bulk screenshots' size", "KiB a page", size["capd"], name, size[peer])
        results.ratio("Bulk screenshots", "pages/s", speed["capd"], "loading alone", speed[ceiling])


if __name__ == "__main__":
    main()
