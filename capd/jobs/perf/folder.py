"""Reads a collection's folder back."""

from pathlib import Path

import msgspec

from ...wire.errors import CapdError
from ..folder import RECORD, JobFolder
from ..journal import read_lines
from .records import RUNS, Collection, Page, Run
from .upgrade import FORMAT, VERSION, upgrade_record, upgrade_run


def job_folder(path: Path) -> JobFolder:
    return JobFolder(path, FORMAT, VERSION, upgrade_record)


def read_collection(path: Path) -> Collection:
    """Read a folder's settings, pages and runs. Raises BAD_REQUEST for one that `perf` did not write."""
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
    return Collection(record.options, pages, [upgrade_run(run) for run in read_lines(lines, Run)])
