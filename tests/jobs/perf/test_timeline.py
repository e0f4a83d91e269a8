"""The metrics' definitions, on events with exact times."""

import msgspec
import pytest

from capd.jobs.perf.timeline import Event, Timeline
from capd.jobs.perf.traffic import Traffic


def event(name, ms, duration_ms=0, tid=1, **data):
    args = msgspec.json.encode({"data": {"frame": "main", "navigationId": "doc", **data}})
    return Event(name, (1000 + ms) * 1000, duration_ms * 1000, 1, tid, msgspec.Raw(args))


def shift(ms, score, flagged=False, **data):
    return event("LayoutShift", ms, weighted_score_delta=score, had_recent_input=flagged, **data)


def interaction(ms, number, duration):
    return event("EventTiming", ms, interactionId=number, duration=duration)


def metrics(*events):
    start = [event("navigationStart", 0), event("firstContentfulPaint", 100)]
    return Timeline([*events, *start], "doc", {"main", "child"}).metrics(settled_at=10_000)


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
                event("navigationStart", 800, navigationId="next"),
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


def test_an_open_request_keeps_a_page_busy_until_it_looks_like_a_long_poll():
    traffic = Traffic("main")

    def take(method, time, **params):
        params = {"requestId": "1", "timestamp": time, **params}
        traffic.take({"method": f"Network.{method}", "time": time, "params": params})

    take("requestWillBeSent", 100, request={"url": "http://a.test/"}, type="Fetch")
    take("dataReceived", 103, encodedDataLength=10)
    assert [traffic.idle_seconds(now) for now in (107, 109)] == [0, 6]
    take("loadingFinished", 110, encodedDataLength=30)
    assert traffic.idle_seconds(111) == 1
    assert [(r.start, r.end, r.bytes) for r in traffic.requests(100_000)] == [(0, 10_000, 30)]
