"""`capd perf` beside Lighthouse on the same browser: do the metrics agree, and how long does a run take?

python -m bench.perf_lighthouse [PAGE... | time]
"""

import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial

from PIL import Image

from bench.harness import CHROME, alternate, npm_peer, table
from tests.support.site import DOCS, serving

LIGHTHOUSE = npm_peer("lighthouse@12") / "node_modules/.bin/lighthouse"
AUDITS = {"lcp": "largest-contentful-paint", "tbt": "total-blocking-time", "cls": "cumulative-layout-shift"}
# A difference may be this share of Lighthouse's value, or this amount, whichever is larger.
TOLERANCES = {"lcp": (0.1, 150), "tbt": (0.1, 40), "cls": (0, 0.005)}

HEAD = """<!doctype html><meta name=viewport content="width=device-width"><link rel=icon href="data:,">
<div id=gap></div><h1>Planted</h1><div style="height:300px;background:#cde">Some text</div>
<script>const block = ms => { for (const end = performance.now() + ms; performance.now() < end;); };"""
# Lighthouse can lose a shift in a page's first half second (see "Beside Lighthouse" in docs/perf.md),
# so one page has its shift early and another late.
PLANTED = {
    "/early": f"""{HEAD}
setTimeout(() => gap.style.height = "150px", 250);</script>""",
    "/tasks": f"""{HEAD}
setTimeout(() => gap.style.height = "150px", 1800);
setTimeout(block, 900, 300);
setTimeout(block, 2500, 150);</script>""",
    "/image": f"""{HEAD}
setTimeout(() => gap.innerHTML = "<img src=/noise.jpg width=380 height=380>", 1000);</script>""",
}
PAGES = {
    "early": ("a planted early shift of 0.119", "/early"),
    "tasks": ("planted shift and long tasks", "/tasks"),
    "image": ("planted server delay and late image", "/image"),
    "tutorial": ("Python's tutorial", "/tutorial/introduction.html"),
    "library": ("Python's library reference", "/library/functions.html"),
}


def plant(site):
    Image.effect_noise((380, 380), 60).save(image := io.BytesIO(), "JPEG")
    site.routes["/noise.jpg"] = lambda request: request.reply(image.getvalue(), content_type="image/jpeg")
    site.routes["/early"] = lambda request: request.reply(PLANTED["/early"])
    site.routes["/tasks"] = lambda request: request.reply(PLANTED["/tasks"])
    site.routes["/image"] = lambda request: (time.sleep(0.8), request.reply(PLANTED["/image"]))


def timed(command):
    began = time.monotonic()
    env = {**os.environ, "CHROME_PATH": str(CHROME)}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), time.monotonic() - began


def capd(url, *options):
    """The whole command for one run, so with its start, its warm-up and its report."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "capd", "perf", url, "-o", folder, "--runs", "1", "--json"]
        summary, seconds = timed([*command, *options])
    return {"seconds": seconds} | {name: summary["pages"][0]["metrics"][name]["median"] for name in AUDITS}


def lighthouse(url, *options):
    """With only the audits that are compared, which is its quickest."""
    lean = [f"--only-audits={','.join(AUDITS.values())}", "--disable-full-page-screenshot"]
    flags = "--chrome-flags=--headless --no-sandbox"
    report, seconds = timed([LIGHTHOUSE, url, "--quiet", "--output=json", flags, *lean, *options])
    return {"seconds": seconds} | {name: report["audits"][id]["numericValue"] for name, id in AUDITS.items()}


def agreement(results, title, url):
    runs = alternate(
        {
            "capd": partial(capd, url, "--preset", "mobile"),
            "Lighthouse": partial(lighthouse, url, "--throttling-method=devtools"),
        },
    )
    for metric, (share, amount) in TOLERANCES.items():
        ours, theirs = ([round(run[metric], 4) for run in runs[name]] for name in runs)
        results.agreement(
            f"{metric.upper()} on {title}",
            "score" if metric == "cls" else "ms",
            ours,
            "Lighthouse",
            theirs,
            within=max(share * statistics.median(theirs), amount),
        )


def duration(results, url):
    runs = alternate(
        {
            "capd": partial(capd, url),
            "provided": partial(lighthouse, url, "--preset=desktop", "--throttling-method=provided"),
            "simulated": partial(lighthouse, url, "--preset=desktop"),
        },
    )
    ours, provided, simulated = ([run["seconds"] for run in runs[name]] for name in runs)
    results.ratio("One unthrottled run", "s", ours, "Lighthouse", provided, at_most=0.5)
    results.ratio("The same, against a simulated run", "s", ours, "Lighthouse", simulated)


def main():
    with serving(DOCS) as site:
        plant(site)
        for part in sys.argv[1:] or [*PAGES, "time"]:
            with table(f"perf_{part}") as results:
                if part == "time":
                    duration(results, site.url(PAGES["tutorial"][1]))
                else:
                    agreement(results, PAGES[part][0], site.url(PAGES[part][1]))


if __name__ == "__main__":
    main()
