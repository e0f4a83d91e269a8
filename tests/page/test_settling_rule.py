"""The bounds of `settled`, on pages that are played to the rule with no browser and no clock."""

import math

import pytest

from capd.page.inpage.settle import Changes
from capd.page.tabs.traffic import Report, Traffic
from capd.page.waiting.settling_rule import Rule, Sample

NEVER = math.inf


def settles_at(sample=lambda now: Sample(), requests=(), messages=(), step=0.05):
    """`requests` are (url, begins, ends), and `messages` are (when, whether the page sent it)."""
    traffic, rule = Traffic(), Rule(0)
    events = [
        (at, lambda at=at, sent=sent: traffic.messaged(at, awaits_answer=sent)) for at, sent in messages
    ]
    for n, (url, begins, ends) in enumerate(requests):
        events.append(
            (begins, lambda n=n, url=url, at=begins: traffic.began(str(n), "Fetch", url, at, frame="f"))
        )
        events.append((ends, lambda n=n, at=ends: traffic.ended(str(n), at)))
    events.sort(key=lambda event: event[0])
    for turn in range(1000):
        now = turn * step
        while events and events[0][0] <= now:
            events.pop(0)[1]()
        if not rule.objection(sample(now), traffic.report(now - step, now), now):
            return now
    return NEVER


def every(seconds, url, takes=0.02):
    return [(url.format(n=n, time=1_800_000_000 + n), n * seconds, n * seconds + takes) for n in range(500)]


def test_a_finished_document_settles_at_the_first_sample():
    assert settles_at() == 0
    assert settles_at(lambda now: Sample(timers=[(60_000, 60_000)])) == 0


def test_a_spinner_holds_the_page_for_as_long_as_it_shows():
    assert settles_at(lambda now: Sample(sign="a spinner")) == NEVER
    assert 20 < settles_at(lambda now: Sample(sign="a spinner" if now < 20 else None)) < 21


def test_emptiness_alone_holds_it_for_three_seconds_at_most():
    assert 2.5 < settles_at(lambda now: Sample(empty=True)) < 3


def test_new_work_is_awaited_for_as_long_as_it_takes():
    assert 12 < settles_at(requests=[("/api", 0, 12)]) < 13


def test_a_long_poll_is_given_up_unless_the_page_is_empty():
    poll = [("/io?transport=polling", 0, 12)]
    assert 5 <= settles_at(requests=poll) < 5.5
    assert 12 < settles_at(lambda now: Sample(empty=now < 12), requests=poll) < 13


@pytest.mark.parametrize(
    ("event", "is_awaited"),
    [
        (lambda traffic: traffic.answered("1", int, has_end=True), True),
        (lambda traffic: traffic.answered("1", int, has_end=False), False),
        (lambda traffic: traffic.frame_left("another"), True),
        (lambda traffic: traffic.frame_left("f"), False),
        (Traffic.forget_repeats, False),
    ],
)
def test_a_stream_or_a_request_that_nobody_awaits_is_given_up(event, is_awaited):
    traffic = Traffic()
    traffic.began("1", "Fetch", "/api", 0, frame="f")
    event(traffic)
    assert traffic.report(6, 7).awaited == is_awaited


def drawn(ink):
    """A page that draws in each frame, and whose ink is a function of the time."""
    return lambda now: Sample(drew=True, changes=Changes([1], ink=ink(now) - ink(now - 0.05)))


def test_an_entrance_is_waited_for_within_a_bound():
    assert 4 < settles_at(drawn(lambda now: 1000 * min(now, 4))) < 6
    assert 6 < settles_at(drawn(lambda now: -1000 * now)) < 8


@pytest.mark.parametrize("ink", [lambda now: 0, lambda now: 9000 * math.sin(5 * now), lambda now: 20 * now])
def test_movement_that_leads_nowhere_is_no_entrance(ink):
    assert settles_at(drawn(ink)) < 2


@pytest.mark.parametrize(
    ("changes", "interval_ms", "draws", "moves"),
    [
        ([1], 1000, False, True),
        ([n / 5 for n in range(1, 20)], 200, False, True),
        ([n / 20 for n in range(60)], None, True, True),
        ([0.4, 1.4], None, True, True),
        ([0.5], 1000, False, False),
        ([n / 20 for n in range(12)], 50, False, False),
        ([n / 20 for n in range(12)], None, True, False),
    ],
)
def test_only_what_keeps_changing_is_moving(changes, interval_ms, draws, moves):
    rule = Rule(0, is_new_page=True)
    for turn in range(40):
        timers = [(interval_ms, (turn * 50 // interval_ms + 1) * interval_ms)] if interval_ms else []
        changed = Changes([1] if turn / 20 in changes else [])
        if not rule.objection(Sample(drew=draws, timers=timers, changes=changed), Report(), turn / 20):
            break
    assert (rule.moving, turn < 39) == ({1} if moves else set(), True)


@pytest.mark.parametrize(
    "routine",
    [
        {"sample": lambda now: Sample(changed=True, size=[9, 100 + int(now) % 3])},
        {"sample": lambda now: Sample(animation_ms=300)},
        {"sample": lambda now: Sample(drew=True, long_task_ms=50)},
        {"sample": lambda now: Sample(timers=[(1000, 1000 * (int(now) + 1))])},
        {"sample": lambda now: Sample(awaits_worker=True)},
        {"sample": lambda now: Sample(awaits_browser=True)},
        {"requests": every(0.05, "/poll")},
        {"requests": every(0.2, "/poll?t={time}", takes=0.19)},
        {"requests": every(0.1, "/poll?n={n}")},
        {"requests": every(0.1, "/video/segment-{n}.ts")},
        {"messages": [(n / 10, False) for n in range(500)]},
        {"messages": [(0, True)]},
    ],
)
def test_routine_holds_it_for_two_seconds_at_most(routine):
    assert 0 < settles_at(**routine) < 2


def test_a_page_that_grows_is_at_work():
    assert 8 < settles_at(lambda now: Sample(changed=now <= 8, size=[int(min(now, 8) * 10), 0])) < 9


def test_a_page_that_computes_is_at_work():
    assert 8 <= settles_at(lambda now: Sample(long_task_ms=50 if now < 8 else 0)) < 9


def test_routine_is_too_slight_for_a_note_when_time_is_short():
    clock, growing = Rule(0), Rule(0)
    for turn in range(12):
        assert clock.objection(Sample(changed=True), Report(), turn / 10)
        assert growing.objection(Sample(changed=True, size=[turn * 10]), Report(), turn / 10)
    assert (clock.sees_only_routine, growing.sees_only_routine) == (True, False)


def test_each_answer_may_set_off_the_next_request():
    chain = [(f"/{name}", 2.3 * n, 2.3 * n + 2) for n, name in enumerate(("user", "orders", "prices"))]
    assert 6.6 < settles_at(requests=chain) < 7.6


def test_another_question_to_the_same_path_is_new_work():
    timer = Sample(timers=[(400, 400)])
    requests = [("/api?q=user", 0, 0.1), ("/api?q=orders", 0.4, 4)]
    assert 4 < settles_at(lambda now: timer if now < 0.4 else Sample(), requests=requests) < 5


def test_a_long_job_is_awaited_for_as_long_as_it_takes():
    assert 9 <= settles_at(lambda now: Sample(long_job="compiling" if now < 9 else None)) < 10


def test_an_empty_page_is_held_by_what_it_has_pending():
    assert settles_at(lambda now: Sample(empty=True, awaits_worker=True)) == NEVER
    assert 4 <= settles_at(lambda now: Sample(empty=now < 4, timers=[(4000, 4000)])) < 5
    assert settles_at(lambda now: Sample(empty=True, timers=[(60_000, 60_000)])) < 3


def test_only_a_page_with_little_text_waits_long_for_a_first_answer():
    assert 5 <= settles_at(lambda now: Sample(awaits_first_answer=True, size=[9, 50])) < 5.5
    assert settles_at(lambda now: Sample(awaits_first_answer=True, awaits_worker=True, size=[9, 500])) < 2


def test_a_socket_is_given_time_to_answer():
    assert 1.4 < settles_at(messages=[(0, True), (1.4, False)]) < 2


def test_on_a_slow_machine_the_bounds_stretch():
    assert settles_at(lambda now: Sample(empty=now < 8), step=1) >= 8
