"""Runs ffmpeg at low priority, fed from a backlog. It reads a pipe, so it ends when the daemon does."""

import fcntl
import os
import signal
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
import trio

from ...common.scratch import scratch_folder
from ...common.waiting import plain_nursery
from ...wire.errors import CapdError
from .disk_queue import DiskQueue

# Only a privileged process can undo it, so it is not so low that a busy machine starves the encoder.
_NICENESS = 10
_PIPE_BYTES = 1 << 20
_STALL_SECONDS = 60
_LAST_SECONDS = 3
_COMPLAINT_BYTES = 600


class Process:
    def __init__(self, process: trio.Process) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.stdin, self.stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._process = process

    async def set_priority(self, *, low: bool) -> None:
        niceness = os.getpriority(os.PRIO_PROCESS, 0) + (_NICENESS if low else 0)
        with suppress(OSError, psutil.Error):  # going back up takes a privilege
            threads = psutil.Process(self._process.pid).threads() if psutil.LINUX else []
            for task in {self._process.pid, *(thread.id for thread in threads)}:
                os.setpriority(os.PRIO_PROCESS, task, niceness)
        # Linux may share the CPU among sessions first. Then only the niceness of ffmpeg's session counts.
        with trio.move_on_after(1), suppress(OSError):
            while self._process.returncode is None:
                with suppress(BlockingIOError):  # it allows ten changes a second
                    Path(f"/proc/{self._process.pid}/autogroup").write_text("19" if low else "0")
                    return
                await trio.sleep(0.05)

    def cpu_seconds(self) -> float:
        """With its children's, since `ffmpeg` may be a script that runs the real one."""
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))
        return 0

    async def succeed(self) -> None:
        """Wait for its end. Raises if it failed, in its own words."""
        said = b""
        async for chunk in self._stderr:
            said = (said + chunk)[-_COMPLAINT_BYTES:]
        if status := await self._process.wait():
            ending = (
                f"was killed ({signal.strsignal(-status)})" if status < 0 else f"failed with status {status}"
            )
            words = " ".join(said.decode(errors="replace").split())
            raise CapdError("CAPTURE_FAILED", f"ffmpeg {ending}" + (f": {words}" if words else ""))


@asynccontextmanager
async def running(command: Sequence[str]) -> AsyncIterator[Process]:
    pipe = subprocess.PIPE
    try:
        # A session of its own has its own priority, and is safe from Ctrl-C at the daemon's terminal.
        process = await trio.lowlevel.open_process(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
            env={**os.environ, "SVT_LOG": "1"},
        )
    except OSError as error:
        raise CapdError("FFMPEG_MISSING", f"cannot run {command[0]}: {error.strerror}") from None
    try:
        yield Process(process)
    finally:
        with trio.CancelScope(shield=True):
            for stream in filter(None, (process.stdin, process.stdout, process.stderr)):
                await stream.aclose()
            with trio.move_on_after(_LAST_SECONDS):
                await process.wait()  # time to make what it has playable
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                await process.wait()


@asynccontextmanager
async def encoding(command: Sequence[str]) -> AsyncIterator[DiskQueue]:
    """The block fails as soon as ffmpeg does. If it fails by itself, what it has put is still encoded."""
    failure = None
    with scratch_folder("video-") as folder:
        backlog = DiskQueue(folder)
        try:
            async with running(command) as ffmpeg, plain_nursery() as nursery:
                await ffmpeg.set_priority(low=True)
                fed = trio.Event()
                nursery.start_soon(_feed, ffmpeg, backlog, fed)
                nursery.start_soon(_notice_stall, ffmpeg, backlog)
                nursery.start_soon(_watch, ffmpeg, fed, nursery.cancel_scope)
                try:
                    yield backlog
                except CapdError as error:
                    failure = error
                backlog.close()
                await ffmpeg.set_priority(low=False)
        except CapdError as error:
            failure = failure or error  # ffmpeg may only have choked on the stump
    if failure:
        raise failure


async def _feed(ffmpeg: Process, backlog: DiskQueue, fed: trio.Event) -> None:
    if hasattr(fcntl, "F_SETPIPE_SZ") and isinstance(ffmpeg.stdin, trio.lowlevel.FdStream):
        with suppress(OSError):
            fcntl.fcntl(ffmpeg.stdin.fileno(), fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # a whole frame in one write
    with suppress(trio.BrokenResourceError):  # `_watch` says why
        while piece := await backlog.take():
            await ffmpeg.stdin.send_all(piece)
        fed.set()
        await ffmpeg.stdin.aclose()


async def _notice_stall(ffmpeg: Process, backlog: DiskQueue) -> None:
    """Judged by its CPU time, since on a busy machine it may be very slow and still be well."""
    while True:
        has_work, used = len(backlog) or backlog.closed, ffmpeg.cpu_seconds()
        await trio.sleep(_STALL_SECONDS)
        if has_work and ffmpeg.cpu_seconds() == used:
            raise CapdError("CAPTURE_FAILED", f"ffmpeg did nothing for {_STALL_SECONDS} s")


async def _watch(ffmpeg: Process, fed: trio.Event, everything: trio.CancelScope) -> None:
    await ffmpeg.succeed()
    if not fed.is_set():
        raise CapdError("CAPTURE_FAILED", "ffmpeg exited before the video's end")
    everything.cancel()
