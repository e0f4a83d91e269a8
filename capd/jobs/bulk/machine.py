"""How much CPU and memory there is, and how much is in use: of the machine, and of a container's cgroups."""

import math
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from .controller import Load

BYTES_A_CORE = 1 << 30
CORES_A_CHROME = 4  # a fifth of the work is on its main thread, which cannot use a second core

_WEIGHING_SECONDS = 1  # it means reading the table of all processes


class _Quota(NamedTuple):
    cores: float
    used_seconds: float


class Cgroups:
    """The limits of this process's cgroups, of version 1 or 2. Those of every group above it hold too."""

    def __init__(self, root: Path = Path("/")) -> None:
        self._mounts = root / "sys/fs/cgroup"
        self._paths: dict[str, Path] = {}  # by controller; version 2 names none
        with suppress(OSError):
            for line in (root / "proc/self/cgroup").read_text().splitlines():
                _, controllers, path = line.split(":", 2)
                self._paths |= dict.fromkeys(controllers.split(","), Path(path.lstrip("/")))

    def quota(self) -> _Quota | None:
        return min(self._quotas(), default=None)

    def free_bytes(self) -> Iterator[int]:
        """Yield the room under each limit. The kernel gives up inactive files before it kills."""
        for controller, limit, usage, files in (
            ("", "memory.max", "memory.current", "inactive_file"),
            ("", "memory.high", "memory.current", "inactive_file"),
            ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ):
            for group in self._groups(controller):
                folder = self._mounts / controller / group
                with suppress(OSError, ValueError):  # no such file, or `max`
                    room = _number(folder / limit) - _number(folder / usage)
                    yield room + _statistic(folder / "memory.stat", files)

    def _quotas(self) -> Iterator[_Quota]:
        for group in self._groups(""):
            with suppress(OSError, ValueError):
                quota, period = map(int, (self._mounts / group / "cpu.max").read_text().split())
                used = _statistic(self._mounts / group / "cpu.stat", "usage_usec")
                yield _Quota(quota / period, used / 1e6)
        for group in self._groups("cpu"):
            folder = self._mounts / "cpu" / group
            with suppress(OSError):
                if (quota := _number(folder / "cpu.cfs_quota_us")) > 0:
                    used = _number(self._mounts / "cpuacct" / group / "cpuacct.usage")
                    yield _Quota(quota / _number(folder / "cpu.cfs_period_us"), used / 1e9)

    def _groups(self, controller: str) -> list[Path]:
        """A container often has its own group mounted as the root, which is the last of these."""
        path = self._paths.get(controller)
        return [] if path is None else [path, *path.parents]


def _number(file: Path) -> int:
    return int(file.read_text())


def _statistic(file: Path, name: str) -> int:
    return int(dict(map(str.split, file.read_text().splitlines())).get(name, 0))


def _own_cpus() -> set[int]:
    return os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set(range(os.cpu_count() or 1))


def cores(cgroups: Cgroups | None = None) -> int:
    quota = (cgroups or Cgroups()).quota()
    return min(len(_own_cpus()), math.ceil(quota.cores)) if quota else len(_own_cpus())


def allowed_bytes(cores: int, used_bytes: int = 0, cgroups: Cgroups | None = None) -> int:
    """Return how much memory a job may have in all, which has `used_bytes` now."""
    free = min([psutil.virtual_memory().available, *(cgroups or Cgroups()).free_bytes()])
    return min(cores * BYTES_A_CORE, used_bytes + free)


class _Times(NamedTuple):
    """Counters of seconds, which mean something only as differences."""

    clock: float
    idle: float  # of an average core
    of_quota: float


class _Memory(NamedTuple):
    """As it was last weighed. Until the next time, `used` is taken to follow the number of tabs."""

    clock: float
    tabs: int
    used: int
    allowed: int


class Gauge:
    """Reads the machine's load, and that of the `daemons` with all their processes."""

    def __init__(self, cores: int, daemons: Sequence[int], cgroups: Cgroups | None = None) -> None:
        self._cores, self._cgroups = cores, cgroups or Cgroups()
        self._daemons = daemons
        self._processes: list[psutil.Process] = []
        self._weighed = _Memory(-math.inf, 1, 0, 0)
        self._times = self._read_times()

    def read(self, open_tabs: int) -> Load:
        before, now = self._times, self._read_times()
        self._times, seconds = now, now.clock - before.clock
        busy = max(seconds - (now.idle - before.idle), now.of_quota - before.of_quota) / seconds
        has_new_processes = open_tabs > self._weighed.tabs
        if has_new_processes or now.clock >= self._weighed.clock + _WEIGHING_SECONDS:
            self._weigh(now.clock, open_tabs)
        runnable = 0
        for process in self._processes:
            with suppress(psutil.Error):
                runnable += process.status() == psutil.STATUS_RUNNING
        _, tabs, used, allowed = self._weighed
        return Load(seconds, busy, runnable, used * max(1, open_tabs) // tabs, allowed)

    def _weigh(self, clock: float, open_tabs: int) -> None:
        self._processes, used = list(self._scan()), 0
        for process in self._processes:
            with suppress(psutil.Error):
                memory = process.memory_info()
                used += memory.rss - getattr(memory, "shared", 0)
        self._weighed = _Memory(
            clock, max(1, open_tabs), used, allowed_bytes(self._cores, used, self._cgroups)
        )

    def _read_times(self) -> _Times:
        own = _own_cpus()
        cpus = [cpu for number, cpu in enumerate(psutil.cpu_times(percpu=True)) if number in own]
        cpus = cpus or psutil.cpu_times(percpu=True)  # a container may number its own from 0
        idle = sum(cpu.idle + getattr(cpu, "iowait", 0) for cpu in cpus) / len(cpus)
        quota = self._cgroups.quota()
        return _Times(time.monotonic(), idle, quota.used_seconds / quota.cores if quota else 0)

    def _scan(self) -> Iterator[psutil.Process]:
        for pid in self._daemons:
            with suppress(psutil.Error):
                yield (daemon := psutil.Process(pid))
                yield from daemon.children(recursive=True)
