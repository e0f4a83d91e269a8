"""Traces as programs and people save them, and files that are none."""

import gzip
import json
import tracemalloc

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import capd
from capd.cli import capd as command
from capd.traces import events as reading
from capd.traces.explanation import Explainer
from capd.traces.findings import findings, findings_within
from capd.traces.page import PageTrace
from tests.traces.made import event, index_of, interaction, navigation, script, shift

EVENTS = [
    navigation(),
    *script(10, 300, "http://user:hunter2@a.test/é.js"),
    *(event("Other", n, text='},{"args"]', list=[{"args": 1}, {"args": 2}]) for n in range(9_000)),
    event("largestContentfulPaint::Candidate", 400, nodeName="H1 \x1b[2J"),
    event("RunTask", 500, 900, cat="blink.console"),
    shift(600, 0.25),
]
WHOLE = json.dumps({"traceEvents": EVENTS, "metadata": {"a": {}}})
LAYOUTS = {
    "bare list": lambda: json.dumps(EVENTS, separators=(",", ":")).encode(),
    "DevTools": lambda: json.dumps(
        {"metadata": {"a": '"traceEvents": ['}, "traceEvents": EVENTS}, indent=2
    ).encode(),
    "gzip": lambda: gzip.compress(WHOLE.encode(), 1),
    "BOM and CRLF": lambda: WHOLE.replace('}, {"args": {', '},\r\n{"args": {').encode("utf-8-sig"),
    "UTF-16": lambda: WHOLE.encode("utf-16"),
    "out of order": lambda: json.dumps(EVENTS[::-1]).encode(),
    "foreign events": lambda: json.dumps(
        [{"pid": "GPU"}, *EVENTS, 7, {"name": "LayoutShift", "args": {"data": 1}}, event("\ud800", 1)]
    ).encode(),
}


@pytest.fixture
def explain(tmp_path):
    def run(content):
        (tmp_path / "trace").write_bytes(content)
        return capd.explain(tmp_path / "trace")

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_answer(explain, layout):
    found = explain(LAYOUTS[layout]())
    assert [(task["duration"], task["url"]) for task in found["tasks"]] == [(300, "http://a.test/é.js")]
    assert (found["lcp"]["ms"], found["cls"]) == (400, 0.25)
    assert found == explain(WHOLE.encode())


def test_a_lone_surrogate_loses_no_event(explain):
    events = [*EVENTS[:5000], *script(2000, 700, "http://a.test/\ud800.js"), *EVENTS[5000:]]
    assert explain(json.dumps(events).encode())["tasks"][0]["url"] == "http://a.test/?.js"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.text('},{"\\]args: ', max_size=30), max_size=60),
    st.integers(20, 400),
    st.sampled_from([None, 0, 1]),
)
def test_no_text_in_an_event_and_no_end_of_a_block_misleads_the_reader(
    tmp_path_factory, names, block, indent
):
    path = tmp_path_factory.getbasetemp() / "blocks.json"
    events = [{"args": [{"args": name}, {"args": 0}], "name": name} for name in names]
    path.write_text(json.dumps({"traceEvents": events, "more": [{"args": 0}, {"args": 0}]}, indent=indent))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_BLOCK", block)
        assert [event.name for batch in reading.read_events(path) for event in batch] == names


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (lambda: b"", "is empty"),
        (lambda: b"<html>", "not JSON"),
        (lambda: b'{"log": {"entries": []}}', "no `traceEvents`"),
        (lambda: b'[{"kind": "click"}]', "no trace events"),
        (lambda: b'{"traceEvents": []}', "no trace events"),
        (lambda: b"\n\x8a\x01\x18\x00", "Perfetto"),
        (lambda: b"[" * 100_000, "nested too deeply"),
        (lambda: WHOLE[: len(WHOLE) // 2].encode(), "cut off"),
        (lambda: WHOLE[:-1].encode(), "cut off"),
        (lambda: json.dumps(EVENTS)[:-1].encode(), "cut off"),
        (lambda: gzip.compress(WHOLE.encode(), 1)[:-20], "cut off"),
        (lambda: b"\x1f\x8b" + WHOLE.encode(), "compression is damaged"),
        (lambda: WHOLE.replace('"ts": 5000000', "\0\0\0").encode(), "JSON is damaged"),
        (lambda: b'[{"name": "' + b"x" * 2**25, "longer than the limit"),
    ],
)
def test_a_file_that_is_no_whole_trace_is_named_as_such(explain, content, expected):
    with pytest.raises(capd.CapdError, match=expected) as raised:
        explain(content())
    assert raised.value.code == "BAD_REQUEST"


def test_the_command_names_a_missing_file_and_keeps_a_pages_text_from_the_terminal(tmp_path):
    path = tmp_path / "trace.json"
    result = CliRunner().invoke(command, ["explain", str(path)])
    assert result.exit_code == 2 and "No such file" in result.stderr
    path.write_text(WHOLE)
    assert "for H1 \\x1b[2J" in CliRunner().invoke(command, ["explain", str(path)]).stdout


def test_memory_is_a_small_part_of_the_file(tmp_path):
    path = tmp_path / "large.json.gz"
    filler = [*script(10, 3, "http://a.test/a.js"), event("Screenshot", 1, snapshot="A" * 20_000)]
    with gzip.open(path, "wt", 1) as file:
        file.writelines(["[", *[json.dumps(filler)[1:-1] + ",\n"] * 3_000, json.dumps(navigation()), "]"])
    tracemalloc.start()
    try:
        assert capd.explain(path)["url"] == "http://a.test/"
        assert tracemalloc.get_traced_memory()[1] < 12e6  # of 60 MB
    finally:
        tracemalloc.stop()


def explained(*events):
    return Explainer(PageTrace(index_of(*events))).explanation()


def test_the_page_is_the_one_that_the_user_first_acted_on():
    pages = [navigation(100 * n, str(n), f"http://a.test/{n}") for n in range(3)]
    blank = navigation(900, "blank", "about:blank")
    assert explained(*pages, blank).url == "http://a.test/2"
    acted = explained(*pages, interaction(150, 1, 20))
    assert acted.url == "http://a.test/1" and [visit.ms for visit in acted.navigations] == [-100, 100]


def test_a_brief_script_is_not_blamed_for_a_long_layout():
    brief = event("FunctionCall", 10, 5, url="http://a.test/a.js")
    (task,) = explained(navigation(), event("RunTask", 10, 200), brief, event("Layout", 20, 180)).tasks
    assert (task.url, task.kind) == (None, "layout")


def test_work_after_an_awaited_timer_is_that_of_the_script_that_set_it():
    stack = [{"url": "http://a.test/sleep.js"}, {"url": "http://a.test/app.js"}]
    timer = event("TimerInstall", 5, timerId=3, stackTrace=stack), event("TimerFire", 10, 200, timerId=3)
    waking = navigation(), *timer, event("RunTask", 10, 200), event("RunMicrotasks", 10, 200)
    assert explained(*waking).tasks[0].url == "http://a.test/app.js"
    called = event("FunctionCall", 10, 150, url="http://a.test/callback.js")
    assert explained(*waking, called).tasks[0].url == "http://a.test/callback.js"


def test_long_lists_are_cut_with_a_warning():
    found = explained(navigation(), *(shift(n, n / 1e6) for n in range(1, 1_200)))
    assert len(found.shifts) == 1_000 and found.shifts[0].ms == 200 and "of 1,199" in found.warnings[0]


def test_findings_fit_a_size_whatever_the_page_calls_things():
    long = "\U0001f600" * 3_000
    scripts = [each for n in range(5) for each in script(100 * n, 90, f"http://a.test/{n}{long}")]
    found = explained(navigation(), event("largestContentfulPaint::Candidate", 900, nodeName=long), *scripts)
    short = findings_within(found, 1_500)
    assert len(json.dumps(short)) <= 1_500 < len(json.dumps(findings(found))) and "LCP is 900 ms" in short[0]
