"""Archives real pages, stops their server, and replays each WARC with pywb. The pictures must be the same."""

import json
import os
import shutil
import subprocess
import sys

from PIL import Image

import capd

from ..harness import RESULTS
from .servers import LOOPBACK_ONLY, install, serving, serving_with_data

FOLDER = RESULTS / "warc"
# Those that draw the same every time, and need no WebSocket, which a WARC cannot hold.
PAGES = {
    "adminlte": [
        "/index3.html",
        "/pages/tables/data.html",
        "/pages/forms/advanced.html",
        "/pages/examples/profile.html",
    ],
    "django": ["/admin/"],
    "libraries": ["/swagger.html", "/reveal.html"],
}


def capture(urls, out, **options):
    """Return each page's files by their kind."""
    summary = capd.bulk(urls, out, full_page=True, block=["https://*"], **options)
    assert not summary["failed"], summary
    lines = map(json.loads, (out / "manifest.jsonl").read_text().splitlines())
    return [{kind: out / path for kind, path in line["files"].items()} for line in lines]


def replay(url, warc, out):
    """Return the picture of a page, as pywb's proxy serves it from that one file."""
    manager = install("pywb") / "bin/wb-manager"
    with serving_with_data("pywb") as (proxy, data):
        for words in (["init", "page"], ["add", "page", warc]):
            subprocess.run([manager, *words], cwd=data, check=True, capture_output=True)
        return capture([url], out, proxy=proxy)[0]["screenshot"]


def is_same(one, other):
    with Image.open(one) as first, Image.open(other) as second:
        return first.size == second.size and first.convert("RGB").tobytes() == second.convert("RGB").tobytes()


def main():
    shutil.rmtree(FOLDER, ignore_errors=True)
    (home := FOLDER / "home").mkdir(0o700, parents=True)
    (home / "config.toml").write_text(f"flags = {json.dumps([LOOPBACK_ONLY])}")
    os.environ["CAPD_HOME"] = str(home)
    different = 0
    for name, paths in PAGES.items():
        with serving(name) as origin:
            urls = [origin + path for path in paths]
            live = capture(urls, FOLDER / name, capture="screenshot,warc", tabs=1)
        for number, (url, files) in enumerate(zip(urls, live, strict=True)):
            same = is_same(
                files["screenshot"], replay(url, files["warc"], FOLDER / f"{name}-replay-{number}")
            )
            different += not same
            print(f"{name} {paths[number]}: the replay is {'the same' if same else 'DIFFERENT'}", flush=True)
    sys.exit(bool(different))


if __name__ == "__main__":
    main()
