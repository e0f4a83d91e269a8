"""Dask workers."""

import hashlib
import json
import logging
import signal
import subprocess
import tarfile
from multiprocessing import resource_tracker

import distributed
import psutil
import pytest

import capd
from capd.jobs.bulk import cluster
from capd.jobs.bulk.pending import Page, PendingPages, scratch_database
from capd.jobs.bulk.plan import Pace, Plan
from capd.jobs.lists import open_list
from tests.jobs.bulk.datasets import SMALL, SMALL_FLAGS, Visits, assert_solids, solids, verified, write_list
from tests.support.errors import fails
from tests.support.home import eventually
from tests.support.site import CASES


@pytest.fixture(scope="module", autouse=True)
def _resource_tracker():
    """It lasts as long as this process, so it must not be started with a test's home."""
    resource_tracker.ensure_running()


def comparable(folder):
    return [{**line, "ms": 0, "attempts": 0} for line in verified(folder)]


def quiet_cluster(folder):
    return {
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": logging.CRITICAL,
        "local_directory": str(folder / "dask"),
    }


def rows_of(urls):
    with open_list(urls) as rows:
        return list(rows)


@pytest.mark.slow
def test_a_worker_killed_in_mid_job_changes_nothing(site, out):
    urls = [*solids(site, 24), "no URL", *solids(site, 3)]
    capd.bulk(urls, out / "local", **SMALL)
    options = quiet_cluster(out)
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


@pytest.mark.slow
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
        partitioner = cluster.Partitioner(PendingPages(database, enumerate(rows)), Pace())
        parts = [partitioner.next_part(3) for _ in range(4)]
        partitioner.give_back(parts[0][1])
        parts.append(partitioner.next_part(3))
    assert [[page.number for page in pages] for pages, _ in parts] == [[0, 1, 2], [5, 6, 7], [8], [], [3, 4]]


@pytest.mark.slow
def test_a_job_says_that_it_waits_for_workers_and_they_stop_with_it(home, site, out, tmp_path):
    visits = site.routes["/visit"] = Visits(0.3)
    urls = write_list(tmp_path, [site.url(f"visit?{n}") for n in range(2000)])
    options = {"host": "127.0.0.1", "threads_per_worker": 1, **quiet_cluster(tmp_path)}
    with distributed.LocalCluster(n_workers=0, **options) as real:
        flags = ("--scheduler", real.scheduler_address, "--tabs", 1, *SMALL_FLAGS)
        job = home.spawn("bulk", urls, "-o", out, *flags, stderr=subprocess.PIPE, text=True)
        assert any("no workers" in line for line in job.stderr)
        real.scale(1)
        eventually(lambda: len(visits.began) > 1, 60)
        [worker] = [psutil.Process(nanny.pid) for nanny in real.workers.values()]
        job.send_signal(signal.SIGINT)
        assert "Traceback" not in job.communicate(timeout=60)[1] and job.returncode == 130
        eventually(lambda: not worker.children() and not list(out.rglob("*.png")))
    assert len(visits.began) < 100  # of a part of 500
