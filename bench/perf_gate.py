"""How often `--fail-on lcp=10%` fails for an unchanged page, and for one that is 20% slower.

    python -m bench.perf_gate [same | slower]

Each comparison is of two collections of its own, made one after the other.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import capd
from bench.harness import table
from tests.support.site import CASES, serving

COMPARISONS = 20
RUNS = 5
SERVER_SECONDS = 0.2
SETTLE_SECONDS = 0.1  # the page does nothing after its load

PAGE = "<!doctype html><h1>A page</h1>" + "<p>Some text to lay out and paint." * 200


def comparison(site, slowdown):
    """The server's extra delay is that share of the first collection's LCP."""

    def collect(folder, seconds):
        site.routes["/page"] = lambda request: (time.sleep(seconds), request.reply(PAGE))
        summary = capd.perf(site.url("/page"), folder, runs=RUNS, settle=SETTLE_SECONDS)
        return summary["pages"][0]["metrics"]["lcp"]["median"] / 1000

    with tempfile.TemporaryDirectory() as root:
        before, after = Path(root, "before"), Path(root, "after")
        lcp = collect(before, SERVER_SECONDS)
        collect(after, SERVER_SECONDS + slowdown * lcp)
        change = capd.compare(before, after, fail_on={"lcp": "10%"})["pages"][0]["metrics"]["lcp"]
    print(f"  {change['percent']:+.1f}%, p = {change['p']:.3f}", flush=True)
    return change


def main():
    parts = {
        "same": ("False alarms", 0, {"at_most": 1}),
        "slower": ("A 20% slowdown found", 0.2, {"at_least": COMPARISONS - 1}),
    }
    with serving(CASES) as site:
        for part in sys.argv[1:] or parts:
            title, slowdown, target = parts[part]
            changes = [comparison(site, slowdown) for _ in range(COMPARISONS)]
            print(f"  the median change was {statistics.median(c['percent'] for c in changes):+.1f}%")
            with table(f"perf_gate_{part}") as results:
                work = f"{title} in {COMPARISONS} comparisons of {RUNS} runs with {RUNS}"
                results.figure(work, "times", [sum(change["failed"] for change in changes)], **target)


if __name__ == "__main__":
    main()
