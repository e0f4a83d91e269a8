"""The rewind's clock, its rings and its video's timing, without Chrome."""

import shutil
import time
from contextlib import ExitStack

import pytest
import trio

from capd.browser.connection import Message
from capd.capture.rewind.activity import Activity
from capd.capture.rewind.playback import Playback
from capd.capture.rewind.ring import Ring
from capd.capture.rewind.track import Track
from capd.daemon.recordings import rewinds
from capd.wire import limits
from tests.support.errors import fails
from tests.support.fake_chrome import fake_tab


def times(ring):
    with ExitStack() as stack:
        return [record.time for record in ring.snapshot(stack)]


def test_an_hour_takes_no_more_room_than_a_minute_and_the_window_is_whole(tmp_path):
    ring = Ring(tmp_path / "ring", 1 << 20)
    for second in range(3600):
        ring.append(second, bytes(1000), second - 30)
        assert ring.size < 65_000
    assert times(ring)[-31:] == list(range(3569, 3600)) and not ring.lost_until
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) == ring.size


def test_a_full_ring_says_what_it_lost_and_a_snapshot_loses_nothing(tmp_path):
    ring = Ring(tmp_path / "ring", 100_000)
    ring.append(0, b"first", 0)
    with ExitStack() as stack:
        before = ring.snapshot(stack)
        for second in range(1, 500):
            ring.append(second, bytes(1000), 0)
            assert ring.size <= 100_000
        assert list(before) == [(0, b"first")]
    assert times(ring) == list(range(int(ring.lost_until) + 1, 500))


def test_a_ring_that_cannot_be_written_says_so_and_goes_on(tmp_path):
    ring = Ring(tmp_path / "gone" / "ring", 1 << 20)
    ring.append(1, bytes(70_000), 0)
    (tmp_path / "gone").mkdir()
    ring.append(2, b"kept", 0)
    assert (times(ring), ring.lost_until, ring.write_error) == ([2], 1, "No such file or directory")
    shutil.rmtree(tmp_path / "gone")
    assert (times(ring), ring.lost_until) == ([], 2)


def activity_of(*steps):
    activity = Activity(seconds=30)
    for step in steps:
        activity.note(step)
    return activity


@pytest.mark.parametrize(
    ("steps", "seconds", "end", "start"),
    [
        ([100, 101, 131], 30, 131, 0),  # a click, and a wait that times out
        ([100, 101], 30, 5000, 0),
        ([100, 101], 1, 5000, 100.2),
        (range(100, 200), 30, 199, 169),
        (range(100, 200), 30, 5000, 171),
        (range(0, 6000, 60), 30, 6000, 5100),  # an agent that thinks for long has its last 15 steps
    ],
)
def test_only_the_time_around_steps_counts(steps, seconds, end, start):
    activity = activity_of(*steps)
    assert activity.start_of_last(seconds, end) == pytest.approx(start)
    assert activity.kept_from <= start and len(activity.edges()) <= 2 * 17


def test_a_flood_in_idle_time_gives_way_to_the_steps_records(tmp_path):
    track = Track(tmp_path / "track", 100_000)
    for second in range(1000):
        track.append(second, bytes(1000), 0, is_active=second < 50 or second == 500)
        assert track.size <= 100_000
    assert times(track) == [*range(50), 500, *range(int(track.idle.lost_until) + 1, 1000)]
    assert not track.active.lost_until and track.size > 90_000


@pytest.mark.parametrize(
    ("frame_times", "seconds"),
    [([100.5], 3 + 1 + 1), ([fifth / 5 for fifth in range(500, 3500)], 3 + 5 + 30)],
    ids=["still", "animated"],
)
def test_ten_idle_minutes_take_little_of_the_video(frame_times, seconds):
    playback = Playback(100, 670, 700, activity_of(100, 101), frame_times)
    assert playback.seconds == pytest.approx(seconds)
    positions = [playback.position(time) for time in range(90, 710)]
    assert positions == sorted(positions) and positions[10:14] == pytest.approx([0, 1, 2, 3])


async def test_all_rings_share_a_limit_and_an_ended_one_goes_after_ten_minutes(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr(limits, "REWINDS_BYTES", 6 << 20)
    async with fake_tab(tmp_path, rewind=30) as (_, tab), trio.open_nursery() as nursery:
        kept = rewinds.Rewinds(nursery, lambda: 0)
        for name, count in (("quiet", 2), ("noisy", 100)):
            kept.update(name, tab.group)
            for _ in range(count):
                kept.find(name).add_event(Message("A.b", {"text": "x" * 100_000}, time=time.time()))
        quiet, noisy = (each["bytes"] for each in kept.describe())
        assert quiet > 200_000 and 2 << 20 < quiet + noisy <= 6 << 20
        tab.close("crashed")
        await trio.testing.wait_all_tasks_blocked()
        assert kept.find("quiet").ended == "the tab crashed"
        monkeypatch.setattr(rewinds, "KEPT_SECONDS", -1)
        with fails("NOT_FOUND", "no rewind"):
            kept.find("quiet")
    assert not list(tmp_path.glob("capd-rewind-*"))
