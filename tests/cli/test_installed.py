"""The main job, from a wheel installed outside the checkout, with no settings, on real documentation."""

import gzip
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.support.home import eventually
from tests.support.pictures import colours, picture

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with zipfile.ZipFile(
        next(WheelBuilder(str(CHECKOUT)).build(directory=str(folder), versions=["standard"]))
    ) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def installed(home, unpacked_wheel):
    home.env["PYTHONPATH"] = str(unpacked_wheel)
    where = subprocess.check_output(
        [sys.executable, "-c", "import capd; print(capd.__file__)"], env=home.env, cwd=home.cwd
    )
    assert where.decode().startswith(str(unpacked_wheel))
    return home


def seconds_of(video):
    probe = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", video]
    return float(subprocess.check_output(probe))


@pytest.mark.slow
def test_a_screenshot_a_video_a_trace_and_a_replay(installed, docs):
    url = docs.url("tutorial/index.html")
    installed.capd("shot", url, "-o", "page.png", "--viewport", "1200x630")
    image = picture(installed.cwd / "page.png")
    assert image.size == (1200, 630)
    assert len(colours(image)) > 100

    installed.capd("record", url, "-o", "page.webm", "--seconds", "2")
    assert seconds_of(installed.cwd / "page.webm") == pytest.approx(2, abs=0.3)

    installed.capd("trace", url, "-o", "load.json.gz")
    events = json.loads(gzip.decompress((installed.cwd / "load.json.gz").read_bytes()))["traceEvents"]
    assert url in {e["args"]["data"]["url"] for e in events if e["name"] == "ResourceSendRequest"}
    assert {"ParseHTML", "MarkLoad", "firstContentfulPaint"} <= {event["name"] for event in events}

    later = docs.url("glossary.html")
    leave = [
        {"kind": "navigate", "url": url},
        {"kind": "eval", "expression": f"setTimeout(() => fetch('{later}'), 300)"},
    ]
    cursor = json.loads(installed.capd("run", "-", input=json.dumps(leave)).stdout)["cursor"]
    eventually(
        lambda: (
            later in installed.capd("events", "--from", cursor, "--match", "Network.responseReceived").stdout
        )
    )

    assert "default" in installed.capd("status").stdout
    installed.capd("stop")
    assert not installed.processes()


def test_the_demo(installed):
    report = installed.capd("demo").stdout
    assert "404 http://127.0.0.1" in report
    files = installed.cwd / "capd-demo"
    assert all(str(files / name) in report for name in ("page.png", "demo.webm", "load.json.gz"))
    assert picture(files / "page.png").getpixel((5, 5)) == (0x10, 0x15, 0x1C)
    assert seconds_of(files / "demo.webm") > 1.5
    assert str(files / "rewind/index.html") in report
    assert "/missing.json" in (files / "rewind/index.html").read_text()
