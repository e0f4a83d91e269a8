"""The report, as a reader sees it in a real browser."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from capd.jobs.perf.folder import read_collection
from capd.jobs.perf.metrics import read_limits
from capd.jobs.perf.records import Request, Step
from capd.jobs.perf.report import render_report
from capd.jobs.perf.summary import summarize
from capd.traces.results import Explanation, HoldUp, Lcp, Task

SAMPLE = Path(__file__).parents[2] / "formats" / "perf-v1"
SITE = "http://a.test/assets/a-very-long-folder/that-every-file-shares/and-that-goes-on/and-on/"
PARTS = {"ttfb": 20, "loadDelay": 40, "loadTime": 150, "renderDelay": 1690}
HELD = HoldUp("renderDelay", "script", f"{SITE}hold.js", 1500)
FINDINGS = Explanation(url="http://a.test/", lcp=Lcp(1900, "IMG id='hero'", f"{SITE}hero.jpg", PARTS, [HELD]))


def request(name, start, end, **fields):
    fields = {"http_status": 200, "response": (start + end) / 2, "bytes": 500, **fields}
    return Request(url=SITE + name, kind="Script", start=start, end=end, **fields)


REQUESTS = [
    request("one.js", 0, 400),
    request("two.js", 10, 30, error="net::ERR_CONNECTION_RESET", http_status=None),
    *(request(f"{n}.js", 20 + n, 120 + n) for n in range(318)),
    request("hero.jpg", 400, 410, bytes=10),
    request("slowest.js", 500, 1800, bytes=10),
]


class Report:
    def __init__(self, client, root):
        self.client, self.root = client, root
        shutil.copytree(SAMPLE, root, dirs_exist_ok=True)
        self.collection = read_collection(root)
        for run in self.collection.runs:
            run.findings, run.trace = FINDINGS, run.details  # any file will do
            run.metrics["bytes"] = 206_020
            run.steps = [Step(label="buy", duration=800, inp=240, cls=0, tbt=150)]
        self.set_requests(REQUESTS[:3] + REQUESTS[-2:])

    def set_requests(self, requests):
        for run in self.collection.runs:
            details = json.loads((self.root / run.details).read_text())
            details |= {"requests": requests, "tasks": [Task(400, 1500, f"{SITE}one.js")]}
            (self.root / run.details).write_bytes(msgspec.json.encode(details))

    def show(self, **budget):
        summary = summarize(self.collection, read_limits(budget))
        (self.root / "report.html").write_text(render_report(self.root, self.collection, summary))
        self.client.navigate((self.root / "report.html").as_uri())
        return self.client.eval("document.body.innerText")["value"]

    def each(self, css, expression="e.innerText"):
        found = f"[...document.querySelectorAll({json.dumps(css)})]"
        return self.client.eval(f"{found}.map(e => {expression})")["value"]

    def boxes(self, css):
        return self.each(css, "e.getBoundingClientRect().toJSON()")


@pytest.fixture
def report(client, tmp_path):
    return Report(client, tmp_path)


def test_the_findings_lead_and_the_steps_follow(report):
    text = report.show(**{"buy.inp": 200})
    places = [
        text.index(words) for words in ("render delay", "IMG id='hero'", "hold.js ran", "Steps", "Metrics")
    ]
    assert places == sorted(places)
    assert report.each(".steps td") == ["buy", "800 ms", "240 ms", "0.000", "150 ms", "-"]
    assert report.each(".steps .bad") == ["240 ms"]


def test_the_waterfall_is_read_without_a_mouse_and_keeps_the_rows_that_matter(report):
    report.set_requests(REQUESTS)
    assert "22 of the later requests are left out" in report.show()
    rows = [" ".join(row.split()) for row in report.each(".waterfall tbody tr:not(.step)")]
    assert (
        rows[0].endswith("one.js ran for 1,500 ms 200 500 B 0 ms 400 ms")
        and "two.js net::ERR_CONNECTION_RESET" in rows[1]
    )
    assert len(rows) == 300 and "hero.jpg LCP" in rows[-2] and "slowest.js" in rows[-1]
    assert not any(report.each(".waterfall td", "e.scrollWidth > e.clientWidth + 4"))
    assert report.each(".scale span") == ["0 ms", "500 ms", "1,000 ms", "1,500 ms", "2,000 ms"]
    tick, bar = report.boxes(".scale span")[1], report.boxes(".track .waiting")[-1]
    assert bar["left"] == pytest.approx(tick["left"] + tick["width"] / 2, abs=1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_legend_has_the_colours_of_the_bars(report, scheme):
    report.client.open(color_scheme=scheme)
    report.show()
    colours = [
        set(report.each(f".swatch.{kind}, .track .{kind}", "getComputedStyle(e).backgroundColor"))
        for kind in ("waiting", "receiving", "running")
    ]
    assert [len(each) for each in colours] == [1, 1, 1] and len(set.union(*colours)) == 3
    assert report.each(".legend .waiting", "e.parentNode.innerText") == ["waiting for the response"]


def test_a_phone_shows_every_figure_and_bar(report):
    report.client.open(viewport={"width": 375, "height": 700})
    report.show()
    boxes = report.boxes(".figures td, .track i, .scale span, .plot, .filmstrip img")
    assert all(0 <= box["left"] < box["right"] <= 375 for box in boxes)
    assert report.boxes(".track")[0]["width"] > 250
    assert report.each("html", "e.scrollWidth") == [375]


def test_budgets_show_when_they_pass_and_with_digits_that_differ(report):
    assert "budget" not in report.show().lower()
    passed = report.show(bytes="300kB")
    assert "All budgets passed" in passed and "bytes is 206.0 kB, within 300.0 kB" in passed
    assert "bytes is 206.02 kB, over 206.00 kB" in report.show(bytes="206kB")


def test_the_filmstrip_has_no_frame_twice_and_a_key_enlarges_one(report):
    report.show()
    pictures = report.each(".filmstrip img", "e.naturalWidth && e.src")
    assert all(pictures) and len(set(pictures)) == len(pictures) > 0
    small = report.boxes(".filmstrip img")[0]["height"]
    report.each(".filmstrip details:first-of-type summary", "e.focus()")
    report.client.press("Enter")
    assert report.boxes(".filmstrip img")[0]["height"] > 1.5 * small


def test_deleted_traces_are_said_to_be_and_the_findings_stay(report):
    report.show()
    assert report.each("a[download]", "e.getAttribute('href')") == [r.trace for r in report.collection.runs]
    shutil.rmtree(report.root / "traces")
    text = report.show()
    assert "traces/ were deleted" in text and "render delay" in text and report.each("a[download]") == []


def test_text_stays_text(report):
    markup = "\"'><script>document.title = 'ran'</script><b id=made>{{ 7 * 7 }}"
    collection = report.collection
    collection.pages = [msgspec.structs.replace(collection.pages[0], label=markup)]
    report.set_requests([request(markup, 0, 100, error=markup)])
    for run in collection.runs:
        run.label = run.steps[0].label = run.steps[0].url = markup
        run.findings = Explanation(lcp=Lcp(1, markup, markup, PARTS))
    collection.runs.append(msgspec.structs.replace(run, run=9, metrics=None, error=markup, trace=None))
    report.show()
    assert [report.each(css)[0] for css in ("h2", ".steps b", ".error", "td[colspan]")] == [markup] * 4
    assert report.each("script, #made") == []
    assert report.client.eval("performance.getEntriesByType('resource').length")["value"] == 0
