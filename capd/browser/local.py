"""The `local` provider: launches Chrome on a pipe, and leaves nothing of it behind.

Chrome exits when its pipe closes, so it also ends with a daemon that is killed. PR_SET_PDEATHSIG would be
wrong here: it fires when the spawning thread ends, and trio's threads end when idle.
"""

import os
import re
import signal
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, suppress
from functools import cache
from pathlib import Path

import trio

from ..common.files import private_folder
from ..common.locks import locked
from ..common.scratch import SHORT_TEMP, scratch_folder, sweep
from ..settings.programs import find_chrome, snap_folder, why_no_chrome
from ..settings.values import Settings
from ..wire.errors import CapdError
from .flags import chrome_flags
from .pipe import PipeTransport
from .providers import Link, Provider
from .resolver import host_rules

# Chrome wants its pipe on descriptors 3 and 4, where subprocess cannot put it.
_ON_3_AND_4 = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh")
_LONGEST_TEMP = 55  # Chrome binds a socket some 50 bytes below its TMPDIR
_STDERR_BYTES = 32 << 10
_QUOTED_CHARACTERS = 2_000
_NO_SANDBOX = (
    "This system does not let that browser make its sandbox, and capd never turns the sandbox off. "
    "On Ubuntu, install Google Chrome; on Debian, install `chromium-sandbox`."
)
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

    def browser(self) -> AbstractAsyncContextManager[Link]:
        if not (executable := find_chrome(self._settings())):
            raise CapdError("LAUNCH_FAILED", self.advice())
        return self.launch(executable)

    @asynccontextmanager
    async def launch(self, executable: str) -> AsyncIterator[Link]:
        settings, snap = self._settings(), snap_folder(executable)
        if snap:
            sweep(private_folder(snap))
        with ExitStack() as held:
            temp = held.enter_context(scratch_folder(parent=snap))
            profile, downloads = temp / "profile", private_folder(temp / "downloads") if snap else None
            if settings.profile:
                profile = _claim((snap / "profiles" if snap else self._profiles) / settings.profile, held)
            if len(os.fsencode(temp)) > _LONGEST_TEMP:
                temp = held.enter_context(scratch_folder(parent=SHORT_TEMP))
            async with _running([executable, *chrome_flags(settings, profile)], temp) as link:
                link.executable_path, link.downloads = executable, downloads
                link.profile, link.profile_dir = settings.profile, str(profile)
                link.host_rules = host_rules(settings.flags)
                link.protocol_url = lambda: _protocol_url(profile)
                yield link


def _claim(profile: Path, held: ExitStack) -> Path:
    """Lock a named profile, which two headless shells would share without complaint."""
    try:
        held.enter_context(locked(private_folder(profile)))
    except BlockingIOError:
        raise CapdError("BUSY", f"another daemon is using the profile {profile.name!r}") from None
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
                    last_words=lambda: _last_words(stderr),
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


def _last_words(stderr: bytearray) -> str:
    """The end of Chrome's output, up to a fatal error: a long stack trace follows that."""
    text = stderr.decode(errors="replace").strip()
    if fatal := re.search(r":FATAL:.*", text):
        text = text[: fatal.end()]
    text = text[-_QUOTED_CHARACTERS:]
    return f"{text}\n{_NO_SANDBOX}" if re.search("No usable sandbox|SUID sandbox helper", text) else text


async def _end(process: trio.Process) -> None:
    """Wait for Chrome to save its profile and leave, as it does when its pipe closes. Then make sure."""
    assert process.stderr is not None
    with trio.move_on_after(_EXIT_SECONDS):
        await _keep_the_end(process, bytearray())  # ends when every process of Chrome's has
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
    await process.stderr.aclose()


def _browser_pid(started: int) -> int:
    """Find Chrome's own process. What was started may be a wrapper script, with Chrome as its child."""
    import psutil

    with suppress(psutil.Error):
        for child in reversed(psutil.Process(started).children(recursive=True)):
            with suppress(psutil.Error):
                own, parents = (" ".join(each.cmdline()) for each in (child, psutil.Process(child.ppid())))
                # A helper that has only just been forked still has its parent's arguments.
                if "--remote-debugging-pipe" in own and "--type=" not in own and own != parents:
                    return child.pid
    return started


def _protocol_url(profile: Path) -> str | None:
    try:
        port = (profile / "DevToolsActivePort").read_text().partition("\n")[0]
    except FileNotFoundError:
        return None
    return f"http://127.0.0.1:{port}/json/protocol"
