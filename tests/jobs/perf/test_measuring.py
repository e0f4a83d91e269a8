"""Real Chrome, on pages with planted values. A busy machine only adds time, so upper bounds are relative."""

import gzip
import io
import json
import time

import pytest
from PIL import Image

import capd
from tests.support.home import browser_path

# The open request keeps the page from being quiet until the story is over, however slow the machine is.
STORY = """<meta name=viewport content="width=device-width"><link rel=icon href="data:,">
<body style="margin:0"><div id=gap></div><div style="height:200px;background:#00f">Hello</div><script>
const seen = (type, test = () => true) => new Promise(resolve =>
  new PerformanceObserver(list => list.getEntries().some(test) && resolve()).observe({type, buffered: true}));
const block = ms => { for (const end = performance.now() + ms; performance.now() < end;); };
const hold = new AbortController();
fetch("/never?" + Math.random(), hold).catch(() => {});
seen("paint", entry => entry.name == "first-contentful-paint").then(async () => { %s; hold.abort(); });
</script>"""
SHIFT = 'gap.style.height = "100px"; await seen("layout-shift")'
LONG_TASK = "await new Promise(resolve => setTimeout(() => resolve(block(250))))"
LATE_IMAGE = """document.body.insertAdjacentHTML("beforeend", "<img width=300 height=300 src=/late.png>");
await seen("largest-contentful-paint", entry => entry.url)"""


def green_png():
    noise = Image.effect_noise((300, 300), 8).point(lambda value: value // 8)
    Image.merge("RGB", (noise, noise.point(lambda _: 255), noise)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


IMAGE = green_png()


def slowly(seconds, body, **reply):
    return lambda request: (time.sleep(seconds), request.reply(body, **reply))


@pytest.fixture
def planted(site):
    site.routes["/late.png"] = slowly(0.4, IMAGE, content_type="image/png")
    site.routes["/planted"] = slowly(0.3, "<!doctype html>" + STORY % f"{SHIFT}; {LONG_TASK}; {LATE_IMAGE}")
    return site.url("/planted")


@pytest.fixture
def measure(home, tmp_path):
    """One run of each page. Returns their lines, with the details read in."""

    def run(*urls, **options):
        capd.perf(urls, tmp_path, **{"runs": 1, "settle": 0.5, **options})
        lines = [json.loads(line) for line in (tmp_path / "runs.jsonl").read_text().splitlines()]
        assert [line["error"] for line in lines] == [None] * len(urls)
        return [{**line, **json.loads((tmp_path / line["details"]).read_text())} for line in lines]

    return run


def shift_score(width, height):
    """200 pixels of height move by 100."""
    return pytest.approx(300 / height * 100 / max(width, height), abs=0.001)


@pytest.mark.parametrize("browser", ["shell", "full"])
def test_planted_values(measure, planted, home, tmp_path, browser):
    home.configure(executablePath=browser_path(browser))
    (run,) = measure(planted)
    metrics = run["metrics"]
    assert 300 <= metrics["ttfb"] < metrics["fcp"] <= metrics["lcp"] - 250 - 400
    assert metrics["ttfb"] < metrics["load"] < metrics["lcp"]
    assert metrics["tbt"] >= 199
    assert metrics["cls"] == shift_score(1280, 720)
    assert (metrics["inp"], metrics["requests"], run["quiet"]) == (None, 3, True)
    assert run["findings"]["lcp"]["url"].endswith("/late.png")
    assert run["parts"]["lcp"]["ttfb"] == metrics["ttfb"] and run["parts"]["lcp"]["loadTime"] >= 400
    assert run["findings"]["shifts"][0]["elements"] == ["DIV"]
    assert len(IMAGE) + len(STORY) < metrics["bytes"] < len(IMAGE) + 3000
    events = json.loads(gzip.decompress((tmp_path / run["trace"]).read_bytes()))["traceEvents"]
    assert {"RunTask", "Screenshot", "LayoutShift", "TimerFire"} <= {event["name"] for event in events}


@pytest.mark.slow
def test_the_mobile_preset(measure, planted, site):
    (run,) = measure(planted, preset="mobile")
    metrics = run["metrics"]
    assert run["parts"]["lcp"]["ttfb"] == metrics["ttfb"] >= 562
    assert metrics["cls"] == shift_score(412, 823)
    (image,) = (request for request in run["requests"] if request["kind"] == "Image")
    assert image["end"] - image["start"] >= 562 + 0.9 * len(IMAGE) / 188.7
    assert (
        "Mobile" in next(headers for path, headers in site.requests[::-1] if path == "/planted")["User-Agent"]
    )


@pytest.mark.slow
def test_what_did_not_occur_is_null_and_redirects_lead_to_the_last_document(measure, site, tmp_path):
    target = site.page(STORY % "")
    site.routes["/moved"] = slowly(0.3, "", status=302, headers={"Location": target})
    scripted = site.page(f"<p>Moving</p><script>onload = () => location.replace('{target}')</script>")
    blank, moved, replaced = measure(site.page(""), site.url("/moved"), scripted)
    assert [name for name, value in blank["metrics"].items() if value is None] == [
        "fcp",
        "lcp",
        "tbt",
        "cls",
        "inp",
    ]
    assert moved["finalUrl"] == replaced["finalUrl"] == target
    assert [[note["code"] for note in run["notes"]] for run in (blank, moved, replaced)] == [
        [],
        ["REDIRECTED"],
        ["REDIRECTED"],
    ]
    assert (
        sum("REDIRECTED" in w for w in json.loads((tmp_path / "summary.json").read_text())["warnings"]) == 2
    )
    assert moved["metrics"]["ttfb"] >= 300 and moved["metrics"]["cls"] == 0
    assert [request["httpStatus"] for request in moved["requests"][:2]] == [302, 200]
    assert replaced["requests"][0]["start"] < 0 < replaced["metrics"]["ttfb"] < replaced["metrics"]["lcp"]


@pytest.mark.slow
def test_steps_give_inp_and_leave_the_landing_page_its_load_metrics(measure, site):
    site.routes["/second"] = slowly(1, "<h1 id=second>Second</h1>")
    controls = (
        """<button onclick="block(300); gap.style.height = '100px'">Slow</button><a href=/second>On</a>"""
    )
    steps = [
        {"kind": "click", "selector": "button"},
        {"kind": "wait", "ms": 500},
        {"kind": "click", "selector": "a"},
        {"kind": "wait", "selector": "#second"},
    ]
    (run,) = measure(url := site.page(STORY % "" + controls), steps=steps)
    metrics, second = run["metrics"], run["requests"][-1]
    assert metrics["inp"] >= 295
    assert (run["finalUrl"], second["url"]) == (url, site.url("/second"))
    assert max(metrics["lcp"], metrics["load"]) < second["start"]


def test_labelled_steps_are_measured_each_on_its_own(measure, site, tmp_path):
    site.routes["/paid"] = slowly(0.3, "<h1 id=paid>Paid</h1>")
    shop = """<button id=cart>Cart</button> <a href=/paid>Pay</a><script>cart.onclick = async () => {
        block(200);
        await fetch("/green.svg?seconds=0.7");
        history.pushState(0, "", "/cart");
        gap.innerHTML = "<h1 id=items>Three things in the cart</h1>";
    }</script>"""
    steps = [
        {"kind": "eval", "expression": "'#cart'", "label": "choose"},
        {"kind": "click", "selector": "{{choose.result.value}}", "label": "cart"},
        {"kind": "wait", "selector": "#items"},
        {"kind": "wait", "ms": 200},
        {"kind": "click", "selector": "a", "label": "pay"},
    ]
    (run,) = measure(site.page(STORY % "" + shop), steps=steps, budget={"cart.inp": 150})
    choose, cart, pay = run["steps"]
    assert [step["label"] for step in run["steps"]] == ["choose", "cart", "pay"]
    assert (choose["inp"], choose["cls"], choose["url"]) == (None, 0, None)
    assert cart["inp"] >= 195 and cart["tbt"] >= 149 and cart["cls"] > 0 and cart["duration"] >= 1100
    assert (cart["url"], cart["soft"]) == (site.url("/cart"), True) and cart["lcp"] >= 900
    assert (pay["url"], pay["soft"]) == (site.url("/paid"), False) and 300 <= pay["lcp"] <= pay["duration"]
    assert (run["metrics"]["cls"], run["notes"]) == (cart["cls"], [])
    (budget,) = json.loads((tmp_path / "summary.json").read_text())["budgets"]
    assert (budget["step"], budget["median"], budget["broken"]) == ("cart", cart["inp"], True)
    assert "A soft navigation to" in (tmp_path / "report.html").read_text()


def test_throttling_reaches_other_processes(measure, site, home):
    home.configure(flags=["--site-per-process"])
    worker = """setTimeout(async () => {
        await (await fetch("/green.svg?seconds=0&worker")).text();
        postMessage(0);
    }, 500)"""
    site.routes["/worker.js"] = slowly(0, worker, content_type="text/javascript")
    site.routes["/service.js"] = slowly(0, "", content_type="text/javascript")
    frame = site.page("<img src='/green.svg?seconds=0&frame'>", host="localhost")
    story = """await navigator.serviceWorker.register("/service.js");
        await new Promise(resolve => new Worker("/worker.js").onmessage = resolve)"""
    (run,) = measure(site.page(f"{STORY % story}<iframe src='{frame}'></iframe>"), network="400/0/0")
    took = {r["url"].rpartition("&")[2]: r["end"] - r["start"] for r in run["requests"] if "&" in r["url"]}
    assert took["frame"] >= 395 and took["worker"] >= 395


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_only_a_warm_run_has_a_cache(measure, site, cache):
    path = f"/{cache}.png"
    site.routes[path] = slowly(0, IMAGE, content_type="image/png", headers={"Cache-Control": "max-age=600"})
    (run,) = measure(site.page(f"<img src={path}>"), cache=cache, settle=0.1)
    assert (run["metrics"]["bytes"] > len(IMAGE)) == (cache == "cold")
    assert run["metrics"]["requests"] == 2


@pytest.mark.slow
def test_a_page_that_is_never_quiet_is_measured_until_the_limit(measure, site):
    restless = site.page("<p>Busy<script>(function poll() { fetch('/green.svg').then(poll) })()</script>")
    streaming = site.page("<p>Calm<script>new EventSource('/stream')</script>")
    assert [run["quiet"] for run in measure(restless, streaming, timeout=4)] == [False, True]


@pytest.mark.slow
def test_cpu_slowdown_lengthens_work(home, site, tmp_path):
    url = site.page("<p>Work<script>{ let sum = 0; for (let n = 0; n < 3e7; n++) sum += n % 7; }</script>")

    def cpu_time(slowdown):
        """A task's own CPU time includes the throttler's spinning, but not the waits of a busy machine."""
        capd.perf(url, folder := tmp_path / str(slowdown), runs=1, settle=0, cpu_slowdown=slowdown)
        events = json.loads(gzip.decompress(next(folder.glob("traces/*.gz")).read_bytes()))["traceEvents"]
        return max(event.get("tdur", 0) for event in events if event["name"] == "EvaluateScript")

    assert cpu_time(20) > 2 * cpu_time(1)


@pytest.mark.slow
def test_page_options_apply_and_a_shift_in_another_process_counts(measure, site, home, tmp_path):
    home.configure(flags=["--site-per-process"])
    cookie = {"name": "user", "value": "ada", "domain": "127.0.0.1", "path": "/"}
    (auth := home.cwd / "auth.json").write_text(json.dumps({"cookies": [cookie], "origins": []}))
    frame = site.page(STORY % f"await fetch('/green.svg?seconds=0.5'); {SHIFT}", host="localhost")
    url = site.page(f"<p>Outer<iframe width=600 height=600 src='{frame}'></iframe>")
    (run,) = measure(url, auth=auth, headers={"X-Test": "yes"})
    sent = [headers for path, headers in site.requests if url.endswith(path)][-1]
    assert (sent["Cookie"], sent["X-Test"]) == ("user=ada", "yes")
    assert run["metrics"]["cls"] > 0.01
