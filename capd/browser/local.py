"""The `local` provider: launches Chrome on a pipe, and leaves nothing of it behind.

Chrome exits when its pipe closes, so it also ends with a daemon that is killed. PR_SET_PDEATHSIG would be
wrong here: it fires when the spawning thread ends, and trio's threads end when idle.
"""

import os
import signal
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from functools import cache
from pathlib import Path

import trio

from ..common.files import private_folder
from ..common.locks import locked
from ..common.scratch import SHORT_TEMP, scratch_folder
from ..settings.programs import find_chrome, why_no_chrome
from ..settings.values import Settings
from ..wire.errors import CapdError
from .flags import chrome_flags
from .pipe import PipeTransport
from .providers import Link, Provider

# Chrome wants its pipe on descriptors 3 and 4, where subprocess cannot put it.
_ON_3_AND_4 = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh")
_LONGEST_TEMP = 55  # Chrome binds a socket some 50 bytes below its TMPDIR
_STDERR_BYTES = 2_000
_EXIT_SECONDS = 3


class LocalProvider(Provider):
    id = "local"

    def __init__(self, settings: Callable[[], Settings], profiles: Path) -> None:
        self._settings = settings
        self._profiles = profiles

    def available(self) -> bool:
        return find_chrome(self._settings()) is not None

    def advice(self) -> str:
        return why_no_chrome(self._settings())

    @asynccontextmanager
    async def browser(self) -> AsyncIterator[Link]:
        settings = self._settings()
        if not (executable := find_chrome(settings)):
            raise CapdError("LAUNCH_FAILED", self.advice())
        with ExitStack() as held:
            temp = held.enter_context(scratch_folder())
            profile = self._claim(settings.profile, held) if settings.profile else temp / "profile"
            if len(os.fsencode(temp)) > _LONGEST_TEMP:
                temp = held.enter_context(scratch_folder(parent=SHORT_TEMP))
            async with _running([executable, *chrome_flags(settings, profile)], temp) as link:
                link.executable_path, link.profile, link.profile_dir = (
                    executable,
                    settings.profile,
                    str(profile),
                )
                link.protocol_url = lambda: _protocol_url(profile)
                yield link

    def _claim(self, name: str, held: ExitStack) -> Path:
        """Two headless shells would share a profile without complaint, so capd locks it itself."""
        profile = private_folder(self._profiles / name)
        try:
            held.enter_context(locked(profile))
        except BlockingIOError:
            raise CapdError("BUSY", f"another daemon is using the profile {name!r}") from None
        for stale in (*profile.glob("Singleton*"), profile / "DevToolsActivePort"):
            stale.unlink(missing_ok=True)
        return profile


@asynccontextmanager
async def _running(command: list[str], temp: Path) -> AsyncIterator[Link]:
    with ExitStack() as our_ends:
        with ExitStack() as its_ends:
            (commands, to_chrome), (from_chrome, replies) = os.pipe(), os.pipe()
            for descriptor in (commands, replies):
                its_ends.callback(os.close, descriptor)
            for descriptor in (to_chrome, from_chrome):
                our_ends.callback(os.close, descriptor)
            process = await trio.lowlevel.open_process(
                [*_ON_3_AND_4, *command],
                stdin=commands,
                stdout=replies,
                stderr=subprocess.PIPE,
                env={**os.environ, "TMPDIR": str(temp)},
                start_new_session=True,
                umask=0o077,
            )
        transport, stderr = PipeTransport(to_chrome, from_chrome), bytearray()
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(transport.write_backlog)
                nursery.start_soon(_keep_the_end, process, stderr)
                yield Link(
                    transport,
                    pid=cache(lambda: _browser_pid(process.pid)),
                    last_words=lambda: stderr.decode(errors="replace").strip(),
                )
                nursery.cancel_scope.cancel()
        finally:
            our_ends.close()
            with trio.CancelScope(shield=True):
                await _end(process)


async def _keep_the_end(process: trio.Process, tail: bytearray) -> None:
    assert process.stderr is not None
    async for chunk in process.stderr:
        tail += chunk
        del tail[:-_STDERR_BYTES]


async def _end(process: trio.Process) -> None:
    """Its pipe has closed, so Chrome is saving its profile and leaving. Then make sure."""
    assert process.stderr is not None
    with trio.move_on_after(_EXIT_SECONDS):
        await _keep_the_end(process, bytearray())  # ends when every process of Chrome's has
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
    await process.stderr.aclose()


def _browser_pid(started: int) -> int:
    """What was started may be a wrapper script, with Chrome as its child."""
    import psutil

    with suppress(psutil.Error):
        for child in reversed(psutil.Process(started).children(recursive=True)):
            with suppress(psutil.Error):
                arguments = " ".join(child.cmdline())
                if "--remote-debugging-pipe" in arguments and "--type=" not in arguments:
                    return child.pid
    return started


def _protocol_url(profile: Path) -> str | None:
    try:
        port = (profile / "DevToolsActivePort").read_text().partition("\n")[0]
    except FileNotFoundError:
        return None
    return f"http://127.0.0.1:{port}/json/protocol"
