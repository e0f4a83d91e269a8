"""Reaching the daemon, and starting one when none runs."""

import os
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from ..common.files import private_folder
from ..common.locks import is_locked, locked
from ..settings.places import Places
from ..settings.sockets import address_of, peer_uid
from ..wire.errors import CapdError

IDLE_SECONDS = 30 * 60
RETRY_SECONDS = 0.05

_START_SECONDS = 40  # Longer than a daemon takes to finish its recordings and stop.
_BIND_SECONDS = 5
_RETURN_SECONDS = 60
_SUPERVISOR_SECONDS = 3
_POLL_SECONDS = 0.005
_LOG_BYTES = 1 << 20

_CLIENTS_OWN = ("TZ", "PWD", "OLDPWD", "CAPD_SOCKET")
_PATH_VARIABLES = (
    *("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "TMPDIR", "CAPD_HOME"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
)


def connect(places: Places, *, start: bool) -> socket.socket:
    """Reach the daemon. If none runs, `start` one, or raise DAEMON_UNAVAILABLE."""
    if stream := _reach(places) or _await_restored_socket(places):
        return stream
    if not start:
        raise CapdError("DAEMON_UNAVAILABLE", f"no daemon is running at {places.socket}")
    try:
        private_folder(places.state)
        return _take_turn_to_start(places)
    except OSError as error:
        raise CapdError("DAEMON_UNAVAILABLE", f"cannot start the daemon: {error}") from None


def try_reconnect(places: Places, *, start: bool, lost_at: float) -> socket.socket | None:
    """Try once to reach the next daemon. One that was stopped stays stopped; one that died is replaced."""
    if stream := _reach(places):
        return stream
    waited = time.monotonic() - lost_at
    has_died = places.socket.exists() or (not places.socket_is_named and places.socket_link.exists())
    if start and waited > _SUPERVISOR_SECONDS and has_died and not is_locked(places.spool):
        return connect(places, start=True)
    if waited > _RETURN_SECONDS:
        raise CapdError("DAEMON_UNAVAILABLE", f"the daemon stopped, and none came within {_RETURN_SECONDS} s")
    return None


def try_connect(path: Path) -> socket.socket | None:
    stream = socket.socket(socket.AF_UNIX)
    stream.settimeout(_BIND_SECONDS)  # a frozen daemon's queue fills up
    try:
        with address_of(path) as address:
            stream.connect(address)
        stream.settimeout(None)
        if peer_uid(stream) != os.getuid():
            raise PermissionError("the daemon there is another user's")
    except OSError as error:
        stream.close()
        if isinstance(error, FileNotFoundError | NotADirectoryError | ConnectionRefusedError):
            return None
        raise CapdError("DAEMON_UNAVAILABLE", f"cannot connect to {path}: {error}") from None
    return stream


def _reach(places: Places) -> socket.socket | None:
    """Try the usual socket, and then the one that the state folder's daemon has chosen."""
    if (stream := try_connect(places.socket)) or places.socket_is_named:
        return stream
    linked = places.linked_socket()
    return try_connect(linked) if linked and linked != places.socket and is_locked(places.spool) else None


def _await_restored_socket(places: Places) -> socket.socket | None:
    """Give a daemon whose socket was removed the moment that it needs to make a new one."""
    deadline = time.monotonic() + _BIND_SECONDS
    while time.monotonic() < deadline:
        linked = places.linked_socket()
        if not linked or os.path.lexists(linked) or not is_locked(places.spool):
            break
        time.sleep(RETRY_SECONDS)
    return _reach(places)


def _take_turn_to_start(places: Places) -> socket.socket:
    """Start a daemon. Racing clients take turns on the folder's lock, so the others find it running."""
    began, has_turn = time.monotonic(), False
    with ExitStack() as turn:
        while not (stream := _reach(places)):
            waited = time.monotonic() - began
            with suppress(BlockingIOError):
                has_turn = has_turn or turn.enter_context(locked(places.state)) is not None
            if has_turn and not is_locked(places.spool):
                with _open_log(places.state) as log:
                    return _start_daemon(places, log)
            # A daemon has the spool. One that is stopping still has its socket; a new one is about to bind.
            if waited > (_BIND_SECONDS if has_turn and not places.socket.exists() else _START_SECONDS):
                linked = places.linked_socket()
                way_out = f"run `capd stop --socket {linked}`" if linked else "end that process"
                message = f"another daemon has the spool in {places.spool}, and is not at {places.socket}"
                raise CapdError("BUSY", f"{message}; {way_out}, or set another CAPD_HOME")
            time.sleep(_POLL_SECONDS)
        return stream


def _open_log(state: Path) -> BinaryIO:
    """Open the log to add to it. What an earlier daemon wrote may be the only trace of its crash."""
    log = state / "daemon.log"
    if log.exists() and log.stat().st_size > _LOG_BYTES:
        log.replace(state / "daemon.old.log")
    return open(log, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600))


def _start_daemon(places: Places, log: BinaryIO) -> socket.socket:
    import subprocess
    import threading

    log_start = log.tell()
    command = [sys.executable, "-P", "-m", "capd", "serve", "--idle-exit", str(IDLE_SECONDS)]
    daemon = subprocess.Popen(
        [*command, *(["--socket", str(places.socket)] if places.socket_is_named else [])],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=log,
        cwd=places.project or "/",  # by which a project's daemon knows its project
        env=_shared_environment(),
        start_new_session=True,
    )
    threading.Thread(target=daemon.wait, daemon=True).start()  # so that it leaves no zombie
    deadline = time.monotonic() + _START_SECONDS
    while True:
        # It may have lost a race to a `capd serve`, which is about to listen.
        failed = daemon.returncode is not None and not is_locked(places.spool)
        if stream := _reach(places):
            return stream
        if failed or time.monotonic() > deadline:
            log.seek(log_start)
            reason = log.read().decode(errors="replace")[-2000:].strip() or "it did not listen in time"
            raise CapdError("DAEMON_UNAVAILABLE", f"the daemon did not start: {reason}")
        time.sleep(_POLL_SECONDS)


def _shared_environment() -> dict[str, str]:
    """This process's environment, for a daemon that will serve others too, from another folder."""
    environment = {name: value for name, value in os.environ.items() if name not in _CLIENTS_OWN}
    for name in environment.keys() & _PATH_VARIABLES:
        if value := environment[name]:
            paths = value.split(os.pathsep) if name.endswith("PATH") else [value]
            environment[name] = os.pathsep.join(map(_absolute, paths))
    return environment


def _absolute(path: str) -> str:
    with suppress(FileNotFoundError):  # the current folder has been removed
        return path if path.startswith(("/", "~")) else str(Path(path).resolve())
    return path
