"""Takes the pictures that `check_pictures.py` judges. A stage takes one kind, of one application."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageChops
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import sync_playwright

from capd import Client

from ..harness import CHROME, RESULTS, daemon
from .pages import PAGES, UNCHANGING
from .servers import LOOPBACK_ONLY, serving

PICTURES = RESULTS / "apps"
VIEWPORT = {"width": 1280, "height": 720}

_LONG_WAIT_SECONDS = 30
_AFTERWARDS_SECONDS = 2
_LOGIN = [
    {"kind": "type", "selector": "#id_username", "text": "admin"},
    {"kind": "type", "selector": "#id_password", "text": "admin\n"},
]


def differs(one, other):
    """Tell whether two pictures differ in size, or visibly in more than a thousandth of their pixels."""
    with Image.open(one) as first, Image.open(other) as second:
        if first.size != second.size:
            return True
        shades = ImageChops.difference(first.convert("RGB"), second.convert("RGB")).convert("L").histogram()
    return sum(shades[12:]) > sum(shades) / 1000


class Site(NamedTuple):
    name: str
    origin: str
    socket: Path
    auth: Path | None

    def pages(self):
        """Yield each page's URL, and the folder for its pictures."""
        for path in PAGES[self.name]:
            (folder := folder_of(self.name, path)).mkdir(parents=True, exist_ok=True)
            yield self.origin + path, folder

    @property
    def login(self):
        return ["--auth", self.auth] if self.auth else []

    def capd(self, *arguments):
        command = [sys.executable, "-m", "capd", *arguments, *self.login, "--socket", self.socket, "--json"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    @contextmanager
    def session(self, name):
        with Client(self.socket, session=name, start=False) as client:
            client.open(viewport=VIEWPORT, auth=self.auth, ephemeral=True)
            yield client


def folder_of(name, path):
    return PICTURES / f"{name}-{PAGES[name].index(path):02}"


@contextmanager
def started(name):
    with serving(name) as origin, daemon([LOOPBACK_ONLY]) as socket:
        site = Site(name, origin, socket, None)
        PICTURES.mkdir(parents=True, exist_ok=True)
        if name in ("django", "wagtail"):
            steps, auth = PICTURES / "login.json", PICTURES / "auth.json"
            steps.write_text(json.dumps(_LOGIN))
            site.capd("auth", f"{origin}/admin/", "--steps", steps, "-o", auth)
            site = site._replace(auth=auth)
        yield site


@contextmanager
def playwright_tabs(site):
    """Yield a function that makes a tab in a new context."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROME, args=[LOOPBACK_ONLY])
        yield lambda: browser.new_page(viewport=VIEWPORT, storage_state=site.auth)


def references(site):
    """Take capd's picture of each page, long after its load."""
    with ExitStack() as sessions:
        clients = {folder: sessions.enter_context(site.session(folder.name)) for _, folder in site.pages()}
        for url, folder in site.pages():
            clients[folder].navigate(url)
        time.sleep(_LONG_WAIT_SECONDS)
        for folder, client in clients.items():
            client.screenshot(folder / "capd-reference.png", full_page=True, animations="finish")


def playwright_references(site):
    """Take the same with Playwright, so that it is not faulted for leaving a panel unrolled."""
    with playwright_tabs(site) as new_tab:
        tabs = {folder: new_tab() for _, folder in site.pages()}
        for url, folder in site.pages():
            tabs[folder].goto(url)
        time.sleep(_LONG_WAIT_SECONDS)
        for folder, tab in tabs.items():
            tab.screenshot(path=folder / "playwright-reference.png", full_page=True)


def shots(site):
    for url, folder in site.pages():
        result = site.capd("shot", url, "--full-page", "-o", folder / "shot.png")
        (folder / "shot-notes.json").write_text(json.dumps(result["notes"]))


def bulk_shots(site):
    """Take the same as rows of one tab. A plain page goes first, since a tab is tuned after its first row."""
    pages = list(site.pages())
    with tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text(f"flags = {json.dumps([LOOPBACK_ONLY])}")
        (plain := Path(home, "plain.html")).write_text("<p>A plain page")
        command = [sys.executable, "-m", "capd", "bulk", "-", "-o", dataset := Path(home, "dataset")]
        subprocess.run(
            [*command, "--full-page", "--tabs", "1", "--allow-files", *site.login],
            input="\n".join([plain.as_uri(), *(url for url, _ in pages)]).encode(),
            env={**os.environ, "CAPD_HOME": home},
            check=True,
            capture_output=True,
        )
        lines = [json.loads(line) for line in (dataset / "manifest.jsonl").read_text().splitlines()]
        for url, folder in pages:
            [line] = [line for line in lines if line["url"] == url]
            shutil.copy(dataset / line["files"]["screenshot"], folder / "bulk.png")
            (folder / "bulk-notes.json").write_text(json.dumps(line.get("notes", [])))


def playwright_shots(site):
    with playwright_tabs(site) as new_tab:
        for url, folder in site.pages():
            for wait_until in ("load", "networkidle"):
                path = folder / f"playwright-{wait_until}.png"
                path.unlink(missing_ok=True)
                with new_tab() as tab:
                    try:
                        tab.goto(url, wait_until=wait_until)
                        tab.screenshot(path=path, full_page=True)
                    except PlaywrightTimeout:
                        print(f"Playwright timed out on {url} with {wait_until}")


def lateness(site):
    """Film a load, to see how long after the viewport's last visible change capd says that it has settled."""
    for url, folder in site.pages():
        shutil.rmtree(film := folder / "film", ignore_errors=True)
        with site.session(folder.name) as client, client.screencast(film, max_fps=15):
            client.navigate(url, wait_until="settled")
            settled = time.time()
            time.sleep(_AFTERWARDS_SECONDS)
        frames = [json.loads(line) for line in (film / "manifest.jsonl").read_text().splitlines()]
        last = finished = frames.pop()
        while frames and not differs(film / frames[-1]["file"], film / last["file"]):
            finished = frames.pop()
        (folder / "lateness.json").write_text(json.dumps(settled - finished["time"]))
        shutil.rmtree(film)


def spooling(site):
    """Load each page once on a new daemon, to see how many such loads its spool would hold."""
    with daemon([LOOPBACK_ONLY]) as socket, site._replace(socket=socket).session("loads") as client:
        for url, _ in site.pages():
            client.navigate(url, wait_until="settled")
        status = client.status()
    assert not status["gaps"]["events"]
    loads = len(PAGES[site.name]) * status["spool"]["quotaBytes"] // status["spool"]["bytes"]
    (folder_of(site.name, PAGES[site.name][0]) / "loads.json").write_text(json.dumps(loads))


def repeats(site):
    folder, digests = folder_of(site.name, UNCHANGING[site.name]), []
    folder.mkdir(exist_ok=True)
    for path in (folder / f"repeat-{n}.png" for n in range(6)):
        site.capd("shot", site.origin + UNCHANGING[site.name], "--full-page", "-o", path)
        digests.append(hashlib.sha256(path.read_bytes()).hexdigest())
    (folder / "repeats.json").write_text(json.dumps(digests))


STAGES = {
    stage.__name__: stage
    for stage in (
        references,
        playwright_references,
        shots,
        bulk_shots,
        playwright_shots,
        lateness,
        spooling,
        repeats,
    )
}
