"""Real traces of planted pages. A busy machine only adds time, so the bounds are lower ones."""

import json

import pytest

import capd
from tests.traces.planted import BLOCK, plant

AFTER_A_PAINT = "new Promise(done => requestAnimationFrame(() => setTimeout(done, 200)))"


@pytest.fixture
def traced(client, site, tmp_path):
    plant(site)

    def trace(page, **options):
        with client.trace(tmp_path / "trace.json.gz", **options) as saved:
            client.navigate(site.url(f"/planted/{page}"))
            client.wait(selector="#done")
            client.eval(AFTER_A_PAINT)
        return capd.explain(saved["path"])

    return trace


def name(url):
    return url and url.rpartition("/")[2]


def test_a_script_that_holds_the_image_back_is_blamed_and_a_slow_tracker_is_not(daemon, site, tmp_path):
    plant(site)
    steps = [{"kind": "click", "selector": "#buy"}, {"kind": "eval", "expression": AFTER_A_PAINT}]
    (tmp_path / "steps.json").write_text(json.dumps(steps))
    path = tmp_path / "load.json"
    options = "--wait-for", "#done", "--steps", tmp_path / "steps.json"
    recorded = daemon.capd("trace", site.url("/planted/held"), "-o", path, *options)
    assert recorded.stdout == f"{path}\n"
    assert "render delay" in recorded.stderr and "/planted/hold.js ran for" in recorded.stderr
    assert "tracker" not in recorded.stderr

    found = json.loads(daemon.capd("explain", path, "--json").stdout)
    assert found == capd.explain(path) and found["missing"] == {}
    lcp = found["lcp"]
    assert (lcp["element"], name(lcp["url"])) == ("IMG id='hero'", "hero.jpg")
    assert list(lcp["parts"]) == ["ttfb", "loadDelay", "loadTime", "renderDelay"]
    assert sum(lcp["parts"].values()) == pytest.approx(lcp["ms"], abs=0.3)
    assert min(lcp["parts"]["ttfb"], lcp["parts"]["loadTime"]) >= 100
    assert name(lcp["heldBy"][0]["url"]) == "hold.js"
    assert {name(request["url"]) for request in found["blocking"]} == {"style.css", "hold.js"}
    assert name(found["heaviest"][0]["url"]) == "hero.jpg"
    (shift,) = found["shifts"]
    assert shift["elements"][0] == "IMG id='hero'" and shift["score"] == found["cls"] > 0.01
    tasks = {(name(task["url"]), task["function"]): task["duration"] for task in found["tasks"]}
    planted = {("hold.js", None): 400, ("widgets.js", "grow"): 150, ("module.js", None): 200}
    assert all(tasks[script] >= ms - 1 for script, ms in planted.items()), tasks
    inp = found["inp"]
    assert (inp["type"], inp["target"], name(inp["url"])) == ("click", "BUTTON id='buy'", "widgets.js")
    assert inp["parts"]["processing"] >= 249
    assert sum(inp["parts"].values()) == pytest.approx(inp["ms"], abs=0.3)
    text = daemon.capd("explain", path).stdout
    assert all(words in text for words in ("addToCart", "style.css", "IMG id='hero'", "input delay"))


def test_an_image_that_a_script_adds_late_has_a_load_delay(traced):
    found = traced("discovered")
    assert found["lcp"]["parts"]["loadDelay"] >= 499
    assert found["inp"] is None and "clicked" in found["missing"]["inp"]
    assert found["blocking"] == []


def test_a_redirected_background_image_is_found(traced):
    lcp = traced("background")["lcp"]
    assert lcp["element"] == "DIV id='done'" and lcp["parts"]["loadTime"] >= 100


def test_text_waits_for_its_stylesheet(traced):
    lcp = traced("text")["lcp"]
    assert (lcp["url"], lcp["parts"]["loadDelay"], lcp["parts"]["loadTime"]) == (None, 0, 0)
    assert lcp["parts"]["renderDelay"] >= 400
    assert (lcp["heldBy"][0]["kind"], name(lcp["heldBy"][0]["url"])) == ("request", "style.css?seconds=0.4")


@pytest.mark.parametrize("target", ["BUTTON class='b'", "INPUT id='name'"])
def test_the_target_is_named_even_if_a_listener_further_up_does_the_work(client, site, tmp_path, target):
    slow = f"{BLOCK} app.onclick = app.onkeydown = () => block(80)"
    client.navigate(
        site.page(f"<div id=app><button class=b>Go</button><input id=name></div><script>{slow}</script>")
    )
    with client.trace(tmp_path / "trace.json"):
        client.click("button") if "BUTTON" in target else client.type("#name", "abc")
        client.eval(AFTER_A_PAINT)
    found = capd.explain(tmp_path / "trace.json")
    assert found["inp"]["target"] == target
    assert found["lcp"] is None and "no page load" in found["missing"]["lcp"]


def test_what_was_not_recorded_is_null_with_the_reason(traced):
    found = traced("text", categories=["blink.user_timing"])
    parts = ("lcp", "cls", "shifts", "tasks", "blocking", "inp", "heaviest")
    assert [found[part] for part in parts] == [None] * len(parts)
    assert all("without the category" in found["missing"][part] for part in parts), found["missing"]


def test_an_agent_gets_the_findings_in_a_short_answer(daemon, site):
    plant(site)
    with capd.Tools(daemon.socket) as tools:
        tools["browser_trace"](action="start")
        tools["browser_navigate"](url=site.url("/planted/held"))
        tools["browser_wait"](selector="#done")
        answer = tools["browser_trace"](action="stop")
    assert len(json.dumps(answer)) < 2_000
    assert "IMG id='hero'" in answer["findings"][0] and "hold.js ran" in answer["findings"][1]
