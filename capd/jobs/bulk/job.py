"""One run of a job: take the folder, find what is left, capture it, and finish the dataset."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from ...common.extras import needs_extra
from ...wire.errors import CapdError
from .. import OnProgress
from ..folder import JobFolder
from ..lists import Row
from ..protection import require_header_hosts
from ..store import WORK, LocalStore
from . import manifest, refresh, tars
from .gallery import GALLERY, Gallery
from .intake import Intake
from .manifest import MANIFEST, Line
from .pending import PendingPages, scratch_database
from .plan import Pace, Plan, Shard
from .summary import Summary
from .upgrade import VERSION, upgrade_list_digest
from .verify import drop_damaged_lines

if TYPE_CHECKING:
    from .cluster import Attempt, Cluster

_FINISHED = f"{WORK}/finished.json"


class _Finished(Struct):
    """Spares a run that finds nothing to do from writing the same manifest and gallery again."""

    manifest_bytes: int | None
    summary: Summary


class Job(Struct, kw_only=True):
    folder: JobFolder
    plan: Plan
    pace: Pace
    shard: Shard | None
    scheduler: str | None
    retry_failed: bool
    refresh: bool
    webdataset: bool
    progress: OnProgress
    on_tabs: Callable[[int], object]
    reused: int = 0  # how many of its pages this run found done
    new: int = 0  # and how many it did

    def run(self, rows: Iterator[Row]) -> Summary:
        with self._locked(), self._cluster() as cluster:
            with self.folder.lock("capturing", shared=True, wait=True):
                pages = self._capture_what_is_left(rows, cluster)
            with ExitStack() as last_one:
                try:
                    last_one.enter_context(self.folder.lock("capturing"))
                except CapdError:  # another shard is at work here, and will finish the dataset
                    return self._summarize(pages, self._own_journals())
                summary = self._finish(pages)
                if self.webdataset:
                    self._pack(cluster)
                return summary

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Lock the folder, which other shards may share, and fit the plan to the job that it holds."""
        with self.folder.lock(shared=self.shard is not None), self.folder.lock(self._part):
            page = self.plan.page if self.refresh else self.folder.resumed(self.plan.page)
            self.plan = self.plan.with_page(page.by_default("settled"))
            self.folder.check(self.plan.recorded(), anew=self.refresh)
            try:
                yield
            finally:
                self.folder.store.remove_folder(f"{WORK}/{self._attempts}")

    @property
    def _part(self) -> str:
        return str(self.shard or "all")

    @property
    def _attempts(self) -> str:
        return f"attempts-{self._part}"

    @contextmanager
    def _cluster(self) -> Iterator["Cluster | None"]:
        if self.scheduler is None:
            yield None
            return
        try:
            from .cluster import connect
        except ImportError:
            raise needs_extra("--scheduler", "cluster") from None
        with connect(self.scheduler) as cluster:
            yield cluster

    def _capture_what_is_left(self, rows: Iterator[Row], cluster: "Cluster | None") -> int:
        """Returns how many pages the whole list has."""
        store, record = self.folder.store, self.folder.record()
        if self.shard:
            manifest.require_same_split(store, self.shard)
        outcomes = self._outcomes(record.input["rows"]) if record and not self.refresh else bytearray()
        with scratch_database() as database:
            intake = Intake(database, self.plan, outcomes)
            pages = intake.pages(
                upgrade_list_digest(self.folder, rows), self.shard, self.pace, retry_failed=self.retry_failed
            )
            pending = PendingPages(database, pages)
            if not intake.rows:
                raise CapdError("BAD_REQUEST", "the list has no rows")
            require_header_hosts(self.plan.page, intake.origins)
            self.plan = self.plan.with_page(self.plan.page.for_urls(intake.origins))
            if record and record.version < VERSION:
                store.remove(_FINISHED)  # so that the upgraded lines are written
            if record and self.refresh:
                refresh.set_lines_aside(store)
            self.folder.begin(
                self.plan.recorded(), intake.recorded(), writes=(MANIFEST, GALLERY), anew=self.refresh
            )
            self.reused, self.new = intake.done, intake.total - intake.done
            self.progress(intake.done, intake.failed, intake.total)
            all_pages = intake.rows * len(self.plan.devices)
            if intake.done < intake.total:
                store.remove(_FINISHED)
                store.remove_folder(f"{WORK}/{self._attempts}")  # what a killed run left
                with self._showing_if_interrupted(all_pages), self._recording(intake) as record_lines:
                    self._refuse_bad_rows(pending, record_lines)
                    if pending.size:
                        self._capture(pending, cluster, record_lines)
        return all_pages

    def _outcomes(self, rows: int) -> bytearray:
        store = self.folder.store
        if isinstance(store, LocalStore):  # a remote one has confirmed each upload
            # Another shard may be writing its journal, and checks that itself.
            sources = [MANIFEST, *self._own_journals()] if self.shard else manifest.sources(store)
            with self.folder.lock("verifying", wait=True):
                drop_damaged_lines(store, sources, stamp=self.folder.lock_file(self._part))
        return manifest.outcomes(store, self.plan, rows)

    @contextmanager
    def _showing_if_interrupted(self, pages: int) -> Iterator[None]:
        """After Ctrl-C, write a gallery of what is done. The manifest stays: other shards may be at work."""
        try:
            yield
        except KeyboardInterrupt:
            with suppress(OSError):
                gallery = Gallery(self.folder.store, self.plan)
                self._summarize(pages, manifest.sources(self.folder.store), gallery.add)
                gallery.finish(pages)
            raise

    @contextmanager
    def _recording(self, intake: Intake) -> Iterator[Callable[..., None]]:
        with manifest.writing(self.folder.store, self.shard, retry=self.retry_failed) as append:

            def record_lines(*lines: Line) -> None:
                append(*lines)
                intake.done += len(lines)
                intake.failed += sum(line.status == "error" for line in lines)
                self.progress(intake.done, intake.failed, intake.total)

            yield record_lines

    def _refuse_bad_rows(self, pending: PendingPages, record_lines: Callable[..., None]) -> None:
        lines = (
            manifest.line_of(page, self.plan, status="error", code="BAD_REQUEST", error=page.row.problem)
            for page in pending.bad_rows()
        )
        while some := list(islice(lines, 1000)):
            record_lines(*some)

    def _capture(
        self, pending: PendingPages, cluster: "Cluster | None", record_lines: Callable[..., None]
    ) -> None:
        store, note_browser = self.folder.store, self.folder.note_browser
        if cluster is None:
            from .pool import Destination, TabPool

            destination = Destination(store, staging=store.work / self._attempts / uuid.uuid4().hex)
            pool = TabPool(
                self.plan,
                self.pace,
                destination,
                on_line=record_lines,
                on_browser=note_browser,
                on_tabs=self.on_tabs,
            )
            pool.run(pending)
            return
        from .cluster import Assignment

        def commit(attempt: "Attempt") -> None:
            for version in attempt.browsers:
                note_browser(version)
            record_lines(*attempt.lines)

        cluster.capture(Assignment(self.plan, self.pace, store.location, self._attempts), pending, commit)

    def _own_journals(self) -> list[str]:
        names = self.folder.store.names(manifest.JOURNALS)
        return [name for name in names if name.endswith((f"/{self.shard}.jsonl", f"-{self.shard}.jsonl"))]

    def _summarize(self, pages: int, sources: list[str], *also: Callable[[Line], object]) -> Summary:
        summary = Summary(pages)
        with scratch_database() as database:
            for line in manifest.merged(database, manifest.lines(self.folder.store, sources), self.plan):
                summary.add(line)
                for take in also:
                    take(line)
        return summary

    def _finish(self, pages: int) -> Summary:
        """Merge the journals into the manifest, in the list's order, and write the gallery."""
        store = self.folder.store
        sources = manifest.sources(store)
        if sources == [MANIFEST] and store.size(GALLERY) and (stamp := store.read(_FINISHED)):
            finished = msgspec.json.decode(stamp, type=_Finished)
            if finished.manifest_bytes == store.size(MANIFEST):
                return finished.summary
        store.remove_drafts()
        gallery = Gallery(store, self.plan)
        with store.create(MANIFEST) as file:
            summary = self._summarize(
                pages, sources, gallery.add, lambda line: file.write(manifest.encode_lines([line]))
            )
        gallery.finish(pages)
        # A remote store's locks hold on this machine alone: a shard elsewhere may be merging these too.
        if isinstance(store, LocalStore) or not self.shard:
            for journal in sources[1:]:
                store.remove(journal)
        refresh.remove_stale_files(store)
        store.write(_FINISHED, msgspec.json.encode(_Finished(store.size(MANIFEST), summary)))
        return summary

    def _pack(self, cluster: "Cluster | None") -> None:
        tasks = tars.packing_tasks(self.folder.store, self.plan.private_kinds)
        if cluster:
            cluster.run_all(tasks)
        else:
            for task in tasks:
                task()
