"""`capd diff` on real applications, beside pixelmatch as Playwright sets it, and odiff.

Arguments choose between `accuracy` and `speed`. With KEEP, the pictures stay in that folder, and a second run
only compares them again.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from PIL import Image

import capd

from .apps.servers import serving
from .bulk_site import DOCS, documentation, nginx
from .harness import alternate, daemon, npm_peer, table

PAGES = {
    "adminlte": ["/pages/charts/chartjs.html", "/pages/tables/data.html", "/pages/examples/profile.html"],
    "django": ["/admin/", "/admin/library/book/"],
    "libraries": ["/swagger.html"],
    "streamlit": ["/"],
}
RERUNS = 5
PLANTS = ("word", "digit", "colour", "background", "line", "row", "column", "image", "canvas")
PLANTING = Path(__file__).with_name("diff_plants.js").read_text()
PEERS = ("pixelmatch", "odiff")
VIEWPORT = {"width": 1280, "height": 720}


def peer(name, pairs, folder):
    """For each pair of pictures, how many pixels a peer marks."""
    npm_peer("pixelmatch@5"), npm_peer("pngjs@7")
    (listed := folder / "pairs.json").write_text(json.dumps(pairs, default=str))
    command = ["node", Path(__file__).with_name("diff_peers.cjs"), name, listed]
    environment = os.environ | {"NODE_PATH": str(npm_peer("odiff-bin@4") / "node_modules")}
    return json.loads(subprocess.check_output(command, env=environment))


def shoot(client, file):
    notes = client.screenshot(file, full_page=True, elements=True)["notes"]
    assert not [note for note in notes if note["code"] in ("UNSETTLED", "WALL", "MOVING")], notes


def capture_page(socket, url, folder):
    """Save `run-N.png` of loads in new sessions, and `KIND.png` of the last with each change planted."""
    folder.mkdir()
    for run in range(RERUNS + 1):
        with capd.Client(socket, session=f"{folder.name}-{run}") as client:
            client.open(viewport=VIEWPORT, ephemeral=True)
            client.navigate(url)
            if "/admin/" in url:
                client.fill("#id_username", "admin")
                client.fill("#id_password", "admin")
                client.click("[type=submit]")
                client.navigate(url)
            shoot(client, folder / f"run-{run}.png")
            if run == RERUNS:
                (folder / "planted.json").write_text(json.dumps(dict(plant_each(client, folder))))


def plant_each(client, folder):
    client.eval(PLANTING)
    for kind in PLANTS:
        if client.eval(f"plant({kind!r})")["value"]:
            shoot(client, folder / f"{kind}.png")
            listing = json.loads((folder / f"{kind}.elements.json").read_text())
            selectors = sorted({each["selector"] for each in listing["elements"]})
            yield kind, client.eval(f"truth({json.dumps(selectors)})")["value"]
            client.eval("undo()")


def is_right(change, truth):
    """Its selector matches the element that was changed, and its box lies on that element."""
    x, y, width, height = change["box"]
    return change["selector"] in truth["selectors"] and any(
        left - 3 <= x + width / 2 <= right + 3 and top - 3 <= y + height / 2 <= bottom + 3
        for left, top, right, bottom in truth["edges"]
    )


def marked_area(changes, picture):
    with Image.open(picture) as image:
        marked = np.zeros(image.size[::-1], bool)
    for x, y, width, height in (change["box"] for change in changes):
        marked[y : y + height, x : x + width] = True
    return int(marked.sum())


def accuracy(results, root):
    for application, paths in PAGES.items():
        folders = {path: root / f"{application}-{number}" for number, path in enumerate(paths)}
        if lacking := [path for path in paths if not (folders[path] / "planted.json").exists()]:
            with serving(application) as origin, daemon() as socket:
                for path in lacking:
                    shutil.rmtree(folders[path], ignore_errors=True)
                    capture_page(socket, origin + path, folders[path])
    truths = {file.parent: json.loads(file.read_text()) for file in sorted(root.glob("*/planted.json"))}
    reruns = [(page / "run-0.png", page / f"run-{run + 1}.png") for page in truths for run in range(RERUNS)]
    planted = [(page / f"run-{RERUNS}.png", page / f"{kind}.png") for page in truths for kind in truths[page]]
    # A mirrored circle, say, is no change at all.
    planted = [(before, after) for before, after in planted if before.read_bytes() != after.read_bytes()]
    pairs = reruns + planted
    ours = {pair: capd.diff(*pair)["pages"][0]["changes"] for pair in pairs}
    theirs = {name: dict(zip(pairs, peer(name, pairs, root), strict=True)) for name in PEERS}

    def count(work, unit, among, **target):
        found = [sum(bool(ours[pair]) for pair in among)]
        results.figure(work, unit, found, **target)
        for name in PEERS:
            results.beside(work, unit, found, name, [sum(bool(theirs[name][pair]) for pair in among)])

    count(f"False alarms in {RERUNS} reruns of {len(truths)} pages", f"of {len(reruns)}", reruns, at_most=0)
    count("Planted changes found", f"of {len(planted)}", planted, at_least=len(planted))
    right = 0
    for before, after in planted:
        changes = ours[before, after]
        if changes and is_right(changes[0], truths[after.parent][after.stem]):
            right += 1
        else:
            print(f"{after}: named {changes[:1]}", file=sys.stderr)
    share = [100 * right / len(planted)]
    results.figure("The right element named first", "%", share, at_least=90)
    lines = [pair for pair in planted if pair[1].stem == "line"]
    areas = [marked_area(ours[pair], pair[1]) for pair in lines]
    for name in PEERS:
        marked = [theirs[name][pair] for pair in lines]
        results.ratio("Marked after one inserted line", "pixels", areas, name, marked, at_most=0.1)


def repeated(source, changed, folder, pages, every=20):
    """A dataset of many rows from the few of `source`, in which every twentieth is from `changed`."""
    (folder / "shots").mkdir(parents=True)
    lines = {each: (each / "manifest.jsonl").read_text().splitlines() for each in (source, changed)}
    with (folder / "manifest.jsonl").open("w") as manifest:
        for index in range(pages):
            origin = source if index % every else changed
            line = json.loads(lines[origin][index // every % len(lines[origin])])
            for kind, suffix in (("screenshot", ".png"), ("elements", ".elements.json")):
                shutil.copyfile(origin / line["files"][kind], folder / f"shots/{index}{suffix}")
                line["files"][kind] = f"shots/{index}{suffix}"
            print(json.dumps(line | {"index": index}), file=manifest)
    record = json.loads((source / "job.json").read_text())
    (folder / "job.json").write_text(json.dumps(record | {"input": {"rows": pages}}))
    return folder


def capd_diff(before, after, changed):
    """Return the command's seconds, and its peak in MiB."""
    began = time.perf_counter()
    command = ["time", "-f", "%M", sys.executable, "-m", "capd", "diff", before, after, "--json"]
    command += ["-o", after.with_name("report")]
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - began
    assert sum(page["verdict"] == "changed" for page in json.loads(done.stdout)["pages"]) == changed
    return seconds, int(done.stderr.split()[-1]) / 1024


def capture_documentation(plain, edited):
    with nginx(DOCS) as address, daemon() as socket:
        os.environ["CAPD_SOCKET"] = str(socket)
        urls = documentation(address, 10)
        capd.bulk(urls, plain, capture="elements")
        capd.bulk(
            urls, edited, capture="elements", js="document.querySelector('.body').prepend('A new line.')"
        )


def speed(results, root):
    plain, edited = root / "plain", root / "edited"
    if not edited.exists():
        capture_documentation(plain, edited)
    with tempfile.TemporaryDirectory() as scratch:
        sides = {
            pages: [
                repeated(plain, each, Path(scratch, f"{each.name}-{pages}"), pages)
                for each in (plain, edited)
            ]
            for pages in (200, 1000)
        }
        pairs = [[side / f"shots/{index}.png" for side in sides[1000]] for index in range(1000)]

        def odiff():
            began = time.perf_counter()
            assert sum(map(bool, peer("odiff", pairs, Path(scratch)))) == 50
            return time.perf_counter() - began

        runs = alternate({"capd": lambda: capd_diff(*sides[1000], 50), "odiff": odiff})
        _, small = capd_diff(*sides[200], 10)
    seconds, peaks = zip(*runs["capd"], strict=True)
    work = "1,000 pages, of which 50 changed"
    results.ratio(work, "s", seconds, "odiff", runs["odiff"], at_most=1)
    results.ratio(work, "MiB", peaks, "capd with 200", [small], at_most=1.2)


def main():
    with ExitStack() as stack:
        root = Path(os.environ.get("KEEP") or stack.enter_context(tempfile.TemporaryDirectory()))
        root.mkdir(exist_ok=True)
        for part in (accuracy, speed):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                with table(part.__name__) as results:
                    part(results, root)


if __name__ == "__main__":
    main()
