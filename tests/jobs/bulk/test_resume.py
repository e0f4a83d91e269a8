"""Resuming after a stop, refusing what would spoil a dataset, and shards."""

import json
import resource
import shutil
import signal
import subprocess
import tempfile
import tracemalloc
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import capd
from tests.jobs.bulk.datasets import (
    SMALL,
    SMALL_FLAGS,
    assert_solids,
    line_count,
    solids,
    verified,
    write_list,
)
from tests.support.errors import fails
from tests.support.home import eventually

PAGES = 16
HALF_MADE = Path(__file__).parents[2] / "formats" / "dataset-v1-half-made"


@pytest.fixture
def start(home, site, out, tmp_path):
    def start(*flags):
        urls = tmp_path / "urls.txt"
        return home.spawn("bulk", urls, "-o", out, *SMALL_FLAGS, *flags, stderr=subprocess.PIPE, text=True)

    write_list(tmp_path, solids(site, PAGES))
    return start


def limit_files(process, size):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, size))


STOPS = {
    "ctrl-c": (lambda job: job.send_signal(signal.SIGINT), 130, "same command"),
    "kill": (lambda job: job.kill(), -9, ""),
    "no room for a line": (lambda job: limit_files(job, 3000), 1, "File too large"),
    "no room for a picture": (
        lambda job: limit_files(*psutil.Process(job.pid).children(), 9),
        1,
        "File too large",
    ),
}


@pytest.mark.parametrize("how", STOPS)
def test_the_same_job_resumes_where_it_stopped(home, site, out, start, how):
    stop, status, message = STOPS[how]
    job = start("--delay", 0.1, "--tabs", 1)
    eventually(lambda: line_count(out) >= 3)
    stop(job)
    stderr = job.communicate(timeout=60)[1]
    assert job.returncode == status and message in stderr and "Traceback" not in stderr, stderr
    eventually(lambda: not home.processes())
    done = line_count(out)
    if how == "ctrl-c":
        assert f"Unfinished: {done} of {PAGES} pages" in (out / "index.html").read_text()
    with (out / "manifest.jsonl").open("ab") as manifest:
        manifest.write(b'{"index":15,"url":"ht')
    site.requests.clear()
    counts = []
    capd.bulk(solids(site, PAGES), out, progress=lambda *now: counts.append(now), tabs=2, **SMALL)
    assert_solids(out, PAGES)
    assert done < PAGES and counts == [(n, 0, PAGES) for n in range(done, PAGES + 1)]
    assert sum("solid" in path for path, _ in site.requests) == PAGES - done


def test_a_page_that_fails_on_a_full_disk_stops_the_job_and_is_not_blamed(site, out, monkeypatch):
    """Chrome then fails to print, or crashes, and does not say why."""
    site.routes["/late"] = lambda request: request.reply(status=204)
    with monkeypatch.context() as full, pytest.raises(OSError, match="No space left") as stop:
        full.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1 << 20))
        capd.bulk([site.url("late")], out, capture="pdf", retries=0)
    assert (stop.value.filename, line_count(out)) == (tempfile.gettempdir(), 0)
    site.routes["/late"] = lambda request: request.reply("here")
    assert capd.bulk([site.url("late")], out, capture="pdf")["succeeded"] == 1


def test_what_1_0_0_left_half_made_resumes_with_the_same_command_under_load(home, site, out):
    shutil.copytree(HALF_MADE / "dataset", out)
    home.configure(flags=[f"--host-resolver-rules=MAP site.test 127.0.0.1:{site.port}, MAP * ~NOTFOUND"])
    site.routes["/late.html"] = lambda request: request.reply("<p aria-busy=true>never settles")
    flags = ("--capture", "screenshot,text", "--json", *SMALL_FLAGS)
    summary = json.loads(home.capd("bulk", HALF_MADE / "urls.txt", "-o", out, *flags).stdout)
    assert (summary["succeeded"], summary["causes"]) == (
        3,
        {"NAVIGATION_FAILED net::ERR_NAME_NOT_RESOLVED": 1},
    )
    assert [line["notes"] for line in verified(out)] == [None, None, None, []]
    assert [path for path, _ in site.requests if path != "/favicon.ico"] == ["/late.html"]
    assert json.loads((out / "job.json").read_text())["options"]["waitUntil"] == "load"
    assert "opensesame" not in (out / "manifest.jsonl").read_text() + (out / "index.html").read_text()


def test_a_second_job_and_a_changed_one_are_refused(site, out, start):
    job = start("--delay", 600)
    eventually(lambda: line_count(out))
    urls = solids(site, PAGES)
    for shard in (None, "1/2"):
        with fails("BUSY", "another job"):
            capd.bulk(urls, out, shard=shard, **SMALL)
    job.kill()
    job.communicate()
    before = (out / "manifest.jsonl").read_bytes()
    with fails("BAD_REQUEST", "fullPage was false, and is now true"):
        capd.bulk(urls, out, full_page=True, **SMALL)
    with fails("BAD_REQUEST", "input list has changed"):
        capd.bulk(urls[::-1], out, **SMALL)
    assert (out / "manifest.jsonl").read_bytes() == before


def test_retry_failed_redoes_only_failures(site, out):
    urls = [*solids(site, 2), site.url("late"), "no URL"]
    site.routes["/late"] = lambda request: request.reply(status=204)
    options = {"retries": 0, "webdataset": True, **SMALL}
    assert capd.bulk(urls, out, **options)["failed"] == 2
    first_tar = (out / "webdataset/000000.tar").read_bytes()
    site.routes["/late"] = lambda request: request.reply("here")
    site.requests.clear()
    assert capd.bulk(urls, out, **options)["failed"] == 2
    assert capd.bulk(urls, out, retry_failed=True, **options)["failed"] == 1
    assert [path for path, _ in site.requests if path != "/favicon.ico"] == ["/late"]
    assert [line["status"] for line in verified(out)] == ["success"] * 3 + ["error"]
    assert b"000000002.png" in (out / "webdataset/000000.tar").read_bytes()
    assert b"000000002.png" not in first_tar


@pytest.mark.slow
def test_shards_share_a_folder(out, start):
    jobs = [start("--shard", f"{n}/3", "--tabs", 2) for n in (1, 2, 3)]
    for job in jobs:
        stderr = job.communicate(timeout=100)[1]
        assert job.returncode == 0, stderr
    assert_solids(out, PAGES)


@pytest.mark.slow
def test_shards_in_folders_of_their_own_keep_a_limited_host_whole(site, out):
    urls = [url for n in range(12) for url in solids(site, 2, f"h{n}.localhost")]
    rows = []
    for n in (0, 1):
        capd.bulk(urls, out / str(n), shard=f"{n}/2", per_host=2, **SMALL)
        rows.append([line["index"] for line in verified(out / str(n))])
    assert sorted(rows[0] + rows[1]) == list(range(24))
    assert all(index ^ 1 in rows[0] for index in rows[0])


@pytest.mark.slow
def test_shards_of_another_split_are_refused(site, out):
    def interrupt(done, failed, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        capd.bulk(solids(site, 6), out, shard="0/2", tabs=1, progress=interrupt, **SMALL)
    with fails("BAD_REQUEST", "in 2 shards, not 3"):
        capd.bulk(solids(site, 6), out, shard="0/3", **SMALL)
    capd.bulk(solids(site, 6), out, **SMALL)
    assert_solids(out, 6)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_list(site, out):
    """The rows of the waiting host come first, so the other tabs must look past all of them."""

    def peak(rows):
        def interrupt(done, failed, total):
            if done == 3:
                raise KeyboardInterrupt

        hosts = ["127.0.0.1"] * (rows // 2)
        urls = chain(hosts, (f"h{n}.localhost" for n in range(rows // 2)))
        urls = (site.url("solid.html", host) for host in urls)
        tracemalloc.start()
        try:
            with pytest.raises(KeyboardInterrupt):
                capd.bulk(urls, out / str(rows), delay=600, progress=interrupt, **SMALL)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(1000) + (1 << 20) > peak(40_000)
