"""A soak: mixed clients on one daemon, while Chrome, renderers, ffmpeg and clients are killed at random.

Every request must be answered, every sequence number accounted for, and every finished capture must decode.
Memory, descriptors, processes and temporary files must end where they began. The seed fixes each client's
and the killer's choices, though not how they interleave. `make soak SOAK='--minutes 2 --seed 7'` runs it.
"""

import gzip
import json
import random
import shutil
import subprocess
import threading
import time
import traceback
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import click
import psutil
from PIL import Image

from capd import CapdError
from tests.support.hars import entry, write_har
from tests.support.home import eventually, fresh_home
from tests.support.pictures import GREEN, RED, colours, picture
from tests.support.processes import descendants
from tests.support.site import CASES, serving
from tests.support.spool import Tally, disk_bytes_while_stopped
from tests.support.wire import Wire, bind_emit, emitting

PAGES = ("barcode.html", "frame-counter.html", "lazy-images.html", "alert-on-load.html", "hash-target.html")
# What a client may hear when something was killed under it, or when another client has what it wants.
EXCUSED = {"CHROME_EXITED", "TARGET_GONE", "CAPTURE_FAILED", "LAUNCH_FAILED", "BUSY", "SPOOL_QUOTA"}
REPORT = "0123456789" * 50_000
PASSWORD = "correct horse 71"
LOGIN = """<input type=password id=pw>
<button onclick="console.log(pw.value); fetch('/data', {method: 'POST', body: pw.value})">Log in</button>"""
RED_SECRET = "<p class=secret style='height:50px;background:#f00'></p>"
QUOTA = 16 << 20
# In all, and in the second half. The allocator keeps some of its peak, whereas a leak would go on.
ALLOWED_GROWTH_MIB = 30, 5
# Sixteen clients overload a small machine, and a full page or a trace can then pass the usual 30 s.
PATIENT = {"timeout_ms": 90_000}
LONGEST_JOB_SECONDS = 200


def check_video(path):
    decode = ["ffmpeg", "-v", "error", "-nostdin", "-xerror", "-i", path, "-f", "null", "-"]
    assert subprocess.run(decode, capture_output=True, check=True).stderr == b""


class Soak:
    def __init__(self, home, site, private):
        self.home, self.site, self.private = home, site, private
        self.kills = 0
        self.daemon = psutil.Process(home.serve().pid)
        self.counts, self.faults = Counter(), []
        self.longest = Counter()  # each job's, in seconds
        self.tally = Tally()
        self.jobs = (self.browse, self.flood, self.record, self.trace, self.hold_files, self.run_command)
        self.jobs += (self.use_popups, self.download, self.read_bodies, self.rewind, self.stay_public)
        self.jobs += (self.mask, self.log_in, self.replay, self.drag)
        attachment = {"Content-Disposition": "attachment; filename=report.bin"}
        site.routes["/report"] = lambda request: request.reply(REPORT, headers=attachment)
        site.routes["/data"] = lambda request: request.reply(REPORT)
        popup = site.page("<title>Popup</title><button onclick=window.close()>Done</button>")
        self.shop = site.page(f"<a href={popup} target=_blank rel=opener>Open</a> <a href=/report>Save</a>")
        self.login = site.page(LOGIN)
        self.statement = site.page((CASES / "fade-and-rise.html").read_text() + RED_SECRET)
        recorded = entry("https://shop.test/", "<body style='background:#0f0'>")
        self.archive = write_har(home.cwd / "shop.har", recorded)

    def browse(self, client, dice):
        client.navigate(self.site.url(dice.choice(PAGES)))
        shot = client.screenshot(self.home.cwd / "shot.png", full_page=dice.random() < 0.2, **PATIENT)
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
        check_video(video["path"])

    def trace(self, client, dice):
        client.open()
        with client.trace(self.home.cwd / "trace.json.gz", **PATIENT) as trace:
            client.navigate(self.site.url(dice.choice(PAGES)))
        assert json.loads(gzip.decompress(Path(trace["path"]).read_bytes()))["traceEvents"]

    def use_popups(self, client, dice):
        """A popup closes itself, is closed, or goes with its session."""
        try:
            client.navigate(self.shop)
            with self.unless_killed():
                (popup,) = client.click("text=Open")["opened"]
                client.tab_select(popup["tab"])
                client.wait(expression="document.title == 'Popup'")
                dice.choice((partial(client.click, "text=Done"), client.tab_close, client.screenshot))()
        finally:
            client.session_close()

    def download(self, client, dice):
        client.navigate(self.shop)
        with self.unless_killed():
            (file,) = client.click("text=Save")["downloads"]
            assert Path(file["path"]).read_text() == REPORT
            shutil.rmtree(Path(file["path"]).parent)

    def read_bodies(self, client, dice):
        client.open(bodies=True)
        fetch = {"kind": "eval", "expression": "fetch('/data').then(r => r.text())", "discard": True}
        sent = {"kind": "wait", "event": "Network.requestWillBeSent", "match": {"type": "Fetch"}}
        with self.unless_killed():
            cursor = client.run([{"kind": "navigate", "url": self.shop}])["cursor"]
            request = client.request(client.run([fetch, sent])["results"][1]["result"]["params"]["requestId"])
            assert request["body"] is not None, request["missing"]
        assert request["body"] in (None, REPORT), len(request["body"])  # no kill excuses a wrong one
        client.har_export(self.home.cwd / "bodies.har", replay_from=cursor, session="read_bodies")

    def rewind(self, client, dice):
        """It can be saved whatever has become of its tab."""
        client.open(rewind=5, viewport={"width": 640, "height": 360})
        with suppress(CapdError):
            client.navigate(self.site.url("barcode.html"))
            client.wait(ms=dice.uniform(500, 3_000))
        saved = client.rewind_save(folder := self.home.cwd / "rewind")
        assert json.loads((folder / "requests.har").read_text())["log"]
        if (folder / "video.webm").exists():
            check_video(folder / "video.webm")
        else:
            assert saved["missing"]
        if dice.random() < 0.3:
            client.session_close()

    def stay_public(self, client, dice):
        """The guard lets one of this soak's two servers through, and never the other."""
        client.open(public_only=True, allow_hosts=[f"127.0.0.1:{self.site.port}"])
        try:
            client.navigate(self.site.url(dice.choice(PAGES)))
            client.navigate(self.private.url("solid.html"))
        except CapdError as error:
            if error.code != "NAVIGATION_FAILED":
                raise
        finally:
            client.session_close()
        assert not self.private.requests

    def mask(self, client, dice):
        """Whatever is killed, a picture that is written has what fades in, and not the secret."""
        client.navigate(self.statement)
        shot = client.screenshot(self.home.cwd / "masked.png", full_page=True, mask=[".secret"], **PATIENT)
        shown = colours(picture(shot))
        assert RED not in shown
        with self.unless_killed():
            assert GREEN in shown or shot["notes"]

    def log_in(self, client, dice):
        try:
            client.open(rewind=5, bodies=True)
            client.navigate(self.login)
            client.fill("#pw", PASSWORD, **PATIENT)
            client.click("text=Log in", **PATIENT)
            client.rewind_save(folder := self.home.cwd / "login", **PATIENT)
        finally:
            client.session_close()
        assert not [file for file in folder.iterdir() if PASSWORD.encode() in file.read_bytes()]

    def replay(self, client, dice):
        try:
            client.open(archive=str(self.archive), routes=[{"url": "*/price", "json": 7}], **PATIENT)
            client.navigate("https://shop.test/")
            assert client.eval("fetch('/price').then(answer => answer.json())")["value"] == 7
            assert colours(picture(client.screenshot(self.home.cwd / "replayed.png", **PATIENT))) == {GREEN}
        finally:
            client.session_close()

    def drag(self, client, dice):
        """In a tab that ends with its client."""
        with self.home.client() as visitor:
            visitor.navigate(self.site.url("drag.html"))
            visitor.drag("#c", to="#done", **PATIENT)
            assert "Card" in visitor.eval("done.textContent")["value"]

    @contextmanager
    def unless_killed(self):
        """A result may lack what a kill took away, but only then."""
        kills = self.kills
        try:
            yield
        except (AssertionError, KeyError, TypeError):
            if self.kills == kills:
                raise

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
            if victim == "chrome":
                found = [psutil.Process(pid)] if (pid := client.status()["chrome"]["pid"]) else []
            else:
                found = descendants(self.daemon.pid, "--type=renderer" if victim == "renderer" else "ffmpeg ")
            if found:
                self.kills += 1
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
                began = time.monotonic()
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
                self.longest[name] = max(self.longest[name], round(time.monotonic() - began))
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
            status = client.status()
        last, downloads = status["spool"]["lastSeq"], Path(status["chrome"]["downloadDir"])
        # Downloads stay until the daemon stops, under a limit of their own.
        temporary = [path for path in self.home.temp.rglob("*") if not path.is_relative_to(downloads)]
        # A rewind's ring stays for as long as it can be saved.
        rings = list(self.home.temp.glob("capd-rewind-*"))[: len(status["rewinds"])]
        temporary = [path for path in temporary if not any(map(path.is_relative_to, rings))]
        eventually(lambda: self.tally.last >= last or self.faults)
        time.sleep(0.5)
        return {
            "MiB": round(self.daemon.memory_info().rss / 2**20),
            "descriptors": self.daemon.num_fds(),
            "processes": len(self.home.processes()),
            "temporary files": len(temporary) + len(list(self.home.cwd.glob(".*"))),
        }


@click.command()
@click.option("--minutes", default=20.0, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(minutes, seed):
    with fresh_home("shell") as home, serving(CASES) as site, serving(CASES) as private:
        soak = Soak(home, site, private)
        threading.Thread(target=soak.follow, daemon=True).start()
        soak.run(soak.jobs, seed, min(20, minutes * 10))  # so that imports and buffers are in the baseline
        rests = [soak.at_rest()]
        for half in (1, 2):
            soak.run((*soak.jobs, soak.kill), f"{seed}.{half}", minutes * 30)
            rests.append(soak.at_rest())
        before, halfway, after = rests
        for what, count in sorted(soak.counts.items()):
            print(f"{count:8,} {what}")
        print("the longest, in seconds:", dict(soak.longest.most_common()))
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
