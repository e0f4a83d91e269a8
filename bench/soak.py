"""A soak: mixed clients on one daemon, while Chrome, renderers, ffmpeg and clients are killed at random.

Every request must be answered, every sequence number accounted for, and every finished capture must decode.
Memory, descriptors, processes and temporary files must end where they began. The seed fixes each client's
and the killer's choices, though not how they interleave. `make soak SOAK='--minutes 2 --seed 7'` runs it.
"""

import gzip
import json
import random
import subprocess
import threading
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
import psutil
from PIL import Image

from capd import CapdError
from tests.support.home import eventually, fresh_home
from tests.support.site import CASES, serving
from tests.support.spool import Tally, disk_bytes_while_stopped
from tests.support.wire import Wire, bind_emit, emitting

PAGES = ("barcode.html", "frame-counter.html", "lazy-images.html", "alert-on-load.html", "hash-target.html")
# What a client may hear when something was killed under it, or when another client has what it wants.
EXCUSED = {"CHROME_EXITED", "TARGET_GONE", "CAPTURE_FAILED", "LAUNCH_FAILED", "BUSY", "SPOOL_QUOTA"}
QUOTA = 16 << 20
# In all, and in the second half. The allocator keeps some of its peak, whereas a leak would go on.
ALLOWED_GROWTH_MIB = 30, 5
LONGEST_JOB_SECONDS = 120


class Soak:
    def __init__(self, home, site):
        self.home, self.site = home, site
        self.daemon = psutil.Process(home.serve().pid)
        self.counts, self.faults = Counter(), []
        self.tally = Tally()
        self.jobs = (self.browse, self.flood, self.record, self.trace, self.hold_files, self.run_command)

    def browse(self, client, dice):
        client.navigate(self.site.url(dice.choice(PAGES)))
        shot = client.screenshot(self.home.cwd / "shot.png", full_page=dice.random() < 0.2)
        with Image.open(shot["path"]) as image:
            assert image.load() and image.size == (shot["width"], shot["height"])

    def flood(self, client, dice):
        bind_emit(client)
        count, size = dice.choice(((5_000, 200), (50, 50_000), (1, QUOTA // 8)))
        wait = {"kind": "wait", "event": "Runtime.bindingCalled", "match": {"payload": "end"}}
        client.run([{"kind": "eval", "expression": f"{emitting(count, size)}; emit('end')"}, wait])

    def record(self, client, dice):
        client.open(viewport={"width": 640, "height": 360})
        client.navigate(self.site.url("barcode.html"))
        with client.video(self.home.cwd / "video.webm") as video:
            client.wait(ms=dice.uniform(200, 2_000))
        decode = ["ffmpeg", "-v", "error", "-nostdin", "-xerror", "-i", video["path"], "-f", "null", "-"]
        assert subprocess.run(decode, capture_output=True, check=True).stderr == b""

    def trace(self, client, dice):
        client.open()
        with client.trace(self.home.cwd / "trace.json.gz") as trace:
            client.navigate(self.site.url(dice.choice(PAGES)))
        assert json.loads(gzip.decompress(Path(trace["path"]).read_bytes()))["traceEvents"]

    def hold_files(self, client, dice):
        with Wire(self.home) as wire:
            replay = {"kind": "replay", "files": True, "replayFrom": max(0, self.tally.last - 2_000)}
            reply = wire.run(replay, client="holder")
            assert reply["status"] == "success" or reply["code"] == "SPOOL_QUOTA", reply
        paths = [Path(path) for outcome in reply["results"] for path in outcome["result"]["files"]]
        before = [path.read_bytes() for path in paths]
        time.sleep(dice.uniform(0, 2))
        assert [path.read_bytes() for path in paths] == before
        client.requests(0, failed=True)

    def run_command(self, client, dice):
        """A command that is killed before it can finish."""
        url = self.site.url("barcode.html")
        arguments = dice.choice(
            (
                ("events", "--follow", "--from", "0"),
                ("record", url, "-o", "doomed.webm", "--seconds", "60", "--viewport", "320x240"),
                ("trace", self.site.url("never"), "-o", "doomed.json"),
            )
        )
        with self.home.spawn(*arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as command:
            time.sleep(dice.uniform(0.3, 3))
            command.kill()

    def kill(self, client, dice):
        time.sleep(dice.uniform(1, 7))
        assert disk_bytes_while_stopped(self.home.path / "spool", self.daemon) <= QUOTA
        victim = dice.choice(("chrome", "renderer", "renderer", "ffmpeg", "ffmpeg"))
        with suppress(psutil.Error):
            chrome = client.status()["chrome"]["pid"]
            is_victim = {
                "chrome": lambda process: process.pid == chrome,
                "renderer": lambda process: "--type=renderer" in " ".join(process.cmdline()),
                "ffmpeg": lambda process: process.name() == "ffmpeg",
            }[victim]
            if found := list(filter(is_victim, self.daemon.children(recursive=True))):
                dice.choice(found).kill()
                self.counts[f"killed {victim}"] += 1

    def follow(self):
        try:
            with Wire(self.home) as wire:
                wire.socket.settimeout(None)
                wire.ask({"follow": {"replayFrom": 0}})
                while item := wire.receive():
                    if "cursor" not in item:
                        self.tally.add(item)
        except Exception:
            self.faults.append(traceback.format_exc())

    def repeat(self, job, seed, until):
        dice, name = random.Random(f"{seed} {job.__name__}"), job.__name__
        with self.home.client(session=name) as client:
            while True:
                try:
                    job(client, dice)
                    self.counts[f"{name} done"] += 1
                except CapdError as error:
                    self.counts[f"{name} {error.code}"] += 1
                    if error.code not in EXCUSED:
                        self.faults.append(f"{name}: {error} [{error.code}]")
                    time.sleep(0.2)
                except Exception:
                    self.faults.append(traceback.format_exc())
                if time.monotonic() > until:
                    return
                time.sleep(dice.uniform(0, 0.5))

    def run(self, jobs, seed, seconds):
        until = time.monotonic() + seconds
        threads = [threading.Thread(target=self.repeat, args=(job, seed, until), daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        for job, thread in zip(jobs, threads, strict=True):
            thread.join(until + LONGEST_JOB_SECONDS - time.monotonic())
            if thread.is_alive():
                self.faults.append(f"{job.__name__} got no answer")

    def at_rest(self):
        """What the daemon holds once Chrome is closed and the follower has caught up."""
        with self.home.client() as client:
            client.close_browser()
            last = client.status()["spool"]["lastSeq"]
        eventually(lambda: self.tally.last >= last or self.faults)
        time.sleep(0.5)
        return {
            "MiB": round(self.daemon.memory_info().rss / 2**20),
            "descriptors": self.daemon.num_fds(),
            "processes": len(self.home.processes()),
            "temporary files": len(list(self.home.temp.rglob("*"))) + len(list(self.home.cwd.glob(".*"))),
        }


@click.command()
@click.option("--minutes", default=20.0, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(minutes, seed):
    with fresh_home("shell") as home, serving(CASES) as site:
        soak = Soak(home, site)
        threading.Thread(target=soak.follow, daemon=True).start()
        soak.run(soak.jobs, seed, min(20, minutes * 10))  # so that imports and buffers are in the baseline
        rests = [soak.at_rest()]
        for half in (1, 2):
            soak.run((*soak.jobs, soak.kill), f"{seed}.{half}", minutes * 30)
            rests.append(soak.at_rest())
        before, halfway, after = rests
        for what, count in sorted(soak.counts.items()):
            print(f"{count:8,} {what}")
        print(f"{soak.tally.events:8,} events followed, of {soak.tally.last:,}; the rest lay in gaps")
        for what in before:
            print(f"{what}: {before[what]} before, {halfway[what]} halfway, {after[what]} after")
            in_all, later = ALLOWED_GROWTH_MIB if what == "MiB" else (0, 0)
            if after[what] > min(before[what] + in_all, halfway[what] + later):
                soak.faults.append(f"{what} grew")
        for fault, count in Counter(soak.faults).items():
            print(f"FAULT ({count}x): {fault}")
    raise SystemExit(bool(soak.faults))


if __name__ == "__main__":
    main()
