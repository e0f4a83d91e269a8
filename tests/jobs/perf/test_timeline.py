"""The metrics' definitions, on events with exact times."""

import io

import pytest
from PIL import Image

from capd.jobs.perf.filmstrip import filmstrip
from capd.jobs.perf.records import Frame
from capd.jobs.perf.timeline import END_OF_STEPS, Timeline, step_marker
from tests.traces.made import event, index_of, interaction, navigation, script, shift

POPUP = event("CommitLoad", 50, frame="popup")


def timeline(*events):
    start = [navigation(), event("firstContentfulPaint", 100), POPUP]
    return Timeline(index_of(*events, *start), "doc", quiet_after=10_000)


def metrics(*events):
    return timeline(*events).metrics()


def test_blocking_time_runs_from_first_paint_until_quiet_on_the_main_thread():
    tasks = [(0, 90), (90, 100), (300, 50), (400, 250), (11_000, 500)]
    other_thread = event("RunTask", 700, 900, tid=2)
    assert metrics(other_thread, *(event("RunTask", *task) for task in tasks))["tbt"] == 40 + 200


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([], 0),
        ([shift(200, 0.1), shift(1100, 0.2), shift(2200, 0.25)], 0.3),
        ([shift(200 + 900 * n, 0.1) for n in range(9)], 0.6),
        ([shift(200, 0.1, frame="child"), shift(300, 0.5, frame="popup"), shift(-300, 0.5)], 0.1),
        ([shift(200, 0.1, True), interaction(300, 1, 8), shift(400, 0.5, True), shift(900, 0.1)], 0.2),
        (
            [
                interaction(150, 1, 8),
                shift(700, 0.1),
                navigation(800, "next"),
                shift(900, 0.3, True),
            ],
            0.3,
        ),
    ],
)
def test_layout_shift_is_the_largest_window_that_no_input_excuses(events, expected):
    assert metrics(*events)["cls"] == pytest.approx(expected)


def test_inp_is_the_slowest_interaction_but_one_in_fifty():
    assert metrics(interaction(200, 0, 900))["inp"] is None
    slow = [
        interaction(200, 1, 16),
        interaction(201, 1, 300),
        interaction(202, 1, 290),
        interaction(600, 2, 90),
    ]
    assert metrics(*slow)["inp"] == 300
    assert metrics(*slow, *(interaction(900 + n, 3 + n, 8) for n in range(48)))["inp"] == 90


def test_each_step_has_what_began_in_it_and_the_last_ends_with_the_pages_work():
    starts = {step_marker("open"): 11_000, step_marker("buy"): 12_000, END_OF_STEPS: 12_100}
    markers = [event("clock_sync", ms) | {"args": {"sync_id": name}} for name, ms in starts.items()]
    measured = timeline(
        *markers,
        *script(500, 150, "http://a.test/load.js"),
        interaction(10_500, 1, 700),
        interaction(11_010, 2, 40),
        *script(11_900, 250, "http://a.test/open.js?v=1"),
        shift(11_950, 0.25),
        *script(12_300, 80, "http://cdn.test/buy.js"),
    )
    opening, buying = measured.steps(["open", "buy"], request_ends=[1_000 + 12_200])
    assert opening.metrics == {"duration": 1000, "inp": 40, "cls": 0.25, "tbt": 200, "lcp": None}
    assert buying.metrics == {"duration": 380, "inp": None, "cls": 0, "tbt": 30, "lcp": None}
    scripts = [parts["tbt"] for parts in (measured.parts(), opening.parts, buying.parts)]
    assert scripts == [{"/load.js": 100}, {"/open.js": 200}, {"cdn.test/buy.js": 30}]


def test_a_filmstrip_has_each_change_once_and_of_too_many_the_largest():
    def frame(time, grey, dot=0, quality=80):
        picture = Image.new("L", (200, 200), grey)
        picture.paste(255 - grey, (dot, 0, dot + 10, 10))
        picture.save(file := io.BytesIO(), "JPEG", quality=quality)
        return Frame(time, file.getvalue())

    still = [frame(0, 255), frame(1, 255, quality=90), frame(2, 0), frame(3, 0)]
    assert [each.time for each in filmstrip(still)] == [0, 2]
    spinning = [frame(n, 255 if n < 37 else 0, dot=n * 10 % 190) for n in range(90)]
    times = [each.time for each in filmstrip(spinning)]
    assert len(times) == 12 and {0, 37, 89} <= set(times)
