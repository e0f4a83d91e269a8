"""Archives: the same pixels, flat memory, a true LCP, and a gate that noise cannot blind.

    python -m bench.archive [pixels [APPLICATION...] | large | lcp | gate]

`COMPARISONS` sets the number of the gate's comparisons.
"""

import base64
import gzip
import io
import json
import mimetypes
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path

import psutil
from PIL import Image, ImageChops
from playwright.sync_api import sync_playwright

import capd
from bench.apps.pages import UNCHANGING
from bench.apps.pictures import VIEWPORT, started
from bench.apps.servers import LOOPBACK_ONLY
from bench.harness import CHROME, RESULTS, ROUNDS, daemon, table
from capd.jobs.perf.conditions import PRESETS
from tests.support.hars import entry
from tests.support.site import CASES, DOCS, serving

WITHOUT_SOCKETS = [name for name in UNCHANGING if name not in ("jupyterlab", "streamlit")]
COMPARISONS = int(os.environ.get("COMPARISONS", 20))
GATE_RUNS = 5
MIB = 1 << 20
SHOP = "https://shop.test/"

HERO_PAGE = """<!doctype html><meta name=viewport content="width=device-width"><link rel=icon href="data:,">
<script src="{third_party}"></script><h1>Shop</h1><script src=/build/app.js></script>"""
HERO_SCRIPT = """fetch("/api/hero").then(answer => answer.text()).then(source =>
  document.body.append(Object.assign(new Image(400, 300), {src: source})))"""


def record(client, url, har, picture=None):
    client.open(bodies=True)
    with client.har(har):
        client.navigate(url)
        client.screenshot(picture or har.with_suffix(".png"), full_page=True)


def pixels_apart(one, other):
    with Image.open(one) as first, Image.open(other) as second:
        if first.size != second.size:
            return max(picture.width * picture.height for picture in (first, second))
        difference = ImageChops.difference(first.convert("RGB"), second.convert("RGB"))
    return sum(difference.point(lambda level: 255 * bool(level)).convert("L").histogram()[1:])


def playwright_picture(browser, url, auth, picture, *, har, recording):
    with browser.new_context(viewport=VIEWPORT, storage_state=auth) as context:
        context.route_from_har(har, update=recording, update_content="embed")
        page = context.new_page()
        page.goto(url)
        page.wait_for_timeout(3_000)  # Gradio's load function takes 2 s
        page.screenshot(path=picture, full_page=True, animations="disabled")


def drop_failed_requests(har):
    """Playwright would wait for ever on each, and those for a CDN fail here."""
    recorded = json.loads(har.read_bytes())
    recorded["log"]["entries"] = [
        each for each in recorded["log"]["entries"] if each["response"]["status"] > 0
    ]
    har.write_text(json.dumps(recorded))


def pixels(*names):
    """Each tool records a page with its server on, and replays its own HAR with the server off."""
    with sync_playwright() as playwright, daemon([LOOPBACK_ONLY]) as socket:
        browser = playwright.chromium.launch(executable_path=CHROME, args=[LOOPBACK_ONLY])
        for name in names or WITHOUT_SOCKETS:
            (folder := RESULTS / "archive-pictures" / name).mkdir(parents=True, exist_ok=True)
            with started(name) as site, site.session("recording") as client:
                url = site.origin + UNCHANGING[name]
                theirs = partial(playwright_picture, browser, url, site.auth, har=folder / "playwright.har")
                record(client, url, folder / "capd.har", folder / "capd-live.png")
                theirs(folder / "playwright-live.png", recording=True)
                with site.session("again") as again:  # tells a replay's fault from Chrome's own variation
                    record(again, url, folder / "again.har")
            varying = pixels_apart(folder / "capd-live.png", folder / "again.png")
            print(f"  two live loads differ in {varying} pixels")
            with capd.Client(socket, start=False) as client:
                client.open(viewport=VIEWPORT, archive=folder / "capd.har")
                client.navigate(url)
                for note in client.screenshot(folder / "capd-replay.png", full_page=True)["notes"]:
                    print(f"  {note['text'][:600]}")
            drop_failed_requests(folder / "playwright.har")
            theirs(folder / "playwright-replay.png", recording=False)
            ours, peers = (
                pixels_apart(folder / f"{tool}-live.png", folder / f"{tool}-replay.png")
                for tool in ("capd", "playwright")
            )
            with table(f"pixels_{name}") as results:
                work = f"Replay of {name} with its server off: pixels that differ"
                results.beside(work, "count", [ours], "Playwright", [peers], at_most=0)


def write_large_har(file, bodies):
    file.write(b'{"log":{"entries":[%b' % json.dumps(entry(SHOP, "<h1>Shop</h1>")).encode())
    for url, body in bodies:
        content = {"text": base64.b64encode(body).decode(), "encoding": "base64"}
        file.write(b",\n" + json.dumps(entry(url, content=content)).encode())
    file.write(b"]}}")


def write_large_warc(file, bodies):
    for url, body in chain([(SHOP, b"<h1>Shop</h1>")], bodies):
        block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + body
        head = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}"
        file.write(b"%b\r\n\r\n%b\r\n\r\n" % (head.encode(), block))


def python_mib(process):
    """The daemon's memory and its indexer's, without Chrome's."""
    total = 0
    for each in (process, *process.children()):
        with suppress(psutil.Error):
            total += each.memory_info().rss * (each.name() == process.name())
    return total / MIB


def replay_large(write, size):
    """Return the peak memory and each wait for `status`, while it is indexed and a quarter is served."""
    body = random.Random(0).randbytes(MIB // 4)
    with tempfile.NamedTemporaryFile() as file, daemon() as socket, ThreadPoolExecutor() as threads:
        count = size // len(body) * (3 if write is write_large_har else 4) // 4
        write(file, ((f"{SHOP}{number}", body) for number in range(count)))
        file.flush()

        def replay():
            with capd.Client(socket, start=False) as client:
                client.open(archive=file.name, domains=[], timeout_ms=300_000)
                client.navigate(SHOP)
                fetching = f"""async () => {{ let bytes = 0;
                  for (let n = 0; n < {count}; n += 4) bytes += (await (await fetch(n)).bytes()).length;
                  return bytes; }}"""
                served = client.eval(fetching, timeout_ms=300_000)["value"]
                assert served == len(range(0, count, 4)) * len(body)

        with capd.Client(socket, start=False) as other:
            process, peak, waits = psutil.Process(other.status()["pid"]), 0, []
            replaying = threads.submit(replay)
            while not replaying.done():
                began = time.monotonic()
                other.status()
                waits.append(time.monotonic() - began)
                peak = max(peak, python_mib(process))
                time.sleep(0.05)
            replaying.result()
    return peak, waits


def large():
    with table("large") as results:
        for kind, write in (("HAR", write_large_har), ("WARC", write_large_warc)):
            (small, _), (peak, waits) = (replay_large(write, size * MIB) for size in (64, 1024))
            print(f"  the longest of {len(waits)} waits for `status` was {max(waits) * 1000:.0f} ms")
            results.ratio(
                f"Peak memory with a {kind} of 1 GiB", "MiB", [peak], "of 64 MiB:", [small], at_most=1.2
            )
            late = sum(wait > 0.5 for wait in waits)
            results.figure(
                "Meanwhile, calls of another client that took over 0.5 s", "count", [late], at_most=0
            )


def serve_hero(site, delay=lambda: 0):
    """A page whose largest paint waits for a third party, its own script, an API and an image."""
    Image.effect_noise((400, 300), 30).save(picture := io.BytesIO(), "JPEG")

    def answer(body, kind, seconds=lambda: 0):
        return lambda request: (time.sleep(seconds()), request.reply(body, content_type=kind))

    site.routes |= {
        "/build/": answer(HERO_PAGE.format(third_party=site.url("/tag.js", "localhost")), "text/html"),
        "/build/app.js": answer(HERO_SCRIPT, "text/javascript"),
        "/tag.js": answer("tagged = true", "text/javascript", delay),
        "/api/hero": answer("/hero.jpg", "text/plain", delay),
        "/hero.jpg": answer(picture.getvalue(), "image/jpeg"),
    }
    return site.url("/build/")


def serve_packed(site, folder):
    def packed(file, request):
        headers, kind = {"Content-Encoding": "gzip"}, mimetypes.guess_type(file)[0]
        request.reply(gzip.compress(file.read_bytes(), 6), headers=headers, content_type=kind)

    for file in (file for suffix in ("html", "css", "js") for file in folder.rglob(f"*.{suffix}")):
        site.routes[f"/{file.relative_to(folder)}"] = partial(packed, file)


def recorded_har(url, folder, device=None):
    with daemon() as socket, capd.Client(socket, start=False) as client:
        client.open(device=device)
        record(client, url, folder / "page.har")
    return folder / "page.har"


def lcp():
    with serving(DOCS) as site, table("lcp") as results:
        serve_packed(site, DOCS)
        pages = {
            "a planted chain of requests": serve_hero(site),
            "Python's tutorial": site.url("/tutorial/index.html"),
        }
        for title, url in pages.items():
            with tempfile.TemporaryDirectory() as root:
                har, times = recorded_har(url, Path(root), PRESETS["mobile"].device), {}
                for name, archive in (("live", None), ("archive", har)):
                    capd.perf(
                        url, Path(root, name), runs=ROUNDS, preset="mobile", settle=0.5, archive=archive
                    )
                    runs = Path(root, name, "runs.jsonl").read_text().splitlines()
                    times[name] = [json.loads(run)["metrics"]["lcp"] for run in runs]
            within = sorted(times["live"])[ROUNDS // 2] / 10
            results.agreement(
                f"LCP of {title}, from its HAR", "ms", times["archive"], "live", times["live"], within=within
            )


def gate():
    """Each round has a fresh baseline, the same build again, and one whose script is 200 ms later."""
    noise, verdicts = random.Random(0), {"same": [], "slower": []}
    with serving(CASES) as site, tempfile.TemporaryDirectory() as root:
        url = serve_hero(site, lambda: noise.uniform(0.05, 0.9))
        har, script = recorded_har(url, Path(root)), site.routes["/build/app.js"]

        def collect(name, seconds):
            site.routes["/build/app.js"] = lambda request: (time.sleep(seconds), script(request))
            capd.perf(
                url, Path(root, name), runs=GATE_RUNS, settle=0.1, archive=har, live=[f"{url}*"], refresh=True
            )
            return Path(root, name)

        for _ in range(COMPARISONS):
            baseline = collect("baseline", 0)
            for name, seconds in (("same", 0), ("slower", 0.2)):
                compared = capd.compare(baseline, collect(name, seconds), fail_on={"lcp": "100ms"})
                change = compared["pages"][0]["metrics"]["lcp"]
                print(f"  {name}: {change['change']:+.0f} ms, p = {change['p']:.3f}", flush=True)
                verdicts[name].append(change["failed"])
    with table("gate") as results:
        of = f"in {COMPARISONS} comparisons of {GATE_RUNS} runs with {GATE_RUNS}"
        allowed = COMPARISONS // 20
        results.figure(
            f"A regression of 200 ms found {of}",
            "times",
            [sum(verdicts["slower"])],
            at_least=COMPARISONS - allowed,
        )
        results.figure(f"False alarms {of}", "times", [sum(verdicts["same"])], at_most=allowed)


def main():
    parts = {part.__name__: part for part in (pixels, large, lcp, gate)}
    for name in sys.argv[1:2] or parts:
        parts[name](*sys.argv[2:])


if __name__ == "__main__":
    main()
