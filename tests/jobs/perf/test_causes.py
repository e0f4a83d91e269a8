"""What a slow page is blamed on: the chain of requests, what came in, and which run stands for a metric."""

import json
import re

import pytest

import capd
from capd.jobs.perf.causes import example_run, page_findings
from capd.jobs.perf.folder import read_collection
from capd.traces.explanation import Explainer
from capd.traces.page import PageTrace
from capd.traces.results import Explanation, Lcp, Shift
from tests.jobs.perf.folders import write_collection
from tests.jobs.perf.test_measuring import IMAGE, slowly
from tests.support.home import fresh_home
from tests.support.site import CASES, serving
from tests.traces.made import event, index_of, navigation

SHOP = """<!doctype html><link rel=icon href="data:,"><link rel=stylesheet href=/style.css>
<h1>Shop</h1><p>Some words<p><button id=buy>Buy</button><script>
fetch("/unread", {cache: "no-store"});
fetch("/api/hero").then(answer => answer.text()).then(async () => {
  document.body.insertAdjacentHTML("beforeend", "<img id=hero width=300 height=300 src=/hero.png>");
  await hero.decode();
  await new Promise(resolve => setTimeout(resolve, 200));
  document.body.insertAdjacentHTML("afterbegin", "<div id=banner style=height:90px>Sale</div>");
});
buy.onclick = async () => { await (await fetch("/api/buy")).text(); buy.id = "bought"; };
</script>"""
STEPS = [{"kind": "click", "selector": "#buy", "label": "buy"}, {"kind": "wait", "selector": "#bought"}]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """One throttled run, with a typo in a glob."""
    folder = tmp_path_factory.mktemp("shop")
    with serving(CASES) as site, fresh_home("shell") as home, pytest.MonkeyPatch.context() as patch:
        patch.setenv("CAPD_HOME", str(home.path))
        site.routes |= {
            "/": lambda request: request.reply(SHOP),
            "/style.css": slowly(0.3, "p { color: blue }", content_type="text/css"),
            "/api/hero": slowly(1.5, "{}"),
            "/api/buy": slowly(0.8, "{}"),
            "/unread": lambda request: request.reply("x" * 2000, headers={"Cache-Control": "no-store"}),
            "/hero.png": lambda request: request.reply(IMAGE, content_type="image/png"),
        }
        options = {"network": "150/0/0", "block": ["/trakcer.js"], "wait_for": "#banner", "steps": STEPS}
        summary = capd.perf(site.url("/"), folder, runs=1, settle=0.5, **options)
    return folder, summary, json.loads((folder / "runs.jsonl").read_text())


@pytest.mark.slow
def test_a_hero_that_waits_for_an_api_is_blamed_on_that(shop):
    folder, summary, run = shop
    for found in (run["findings"], capd.explain(folder / run["trace"])):
        worst = found["lcp"]["heldBy"][0]
        assert worst["url"].endswith("/api/hero") and worst["duration"] > 1400
    assert re.search(r"/api/hero kept the page waiting for [\d,]+ ms", summary["pages"][0]["findings"][1])


def test_a_step_names_the_request_that_it_waited_for(shop):
    folder, _, run = shop
    [waited] = run["steps"][0]["findings"]["waited"]
    assert waited["url"].endswith("/api/buy") and waited["duration"] >= 800
    assert "It waited for /api/buy" in (folder / "report.html").read_text()


def test_a_body_that_is_never_read_is_a_short_bar(shop):
    folder, _, run = shop
    requests = json.loads((folder / run["details"]).read_text())["requests"]
    [unread] = [request for request in requests if request["url"].endswith("/unread")]
    assert unread["error"] is None and unread["end"] < run["metrics"]["lcp"]


def test_steps_are_marked_and_a_shift_names_what_came_in(shop):
    folder, summary, _ = shop
    report = (folder / "report.html").read_text()
    assert '<tr class="step">' in report and '<p class="step"><b>Step buy</b>' in report
    assert "caused by DIV id='banner', which came in" in " ".join(summary["pages"][0]["findings"])


def test_ttfb_is_one_number_under_throttling(shop):
    folder, _, run = shop
    explained = capd.explain(folder / run["trace"])["lcp"]["parts"]["ttfb"]
    assert explained == pytest.approx(run["metrics"]["ttfb"], abs=0.2) and explained >= 150


def test_a_glob_that_matched_nothing_is_reported(shop):
    assert "no request matched --block '/trakcer.js' [NO_MATCH]" in shop[1]["warnings"][0]


def request(name, kind, start, end, **data):
    sent = event(
        "ResourceSendRequest", start, requestId=name, url=f"http://a.test/{name}", resourceType=kind, **data
    )
    return [sent, event("ResourceFinish", end, requestId=name)]


def timer(set_at, fired_at):
    return [event("TimerInstall", set_at, timerId=1), event("TimerFire", fired_at, 5, timerId=1)]


IN_MARKUP = {"initiator": {"type": "parser", "url": "http://a.test/doc"}}
CHAINS = {
    "a script, then its call": (
        [
            *request("app", "Script", 20, 400),
            *request("api", "Other", 410, 990, initiator={"fetchType": "fetch"}),
        ],
        {},
        ["api", "app"],
    ),
    "by way of a timer": ([*request("api", "XHR", 20, 500), *timer(505, 998)], {}, ["api"]),
    "by way of a long task": ([*request("api", "Fetch", 20, 500), event("RunTask", 505, 490)], {}, ["api"]),
    "an answer long before": (request("api", "Fetch", 20, 400), {}, []),
    "a timer that was set before": ([*request("api", "Fetch", 100, 990), *timer(30, 998)], {}, []),
    "an image in the markup": (request("api", "Fetch", 20, 990), IN_MARKUP, []),
    "a font that came just then": (request("font", "Font", 20, 990), {}, []),
}


@pytest.mark.parametrize(("events", "of_the_image", "expected"), CHAINS.values(), ids=CHAINS)
def test_the_chain_before_an_image(events, of_the_image, expected):
    index = index_of(
        navigation(),
        *request("doc", "Document", 0, 15),
        *request("hero", "Image", 1000, 1100, **of_the_image),
        event("LargestImagePaint::Candidate", 1120, DOMNodeId=7, imageUrl="http://a.test/hero"),
        event("largestContentfulPaint::Candidate", 1120, nodeId=7, type="image"),
        *events,
    )
    page = PageTrace(index)
    held = Explainer(page, first_byte=page.origin + 10).explanation().lcp.held_by
    assert [each.url.rpartition("/")[2] for each in held if each.kind == "request"] == expected


def test_each_broken_metric_is_explained_by_a_run_that_is_typical_of_it(tmp_path):
    lcps, scores = [100, 200, 300, 400, 500], [0.31, 0.32, 0, 0.33, 0.34]
    found = [
        Explanation(lcp=Lcp(lcp, "H1", None, None), shifts=[Shift(50, score, ["P"])] * bool(score))
        for lcp, score in zip(lcps, scores, strict=True)
    ]
    runs = read_collection(
        write_collection(tmp_path, {"a": {"lcp": lcps, "cls": scores, "findings": found}})
    ).runs
    shift = "The largest layout shift, 0.320 at 50 ms, moved P."
    assert page_findings(runs, []) == ["LCP is 300 ms, for H1."]
    assert page_findings(runs, [(None, "cls")])[0] == shift
    assert example_run(runs, [(None, "cls")]) == (runs[1], "cls")
    both = page_findings(runs, [(None, "lcp"), (None, "cls")])
    assert both == ["LCP is 300 ms, for H1.", f"In run 2: {shift}"]
