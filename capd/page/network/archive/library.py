"""The daemon's archives. Each is indexed once, for all the sessions that use it."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
import trio

from ....common.archive_files import ArchiveFile, archive_files
from ....common.scratch import scratch_folder
from ....wire.errors import CapdError, fresh
from .index import Archive

_KEPT = 4  # beyond those that sessions are using

Files = tuple[ArchiveFile, ...]


class _Indexing:
    """It goes on when its caller's time runs out, so that the next try need not begin again."""

    def __init__(self) -> None:
        self.done = trio.Event()
        self.outcome: Archive | CapdError

    async def run(self, files: Files) -> None:
        try:
            with scratch_folder("archive-") as folder:
                await _run_indexer(files, folder / "index")
                self.outcome = await trio.to_thread.run_sync(Archive, files, folder / "index")
        except CapdError as error:
            self.outcome = error
        except Exception as error:
            self.outcome = CapdError("BAD_REQUEST", f"`archive` could not be indexed: {error}")
        self.done.set()


class Archives:
    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._recent: dict[Files, _Indexing] = {}

    async def open(self, path: str) -> Archive:
        """Raises BAD_REQUEST, with the cause, for one that cannot be used."""
        files = await trio.to_thread.run_sync(archive_files, path)
        if (indexing := self._recent.pop(files, None)) is None:
            indexing = _Indexing()
            self._nursery.start_soon(indexing.run, files)
        self._recent[files] = indexing
        if len(self._recent) > _KEPT:
            del self._recent[next(iter(self._recent))]
        await indexing.done.wait()
        if isinstance(indexing.outcome, CapdError):
            self._recent.pop(files, None)
            raise fresh(indexing.outcome)
        return indexing.outcome


async def _run_indexer(files: Files, index: Path) -> None:
    command = [sys.executable, "-P", "-m", f"{__package__}.indexer", str(index)]
    process = await trio.lowlevel.open_process(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    assert process.stdin and process.stderr
    try:
        async with process.stdin, process.stderr:
            with suppress(trio.BrokenResourceError):  # its exit status says why
                await process.stdin.send_all(msgspec.json.encode([file.path for file in files]) + b"\n")
            complaint = b"".join([chunk async for chunk in process.stderr]).decode(errors="replace")
            if status := await process.wait():
                reason = complaint.strip().rpartition("\n")[2] or f"its indexer ended with status {status}"
                raise CapdError("BAD_REQUEST", f"`archive`: {reason}")
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
