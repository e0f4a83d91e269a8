"""Brings what an earlier release stored in a collection up to date, as it is read."""

from contextlib import suppress
from pathlib import Path

from ...secrets.fingerprints import upgrade_options
from ...traces.explanation import explain_file
from ...wire.arrival_notes import redirected
from ...wire.errors import CapdError
from ...wire.urls import without_login
from ..folder import Record
from .records import UNSETTLED, Collection, Run, run_files

FORMAT, VERSION = "capd-perf-results", 2


def upgrade_record(record: Record) -> None:
    if record.version < 2:
        for page in record.input.get("pages", ()):  # 1.0.0 stored a URL's password
            page["label"], page["url"] = without_login(page["label"])[0], without_login(page["url"])[0]
        if record.options.get("steps") or record.options.get("js"):  # its flow may count on a confirmation
            record.options["dialogs"] = "accept"
        upgrade_options(record.options)


def upgrade_run(run: Run) -> Run:
    """A line of 1.0.0 has no `notes`, and may hold a password."""
    if run.notes is not None:
        return run
    run.label, run.url = without_login(run.label)[0], without_login(run.url)[0]
    if run.final_url:
        run.final_url = without_login(run.final_url)[0]
        run.notes = [*redirected(run.url, run.final_url, run.final_url), *[UNSETTLED] * (run.quiet is False)]
    return run


def upgrade_files(root: Path, collection: Collection) -> None:
    """Before a resume: the names of 1.0.0's traces may hold a password, and its runs have no findings."""
    for number, (page, runs) in enumerate(collection.by_page().items(), 1):
        for run in runs:
            for field, new in zip(("trace", "details"), run_files(number, page, run.run), strict=True):
                if old := getattr(run, field):
                    with suppress(FileNotFoundError):
                        (root / "traces" / Path(old).name).rename(root / new)
                    setattr(run, field, new)
            if run.metrics and run.trace and run.findings is None:
                with suppress(CapdError):  # traces are large, so people delete them
                    run.findings = explain_file(root / run.trace).shortened()
