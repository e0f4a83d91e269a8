"""Chrome's process, its pipe and its folders. It needs no Trio, so a daemon can start it before loading that.

Chrome exits when its pipe closes, so it also ends with a daemon that is killed. PR_SET_PDEATHSIG would be
wrong here: it fires when the spawning thread ends.
"""

import os
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..common.files import private_folder
from ..common.locks import locked
from ..common.scratch import SHORT_TEMP, scratch_folder, sweep
from ..settings.failures import recent_failures
from ..settings.places import Places
from ..settings.programs import chrome_candidates, snap_folder
from ..settings.values import Settings, resolve
from ..wire.errors import CapdError
from .flags import chrome_flags

# Chrome wants its pipe on descriptors 3 and 4, where subprocess cannot put it.
_ON_3_AND_4 = ("/bin/sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh")
_LONGEST_TEMP = 55  # Chrome binds a socket some 50 bytes below its TMPDIR


class ChromeProcess:
    """Starts Chrome. `close` kills what is left of it, and removes its temporary files."""

    def __init__(self, settings: Settings, executable: str, profiles: Path) -> None:
        self.settings, self.executable = settings, executable
        if snap := snap_folder(executable):
            sweep(private_folder(snap))
        with ExitStack() as held:
            temp = held.enter_context(scratch_folder(parent=snap))
            self.profile = temp / "profile"
            self.downloads = private_folder(temp / "downloads") if snap else None
            if settings.profile:
                self.profile = _claim((snap / "profiles" if snap else profiles) / settings.profile, held)
            if len(os.fsencode(temp)) > _LONGEST_TEMP:
                temp = held.enter_context(scratch_folder(parent=SHORT_TEMP))
            self._our_ends = held.enter_context(ExitStack())
            self._spawn(temp, held)
            self._held = held.pop_all()

    def hang_up(self) -> None:
        """Close the pipe, upon which Chrome saves its profile and leaves."""
        self._our_ends.close()

    def close(self) -> None:
        self._held.close()

    def _spawn(self, temp: Path, held: ExitStack) -> None:
        with ExitStack() as its_ends:
            (commands, self.commands), (self.replies, replies) = os.pipe(), os.pipe()
            self.stderr, stderr = os.pipe()
            for descriptor in (commands, replies, stderr):
                its_ends.callback(os.close, descriptor)
            for descriptor in (self.commands, self.replies):
                self._our_ends.callback(os.close, descriptor)
            held.callback(os.close, self.stderr)
            process = subprocess.Popen(
                [*_ON_3_AND_4, self.executable, *chrome_flags(self.settings, self.profile)],
                stdin=commands,
                stdout=replies,
                stderr=stderr,
                env={**os.environ, "TMPDIR": str(temp)},
                start_new_session=True,
                umask=0o077,
            )
        self.pid = process.pid
        held.callback(_kill, process)


@contextmanager
def started_early(places: Places, flags: Mapping[str, Any]) -> Iterator[ChromeProcess | None]:
    """Start the Chrome that a daemon would. Any fault is left for the daemon to meet again, and report."""
    with ExitStack() as stack:
        chrome = None
        with suppress(CapdError, OSError, StopIteration):
            settings = resolve(places, flags).for_launch()
            if settings.provider in (None, "local") and not settings.endpoint:
                executable = next(chrome_candidates(settings, last=recent_failures(places.failed_browsers)))
                chrome = stack.enter_context(closing(ChromeProcess(settings, executable, places.profiles)))
        yield chrome


def _claim(profile: Path, held: ExitStack) -> Path:
    """Lock a named profile, which two headless shells would share without complaint."""
    try:
        held.enter_context(locked(private_folder(profile)))
    except BlockingIOError:
        raise CapdError("BUSY", f"another daemon is using the profile {profile.name!r}") from None
    for stale in (*profile.glob("Singleton*"), profile / "DevToolsActivePort"):
        stale.unlink(missing_ok=True)
    return profile


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
