"""Makes a collection's runs, one at a time, and then its summary and report."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

import msgspec
import trio
from msgspec.structs import asdict, replace

from ...client.asynchronous import AsyncClient
from ...client.own_daemon import own_daemon
from ...client.page_options import PageOptions
from ...wire.errors import CapdError
from ...wire.operations.opening import HttpAuth
from ...wire.urls import origin_of
from .. import OnProgress
from ..folder import JobFolder, Record
from ..journal import Journal
from ..protection import protecting_flags, require_header_hosts
from . import visit
from .conditions import Conditions, resolve
from .folder import job_folder, read_collection
from .metrics import read_limits
from .pages import Given, read_pages
from .records import REPORT, RUNS, SUMMARY, Page, Run, run_files, this_machine
from .report import render_report
from .summary import summarize
from .upgrade import VERSION, upgrade_files

DEFAULT_RUNS = 7
MAX_RUNS = 1_000

# These are no fault of a page, so every further run would fail as well.
_FATAL = ("BAD_REQUEST", "BAD_SETTING", "BROWSER_", "DAEMON_UNAVAILABLE", "LAUNCH_FAILED")

_encode_lines = msgspec.json.Encoder().encode_lines


def perf(
    urls: Given | Iterable[Given],
    output: str | os.PathLike[str],
    *,
    runs: int = DEFAULT_RUNS,
    labels: Sequence[str] = (),
    preset: Literal["mobile", "desktop"] | None = None,
    cache: Literal["cold", "warm"] = "cold",
    cpu_slowdown: float | None = None,
    network: str | None = None,
    settle: float | None = None,
    budget: Mapping[str, float | str] | None = None,
    refresh: bool = False,
    strict: bool = False,
    progress: OnProgress | None = None,
    **page_options: Any,
) -> dict[str, Any]:
    """Load each page `runs` times into the folder `output`, or resume there. Returns what summary.json holds.

    A page is a URL, a list's path, or a mapping with `url` and `label`. A failed run or a broken budget
    shows in the result; CapdError is for a wrong call, or a browser that cannot start.
    """
    try:
        if not isinstance(runs, int) or not 1 <= runs <= MAX_RUNS:
            raise ValueError(f"`runs` must be from 1 to {MAX_RUNS:,}, not {runs!r}")
        if "://" in os.fspath(output):
            raise ValueError(f"the folder must be a local one, not {output}")
        folder = job_folder(root := Path(output).absolute())
        page = PageOptions.from_keywords(**page_options)
        page = (page if refresh else folder.resumed(page)).by_default("load")
        if page.auth and not Path(page.auth).is_file():
            raise ValueError(f"`auth`: no such file: {page.auth}")
        conditions = resolve(
            page, preset=preset, cache=cache, cpu_slowdown=cpu_slowdown, network=network, settle=settle
        )
        page.check()
        limits = read_limits(budget or {})
        limits.check_steps(conditions.step_labels)
        logins = read_pages([urls] if isinstance(urls, str | os.PathLike | Mapping) else urls, labels)
        require_header_hosts(page, {origin_of(each.url) for each in logins if each.url.startswith("http")})
    except ValueError as error:
        raise CapdError("BAD_REQUEST", str(error)) from None
    pages, by_page = list(logins), _with_logins(conditions, logins)
    with folder.lock():
        settings, listed = conditions.recorded(), {"pages": pages}
        kept: list[Run] = []
        if record := folder.check(settings, listed, anew=refresh):
            if refresh:
                _remove_traces(root)
            else:
                kept = _good_runs(root, record)
            folder.store.write(RUNS, _encode_lines(kept))
        folder.begin(settings, listed, writes=[RUNS, SUMMARY, REPORT], anew=refresh)
        made = {(run.label, run.run) for run in kept}
        if due := [(p, n) for n in range(1, runs + 1) for p in pages if (p.label, n) not in made]:
            flags = protecting_flags(
                page, guarded=bool(page.public_only), urls_have_logins=any(logins.values())
            )
            with Journal(root / RUNS) as journal, own_daemon(flags) as socket:
                collector = _Collector(socket, root, folder, journal, by_page)
                trio.run(collector.make, due, runs * len(pages), progress or (lambda *_: None))
        collection = read_collection(root)
        summary = summarize(collection, limits, reused=len(kept), strict=strict)
        content = msgspec.json.format(msgspec.json.encode(summary))
        folder.store.write(SUMMARY, content + b"\n")
        folder.store.write(REPORT, render_report(root, collection, summary).encode())
    result: dict[str, Any] = msgspec.json.decode(content)
    return result


def _with_logins(conditions: Conditions, logins: dict[Page, HttpAuth | None]) -> dict[Page, Conditions]:
    """Return each page's conditions, in which a login from its own URL wins over `http_auth`."""
    others = [page.url for page, login in logins.items() if not login]
    shared = conditions.page.for_urls(others) if others else conditions.page
    return {
        page: replace(conditions, page=replace(shared, http_auth=login) if login else shared)
        for page, login in logins.items()
    }


def _good_runs(root: Path, record: Record) -> list[Run]:
    """Return the runs to keep. The failed are made again."""
    collection = read_collection(root)
    if record.version < VERSION:
        upgrade_files(root, collection)
    return [run for run in collection.runs if not run.error]


def _remove_traces(root: Path) -> None:
    for run in read_collection(root).runs:
        for name in filter(None, (run.trace, run.details)):
            (root / "traces" / Path(name).name).unlink(missing_ok=True)


class _Collector:
    """Makes runs on one daemon, and appends each to the journal."""

    def __init__(
        self,
        socket: Path,
        root: Path,
        folder: JobFolder,
        journal: Journal,
        conditions: dict[Page, Conditions],
    ) -> None:
        self._socket, self._root, self._folder, self._journal = socket, root, folder, journal
        self._conditions = conditions
        self._numbers = {page: number for number, page in enumerate(conditions, 1)}
        self._machine = this_machine()

    async def make(self, due: list[tuple[Page, int]], total: int, progress: OnProgress) -> None:
        done, failed = total - len(due), 0
        progress(done, failed, total)
        async with AsyncClient(self._socket, start=False) as client:
            browser = (await client.command("Browser.getVersion"))["product"]
        self._folder.note_browser(browser)
        (self._root / "traces").mkdir(exist_ok=True)
        warmed = set()
        for page, number in due:
            if page not in warmed:
                warmed.add(page)
                with suppress(CapdError):  # the run will meet the same fault, and record it
                    await visit.warm_up(self._socket, page.url, self._conditions[page].page)
            run = await self._run(page, number, browser)
            self._journal.append(run)
            done, failed = done + 1, failed + bool(run.error)
            progress(done, failed, total)

    async def _run(self, page: Page, number: int, browser: str) -> Run:
        trace, details = run_files(self._numbers[page], page, number)
        (self._root / trace).unlink(missing_ok=True)
        now = datetime.now(UTC).isoformat(timespec="seconds")
        run = Run(
            label=page.label, url=page.url, run=number, time=now, browser=browser, machine=self._machine
        )
        try:
            measured = await visit.measure(self._socket, page.url, self._conditions[page], self._root / trace)
        except CapdError as error:
            if error.code.startswith(_FATAL):
                raise
            run.status, run.code, run.error = "error", error.code, error.message
            run.data_loss = error.details.get("dataLoss", False)
        else:
            self._folder.store.write(details, msgspec.json.encode(measured.details))
            run = replace(run, **asdict(measured) | {"details": details})
        run.trace = trace if (self._root / trace).exists() else None
        return run
