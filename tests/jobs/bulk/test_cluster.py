"""Dask workers, and stores that are not a local folder."""

import hashlib
import json
import logging
import tarfile
from multiprocessing import resource_tracker

import distributed
import fsspec
import psutil
import pytest

import capd
from capd.jobs.bulk import cluster
from capd.jobs.bulk.backlog import Backlog, Page, scratch_database
from capd.jobs.bulk.plan import Pace, Plan
from capd.jobs.lists import open_list
from tests.jobs.bulk.datasets import SMALL, SMALL_FLAGS, assert_solids, solids, verified, write_list
from tests.support.errors import fails
from tests.support.site import CASES


@pytest.fixture(scope="module", autouse=True)
def _resource_tracker():
    """It lasts as long as this process, so it must not be started with a test's home."""
    resource_tracker.ensure_running()


def comparable(folder):
    return [{**line, "ms": 0, "attempts": 0} for line in verified(folder)]


def rows_of(urls):
    with open_list(urls) as rows:
        return list(rows)


def test_a_worker_killed_in_mid_job_changes_nothing(site, out):
    urls = [*solids(site, 24), "no URL", *solids(site, 3)]
    capd.bulk(urls, out / "local", **SMALL)
    options = {
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.CRITICAL,
        "local_directory": str(out / "dask"),
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **options) as two:
        workers = [psutil.Process(nanny.pid) for nanny in two.workers.values()]
        killed, body = [], (CASES / "solid.html").read_text()
        site.requests.clear()

        def solid(request):
            if len(site.requests) > 8 and not killed:
                killed.append(next(worker for worker in workers if worker.children()))
                killed[0].kill()
            request.reply(body)

        site.routes["/solid.html"] = solid
        capd.bulk(urls, out / "cluster", scheduler=two.scheduler_address, tabs=1, **SMALL)
    assert killed and not killed[0].is_running()
    assert comparable(out / "cluster") == comparable(out / "local")


def test_scheduler_local_packs_tars_on_the_workers(home, site, out, tmp_path):
    urls = write_list(tmp_path, solids(site, 12))
    home.capd("bulk", urls, "-o", f"file://{out}", "--scheduler", "local", "--webdataset", *SMALL_FLAGS)
    assert_solids(out, 12)
    with tarfile.open(out / "webdataset/000000.tar") as tar:
        assert len(tar.getnames()) == 24
    assert json.loads((out / "job.json").read_text())["browsers"]


def test_of_two_attempts_only_the_published_one_counts(site, out):
    pages = [Page(0, *rows_of([site.page("<script>document.write(Math.random())</script>")]))]
    job = cluster.Assignment(Plan(capture=("text",)), Pace(), str(out), "attempts")
    with fails("BAD_REQUEST", "shared file system"):
        cluster.capture_part(job, pages)
    out.mkdir()
    (out / "job.json").touch()
    chosen = cluster.capture_part(job, pages)
    cluster.publish_part(job, pages, chosen)
    late = cluster.capture_part(job, pages)
    cluster.publish_part(job, pages, chosen)
    [line] = chosen.lines
    assert line.sha256 != late.lines[0].sha256
    assert hashlib.sha256((out / line.files["text"]).read_bytes()).hexdigest() == line.sha256["text"]


def test_a_limited_host_is_in_one_running_part():
    rows = rows_of(["big.example"] * 5 + ["localhost"] * 4)
    with scratch_database() as database:
        dealer = cluster.Dealer(Backlog(database, enumerate(rows)), Pace())
        parts = [dealer.deal(3) for _ in range(4)]
        dealer.give_back(parts[0][1])
        parts.append(dealer.deal(3))
    assert [[page.number for page in pages] for pages, _ in parts] == [[0, 1, 2], [5, 6, 7], [8], [], [3, 4]]


def test_output_to_an_fsspec_url_goes_on_after_a_stop(site, out):
    url = f"memory://{out}-remote"

    def interrupt(done, failed, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        capd.bulk(solids(site, 8), url, tabs=1, progress=interrupt, **SMALL)
    capd.bulk(solids(site, 8), url, webdataset=True, **SMALL)
    assert sum("solid" in path for path, _ in site.requests) == 8
    fsspec.filesystem("memory").get(url, str(out), recursive=True)
    assert_solids(out, 8)
    assert (out / "webdataset/000000.tar").exists()
