"""Lists of solid-colour pages, and checks of the datasets made from them."""

import hashlib
import json
import threading
import time

from tests.support.pictures import colours, picture

SMALL = {"viewport": (160, 120)}
SMALL_FLAGS = ("--viewport", "160x120")


def colour(number):
    return 1 + number % 250, 40 + number // 250, 90


def solids(site, count, host="127.0.0.1"):
    return [site.url(f"solid.html?{bytes(colour(n)).hex()}", host) for n in range(count)]


def write_list(folder, urls):
    (path := folder / "urls.txt").write_text("".join(f"{url}\n" for url in urls))
    return path


def line_count(folder):
    path = folder / "manifest.jsonl"
    return path.read_bytes().count(b"\n") if path.exists() else 0


def verified(folder):
    """The manifest's lines, once every digest is right and no file is there that they do not name."""
    lines = [json.loads(line) for line in (folder / "manifest.jsonl").read_bytes().splitlines()]
    named = {name: line["sha256"][kind] for line in lines for kind, name in line["files"].items()}
    found = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    found -= {"manifest.jsonl", "job.json", "index.html", ".capd/finished.json"}
    assert {n for n in found if not n.endswith((".lock", ".tar")) and "/packed/" not in n} == set(named)
    assert all(hashlib.sha256((folder / name).read_bytes()).hexdigest() == named[name] for name in named)
    return lines


def colours_of(folder, line):
    return colours(picture(folder / line["files"]["screenshot"]))


def assert_solids(folder, count):
    lines = verified(folder)
    assert [(line["index"], line["status"]) for line in lines] == [(n, "success") for n in range(count)]
    assert [colours_of(folder, line) for line in lines] == [{colour(n)} for n in range(count)]
    return lines


class Visits:
    """A route that takes its time, and notes when each request began and how many overlapped."""

    def __init__(self, seconds=0.0):
        self.began, self.most_at_once = [], 0
        self._seconds, self._now, self._lock = seconds, 0, threading.Lock()

    def __call__(self, request):
        with self._lock:
            self.began.append(time.monotonic())
            self._now += 1
            self.most_at_once = max(self.most_at_once, self._now)
        time.sleep(self._seconds)
        with self._lock:
            self._now -= 1
        request.reply("<title>visited</title>")
