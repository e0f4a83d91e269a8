"""The index of captures: bounded, versioned, and still there after a restart."""

import shutil
from pathlib import Path

from capd.daemon.recordings.capture_index import CaptureIndex
from tests.support.errors import fails

SAMPLE = Path(__file__).parents[1] / "formats/capture-index-v1"


def add(index, *numbers):
    for number in numbers:
        index.add(
            "screenshot", "shop", {"id": f"id-{number}", "path": f"/srv/{number}.png", "url": "x" * 9999}
        )


def test_it_is_bounded_and_keeps_the_latest(tmp_path, monkeypatch):
    monkeypatch.setattr("capd.daemon.recordings.capture_index._FILE_BYTES", 20_000)
    add(CaptureIndex(tmp_path), *range(1000))
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 41_000
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}
    restarted = CaptureIndex(tmp_path)
    assert all(restarted.find(f"id-{number}").path == f"/srv/{number}.png" for number in range(955, 1000))
    assert restarted.find("id-9") is None
    assert [capture.id for capture in restarted.recent()[:2]] == ["id-999", "id-998"]


def test_a_line_cut_short_costs_only_itself(tmp_path):
    add(CaptureIndex(tmp_path), 1, 2)
    file = tmp_path / "capture-index.jsonl"
    file.write_bytes(file.read_bytes()[:-20])
    add(index := CaptureIndex(tmp_path), 3)
    assert [capture.id for capture in index.recent()] == ["id-3", "id-1"]


def test_the_first_version_opens(tmp_path):
    index = CaptureIndex(shutil.copytree(SAMPLE, tmp_path / "state"))
    assert index.find("7b0c1b52-55e0-4a44-9d3c-0d1f6f0a9a11").path == "/srv/shots/shop.png"
    assert [capture.kind for capture in index.recent()] == ["video", "screenshot"]


def test_a_newer_version_is_refused_and_left_alone_but_fails_no_capture(tmp_path, caplog):
    file = tmp_path / "capture-index.jsonl"
    file.write_text('{"version":2}\n')
    add(index := CaptureIndex(tmp_path), 1, 2)
    assert file.read_text() == '{"version":2}\n' and len(caplog.records) == 1
    with fails("BAD_SETTING", "version 2, from a newer capd"):
        index.find("id-1")
