"""A daemon for one job, so that the job evicts nobody's events and leaves nothing behind."""

import os
import signal
import socket as sockets
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from ..common.scratch import sweep
from ..settings.places import find_places
from ..settings.values import resolve
from ..wire.errors import CapdError
from .start import try_connect

_START_SECONDS = 60
_STOP_SECONDS = 30
_PING_SECONDS = 2
_FROZEN_SECONDS = 15


class OwnDaemon(NamedTuple):
    process: subprocess.Popen[bytes]
    socket: Path
    log: IO[str]


@contextmanager
def own_daemon(chrome_flags: Sequence[str] = ()) -> Iterator[Path]:
    """Yield the socket of a new daemon, which has the user's settings and a temporary spool.

    The daemon exits, and removes its folder, when its standard input closes. So it ends with this process,
    even if that is killed. `chrome_flags` go before the user's own.
    """
    with own_daemons(1, chrome_flags) as [daemon]:
        yield daemon.socket


@contextmanager
def own_daemons(
    count: int, chrome_flags: Sequence[str], meanwhile: Callable[[], object] = lambda: None
) -> Iterator[list[OwnDaemon]]:
    """Do the same for several, which start side by side, and beside a call of `meanwhile`."""
    options = _flag_options(chrome_flags) if chrome_flags else []
    with ExitStack() as stack:
        daemons = [stack.enter_context(_spawned(options)) for _ in range(count)]
        meanwhile()
        for daemon in daemons:
            stack.enter_context(_killed_if_frozen(daemon.process, _connect(daemon)))
        yield daemons


@contextmanager
def _spawned(options: list[str]) -> Iterator[OwnDaemon]:
    folder = Path(tempfile.mkdtemp(prefix="capd-job-"))
    command = [sys.executable, "-P", "-m", "capd", "serve", "--job-folder", os.fspath(folder), *options]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        # In a session of its own, or Ctrl-C would reach it before the job has finished with it.
        daemon = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=log, start_new_session=True
        )
        try:
            yield OwnDaemon(daemon, folder / "capd.sock", log)
        finally:
            daemon.send_signal(signal.SIGCONT)  # a suspended one could not clean up
            try:
                daemon.communicate(timeout=_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                daemon.kill()
                daemon.wait()
            if daemon.returncode:
                sweep()


def _connect(daemon: OwnDaemon) -> sockets.socket:
    deadline = time.monotonic() + _START_SECONDS
    while not (stream := try_connect(daemon.socket)):
        if daemon.process.poll() is not None or time.monotonic() > deadline:
            daemon.log.seek(0)
            raise CapdError("DAEMON_UNAVAILABLE", f"the daemon did not start: {daemon.log.read()[-2000:]}")
        time.sleep(0.005)
    return stream


@contextmanager
def _killed_if_frozen(daemon: subprocess.Popen[bytes], stream: sockets.socket) -> Iterator[None]:
    """Kill a daemon that stops answering. Its job then sees it die, and need not wait out every deadline."""
    done = threading.Event()

    def keep_asking() -> None:
        with stream, suppress(ConnectionError):
            stream.settimeout(_FROZEN_SECONDS)
            try:
                while not done.wait(_PING_SECONDS):
                    stream.sendall(b'{"operations":[]}\n')
                    stream.recv(1024)
            except TimeoutError:
                daemon.kill()

    threading.Thread(target=keep_asking, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _flag_options(chrome_flags: Sequence[str]) -> list[str]:
    settings = resolve(find_places(), {})
    if "flags" in settings.errors:  # which the daemon must find, and report
        return []
    return [f"--job-flag={flag}" for flag in (*chrome_flags, *settings.values.flags)]
