"""Runs a job on Dask distributed, in parts of some hundred pages.

Dask may run a task twice, even at the same time, and two captures of a page differ. So a part takes three
steps. A worker captures it into a folder that is this attempt's alone. The job picks the one attempt whose
result it got, and a worker moves those files to their names, which is harmless to repeat. The job then
writes the lines.
"""

import logging
import signal
import tempfile
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, NamedTuple

import dask.config
import distributed
import msgspec

from ...wire.errors import CapdError
from ..folder import RECORD
from ..store import WORK, open_store
from . import machine
from .manifest import Line
from .names import file_names
from .pending import HostPages, Page, PendingPages, scratch_database
from .plan import Pace, Plan
from .pool import Destination, TabPool

_PART_PAGES = range(10, 501)
_PARTS_A_SLOT = 4
_LOOK_FOR_WORKERS_SECONDS = 5

_log = logging.getLogger(__name__)


class Assignment(NamedTuple):
    """What every task of a job needs."""

    plan: Plan
    pace: Pace
    location: str
    attempts: str  # the folder of the attempts, inside WORK


class Attempt(NamedTuple):
    prefix: str
    lines: list[Line]
    browsers: list[str]


def capture_part(job: Assignment, pages: list[Page]) -> Attempt:
    store = open_store(job.location)
    if store.size(RECORD) is None:
        message = f"a worker cannot see {job.location}: write to a shared file system, or to an fsspec URL"
        raise CapdError("BAD_REQUEST", message)
    folder = f"{job.attempts}/{uuid.uuid4().hex}"
    attempt = Attempt(f"{WORK}/{folder}/", [], [])
    pool = TabPool(
        job.plan,
        job.pace,
        Destination(store, store.work / f"{folder}-staging", attempt.prefix),
        on_line=attempt.lines.append,
        on_browser=attempt.browsers.append,
        on_tabs=lambda _: _require_still_wanted(),
    )
    try:
        with scratch_database() as database:
            pool.run(PendingPages(database, ((page.number, page.row) for page in pages)))
    except CancelledError:
        store.remove_folder(attempt.prefix.rstrip("/"))
        raise
    return attempt


def _require_still_wanted() -> None:
    """Raise if the job has gone, however it ended. Dask cannot stop a running task, but marks it."""
    try:
        worker = distributed.get_worker()
    except ValueError:
        return  # not called as a task
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled":
        raise CancelledError


def publish_part(job: Assignment, pages: list[Page], attempt: Attempt) -> None:
    store = open_store(job.location)
    rows = {page.row.index: page.row for page in pages}
    for line in attempt.lines:
        for name in file_names(rows[line.index], line.device, job.plan).values():
            if line.status == "error":
                store.remove(name)
                continue
            try:
                store.rename(attempt.prefix + name, name)
            except FileNotFoundError:
                if store.size(name) is None:  # otherwise an earlier run of this task moved it
                    raise
    store.remove_folder(attempt.prefix.rstrip("/"))


class Partitioner:
    """Cuts the pending pages into parts. A host with a limit is in one running part at most."""

    def __init__(self, pending: PendingPages, pace: Pace) -> None:
        self._unopened, self._pace = pending.hosts(), pace
        self._free: deque[HostPages] = deque()

    def next_part(self, size: int) -> tuple[list[Page], list[HostPages]]:
        """Return a part, and the hosts to `give_back` when it has been captured."""
        pages: list[Page] = []
        held: list[HostPages] = []
        while len(pages) < size and (
            host := self._free.popleft() if self._free else next(self._unopened, None)
        ):
            while host and len(pages) < size:
                pages.append(host.take())
            if host:
                (held if self._pace.limit(host.host) else self._free).append(host)
        return pages, held

    def give_back(self, hosts: list[HostPages]) -> None:
        self._free.extend(hosts)


class Cluster:
    def __init__(self, client: Any, cores: int | None) -> None:
        self._client, self._cores = client, cores
        self._executor: Executor = client.get_executor(pure=False)
        self._had_workers = True

    def capture(self, job: Assignment, pending: PendingPages, commit: Callable[[Attempt], object]) -> None:
        job = job._replace(pace=msgspec.structs.replace(job.pace, cores=self._cores))
        partitioner = Partitioner(pending, job.pace)
        capturing: dict[Future[Any], tuple[list[Page], list[HostPages]]] = {}
        publishing: dict[Future[Any], Attempt] = {}
        while True:
            slots = self._slots()
            size = min(max(pending.size // (_PARTS_A_SLOT * slots), _PART_PAGES[0]), _PART_PAGES[-1])
            while len(capturing) + len(publishing) < slots and (part := partitioner.next_part(size))[0]:
                capturing[self._submit(capture_part, job, part[0])] = part
            if not (running := [*capturing, *publishing]):
                return
            for future in wait(running, _LOOK_FOR_WORKERS_SECONDS, FIRST_COMPLETED).done:
                result = future.result()
                if future in capturing:
                    pages, held = capturing.pop(future)
                    partitioner.give_back(held)
                    publishing[self._submit(publish_part, job, pages, result)] = result
                else:
                    commit(publishing.pop(future))

    def run_all(self, tasks: Iterable[Callable[[], object]]) -> None:
        tasks = iter(tasks)
        while some := list(islice(tasks, _PARTS_A_SLOT * self._slots())):
            for future in [self._submit(task) for task in some]:
                future.result()

    def _submit(self, function: Callable[..., object], *arguments: object) -> Future[Any]:
        # As a closure, or Dask would search the arguments for tasks of its own, and rebuild them.
        return self._executor.submit(lambda: function(*arguments))

    def _slots(self) -> int:
        """Count the workers' threads. With none, say so once, since the job then waits for one to join."""
        threads = sum(self._client.nthreads().values())
        if self._had_workers and not threads:
            address = self._client.scheduler.address
            _log.warning(
                "the scheduler has no workers; waiting for one: `dask worker %s --nthreads 1`", address
            )
        self._had_workers = threads > 0
        return max(1, threads)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    with ExitStack() as stack:
        target: Any = address
        cores = None
        if address == "local":
            workers = max(2, machine.cores() // machine.CORES_A_CHROME)
            cores = max(1, machine.cores() // workers)
            scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="capd-dask-"))
            stack.enter_context(dask.config.set(temporary_directory=scratch))
            target = stack.enter_context(
                distributed.LocalCluster(  # type: ignore[no-untyped-call]
                    n_workers=workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    dashboard_address="127.0.0.1:0",
                    scheduler_kwargs={"dashboard": False},
                    silence_logs=logging.CRITICAL,
                )
            )
        try:
            client = distributed.Client(target, set_as_default=False)  # type: ignore[no-untyped-call]
        except ValueError as error:
            raise CapdError("BAD_REQUEST", f"{address!r} is no scheduler's address: {error}") from None
        stack.enter_context(client)
        if address == "local":  # Ctrl-C reaches these workers too, but it is for the job to close them
            client.run(_ignore_ctrl_c)
        try:
            yield Cluster(client, cores)
        except (distributed.KilledWorker, CancelledError) as error:
            raise ConnectionError(
                f"the cluster gave up on a task; run the job again to resume it: {error}"
            ) from error
