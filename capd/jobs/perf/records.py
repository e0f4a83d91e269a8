"""What is stored in a collection's folder."""

import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import psutil
from msgspec import Struct

from ...traces.results import Explanation, Task
from ...wire.errors import request_failed
from ...wire.notes import Note, NoteCode
from ...wire.urls import without_login
from .metrics import STEP_METRICS, Parts, Values

RUNS, SUMMARY, REPORT = "runs.jsonl", "summary.json", "report.html"
UNSETTLED = Note("UNSETTLED", "time ran out before the page was quiet; raise --timeout if it is only slow")


class Page(Struct, frozen=True):
    label: str
    url: str

    def without_logins(self) -> "Page":
        return Page(without_login(self.label)[0], without_login(self.url)[0])


class Machine(Struct, frozen=True, rename="camel"):
    system: str
    cpu: str
    cores: int | None
    memory_gi_b: int

    def __str__(self) -> str:
        return f"{self.system}, {self.cpu}, {self.cores} cores, {self.memory_gi_b} GiB"


class Step(Struct, kw_only=True):
    """The part of a flow from one labelled step to the next. `url` and `lcp` are those of its navigation."""

    label: str
    start: float = 0
    duration: float | None = None
    inp: float | None = None
    cls: float | None = None
    tbt: float | None = None
    lcp: float | None = None
    url: str | None = None
    soft: bool = False
    parts: Parts | None = None
    findings: Explanation | None = None

    @property
    def metrics(self) -> Values:
        return {name: getattr(self, name) for name in STEP_METRICS}


class Run(Struct, kw_only=True, rename="camel"):
    """A line of runs.jsonl. Only a run without an `error` has `metrics`."""

    label: str
    url: str
    run: int
    status: str = "success"
    code: str | None = None
    error: str | None = None
    metrics: Values | None = None
    parts: Parts | None = None
    steps: list[Step] | None = None
    findings: Explanation | None = None
    notes: list[Note] | None = None
    quiet: bool | None = None
    data_loss: bool = False
    final_url: str | None = None
    trace: str | None = None
    details: str | None = None
    time: str
    browser: str
    machine: Machine


Measurement = Run | Step
M = TypeVar("M", Run, Step)


def steps_of(runs: list[Run]) -> dict[str, list[Step]]:
    """Gather the steps of these runs by their labels, in the flow's order."""
    steps: dict[str, list[Step]] = {}
    for step in (step for run in runs for step in run.steps or ()):
        steps.setdefault(step.label, []).append(step)
    return steps


def values_of(measurements: Sequence[Measurement], metric: str) -> list[float]:
    """Return a metric's values, from those runs or steps in which it occurred."""
    values = (each.metrics.get(metric) for each in measurements if each.metrics)
    return [value for value in values if value is not None]


def has_note(runs: list[Run], code: NoteCode) -> bool:
    return any(note.code == code for run in runs for note in run.notes or ())


def median_run(runs: list[Run]) -> Run | None:
    """Return the good run with the median LCP, which stands for all while no budget is broken."""
    good = [(run.metrics, run) for run in runs if run.metrics]
    good.sort(key=lambda pair: (pair[0].get("lcp") or 0, pair[0].get("load") or 0))
    return good[(len(good) - 1) // 2][1] if good else None


def typical(measurements: Sequence[M], metric: str) -> M | None:
    """Return the run or the step with a metric's median. Of two, it is the worse, which shows the fault."""
    measured = (each for each in measurements if values_of([each], metric))
    ranked = sorted(measured, key=lambda each: values_of([each], metric))
    return ranked[len(ranked) // 2] if ranked else None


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
    blocking: bool = False  # the first paint waited for it

    @property
    def failed(self) -> bool:
        return request_failed(self.http_status, self.error)


class Frame(Struct):
    time: float
    jpeg: bytes


class Details(Struct):
    """What the report draws of a run, kept beside its trace."""

    requests: list[Request]
    filmstrip: list[Frame]
    tasks: list[Task] = []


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


def run_files(page_number: int, page: Page, run_number: int) -> tuple[str, str]:
    """Return the paths of a run's trace and details, within the folder."""
    words = re.findall(r"[a-z0-9]+", page.label.lower().split("://")[-1])
    stem = f"traces/{page_number}-{'-'.join(words)[-60:].strip('-') or 'page'}-run{run_number}"
    return f"{stem}.json.gz", f"{stem}.details.json"


def this_machine() -> Machine:
    """Describe this machine, but not by its name, which differs between a CI service's equal machines."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text("utf-8").splitlines() if cpuinfo.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return Machine(
        system=f"{platform.system()} {platform.machine()}",
        cpu=next(models, None) or platform.processor() or "unknown CPU",
        cores=os.cpu_count(),
        memory_gi_b=round(psutil.virtual_memory().total / 2**30),
    )
