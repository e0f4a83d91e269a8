"""A job in a folder that it has used before: `refresh`, and what a power cut left. And `strict`."""

import json
import tarfile

import pytest

import capd
from capd.jobs.bulk import verify
from tests.jobs.bulk.datasets import SMALL, assert_solids, solids, verified, write_list
from tests.support.errors import fails


@pytest.mark.slow
def test_the_same_command_says_that_it_captured_none_and_refresh_captures_all(home, site, out, tmp_path):
    command = "bulk", write_list(tmp_path, [site.url("news")]), "-o", out, "--capture", "text"
    site.routes["/news"] = lambda request: request.reply("<title>old</title>old")
    assert "1 of 1 pages captured" in home.capd(*command).stderr
    site.routes["/news"] = lambda request: request.reply("<title>new</title>new")
    said = home.capd(*command).stderr
    assert "Captured none" in said and "--refresh" in said and "pages captured" not in said
    assert verified(out)[0]["title"] == "old"
    assert "1 of 1 pages captured" in home.capd(*command, "--refresh").stderr
    assert verified(out)[0]["title"] == "new"


@pytest.mark.slow
def test_a_refresh_of_another_list_can_be_stopped_and_leaves_nothing_of_the_old(site, out):
    def interrupt(done, failed, total):
        if done:
            raise KeyboardInterrupt

    options = {"tabs": 1, "webdataset": True, **SMALL}
    capd.bulk([site.page("<p>old") for _ in range(4)], out, **options)
    before = verified(out)
    with fails("BAD_REQUEST", "list has changed.*--refresh"):
        capd.bulk(solids(site, 3), out, **options)
    for urls, wrong, words in [
        ([], {}, "no rows"),
        (solids(site, 3), {"full_page": True}, "options have changed"),
        (solids(site, 3), {"shard": "1/2"}, "`shard`"),
    ]:
        with fails("BAD_REQUEST", words):
            capd.bulk(urls, out, refresh=True, **wrong, **options)
    assert verified(out) == before

    with pytest.raises(KeyboardInterrupt):
        capd.bulk(solids(site, 3), out, refresh=True, progress=interrupt, **options)
    assert all((out / line["files"]["screenshot"]).exists() for line in before)
    summary = capd.bulk(solids(site, 3), out, **options)
    assert (summary["reused"], summary["new"]) == (1, 2)
    assert_solids(out, 3)
    with tarfile.open(out / "webdataset/000000.tar") as tar:
        assert len(tar.getnames()) == 6


@pytest.mark.parametrize("shard", [None, "1/1"])
def test_a_resume_captures_again_what_did_not_reach_the_disk(site, out, shard):
    def interrupt(done, failed, total):
        if done == 5:
            raise KeyboardInterrupt

    urls = solids(site, 6)
    with pytest.raises(KeyboardInterrupt):
        capd.bulk(urls, out, shard=shard, tabs=1, progress=interrupt, **SMALL)
    _, missing, empty, zeroed, _ = sorted(out.glob("screenshot/*/*/*"))
    missing.unlink()
    empty.write_bytes(b"")
    zeroed.write_bytes(bytes(zeroed.stat().st_size))
    summary = capd.bulk(urls, out, shard=shard, **SMALL)
    assert (summary["reused"], summary["new"]) == (2, 4)
    assert_solids(out, 6)


def test_a_file_that_has_been_checked_on_the_disk_is_not_read_again(site, out, monkeypatch):
    monkeypatch.setattr(verify, "_WRITE_BACK_SECONDS", -2)
    for _ in range(2):
        capd.bulk(solids(site, 1), out, **SMALL)
    monkeypatch.delattr(verify, "hashlib")
    assert capd.bulk(solids(site, 1), out, **SMALL)["reused"] == 1


def test_strict_fails_for_a_note_or_a_failed_row_and_still_writes(home, site, out, tmp_path):
    good = site.page("<h1>Fine</h1><p>A page with some words on it.")
    assert capd.bulk([good], out / "good", strict=True)["passed"]
    assert capd.bulk([good, "no URL"], out / "failed")["passed"]
    assert not capd.bulk([good, "no URL"], out / "failed", strict=True)["passed"]
    command = "bulk", write_list(tmp_path, [site.page("")]), "-o", out / "noted", "--json"
    assert json.loads(home.capd(*command, "--strict", expect=1).stdout)["notes"] == {"BLANK": 1}
    assert verified(out / "noted")[0]["status"] == "success"
    home.capd(*command)
