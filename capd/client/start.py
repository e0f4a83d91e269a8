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


def connect(places: Places, *, start: bool) -> socket.socket:
    if stream := try_connect(places.socket):
        return stream
    if not start:
        raise CapdError("DAEMON_UNAVAILABLE", f"no daemon is running at {places.socket}")
    try:
        private_folder(places.state)
        with open(places.state / "daemon.log", "a+b", opener=_private) as log:
            return _take_turn_to_start(places, log)
    except OSError as error:
        raise CapdError("DAEMON_UNAVAILABLE", f"cannot start the daemon: {error}") from None


def try_reconnect(places: Places, *, start: bool, lost_at: float) -> socket.socket | None:
    """One try at the next daemon. One that was stopped stays stopped; one that died is replaced."""
    if stream := try_connect(places.socket):
        return stream
    waited = time.monotonic() - lost_at
    if start and waited > _SUPERVISOR_SECONDS and not is_locked(places.spool) and places.socket.exists():
        return connect(places, start=True)
    if waited > _RETURN_SECONDS:
        raise CapdError("DAEMON_UNAVAILABLE", f"the daemon stopped, and none came within {_RETURN_SECONDS} s")
    return None


def try_connect(path: Path) -> socket.socket | None:
    stream = socket.socket(socket.AF_UNIX)
    try:
        with address_of(path) as address:
            stream.connect(address)
        if peer_uid(stream) != os.getuid():
            raise PermissionError("the daemon there is another user's")
    except OSError as error:
        stream.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            return None
        raise CapdError("DAEMON_UNAVAILABLE", f"cannot connect to {path}: {error}") from None
    return stream


def _take_turn_to_start(places: Places, log: BinaryIO) -> socket.socket:
    """Racing clients take turns on the folder's lock, so one starts a daemon and the others find it."""
    began, has_turn = time.monotonic(), False
    with ExitStack() as turn:
        while not (stream := try_connect(places.socket)):
            waited = time.monotonic() - began
            with suppress(BlockingIOError):
                has_turn = has_turn or turn.enter_context(locked(places.state)) is not None
            if has_turn and not is_locked(places.spool):
                return _start_daemon(places, log)
            # A daemon has the spool. One that is stopping still has its socket; a new one is about to bind.
            if waited > (_BIND_SECONDS if has_turn and not places.socket.exists() else _START_SECONDS):
                message = f"another daemon has the spool in {places.spool}, and is not at {places.socket}"
                raise CapdError("BUSY", f"{message}; stop it, or set another CAPD_HOME")
            time.sleep(_POLL_SECONDS)
        return stream


def _start_daemon(places: Places, log: BinaryIO) -> socket.socket:
    import subprocess
    import threading

    log.truncate(0)
    command = [sys.executable, "-P", "-m", "capd", "serve", "--socket", str(places.socket)]
    daemon = subprocess.Popen(
        [*command, "--idle-exit", str(IDLE_SECONDS)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=log,
        start_new_session=True,
    )
    threading.Thread(target=daemon.wait, daemon=True).start()  # so that it leaves no zombie
    deadline = time.monotonic() + _START_SECONDS
    while True:
        # It may have lost a race to a `capd serve`, which is about to listen.
        failed = daemon.returncode is not None and not is_locked(places.spool)
        if stream := try_connect(places.socket):
            return stream
        if failed or time.monotonic() > deadline:
            log.seek(0)
            reason = log.read().decode(errors="replace")[-2000:].strip() or "it did not listen in time"
            raise CapdError("DAEMON_UNAVAILABLE", f"the daemon did not start: {reason}")
        time.sleep(_POLL_SECONDS)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
