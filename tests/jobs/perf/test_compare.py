import json
import random
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner

import capd
from capd.cli import capd as command
from capd.jobs.perf import ranks
from capd.wire.notes import Note
from tests.jobs.perf.folders import MACHINE, around, write_collection

SAMPLE = Path(__file__).parents[2] / "formats" / "perf-v1"


@pytest.fixture
def folders(tmp_path_factory):
    def write(before, after, **about_after):
        root = tmp_path_factory.mktemp("pair")
        return write_collection(root / "a", before), write_collection(root / "b", after, **about_after)

    return write


@pytest.fixture
def one(folders):
    """Compare one metric of one page."""

    def compare(metric, before, after, limit):
        pair = folders({"home": {metric: before}}, {"home": {metric: after}})
        result = capd.compare(*pair, fail_on={metric: limit})
        return result, result["pages"][0]["metrics"].get(metric)

    return compare


def cli(*arguments):
    return CliRunner().invoke(command, ["compare", *map(str, arguments)], catch_exceptions=False)


def test_a_change_has_its_size_interval_and_exact_p(one):
    result, lcp = one("lcp", around(1000), around(1200), "10%")
    assert (lcp["before"], lcp["after"], lcp["change"], lcp["percent"]) == (1000, 1200, 200, 20)
    assert 194 <= lcp["interval"][0] < 200 < lcp["interval"][1] <= 206
    assert lcp["p"] == pytest.approx(2 / 3432)
    assert (lcp["verdict"], lcp["failed"], result["passed"], result["warnings"]) == ("worse", True, False, [])


@pytest.mark.parametrize(
    ("after", "limit", "verdict", "passed"),
    [
        (around(1050), "10%", "worse", True),
        (around(1100), "10%", "worse", False),
        (around(500), "10%", "better", True),
        ([400, 500, 600, 1500, 1600, 1700, 1800], "10%", "no change", True),
        (around(1200), "0.25s", "worse", True),
        (around(1200), 150, "worse", False),
    ],
)
def test_the_gate_needs_both_size_and_significance(one, after, limit, verdict, passed):
    result, lcp = one("lcp", around(1000), after, limit)
    assert (lcp["verdict"], result["passed"]) == (verdict, passed)


def test_a_rise_from_zero_has_no_percentage_and_fails_any(one):
    result, tbt = one("tbt", [0] * 7, around(80), "500%")
    assert (tbt["change"], tbt["percent"], result["passed"]) == (80, None, False)
    assert one("tbt", [0] * 7, around(80), "100ms")[0]["passed"]
    result, tbt = one("tbt", [0] * 7, [0] * 7, "1%")
    assert (tbt["verdict"], tbt["p"], result["passed"]) == ("no change", None, True)


def test_null_is_not_zero(one):
    result, lcp = one("lcp", [None] * 7, around(900), "10%")
    assert (lcp["before"], lcp["change"], lcp["verdict"]) == (None, None, "missing")
    assert "lcp was not measured on both sides" in result["warnings"][0]
    _, lcp = one("lcp", [None] * 4 + around(900, 5), around(900), "10%")
    assert (lcp["before"], lcp["runs"]) == (900, [5, 7])
    assert "inp was not measured" in one("inp", [None] * 7, [None] * 7, "10%")[0]["warnings"][0]


@pytest.mark.parametrize(
    ("before", "after"), [([1], [9]), ([1, 2, 3], [7, 8, 9]), ([1, 1, 1], [9, 9, 9]), ([1, 1], [1, 1])]
)
def test_too_few_runs_are_never_significant_and_say_so(one, before, after):
    result, _ = one("lcp", before, after, "10%")
    assert not result["passed"]
    assert result["unjudged"] == ["too few runs to tell: the gate needs at least 4 good runs on each side"]


GOOD = {"lcp": around(1000)}
LOGIN = {"final_url": ["http://a.test/login"] * 7}
WALL = {"notes": [[Note("WALL", "a bot check")]] * 7}


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (GOOD, GOOD, None),
        ({"lcp": [1, 2]}, {"lcp": [1, 2]}, "too few runs"),
        (GOOD, "absent", "other is only in the first folder"),
        ("absent", GOOD, "other is only in the second folder"),
        (GOOD, None, "other has no good run in the second folder"),
        (GOOD, {"fcp": around(1000)}, "other: lcp was not measured on both sides"),
        (GOOD, GOOD | LOGIN, "other: only one side was redirected"),
        (GOOD | LOGIN, GOOD | LOGIN, None),
        (GOOD, GOOD | WALL, "other: a bot check"),
    ],
)
def test_the_gate_fails_on_what_it_cannot_judge(folders, before, after, reason):
    sides = [{"home": GOOD} | ({} if page == "absent" else {"other": page}) for page in (before, after)]
    pair = folders(*sides)
    gated = cli(*pair, "--fail-on", "lcp=10%", "--markdown")
    assert gated.exit_code == (1 if reason else 0), gated.stderr
    assert (
        (f"Could not judge: {reason}" in gated.stderr) == ("Could not judge" in gated.stdout) == bool(reason)
    )
    assert cli(*pair).exit_code == 0


def test_a_gate_on_every_step_misses_none_that_one_side_lacks(folders):
    steps = {"open.inp": around(50), "pay.inp": around(50)}
    pair = folders({"shop": GOOD | steps}, {"shop": GOOD | {"open.inp": around(50)}})
    unjudged = capd.compare(*pair, fail_on={"*.inp": "10%"})["unjudged"]
    assert unjudged == ["shop: pay.inp was not measured on both sides"]


def test_other_metrics_take_no_power_from_the_gate(folders):
    noise = {name: around(100, 4) for name in ("ttfb", "fcp", "tbt", "load")}
    pair = folders({"home": {"lcp": around(1000, 4), **noise}}, {"home": {"lcp": around(2000, 4), **noise}})
    assert not capd.compare(*pair, fail_on={"lcp": "10%"})["passed"]


def test_many_unchanged_pages_raise_no_alarm_although_some_look_changed(folders):
    noise = random.Random(1)
    sides = [{f"p{n}": {"lcp": [noise.gauss(1000, 200) for _ in range(7)]} for n in range(80)} for _ in "ab"]
    result = capd.compare(*folders(*sides), fail_on={"lcp": "1%"})
    assert any(page["metrics"]["lcp"]["p"] < ranks.ALPHA for page in result["pages"])
    assert result["passed"]
    sides[1]["p3"] = {"lcp": around(3000)}
    pages = capd.compare(*folders(*sides), fail_on={"lcp": "1%"})["pages"]
    assert [page["label"] for page in pages if page["metrics"]["lcp"]["failed"]] == ["p3"]


def with_ties(noise, middle, runs):
    """Values as a coarse clock gives them, of which two at least are equal."""
    values = [round(noise.gauss(middle, 20), -1) for _ in range(runs - 1)]
    return [*values, values[0]]


@pytest.mark.parametrize(("pages", "least"), [(1, 4), (6, 5), (23, 6), (85, 7)])
def test_the_manuals_least_runs_hold_with_ties(folders, monkeypatch, pages, least):
    monkeypatch.setattr(ranks, "interval", lambda *_: None)  # the slow part, and no part of the gate
    noise = random.Random(pages)
    for runs in (least - 1, least, least + 1, 9, 12):
        before, after = ({f"p{n}": {"lcp": with_ties(noise, 1000, runs)} for n in range(pages)} for _ in "ab")
        after["p0"] = {"lcp": with_ties(noise, 10_000, runs)}
        result = capd.compare(*folders(before, after), fail_on={"lcp": "10%"})
        found = result["pages"][0]["metrics"]["lcp"]["failed"]
        assert found == (runs >= least) == (not result["unjudged"])


def test_more_runs_are_never_weaker_and_ties_raise_no_false_alarms():
    lowest = [ranks.lowest_p(runs, runs) for runs in range(1, 41)]
    assert lowest == sorted(lowest, reverse=True)
    noise = random.Random(7)

    def found(runs, slower):
        samples = (
            [[round(noise.gauss(mean, 1)) for _ in range(runs)] for mean in (0, slower)] for _ in range(100)
        )
        return sum(ranks.rank_test(*pair) <= ranks.ALPHA for pair in samples) / 100

    assert all(found(runs, 0) <= ranks.ALPHA for runs in (5, 9))
    power = [found(runs, 1.5) for runs in (5, 9, 15)]
    assert power == sorted(power) and power[-1] > 0.9


def test_the_part_that_moved_is_named(folders):
    def page(delay, ads):
        parts = [
            {"lcp": {"ttfb": 100, "renderDelay": ms}, "tbt": {"/app.js": 50, **ads}} for ms in around(delay)
        ]
        return {"home": {"lcp": around(100 + delay), "tbt": around(50 + sum(ads.values())), "parts": parts}}

    pair = folders(page(200, {}), page(900, {"ads.test/a.js": 300}))
    metrics = capd.compare(*pair)["pages"][0]["metrics"]
    assert (metrics["lcp"]["moved"], metrics["tbt"]["moved"]) == ("renderDelay", "ads.test/a.js")
    assert metrics["lcp"]["parts"]["ttfb"] == {"before": 100, "after": 100, "change": 0}
    result = cli(*pair, "--fail-on", "lcp=10%")
    assert "lcp is worse mostly in render delay: 200 ms, then 900 ms." in result.stdout
    assert "to 1,000 ms, mostly in render delay" in result.stderr
    assert "- tbt is worse mostly in ` ads.test/a.js `: 0 ms, then 300 ms." in cli(*pair, "--markdown").stdout
    assert capd.compare(*pair[::-1])["pages"][0]["metrics"]["lcp"]["moved"] == "renderDelay"


def test_steps_are_compared_and_gated(folders):
    def flow(inp):
        return {"shop": {"lcp": around(900), "open.inp": around(40), "Pay|[b].inp": around(inp)}}

    pair = folders(flow(100), flow(400))
    steps = capd.compare(*pair)["pages"][0]["steps"]
    assert [(step["label"], step["metrics"]["inp"]["verdict"]) for step in steps] == [
        ("open", "no change"),
        ("Pay|[b]", "worse"),
    ]
    exits = [cli(*pair, "--fail-on", f"{step}.inp=10%").exit_code for step in ("open", "Pay|[b]", "*", "pya")]
    assert exits == [0, 1, 1, 2]
    assert "Pay|[b].inp" in cli(*pair).stdout and "| ` Pay\\|[b].inp ` |" in cli(*pair, "--markdown").stdout


def test_a_baseline_without_notes_that_ended_on_a_login_is_pointed_out(folders):
    page = {"lcp": around(900)}
    pair = folders({"home": page | {"final_url": ["http://a.test/login"] * 7}}, {"home": page})
    (warning,) = capd.compare(*pair)["warnings"]
    assert "first folder: in 7 of 7 runs" in warning and "REDIRECTED" in warning


def test_warnings_name_what_differs(folders):
    page = {"lcp": around(1000)}
    pair = folders(
        {"home": page, "old": page, "down": page},
        {"home": page, "new": page, "down": None},
        browser="Chrome/157",
        machine=msgspec.structs.replace(MACHINE, cores=8),
        cache="warm",
    )
    warnings = "\n".join(capd.compare(*pair)["warnings"])
    for expected in (
        "browsers differ: Chrome/156, then Chrome/157",
        "8 cores",
        'cache was "cold", then "warm"',
        "old is only in the first",
        "new is only in the second",
        "down has no good run in the second",
    ):
        assert expected in warnings


def test_the_three_outputs_and_the_exit_code(folders):
    label = "[red]a|b`` @all <img>\n# x\x1b[2J"
    pair = folders({label: {"lcp": around(1000)}}, {label: {"lcp": around(1200)}})
    table = cli(*pair, "--fail-on", "LCP=10%,cls=0.1")
    assert table.exit_code == 1
    assert "+200 ms (+20.0%)" in table.stdout and "[red]a|b" in table.stdout and "\x1b" not in table.output
    assert "lcp went from 1,000 ms to 1,200 ms" in table.stderr
    assert json.loads(cli(*pair, "--json").stdout) == capd.compare(*pair)
    markdown = cli(*pair, "--markdown")
    assert markdown.exit_code == 0
    assert "``` [red]a|b`` @all <img>\\n# x\\x1b[2J ```" in markdown.stdout.splitlines()
    assert "| lcp | 1,000 ms | 1,200 ms | +200 ms (+20.0%) |" in markdown.stdout


def test_wrong_calls_are_named(folders, tmp_path):
    good, other = folders({"home": {"lcp": [1]}}, {"preview": {"lcp": [1]}})
    for arguments, expected in [
        ((good, tmp_path / "none"), "does not exist"),
        ((good, good / "runs.jsonl"), "is not a folder"),
        ((good, tmp_path), "no folder that `capd perf` wrote"),
        ((good, other), "no label in common"),
        (folders({"home": {"lcp": [1]}}, {"home": None}), "no page has good runs in both"),
        ((good, good, "--fail-on", "lpc=10%"), "unknown metric 'lpc'"),
        ((good, good, "--fail-on", "lcp"), "METRIC=LIMIT"),
        ((good, good, "--fail-on", "lcp=-5%"), "a number of 0 or more"),
        ((good, good, "--fail-on", "lcp=5%,lcp=6%"), "two limits"),
    ]:
        result = cli(*arguments)
        assert result.exit_code == 2 and expected in result.stderr, result.stderr
    assert not list(tmp_path.iterdir())


def test_only_comparing_needs_scipy():
    code = "import sys; sys.modules['scipy'] = sys.modules['numpy'] = None; from capd.cli import main; main()"
    command = [sys.executable, "-c", code, "compare", SAMPLE, SAMPLE]
    result = subprocess.run(command, capture_output=True, text=True)
    assert "pip install 'scipy>=" in result.stderr and "Traceback" not in result.stderr


def test_version_1_opens_and_a_newer_one_is_refused(tmp_path):
    (page,) = capd.compare(SAMPLE, SAMPLE)["pages"]
    (recorded,) = json.loads((SAMPLE / "summary.json").read_text())["pages"]
    assert page["metrics"]["lcp"]["before"] == recorded["metrics"]["lcp"]["median"] > 0
    record = json.loads((SAMPLE / "job.json").read_text())
    (tmp_path / "job.json").write_text(json.dumps({**record, "version": 99}))
    with pytest.raises(capd.CapdError, match="upgrade capd"):
        capd.compare(SAMPLE, tmp_path)
