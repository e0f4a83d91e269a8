"""How often `--fail-on lcp=10%` fails for an unchanged page, and for one that is 20% slower.

    python -m bench.perf_gate [same | slower | simulated]

Each comparison is of two collections of its own, made one after the other. `simulated` needs no browser.
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import capd
from bench.harness import table
from capd.jobs.perf import ranks
from tests.support.site import CASES, serving

COMPARISONS = 20
RUNS = 5
SIMULATIONS, SIMULATED_PAGES = 1_000, 6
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


def simulate(results):
    """Seeded runs on a clock so coarse that most samples have a tie. The first of six pages may be slower."""
    noise = random.Random(0)

    def fails(runs, factor):
        def sample(scale):
            return [round(scale * noise.gauss(1000, 50) / 25) * 25 for _ in range(runs)]

        pairs = [(sample(1), sample(scale)) for scale in (factor, *[1] * (SIMULATED_PAGES - 1))]
        ps = ranks.adjusted([ranks.rank_test(*pair) for pair in pairs])
        worse = (statistics.median(after) >= 1.1 * statistics.median(before) for before, after in pairs)
        return any(p <= ranks.ALPHA and is_worse for p, is_worse in zip(ps, worse, strict=True))

    cases = [("no change", 1, 5, {"at_most": 5}), ("one page ten times slower", 10, 5, {"at_least": 100})]
    cases += [("one page 15% slower", 1.15, runs, {}) for runs in (5, 7, 9, 12)]
    for title, factor, runs, target in cases:
        share = 100 * sum(fails(runs, factor) for _ in range(SIMULATIONS)) / SIMULATIONS
        results.figure(f"Simulated, {runs} runs, {title}: the gate fails", "%", [share], **target)


def main():
    parts = {
        "same": ("False alarms", 0, {"at_most": 1}),
        "slower": ("A 20% slowdown found", 0.2, {"at_least": COMPARISONS - 1}),
    }
    with serving(CASES) as site:
        for part in sys.argv[1:] or [*parts, "simulated"]:
            if part == "simulated":
                with table("perf_gate_simulated") as results:
                    simulate(results)
                continue
            title, slowdown, target = parts[part]
            changes = [comparison(site, slowdown) for _ in range(COMPARISONS)]
            print(f"  the median change was {statistics.median(c['percent'] for c in changes):+.1f}%")
            with table(f"perf_gate_{part}") as results:
                work = f"{title} in {COMPARISONS} comparisons of {RUNS} runs with {RUNS}"
                results.figure(work, "times", [sum(change["failed"] for change in changes)], **target)


if __name__ == "__main__":
    main()
