"""What the benchmarks share: the browser, the peers, taking turns, and the table of results.

A script is run as `python -m bench.NAME`. It prints its rows and saves them in `bench/.results/NAME/`,
from which `python -m bench.report` makes the documentation's table and chart.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from capd.client.own_daemon import own_daemon
from capd.settings.programs import find_chrome
from capd.settings.values import Settings

CHROME = find_chrome(Settings())
PEERS = Path(__file__).with_name(".peers")
RESULTS = Path(__file__).with_name(".results")
ROUNDS = int(os.environ.get("ROUNDS", 3))

daemon = own_daemon
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode


def npm_peer(package):
    """Install, say, `lighthouse@12` if it is missing. Returns the folder that holds `node_modules`."""
    if not (PEERS / "node_modules" / package.rpartition("@")[0]).exists():
        PEERS.mkdir(exist_ok=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", PEERS, package], check=True)
    return PEERS


def lend_playwright_our_programs():
    """Link this machine's browser and ffmpeg to where Playwright looks for its own downloads."""
    os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(PEERS / "playwright")
    plan = subprocess.check_output(
        [sys.executable, "-m", "playwright", "install", "--dry-run", "chromium"], text=True
    )
    for name, inside, ours in (
        ("chromium_headless_shell", "chrome-headless-shell-linux64/chrome-headless-shell", CHROME),
        ("ffmpeg", "ffmpeg-linux", shutil.which("ffmpeg")),
    ):
        link = Path(re.search(rf"Install location: +(.*/{name}-\d+)", plan)[1], inside)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(ours)


def alternate(contenders, rounds=ROUNDS):
    """Call each function in turn, round after round. Returns each one's list of results, by name."""
    results = {name: [] for name in contenders}
    for number in range(rounds):
        for name in list(contenders)[:: -1 if number % 2 else 1]:
            results[name].append(contenders[name]())
    return results


def cpu_seconds(process):
    times = process.cpu_times()
    return times.user + times.system


def tree_mib(process):
    """The memory of a process and all below it, with shared pages counted once."""
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 2**20


class Table:
    def __init__(self):
        self.rows = []

    def ratio(self, work, unit, ours, peer, theirs, *, at_least=None, at_most=None):
        """Samples of capd against samples of a peer. The target is on the ratio of their medians."""
        ratio = statistics.median(ours) / statistics.median(theirs)
        target, met = _verdict(ratio, at_least, at_most, "x")
        self._add(work, unit, _spread(ours), f"{peer} {_spread(theirs)}", ratio, target, met)

    def agreement(self, work, unit, ours, peer, theirs, *, within):
        """Two measurements of one thing. The target is on the difference of their medians."""
        met = abs(statistics.median(ours) - statistics.median(theirs)) <= within
        self._add(work, unit, _spread(ours), f"{peer} {_spread(theirs)}", None, f"± {within:.3g}", met)

    def beside(self, work, unit, ours, peer, theirs, *, at_most=None):
        """Counts that may be zero, so with no ratio. The target, if there is one, is on capd's median."""
        target, met = _verdict(statistics.median(ours), None, at_most, "")
        self._add(work, unit, _spread(ours), f"{peer} {_spread(theirs)}", None, target, met)

    def figure(self, work, unit, ours, *, at_least=None, at_most=None):
        """Samples of capd alone. The target, if there is one, is on their median."""
        target, met = _verdict(statistics.median(ours), at_least, at_most, "")
        self._add(work, unit, _spread(ours), "", None, target, met)

    def _add(self, *values):
        row = dict(zip(("work", "unit", "capd", "peer", "ratio", "target", "met"), values, strict=True))
        self.rows.append(row)
        ratio = "" if row["ratio"] is None else f" = {row['ratio']:.2f}x"
        verdict = {True: "met", False: "MISSED", None: ""}[row["met"]]
        print("{work} ({unit}): capd {capd}  {peer}".format(**row) + f"{ratio}  {row['target']} {verdict}")


@contextmanager
def table(name):
    yield (results := Table())
    folder = RESULTS / Path(sys.argv[0]).stem
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps(results.rows, indent=1))


def _verdict(value, at_least, at_most, suffix):
    if at_least is not None:
        return f"≥ {at_least:g}{suffix}", value >= at_least
    if at_most is not None:
        return f"≤ {at_most:g}{suffix}", value <= at_most
    return "", None


def _spread(samples):
    def short(value):
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    median = short(statistics.median(samples))
    return (
        median
        if min(samples) == max(samples)
        else f"{median} ({short(min(samples))} to {short(max(samples))})"
    )
