"""The socket's file, which others can remove: a logout takes the whole runtime folder with it.

A link in the state folder leads to the socket, for clients whose environment names another runtime folder.
"""

import os
import socket
from contextlib import suppress
from pathlib import Path

import trio

from ...common.files import private_folder, replacing
from ...settings.places import Places
from ...settings.sockets import address_of
from ...wire import limits
from ...wire.errors import CapdError


class Listener:
    """Make one with the spool locked: that is what makes it safe to remove a stale socket."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._bind(may_move=not places.socket_is_named)
        self._link()

    async def accept(self) -> socket.socket:
        while True:
            with suppress(trio.ClosedResourceError):  # it has been replaced
                await trio.lowlevel.wait_readable(self.socket)
                return self.socket.accept()[0]

    def has_file(self) -> bool:
        return _identity(self.path) == self._identity

    def has_link(self) -> bool:
        return self._places.linked_socket() == self.path

    def restore(self) -> None:
        """Put back whatever was removed. Raises CapdError if there is nowhere to listen."""
        if not self.has_file():
            old = self.socket
            self._bind(may_move=True)
            trio.lowlevel.notify_closing(old)
            old.close()
        self._link()

    def close(self) -> None:
        """Remove the socket and the link, unless they are a later daemon's by now."""
        if self.has_file():
            if self.has_link():
                self._places.socket_link.unlink(missing_ok=True)
            self.path.unlink(missing_ok=True)
        self.socket.close()

    def _bind(self, *, may_move: bool) -> None:
        """Listen at the usual place, or else in the state folder."""
        path, spare = self._places.socket, self._places.state / "capd.sock"
        try:
            self.socket = _listen_at(path)
        except CapdError:
            if not may_move or path == spare:
                raise
            self.socket = _listen_at(path := spare)
        self.path, self._identity = path, _identity(path)

    def _link(self) -> None:
        link = self._places.socket_link
        with suppress(OSError), replacing(link) as draft:  # on a full disk, the socket still works
            private_folder(link.parent)
            draft.symlink_to(self.path)


def _listen_at(path: Path) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    try:
        private_folder(path.parent)
        with address_of(path) as address:
            if path.is_socket():
                with socket.socket(socket.AF_UNIX) as probe:
                    if probe.connect_ex(address) == 0:
                        listener.close()
                        raise CapdError("BUSY", f"another daemon is listening at {path}")
                path.unlink()
            listener.bind(address)
        path.chmod(0o600)
    except OSError as error:
        listener.close()
        cause = "a file that is no socket is in the way" if os.path.lexists(path) else error.strerror or error
        raise CapdError("DAEMON_UNAVAILABLE", f"cannot listen at {path}: {cause}") from None
    listener.listen(limits.CONNECTIONS)
    listener.setblocking(False)
    return listener


def _identity(path: Path) -> tuple[int, int] | None:
    """With the time, since a new file often gets a removed one's number."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
