"""Managed casts: their files and manifest, their pacing, and their acks."""

import json
import random
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from capd.capture.video.pacing import Frame, Pacer
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.pictures import GREEN, colours, near, picture
from tests.support.videos import steps

SMALL = {"width": 320, "height": 240}
SAMPLE = Path(__file__).parents[1] / "formats" / "screencast-v1"


def manifest(folder):
    return [json.loads(line) for line in (Path(folder) / "manifest.jsonl").read_text().splitlines()]


def paced(stamps, fps):
    pacer = Pacer(fps)
    frames = [frame for stamp in stamps for frame in pacer.add(Frame(1000 + stamp, b""), stamp)]
    return [*frames, *pacer.flush()], pacer


@pytest.mark.parametrize("fps", [60, 30, 20, 5, 0.5])
@pytest.mark.parametrize("phase", [0, 0.001, 0.008, 0.016])
def test_jitter_does_not_make_frames_uneven(fps, phase):
    jitter = random.Random(1)
    frames, _ = paced([phase + n / 60 + jitter.uniform(0, 0.004) for n in range(600)], fps)
    numbers = [round((frame.stamp - 1000 - phase) * 60) for frame in frames]
    assert set(steps(numbers)[:-1]) == {60 / fps}
    assert set(steps([frame.slot for frame in frames])[1:]) == {1}


def test_frames_are_put_in_order_and_one_that_is_far_too_late_is_counted():
    frames, pacer = paced([n / 60 for n in (0, 2, 5, 1, 3, 4, *range(7, 30), 6)], 60)
    assert [round((frame.stamp - 1000) * 60) for frame in frames] == [*range(6), *range(7, 30)]
    assert pacer.skipped == 1


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.floats(0, 3), min_size=1, unique=True).map(sorted), st.integers(1, 60))
def test_any_frames_keep_the_rate_their_time_and_the_last_state(stamps, fps):
    frames, _ = paced([0, *stamps], fps)
    assert frames[-1].stamp == 1000 + stamps[-1]
    assert all(step > 0 for step in steps([frame.slot for frame in frames]))
    assert all(-1.001 <= frame.slot - frame.time * fps <= 2.001 for frame in frames)


def test_a_screencast_keeps_its_rate_its_last_state_and_its_place_in_the_spool(each_client, site, tmp_path):
    client = each_client
    client.open(viewport=SMALL)
    client.navigate(site.url("frame-counter.html"))
    cursor, began = client.run([{"kind": "status"}])["cursor"], time.time()
    with client.screencast(tmp_path / "cast", format="png", max_fps=5) as result:
        eventually(lambda: len(list((tmp_path / "cast").glob("frame-*"))) >= 7)
        client.eval("console.log('finishing'); finish()")
    lines = manifest(result["dir"])
    assert result["manifest"] == str(tmp_path / "cast" / "manifest.jsonl")
    assert {path.name for path in (tmp_path / "cast").iterdir()} == {
        "manifest.jsonl",
        *(x["file"] for x in lines),
    }
    assert 4 <= result["frames"] == len(lines) <= lines[-1]["seconds"] * 5 + 3
    gaps = sorted(steps([line["time"] for line in lines]))
    assert gaps[len(gaps) // 2] == pytest.approx(0.2, abs=0.04)
    assert began <= lines[0]["time"] < lines[-1]["time"] <= time.time()
    assert colours(picture(tmp_path / "cast" / lines[-1]["file"])) == {GREEN}

    events = {event["seq"]: event for event in client.replay(cursor, session=client.session)["events"]}
    for line in lines:
        assert events[line["seq"]]["method"] == "Page.screencastFrame"
        assert "data" not in events[line["seq"]]["params"]
    (logged,) = [seq for seq, event in events.items() if event["method"] == "Runtime.consoleAPICalled"]
    assert lines[0]["seq"] < logged < lines[-1]["seq"]


def test_the_last_state_is_written_without_waiting_for_the_stop(client, site, tmp_path):
    client.open(viewport=SMALL)
    client.navigate(site.url("frame-counter.html"))
    with client.screencast(tmp_path, max_fps=2):
        client.eval("finish()")
        eventually(lambda: near(picture(max(tmp_path.glob("frame-*"))).getpixel((9, 9)), GREEN))


def test_a_raw_cast_beside_a_managed_one_keeps_its_pixels_and_is_never_acked(client, site, tmp_path):
    tab = client.open(viewport=SMALL)["sessionId"]
    client.navigate(site.url("frame-counter.html"))
    cursor = client.run([{"kind": "command", "method": "Page.startScreencast", "sessionId": tab}])["cursor"]
    with client.screencast(tmp_path):
        eventually(lambda: len(list(tmp_path.glob("frame-*"))) > 15)
    events = client.replay(cursor, events=["Page.screencastFrame"], session=client.session)["events"]
    assert 1 <= sum("data" in event["params"] for event in events) <= 3


def test_frames_never_mix_with_an_earlier_screencast(client, tmp_path):
    with client.screencast(tmp_path):
        pass
    before = manifest(tmp_path)
    with fails("CAPTURE_FAILED", "already holds a screencast"):
        client.screencast_start(tmp_path)
    assert manifest(tmp_path) == before


def test_a_crash_keeps_the_frames_and_a_partial_manifest(client, tmp_path):
    tab = client.open()["sessionId"]
    client.screencast_start(tmp_path)
    with fails("TARGET_GONE"):
        client.command("Page.crash", session_id=tab)
    with fails("TARGET_GONE", r"crashed.*manifest\.partial\.jsonl"):
        client.screencast_stop()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frame-000000.jpg", "manifest.partial.jsonl"]


def test_the_manifest_is_still_written_as_version_one_was(client, tmp_path):
    with client.screencast(tmp_path, format="png"):
        pass
    (now, *_), old = manifest(tmp_path), manifest(SAMPLE)
    assert now.keys() == old[0].keys()
    assert (now["version"], now["file"]) == (old[0]["version"], old[0]["file"])
    assert colours(picture(SAMPLE / old[-1]["file"])) == {GREEN}


def test_a_cast_goes_on_while_a_screenshot_waits_for_an_image(client, site, tmp_path):
    client.open(viewport=SMALL)
    client.navigate(site.url("frame-counter.html"))
    client.eval("document.body.append(Object.assign(new Image(50, 50), {src: '/green.svg?seconds=2'}))")
    client.eval("document.images[0].style = 'position: fixed; top: 100px; left: 100px'")
    with client.screencast(tmp_path / "cast"):
        began = time.time()
        client.screenshot(tmp_path / "a.png")
        ended = time.time()
    assert near(picture(tmp_path / "a.png").getpixel((120, 120)), GREEN)
    assert sum(began + 0.3 < line["time"] < ended - 0.3 for line in manifest(tmp_path / "cast")) >= 3
