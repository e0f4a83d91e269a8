"""Does capd make Chrome hold on to anything? Thousands of navigations in one tab, beside a bare tab's.

The bare tab is driven by raw commands in a Chrome of its own, so what it gains is Chrome's doing. Memory is
read after a garbage collection. `make soak` runs this too.
"""

from collections import Counter
from contextlib import suppress

import click
import psutil

from tests.support.home import fresh_home
from tests.support.processes import command_line
from tests.support.site import CASES, serving

PAGE = """<title>Shop</title><link rel=stylesheet href=/style.css><h1>Shop</h1><img src=/green.svg?seconds=0>
<button onclick="this.textContent = 'Bought'">Buy</button>
<script>console.log({big: Array(1000).fill('x')}); fetch('/status?code=200&body=ok')</script>"""
READINGS = 6
# Beyond the bare tab's, from the first reading to the last.
ALLOWED_GROWTH = {"MiB": 40, "documents": 5, "nodes": 200, "listeners": 50}


class Managed:
    """What a script does with a session."""

    def __init__(self, client):
        self.client, self.session_id = client, client.open()["sessionId"]

    def visit(self, url, number):
        steps = [{"kind": "navigate", "url": url}, {"kind": "eval", "expression": "document.title"}]
        if number % 10 == 0:
            steps += [
                {"kind": "wait", "settled": True},
                {"kind": "snapshot"},
                {"kind": "click", "selector": "text=Buy"},
                {"kind": "screenshot", "path": self.picture, "fullPage": True},
            ]
        self.client.run(steps)


class Bare:
    def __init__(self, client):
        context = client.command("Target.createBrowserContext")
        target = client.command("Target.createTarget", {"url": "about:blank", **context})
        self.session_id = client.command("Target.attachToTarget", {**target, "flatten": True})["sessionId"]
        self.client = client
        client.command("Page.enable", session_id=self.session_id)

    def visit(self, url, number):
        tab = {"sessionId": self.session_id}
        steps = [
            {"kind": "command", "method": "Page.navigate", "params": {"url": url}, **tab},
            {"kind": "wait", "event": "Page.loadEventFired", **tab},
        ]
        if number % 10 == 0:
            steps.append({"kind": "command", "method": "Page.captureScreenshot", **tab})
        self.client.run(steps)


def reading(tab, daemon):
    for _ in range(2):
        tab.client.command("HeapProfiler.collectGarbage", session_id=tab.session_id)
    counters = tab.client.command("Memory.getDOMCounters", session_id=tab.session_id)
    memory = Counter()
    for process in daemon.children(recursive=True):
        with suppress(psutil.Error):
            kind = command_line(process).partition("--type=")[2].partition(" ")[0] or "browser"
            memory[kind] += process.memory_full_info().uss / 2**20
    return {
        "MiB": round(memory.total()),
        "documents": counters["documents"],
        "nodes": counters["nodes"],
        "listeners": counters["jsEventListeners"],
        **{kind: round(memory[kind]) for kind in ("browser", "renderer", "utility", "gpu-process")},
        "daemon": round(daemon.memory_info().rss / 2**20),
    }


def growth(kind, url, navigations):
    readings = []
    with fresh_home("shell") as home:
        daemon = psutil.Process(home.serve().pid)
        with home.client(session="long") as client:
            tab = kind(client)
            tab.picture = str(home.cwd / "page.png")
            for number in range(1, navigations + 1):
                tab.visit(f"{url}?{number}", number)
                if number % (navigations // READINGS) == 0:
                    readings.append(reading(tab, daemon))
                    figures = "  ".join(f"{name} {value}" for name, value in readings[-1].items())
                    print(f"{kind.__name__:<8}{number:6,}  {figures}", flush=True)
    return {name: readings[-1][name] - readings[0][name] for name in ALLOWED_GROWTH}


@click.command()
@click.option("--navigations", type=click.IntRange(READINGS), default=3_000, show_default=True)
def main(navigations):
    with serving(CASES) as site:
        site.routes["/style.css"] = lambda request: request.reply(
            "h1 { color: teal }", content_type="text/css"
        )
        managed, bare = (growth(kind, site.page(PAGE), navigations) for kind in (Managed, Bare))
    faults = [name for name, most in ALLOWED_GROWTH.items() if managed[name] > max(bare[name], 0) + most]
    for name in faults:
        print(f"FAULT: {name} grew by {managed[name]}, and in a bare tab by {bare[name]}")
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
