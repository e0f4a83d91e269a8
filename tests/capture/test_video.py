"""Videos, judged by their decoded frames."""

import json
import re
import time
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageSequence, ImageStat

from capd.capture.video.subtitles import webvtt
from tests.support.errors import fails
from tests.support.pictures import BLACK, BLUE, GREEN, RED, WHITE, near, picture
from tests.support.videos import barcodes, frames, probe, steps

SMALL = {"width": 320, "height": 240}
COLOURS = [RED, GREEN, BLUE, WHITE, BLACK, (200, 120, 40), (30, 60, 90), (128, 128, 128)]
STRIPES = "<body style='margin:0;display:flex'>" + "".join(
    f"<div style='width:40px;height:100vh;background:rgb{colour}'></div>" for colour in COLOURS
)
# A green square on blue, whatever the viewport, on a tall page.
SQUARE = """<body style="margin:0;background:#00f;height:2000px">
<div style="width:100px;height:100px;background:#0f0"></div>"""
# Like barcode.html, but it spells the time in sixtieths of a second, which a busy machine cannot slow.
CLOCK = """<body style="margin:0"><canvas id=c width=640 height=40></canvas><script>
const x = c.getContext('2d');
requestAnimationFrame(function draw(now) {
  for (let i = 0; i < 16; i++) {
    x.fillStyle = Math.round(now * 0.06) >> i & 1 ? '#fff' : '#000';
    x.fillRect(i * 40, 0, 40, 40);
  }
  requestAnimationFrame(draw);
})</script>"""


def show(client, url, viewport=SMALL, **options):
    client.open(viewport=viewport, **options)
    client.navigate(url)


def green_box(frame):
    red, green, blue = frame.split()
    return (
        ImageChops.subtract(green, ImageChops.lighter(red, blue)).point(lambda v: 255 * (v > 128)).getbbox()
    )


@pytest.mark.slow
def test_the_command_gives_exactly_two_seconds_of_a_still_page(daemon, docs, tmp_path):
    video, url = tmp_path / "docs.webm", docs.url("library/os.html")
    result = json.loads(daemon.capd("record", url, "-o", video, "--seconds", 2, "--json").stdout)
    facts = probe(video)
    assert (facts["codec"], facts["size"], facts["seconds"]) == ("vp9", (1280, 720), 2)
    assert facts["times"] == pytest.approx([n / 30 for n in range(60)], abs=0.001)
    assert (result["frames"], result["seconds"], result["width"], result["height"]) == (60, 2, 1280, 720)
    daemon.capd("shot", url, "-o", tmp_path / "docs.png")
    error = ImageChops.difference(frames(video)[-1].convert("L"), picture(tmp_path / "docs.png", "L"))
    assert ImageStat.Stat(error).rms[0] < 3.5  # a blur of one pixel gives over 15


@pytest.mark.parametrize(
    ("name", "codec", "codecs"),
    [
        ("a.webm", None, {"vp9"}),
        ("a.webm", "vp8", {"vp8"}),
        ("a.webm", "av1", {"av1"}),
        ("a.mp4", None, {"av1", "h264"}),
        ("-a: b%d.MP4", "h264", {"h264"}),
    ],
)
def test_each_format_has_true_length_and_colours_and_seeks_in_chrome(
    client, site, tmp_path, name, codec, codecs
):
    show(client, site.page(STRIPES), {"width": 321, "height": 241})
    with client.video(tmp_path / name, codec=codec, max_seconds=1) as result:
        time.sleep(1)
    facts = probe(result)
    assert facts["codec"] == result["codec"] and result["codec"] in codecs
    assert facts["size"] == (result["width"], result["height"]) == (320, 240)
    assert facts["seconds"] == pytest.approx(1, abs=0.25)
    assert result["seconds"] == pytest.approx(facts["seconds"], abs=0.02)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    last = frames(result)[-1]
    assert all(near(last.getpixel((40 * n + 20, 100)), colour, 5) for n, colour in enumerate(COLOURS))

    data = Path(result["path"]).read_bytes()
    played = client.eval(f"""(async () => {{
      const video = document.createElement('video'), event = name => new Promise((yes, no) => {{
        video.addEventListener(name, yes); video.onerror = () => no(video.error.message) }});
      video.src = URL.createObjectURL(new Blob([new Uint8Array({list(data)})]));
      await event('loadeddata');
      video.currentTime = 0.6;
      await event('seeked');
      const canvas = new OffscreenCanvas(320, 240).getContext('2d');
      while (!canvas.getImageData(0, 0, 1, 1).data[3]) {{
        await new Promise(requestAnimationFrame);
        canvas.drawImage(video, 0, 0);
      }}
      const colours = [...Array(8).keys()].map(n => [...canvas.getImageData(40 * n + 20, 100, 1, 1).data]);
      return {{at: video.currentTime, seconds: video.duration, colours}};
    }})()""")["value"]
    assert (played["at"], played["seconds"]) == pytest.approx((0.6, facts["seconds"]), abs=0.05)
    assert all(near(seen[:3], colour) for seen, colour in zip(played["colours"], COLOURS, strict=True)), (
        played
    )


@pytest.mark.parametrize(("name", "fps"), [("a.webm", 30), ("a.webm", 2), ("a.mp4", 30)])
def test_a_change_just_before_the_stop_is_the_last_frame(each_client, site, tmp_path, name, fps):
    show(each_client, site.url("frame-counter.html"))
    each_client.video_start(tmp_path / name, fps=fps)
    began = time.monotonic()
    time.sleep(1)
    reply = each_client.run([{"kind": "eval", "expression": "finish()"}, {"kind": "video.stop"}])
    result = reply["results"][1]["result"]
    first, *_, last = frames(result, crop=(16, 16))
    assert first.getpixel((8, 8))[2] > 240
    assert near(last.getpixel((8, 8)), GREEN)
    assert 0.9 <= result["seconds"] <= time.monotonic() - began + 0.25


def test_a_video_has_true_speed_and_even_frames(each_client, site, tmp_path):
    show(each_client, site.page(CLOCK), {"width": 640, "height": 40})
    with each_client.video(tmp_path / "a.webm", fps=20, max_seconds=2) as result:
        time.sleep(2)
    ticks = barcodes(result)
    assert len(ticks) == 40
    assert min(steps(ticks)) >= 0
    assert Counter(steps(ticks)).most_common(1)[0][0] == 3
    assert ticks[-1] - ticks[0] == pytest.approx(117, abs=20)


@pytest.mark.parametrize("name", ["a.webm", "a.mp4"])
def test_nothing_is_stretched_by_a_screenshot_a_navigation_or_a_resize(each_client, site, tmp_path, name):
    show(each_client, site.page(SQUARE))
    with each_client.video(tmp_path / name) as result:
        began = time.monotonic()
        each_client.screenshot(tmp_path / "full.png", full_page=True)
        each_client.screenshot(tmp_path / "clip.png", clip={"x": 50, "y": 0, "width": 90, "height": 200})
        each_client.navigate(site.page(SQUARE, host="localhost"))
        time.sleep(0.3)
        each_client.open(viewport={"width": 640, "height": 241})
        time.sleep(0.4)
        recorded = time.monotonic() - began
    finished = time.monotonic() - began
    facts = probe(result)
    assert facts["size"] == (320, 240)
    assert recorded - 0.25 < facts["seconds"] < finished + 0.25
    boxes = list(filter(None, map(green_box, frames(result))))
    assert boxes[0] == (0, 0, 100, 100)
    assert boxes[-1] == pytest.approx((0, 60, 50, 110), abs=2)
    if result["codec"] != "av1":  # Chrome's own recorder cannot look away from a screenshot
        assert all(abs((right - left) - (bottom - top)) <= 2 for left, top, right, bottom in boxes), boxes


def test_the_cursor_glides_survives_a_navigation_and_is_taken_away(client, site, tmp_path):
    page = """<body style="margin:0;background:#00f">
    <a href="%s" style="position:fixed;left:30px;top:30px;width:20px;height:20px"></a>"""
    second = site.page(page % "#", headers={"Content-Security-Policy": "script-src 'none'"})
    show(client, site.page(page % second))
    with client.video(tmp_path / "a.webm", cursor=True) as result:
        client.click("a")
        client.wait(expression=f"location.href == '{second}'")
        time.sleep(0.5)
        during = [client.screenshot(**area) for area in ({}, {"full_page": True})]

    def tip(frame):
        box = frame.convert("L").point(lambda value: 255 * (value > 170)).getbbox()
        return box and box[:2]

    tips = [tip(frame) for frame in frames(result)]
    assert tips[0] == pytest.approx((160, 120), abs=4)
    assert tips[-1] == pytest.approx((40, 40), abs=4)
    assert any(point and 50 < point[0] < 150 for point in tips)
    assert [tip(picture(shot)) for shot in (*during, client.screenshot())] == [None] * 3


@pytest.mark.parametrize("domains", [None, []])
def test_subtitles_tell_what_happened_and_when(client, site, tmp_path, domains):
    show(client, site.page("<script>console.error('before')</script>"), domains=domains)
    second = site.page("second")
    with client.video(tmp_path / "a.webm", subtitles=True) as result:
        client.navigate(second)
        time.sleep(0.6)
        client.eval("console.log('fine'); console.error('<b>bad</b>\\n\\n00:01.000 --> 00:02.000', 7)")
        client.eval("fetch('/status?code=503').then(response => response.text())")
        client.eval("new Promise(done => setTimeout(() => { setTimeout(done); throw Error('boom') }))")
        time.sleep(0.2)
    assert result["subtitles"] == str(tmp_path / "a.vtt")
    cues = client.eval(f"""new Promise(done => {{
      const track = document.createElement('video').appendChild(document.createElement('track'));
      track.src = URL.createObjectURL(new Blob([{json.dumps(Path(result["subtitles"]).read_text())}]));
      track.track.mode = 'hidden';
      track.onload = () => done([...track.track.cues].map(c => [c.startTime, c.getCueAsHTML().textContent]));
    }})""")["value"]
    assert {text for _, text in cues} == {
        f"Navigated to {second}",
        "Console error: <b>bad</b> 00:01.000 --> 00:02.000 7",
        f"Request failed (HTTP 503): GET {site.url('status?code=503')}",
        "Uncaught Error: boom",
    }
    assert cues[0][0] + 0.6 <= cues[1][0] <= cues[-1][0] < result["seconds"]


def test_subtitles_are_as_private_as_their_video(client):
    client.open(viewport=SMALL)
    with client.video(subtitles=True) as result:
        pass
    assert [Path(result[file]).stat().st_mode & 0o777 for file in ("path", "subtitles")] == [0o600, 0o600]


def test_a_cue_is_timed_in_hours_and_ends_with_the_video():
    assert re.findall(r".* --> .*", webvtt([(3599.9996, "a"), (3602, "b")], 3604)) == [
        "01:00:00.000 --> 01:00:03.000",
        "01:00:02.000 --> 01:00:04.000",
    ]


def test_a_second_video_on_a_tab_is_busy_and_harms_nothing(client, tmp_path):
    client.open(viewport=SMALL)
    with client.video(tmp_path / "first.webm") as result:
        with fails("BUSY", rf"{client.session}.*first\.webm"):
            client.video_start(tmp_path / "second.webm")
        assert not (tmp_path / "first.webm").exists()
        (listed,) = [each for each in client.status()["recordings"] if each["session"] == client.session]
        assert (listed["kind"], listed["path"]) == ("video", result["path"])
    assert near(frames(result)[-1].getpixel((5, 5)), WHITE)
    with fails("NOT_FOUND", "no video"):
        client.video_stop()


@pytest.mark.parametrize(
    "fields", [{"path": "a.avi"}, {"path": "a.mp4", "codec": "vp8"}, {"path": "a.webm", "codec": "h264"}]
)
def test_a_format_that_cannot_be_is_refused(client, fields):
    with fails("BAD_REQUEST", "path"):
        client.video_start(**fields)


def test_the_command_refuses_an_unknown_ending_at_once(home):
    assert ".webm" in home.capd("record", "127.0.0.1:1", "-o", "a.avi", expect=2).stderr
    assert not home.is_listening()


def test_a_gif_shows_the_page_as_it_changes(client, site, tmp_path):
    client.open(viewport={"width": 200, "height": 100})
    client.navigate(site.page("<body style=background:#f00>"))
    with client.video(tmp_path / "a.gif", fps=10) as result:
        client.wait(ms=400)
        client.eval("document.body.style.background = '#00f'")
        client.wait(ms=400)
    with Image.open(result["path"]) as gif:
        shown = [frame.convert("RGB").getpixel((100, 50)) for frame in ImageSequence.Iterator(gif)]
        assert (gif.format, gif.size, result["frames"]) == ("GIF", (200, 100), len(shown))
    assert near(shown[0], RED) and near(shown[-1], BLUE)
