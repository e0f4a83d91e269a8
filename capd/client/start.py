"""Reaching the daemon, and starting one when none runs."""

import os
import socket
import sys
import time
from pathlib import Path

from ..settings.places import Places, private_folder
from ..settings.sockets import address_of, peer_uid
from ..wire.errors import CapdError

IDLE_SECONDS = 30 * 60
_START_SECONDS = 30
_RESTART_SECONDS = 2


def connect(places: Places, *, start: bool) -> socket.socket:
    if stream := try_connect(places.socket):
        return stream
    if not start:
        raise CapdError("DAEMON_UNAVAILABLE", f"no daemon is running at {places.socket}")
    return _start_daemon(places)


def reconnect(places: Places, *, start: bool) -> socket.socket:
    """Connect after the daemon went away, leaving whoever stopped it a moment to start the next."""
    deadline = time.monotonic() + _RESTART_SECONDS
    while time.monotonic() < deadline:
        time.sleep(0.05)
        if stream := try_connect(places.socket):
            return stream
    return connect(places, start=start)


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


def _start_daemon(places: Places) -> socket.socket:
    import subprocess
    import threading

    log = places.state / "daemon.log"
    command = [sys.executable, "-P", "-m", "capd", "serve", "--socket", str(places.socket)]
    try:
        private_folder(places.state)
        with open(log, "wb", opener=lambda path, flags: os.open(path, flags | os.O_APPEND, 0o600)) as stderr:
            daemon = subprocess.Popen(
                [*command, "--idle-exit", str(IDLE_SECONDS)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
            )
    except OSError as error:
        raise CapdError("DAEMON_UNAVAILABLE", f"cannot start the daemon: {error}") from None
    threading.Thread(target=daemon.wait, daemon=True).start()  # so that it leaves no zombie
    deadline = time.monotonic() + _START_SECONDS
    while not (stream := try_connect(places.socket)):
        if daemon.returncode is not None:
            # It may have lost a race, to a daemon that is about to listen.
            deadline = min(deadline, time.monotonic() + _RESTART_SECONDS)
        if time.monotonic() > deadline:
            reason = log.read_text(errors="replace")[-2000:].strip() or "it did not listen in time"
            raise CapdError("DAEMON_UNAVAILABLE", f"the daemon did not start: {reason}")
        time.sleep(0.005)
    return stream
