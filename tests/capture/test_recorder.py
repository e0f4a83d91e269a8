"""Chrome's own recorder: sound, and a true length."""

import subprocess
import time
from array import array
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.errors import fails
from tests.support.pictures import GREEN, near
from tests.support.processes import descendants
from tests.support.videos import frames, probe

# Half a second after a click, the page turns green and a tone begins.
BEEP = """<body style="background:#00f"><button style="margin:50px">Play</button><script>
document.querySelector('button').onclick = () => {
  const sound = new AudioContext(), tone = sound.createOscillator();
  tone.connect(sound.destination);
  setTimeout(() => { tone.start(); document.body.style.background = '#0f0' }, 500);
}</script>"""
RATE = 8000


def samples(video):
    command = ["ffmpeg", "-v", "error", "-i", video["path"], "-af", "aresample=async=1:first_pts=0"]
    command += ["-ac", "1", "-ar", str(RATE), "-f", "s16le", "-"]
    return array("h", subprocess.run(command, capture_output=True, check=True).stdout)


def record_a_beep(client, site, path, **options):
    """Return the video, and how many seconds after its picture the sound begins."""
    client.open(viewport={"width": 320, "height": 240})
    client.navigate(site.page(BEEP))
    with client.video(path, audio=True, **options) as video:
        client.click("button")
        client.wait(expression="document.body.style.background == 'rgb(0, 255, 0)'")
        time.sleep(0.6)
    heard = next(index for index, sample in enumerate(samples(video)) if abs(sample) > 8000) / RATE
    pictures = zip(probe(video)["times"], frames(video), strict=True)
    seen = next(at for at, frame in pictures if near(frame.getpixel((8, 8)), GREEN))
    assert heard > 0.4
    return video, heard - seen


@pytest.mark.parametrize(("name", "codec"), [("a.webm", None), ("a.mp4", None), ("a.mp4", "h264")])
def test_sound_is_in_step_with_the_picture(client, site, tmp_path, name, codec):
    video, delay = record_a_beep(client, site, tmp_path / name, codec=codec)
    assert (probe(video)["codec"], video["silent"]) == (codec or "av1", False)
    assert abs(delay) < 0.25
    assert len(samples(video)) / RATE == pytest.approx(video["seconds"], abs=0.2)


@pytest.mark.slow
def test_sound_is_in_step_when_chromes_audio_service_starts_slowly(home, site, tmp_path):
    slow_start = tmp_path / "slow-start"
    slow_start.write_text('#!/bin/sh\ncase "$*" in *AudioService*) sleep 1;; esac\nexec "$@"\n')
    slow_start.chmod(0o755)
    home.configure(flags=[f"--utility-cmd-prefix={slow_start}"])
    home.serve()
    with home.client() as client:
        _, delay = record_a_beep(client, site, tmp_path / "a.webm")
    assert abs(delay) < 0.25


def test_autoplay_is_allowed_only_while_sound_is_recorded(client, site, tmp_path):
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "sine=d=2", str(tmp_path / "tone.wav")]
    subprocess.run(command, check=True)
    tone = (tmp_path / "tone.wav").read_bytes()
    site.routes["/tone.wav"] = lambda request: request.reply(tone, content_type="audio/wav")
    client.open(viewport={"width": 320, "height": 240})
    with client.video(tmp_path / "quiet.webm", audio=True) as quiet:
        time.sleep(0.3)
    client.navigate(site.page("<audio src=/tone.wav autoplay loop></audio>"))
    assert client.eval("document.querySelector('audio').paused")["value"]
    client.navigate(site.page("<audio src=/tone.wav autoplay loop></audio>", host="localhost"))
    with client.video(tmp_path / "loud.webm", audio=True) as loud:
        client.wait(expression="document.querySelector('audio').currentTime > 0.5")
    assert (quiet["silent"], loud["silent"]) == (True, False)


@pytest.mark.slow
def test_chrome_outlives_many_stops_of_recordings_with_sound(home, tmp_path):
    def record(session):
        with home.client(session=session) as client:
            client.open(viewport={"width": 160, "height": 120})
            for _ in range(5):
                with client.video(tmp_path / f"{session}.webm", audio=True, max_seconds=0.1) as video:
                    time.sleep(0.1)
                assert video["silent"]
            return client.status()["chrome"]["pid"]

    home.serve()
    with ThreadPoolExecutor() as pool:
        (pid,) = set(pool.map(record, "abc"))
    services = descendants(pid, "AudioService")
    assert [each.status() == psutil.STATUS_STOPPED for each in services] == [False]


def test_a_muted_chrome_fails_at_the_start(home, tmp_path):
    home.configure(flags=["--mute-audio"])
    home.serve()
    with home.client() as client, fails("CAPTURE_FAILED", "--mute-audio"):
        client.video_start(tmp_path / "a.webm", audio=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_an_mp4_of_a_busy_page_lasts_from_the_start_to_the_stop(client, site, tmp_path):
    client.navigate(site.url("barcode.html"))
    with client.video(tmp_path / "limited.mp4", max_seconds=1) as limited:
        time.sleep(1)
    assert probe(limited)["seconds"] == pytest.approx(1, abs=0.05)
    before = time.monotonic()
    with client.video(tmp_path / "stopped.mp4") as stopped:
        time.sleep(1)
        longest = time.monotonic() - before
    assert 0.95 <= probe(stopped)["seconds"] <= longest + 0.2


def test_the_command_warns_of_a_silent_page(daemon, site, tmp_path):
    arguments = ("--audio", "--seconds", 0.5, "--viewport", "320x240", "-o", tmp_path / "a.webm")
    assert "made no sound" in daemon.capd("record", site.page("quiet"), *arguments).stderr
    assert set(samples({"path": tmp_path / "a.webm"})) == {0}
