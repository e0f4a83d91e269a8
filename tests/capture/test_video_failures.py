"""A video outlives its client, and a failure names its cause and keeps what was recorded."""

import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path

import psutil
import pytest
from PIL import Image

from capd.capture.video import ffmpeg_commands
from capd.capture.video.reel import Reel
from capd.settings.ffmpeg import Ffmpeg
from capd.wire.operations.recordings import StartVideo
from tests.support.errors import fails
from tests.support.home import browser_path, eventually
from tests.support.pictures import GREEN, RED, near
from tests.support.processes import descendants
from tests.support.videos import frames, probe

FFMPEG = shutil.which("ffmpeg")
SMALL = {"width": 320, "height": 240}


def encoder_of(client):
    (encoder,) = descendants(client.status()["pid"], "ffmpeg ")
    return encoder


@contextmanager
def suspended(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def start_green(client, site, path, **fields):
    client.open(viewport=SMALL)
    client.navigate(site.url("solid.html?00ff00"))
    client.video_start(path, **fields)


def assert_green(video):
    assert near(frames(video)[-1].getpixel((9, 9)), GREEN)


def put_first_on_path(home, script):
    (fake := home.cwd / "ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
    fake.chmod(0o755)
    home.env["PATH"] = f"{home.cwd}:{home.env['PATH']}"


def shrink(home, module, **limits):
    """Give the home's daemon limits that a test can reach quickly."""
    script = f"from capd.capture.video import {module}\nvars({module}).update({limits})\n"
    (home.cwd / "sitecustomize.py").write_text(script)
    home.env["PYTHONPATH"] = str(home.cwd)


def test_without_ffmpeg_the_start_fails_and_a_screencast_works(home, tmp_path):
    for name in ("sh", "cat", "dirname", "basename", "readlink", "uname", "grep", "awk", "sed"):
        (home.cwd / name).symlink_to(shutil.which(name))  # for the browser's wrapper script
    home.configure(executablePath=browser_path("shell"))
    home.serve(env={**home.env, "PATH": str(home.cwd)})
    with home.client() as client:
        with fails("FFMPEG_MISSING", "apt-get install ffmpeg"):
            client.video_start(tmp_path / "a.webm")
        assert not list(tmp_path.iterdir())
        with client.screencast() as result:
            pass
    assert result["frames"] >= 1


def test_an_ffmpeg_without_the_codec_fails_the_start(home, tmp_path):
    put_first_on_path(
        home, f'case "$*" in *-encoders) {FFMPEG} "$@" | grep -v vp9;; *) exec {FFMPEG} "$@";; esac'
    )
    home.serve()
    with home.client() as client:
        with fails("FFMPEG_MISSING", "cannot encode vp9.*it has vp8"):
            client.video_start(tmp_path / "a.webm")
        assert not list(tmp_path.iterdir())


def test_a_file_that_cannot_grow_is_kept_as_partial(home, site, tmp_path):
    put_first_on_path(home, f'ulimit -f 20; exec {FFMPEG} "$@"')
    home.serve()
    with home.client() as client:
        client.open(viewport={"width": 640, "height": 360})
        client.navigate(site.url("barcode.html"))
        client.video_start(tmp_path / "a.webm")
        with fails("CAPTURE_FAILED", "(?i)file (size|too large).*a.partial.webm"):
            client.video_stop()
    assert [path.name for path in tmp_path.iterdir()] == ["a.partial.webm"]


@pytest.mark.parametrize(("name", "codec"), [("a.webm", None), ("a.mp4", "h264")])
def test_what_a_killed_ffmpeg_wrote_plays(client, site, tmp_path, name, codec):
    client.open(viewport={"width": 640, "height": 120})
    client.navigate(site.url("barcode.html"))
    client.video_start(tmp_path / name, codec=codec, fps=60)
    with suppress(OSError):  # or a busy machine starves it
        Path(f"/proc/{encoder_of(client).pid}/autogroup").write_text("0")
    eventually(lambda: next(tmp_path.iterdir()).stat().st_size > 20_000, 60)
    encoder_of(client).kill()
    with fails("CAPTURE_FAILED", "ffmpeg was killed") as caught:
        client.video_stop()
    (kept,) = tmp_path.iterdir()
    assert str(kept) == caught.value.details["partialPath"] == str(tmp_path / name.replace(".", ".partial."))
    assert len(frames(kept)) > 10


def test_when_chrome_dies_the_stop_says_so_and_the_video_so_far_is_kept(home, site, tmp_path):
    home.serve()
    with home.client() as client:
        start_green(client, site, tmp_path / "a.webm", subtitles=True)
        time.sleep(1)
        psutil.Process(client.status()["chrome"]["pid"]).kill()
        with fails("CHROME_EXITED", r"a\.partial\.webm"):
            client.video_stop()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.partial.vtt", "a.partial.webm"]
    assert probe(tmp_path / "a.partial.webm")["seconds"] >= 1
    assert_green(tmp_path / "a.partial.webm")


def test_a_stop_that_times_out_or_whose_client_leaves_can_be_sent_again(daemon, client, site, tmp_path):
    start_green(client, site, tmp_path / "a.webm")
    with suspended(encoder_of(client)):
        with daemon.client(session=client.session) as other, fails("TIMEOUT", "again"):
            other.video_stop(timeout_ms=300)
        assert not (tmp_path / "a.webm").exists()
    assert_green(client.video_stop())


@pytest.mark.slow
def test_a_stalled_encoder_slows_chrome_but_the_video_keeps_its_length_and_last_state(home, site, tmp_path):
    shrink(home, "disk_queue", MOST_BYTES=1 << 20)
    home.serve()
    with home.client() as client:
        client.open(viewport={"width": 640, "height": 240})
        client.navigate(site.url("barcode.html"))
        asked = time.monotonic()
        client.video_start(tmp_path / "a.webm")
        began = time.monotonic()

        def backlog_bytes():
            return sum(file.stat().st_size for file in home.temp.glob("capd-video-*/*"))

        def has_stopped_sending():
            cursor = client.run([{"kind": "wait", "ms": 0}])["cursor"]
            time.sleep(1)
            return not client.replay(cursor, events=["Page.screencastFrame"])["events"]

        with suspended(encoder_of(client)):
            eventually(lambda: has_stopped_sending() and backlog_bytes() >= 1 << 20, 80)
            assert backlog_bytes() < 1.25 * (1 << 20)
            client.eval("document.body.remove(); document.documentElement.style.background = '#0f0'")
            shortest = time.monotonic() - began
            with fails("TIMEOUT"):
                client.video_stop(timeout_ms=1)
            longest = time.monotonic() - asked
        result = client.video_stop(timeout_ms=100_000)
    assert shortest - 0.25 < result["seconds"] < longest + 0.25
    assert result["skipped"] >= 15
    assert near(frames(result, crop=(16, 16))[-1].getpixel((8, 8)), GREEN)


def test_an_ffmpeg_that_hangs_is_ended(home, site, tmp_path):
    shrink(home, "encoder", _STALL_SECONDS=0.5, _LAST_SECONDS=0)
    home.serve()
    with home.client() as client:
        start_green(client, site, tmp_path / "a.webm")
        (encoder := encoder_of(client)).suspend()
        with fails("CAPTURE_FAILED", "ffmpeg did nothing"):
            client.video_stop()
        assert not encoder.is_running()


@pytest.mark.parametrize(
    ("name", "trouble"), [("a.webm", "for (;;);"), ("a.webm", "alert()"), ("a.mp4", "location = '/never'")]
)
@pytest.mark.slow
def test_a_page_that_does_not_answer_cannot_hold_up_the_stop(client, site, tmp_path, name, trouble):
    client.open(dialogs="leave")
    start_green(client, site, tmp_path / name, cursor=True)
    client.eval(f"void setTimeout(() => {{ {trouble} }}, 50)")
    time.sleep(0.5)
    assert_green(client.video_stop())


@pytest.mark.parametrize("ending", ["session_close", "close_browser", "sigterm"])
def test_closing_finishes_the_video(home, site, tmp_path, ending):
    daemon = home.serve()
    with home.client() as client:
        start_green(client, site, tmp_path / "a.webm")
        if ending == "sigterm":
            daemon.send_signal(signal.SIGTERM)
            assert daemon.wait(30) == 0
        else:
            getattr(client, ending)()
            assert (tmp_path / "a.webm").exists()
            (news,) = client.replay(events=["capd.recordingEnded"])["events"]
            assert news["params"] == {"kind": "video", **client.video_stop()}
    assert_green(tmp_path / "a.webm")


@pytest.mark.slow
def test_no_ffmpeg_or_backlog_survives_a_killed_daemon(home, site, tmp_path):
    daemon = home.serve()
    with home.client() as client:
        start_green(client, site, tmp_path / "a.webm")
        assert encoder_of(client).nice() > psutil.Process().nice()
    daemon.kill()
    daemon.wait()
    eventually(lambda: not home.processes())
    assert list(home.temp.glob("capd-video-*"))
    home.serve()
    assert not list(home.temp.glob("capd-video-*"))


@pytest.mark.parametrize("encoder", ["libsvtav1", "libaom-av1"])
@pytest.mark.needs_programs
def test_ffmpeg_encodes_av1_for_a_chrome_that_has_no_recorder(tmp_path, encoder):
    reel, stream = Reel(10), []
    for slot, colour in ((0, RED), (7, GREEN)):
        Image.new("RGB", (128, 96), colour).save(jpeg := BytesIO(), "JPEG")
        stream += reel.add(slot, jpeg.getvalue())
    reel.length = 10
    video = tmp_path / "a.webm"
    command = ffmpeg_commands.encode(
        Ffmpeg(FFMPEG, {"av1": encoder}), "av1", StartVideo(fps=10), (128, 96), video
    )
    subprocess.run(command, input=b"".join([*stream, *reel.close()]), check=True, capture_output=True)
    assert probe(video)["codec"] == "av1"
    assert [near(frame.getpixel((9, 9)), GREEN) for frame in frames(video)] == [False] * 7 + [True] * 3
