"""A file that a client placed follows that client's umask, like the output of any program that it ran."""

import re
import stat
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

# The process whose batch is running. A recording's task inherits it.
client_pid: ContextVar[int] = ContextVar("client_pid", default=0)


def create_as_client(file: Path) -> None:
    """Make a new, empty file."""
    umask = _clients_umask()
    file.touch(0o666 & ~(umask or 0), exist_ok=False)
    _undo_own_umask(file, 0o666, umask)


def make_folder_as_client(folder: Path) -> None:
    """Make a folder, and any missing parent."""
    if not folder.is_dir():
        make_folder_as_client(folder.parent)
        folder.mkdir(exist_ok=True)
        _undo_own_umask(folder, 0o777, _clients_umask())


def _undo_own_umask(path: Path, mode: int, umask: int | None) -> None:
    if umask is not None and umask != _umask_of("self"):
        with suppress(OSError):  # some file systems have no modes
            path.chmod(mode & ~umask | path.stat().st_mode & stat.S_ISGID)


def _clients_umask() -> int | None:
    return _umask_of(client_pid.get())


def _umask_of(process: int | str) -> int | None:
    """Only Linux tells. Elsewhere the daemon's own umask holds."""
    with suppress(OSError):
        if found := re.search(rb"\nUmask:\s*(\d+)", Path(f"/proc/{process}/status").read_bytes()):
            return int(found[1], 8)
    return None
