"""A collection's folder: what is stored in it, and how to read that back."""

import os
import platform
from pathlib import Path
from typing import Any

import msgspec
import psutil
from msgspec import Struct

from ...wire.errors import CapdError
from ..folder import RECORD, JobFolder
from ..journal import read_lines
from .metrics import Values

FORMAT, VERSION = "capd-perf-results", 1
RUNS, SUMMARY, REPORT = "runs.jsonl", "summary.json", "report.html"


class Page(Struct, frozen=True):
    label: str
    url: str


class Machine(Struct, frozen=True, rename="camel"):
    system: str
    cpu: str
    cores: int | None
    memory_gi_b: int

    def __str__(self) -> str:
        return f"{self.system}, {self.cpu}, {self.cores} cores, {self.memory_gi_b} GiB"


class Run(Struct, kw_only=True, rename="camel"):
    """A line of runs.jsonl. Only a run without an `error` has `metrics`."""

    label: str
    url: str
    run: int
    status: str = "success"
    code: str | None = None
    error: str | None = None
    metrics: Values | None = None
    quiet: bool | None = None
    data_loss: bool = False
    final_url: str | None = None
    trace: str | None = None
    details: str | None = None
    time: str
    browser: str
    machine: Machine


class Request(Struct, kw_only=True, rename="camel"):
    """Times are in ms from the start of the navigation. Each hop of a redirect is a request."""

    url: str
    kind: str
    start: float
    response: float | None = None
    end: float | None = None
    http_status: int | None = None
    error: str | None = None
    bytes: int = 0


class Frame(Struct):
    time: float
    jpeg: bytes


class Details(Struct):
    """What the report draws of a run, kept beside its trace."""

    requests: list[Request]
    filmstrip: list[Frame]


class Collection(Struct):
    settings: dict[str, Any]
    pages: list[Page]
    runs: list[Run]

    def by_page(self) -> dict[Page, list[Run]]:
        runs: dict[str, list[Run]] = {page.label: [] for page in self.pages}
        for run in self.runs:
            runs.get(run.label, []).append(run)
        return {page: runs[page.label] for page in self.pages}

    @property
    def browsers(self) -> list[str]:
        return sorted({run.browser for run in self.runs})

    @property
    def machines(self) -> list[Machine]:
        return list(dict.fromkeys(run.machine for run in self.runs))


def job_folder(path: Path) -> JobFolder:
    return JobFolder(path, FORMAT, VERSION)


def read_collection(path: Path) -> Collection:
    """Raises BAD_REQUEST for a folder that holds none."""
    if not path.is_dir():
        problem = "is not a folder" if path.exists() else "does not exist"
        raise CapdError("BAD_REQUEST", f"{path} {problem}: give a folder that `capd perf` wrote")
    folder = job_folder(path)
    if (record := folder.record()) is None:
        raise CapdError("BAD_REQUEST", f"{path} is no folder that `capd perf` wrote: it has no {RECORD}")
    try:
        pages = msgspec.convert(record.input.get("pages"), list[Page])
    except ValueError as error:
        raise CapdError("BAD_REQUEST", f"the pages in {path / RECORD} are damaged: {error}") from None
    lines = (folder.store.read(RUNS) or b"").splitlines(keepends=True)
    return Collection(record.options, pages, list(read_lines(lines, Run)))


def this_machine() -> Machine:
    """Not its name, which differs between the equal machines of a CI service."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return Machine(
        system=f"{platform.system()} {platform.machine()}",
        cpu=next(models, None) or platform.processor() or "unknown CPU",
        cores=os.cpu_count(),
        memory_gi_b=round(psutil.virtual_memory().total / 2**30),
    )
