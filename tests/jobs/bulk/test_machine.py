"""Reading the machine, a container's limits, and what a job does with them."""

import os
import re
from types import SimpleNamespace

import psutil
import pytest

import capd
from capd.cli.progress import Meter
from capd.jobs.bulk import machine
from capd.jobs.bulk.controller import Load
from tests.jobs.bulk.datasets import SMALL, Visits, assert_solids, solids, verified
from tests.support.processes import command_line

MIB = 1 << 20
VERSION_2 = {
    "proc/self/cgroup": "0::/pod/job\n",
    "pod/job/cpu.max": "max 100000",
    "pod/job/memory.max": "max",
    "pod/cpu.max": "50000 100000",
    "pod/cpu.stat": "usage_usec {microseconds}\nnr_periods 7\n",
    "pod/memory.max": f"{300 * MIB}",
    "pod/memory.current": f"{250 * MIB}",
    "pod/memory.stat": f"anon 1\ninactive_file {50 * MIB}\n",
}
# As under Docker, whose own group is mounted as the root.
VERSION_1 = {
    "proc/self/cgroup": "4:memory:/docker/a1\n2:cpu,cpuacct:/docker/a1\n0::/\n",
    "cpu/cpu.cfs_quota_us": "50000",
    "cpu/cpu.cfs_period_us": "100000",
    "cpuacct/cpuacct.usage": "{microseconds}000",
    "memory/memory.limit_in_bytes": f"{300 * MIB}",
    "memory/memory.usage_in_bytes": f"{250 * MIB}",
    "memory/memory.stat": f"inactive_file 1\ntotal_inactive_file {50 * MIB}\n",
}


def container(root, files, microseconds=0):
    for name, text in files.items():
        path = root / ("" if name.startswith("proc") else "sys/fs/cgroup") / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.format(microseconds=microseconds))
    return machine.Cgroups(root)


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_count_on_an_idle_machine(tmp_path, monkeypatch, files):
    now = 0
    monkeypatch.setattr(machine, "time", SimpleNamespace(monotonic=lambda: now))
    monkeypatch.setattr(psutil, "cpu_times", lambda percpu: [SimpleNamespace(idle=now)])
    cgroups = container(tmp_path, files)
    gauge = machine.Gauge(machine.cores(cgroups), [os.getpid()], cgroups)
    now = 2
    container(tmp_path, files, microseconds=900_000)
    load = gauge.read(1)
    assert (machine.cores(cgroups), load.busy) == (1, pytest.approx(0.9))
    assert load.runnable >= 1 and load.used_bytes > 10 * MIB
    assert load.allowed_bytes == min(load.used_bytes + 100 * MIB, 1024 * MIB)


@pytest.mark.parametrize("files", [{}, {"proc/self/cgroup": "1:cpu:/\n", "cpu/cpu.cfs_quota_us": "-1"}])
def test_without_limits_a_core_may_have_a_gibibyte(tmp_path, files):
    cgroups = container(tmp_path, files)
    assert machine.cores(cgroups) == len(os.sched_getaffinity(0))
    assert machine.allowed_bytes(1, 1024 * MIB, cgroups) == 1024 * MIB


def pretend(monkeypatch, *, busy, runnable):
    monkeypatch.setattr(machine, "cores", lambda: 2)
    monkeypatch.setattr(machine.Gauge, "read", lambda *_: Load(0.25, busy, runnable, MIB, 2048 * MIB))


def test_tabs_are_added_while_pages_wait_and_the_progress_line_shows_them(site, out, monkeypatch):
    pretend(monkeypatch, busy=0.1, runnable=0)
    site.routes["/slow"] = visits = Visits(1.5)
    meter, lines = Meter("pages"), []
    meter.draw = lambda: lines.append(str(meter))
    capd.bulk([site.url("slow")] * 7, out, progress=meter, on_tabs=meter.show_tabs, **SMALL)
    assert visits.most_at_once > 4
    assert re.fullmatch(r"1/7 pages, 0 failed, [5-7] tabs, [\d.]+ a \w+, 0:\d\d:\d\d left", lines[1])


@pytest.mark.slow
def test_a_page_that_overload_kept_from_settling_is_tried_once_more(site, out, monkeypatch):
    pretend(monkeypatch, busy=1, runnable=50)
    asked = []

    def crowded(request):
        asked.append(request.path)
        request.reply("<p>page" + ("<img src=/never>" if asked.count(request.path) == 1 else ""))

    site.routes["/crowded"] = crowded
    hopeless = site.page("<p>page<img src=/never>")
    capd.bulk([site.url("crowded"), hopeless], out, timeout=4, **SMALL)
    assert [(line["attempts"], line["partial"]) for line in verified(out)] == [(2, False), (2, True)]


def test_several_chromes_share_the_rows(home, site, out):
    renderers = []

    def count(done, failed, total):
        if done == total:
            daemons = set(home.processes()) & set(psutil.Process().children())
            for daemon in daemons:
                renderers.append(sum("--type=renderer" in command_line(p) for p in daemon.children(True)))

    capd.bulk(solids(site, 6), out, chromes=2, tabs=4, progress=count, **SMALL)
    assert_solids(out, 6)
    assert len(renderers) == 2 and all(renderers)
