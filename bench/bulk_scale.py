"""A long job and a long list: whether every picture is right, memory is flat and a million rows are quick.

Arguments choose among `pages` and `rows`. PAGES sets the length of the long job.
"""

import hashlib
import json
import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from PIL import Image

from .bulk_site import CASES, capd_bulk, nginx, workspace
from .harness import table

PAGES = int(os.environ.get("PAGES", 5000))
ROWS = 1_000_000


def colour(number):
    return 1 + number % 250, 1 + number // 250, 90


def private_mib(process):
    """Without shared pages, whose share would change whenever another Chrome starts or ends."""
    total = 0
    with suppress(psutil.Error):
        for each in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                memory = each.memory_info()
                total += memory.rss - memory.shared
    return total / 2**20


def pages(results):
    """Memory rises and falls as tabs are recycled, so it is averaged over a tenth of the job at a time."""
    with nginx(CASES) as address:
        solids = [f"{address}/solid.html?{bytes(colour(n)).hex()}" for n in range(PAGES)]
        with workspace(solids) as (urls, out):
            manifest, memory = out / "manifest.jsonl", []
            with psutil.Popen(
                capd_bulk(urls, out, "--viewport", "320x180"),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ) as job:
                while job.poll() is None:
                    done = manifest.read_bytes().count(b"\n") if manifest.exists() else 0
                    memory.append((done, private_mib(job)))
                    time.sleep(1)
            right = 0
            for line in map(json.loads, manifest.read_bytes().splitlines()):
                with Image.open(out / line["files"]["screenshot"]) as image:
                    right += image.convert("RGB").getcolors(1) == [(320 * 180, colour(line["index"]))]
    results.figure(
        f"Stale or blank pictures in {PAGES:,} solid pages", "pictures", [PAGES - right], at_most=0
    )
    early, late = (
        [statistics.mean(mib for done, mib in memory if start <= done < start + PAGES // 10)]
        for start in (PAGES // 20, PAGES - PAGES // 10)
    )
    results.ratio(
        f"Private memory at {PAGES:,} pages, with Chrome",
        "MiB",
        late,
        f"at {PAGES // 10}",
        early,
        at_most=1.15,
    )


def rows(results):
    """The time until the first line of progress, which follows the reading."""

    def until_ready():
        began = time.perf_counter()
        with psutil.Popen(capd_bulk(urls, out), stderr=subprocess.PIPE, text=True) as job:
            progress = job.stderr.readline()
            seconds, mib = time.perf_counter() - began, job.memory_info().rss / 2**20
            job.kill()
        return progress, seconds, mib

    with workspace(f"http://site{n}.localhost:9/page/{n}" for n in range(ROWS)) as (urls, out):
        progress, seconds, mib = until_ready()
        assert progress.startswith("0/1,000,000")
        results.figure("Reading a list of a million hosts", "s", [seconds])
        results.figure("Reading a list of a million hosts", "MiB", [mib])
        name = "0" * 44  # a line without its file is not done, so all share an empty one
        (out / name).touch()
        files = {"files": {"screenshot": name}, "sha256": {"screenshot": hashlib.sha256().hexdigest()}}
        with (out / "manifest.jsonl").open("w") as manifest:
            for index, url in enumerate(urls.read_text().split()[:-1]):
                print(
                    json.dumps({"index": index, "url": url, "status": "success", **files, "meta": {}}),
                    file=manifest,
                )
        progress, seconds, mib = until_ready()
        assert progress.startswith("999,999/")
        results.figure("Resuming at the last of a million rows", "s", [seconds])


if __name__ == "__main__":
    for part in (pages, rows):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with table(f"bulk_{part.__name__}") as results:
                part(results)
