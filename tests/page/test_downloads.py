"""The temporary folder of downloads."""

from capd.page.tabs.downloads import Downloads
from capd.wire import limits
from tests.support.fake_chrome import connected


async def test_its_limit_holds_across_restarts_of_chrome(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOADS_BYTES", 150)
    (tmp_path / ".incoming").mkdir()
    for name in "abc":
        async with connected() as (_, connection):
            downloads = Downloads(connection.root, tmp_path)
            download = downloads.begin({"guid": f"id-{name}", "url": "", "suggestedFilename": name}, None)
            download.file.write_bytes(b"x" * 100)
            done = {"guid": download.guid, "state": "completed", "receivedBytes": 100, "totalBytes": 100}
            downloads.progress(done)
    assert sorted(path.name for path in tmp_path.rglob("*") if path.is_file()) == ["c", "id-c"]
