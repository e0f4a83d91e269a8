"""Which projects' `capd.toml` the user has approved. Such a file can name a program to run.

`record` is the path of `trust.json`.
"""

import hashlib
import os
from pathlib import Path

import msgspec

from ..common.files import private_folder, rewrite
from ..common.locks import locked
from ..wire.errors import CapdError
from .versions import Versioned, refuse_newer

PROJECT_FILE = "capd.toml"

_VERSION = 1


class _Trust(Versioned):
    # A root's file: URL -> the SHA-256 of the approved content, or None once that is revoked.
    projects: dict[str, str | None] = msgspec.field(default_factory=dict)


def trusted_root(record: Path) -> Path | None:
    """The nearest folder, from the current one up, that was ever trusted."""
    projects = _read(record).projects
    return next((folder for folder in _upwards() if folder.as_uri() in projects), None) if projects else None


def nearest_project_file() -> Path | None:
    files = (folder / PROJECT_FILE for folder in _upwards())
    return next(filter(os.path.isfile, files), None)


def why_ignored(record: Path, file: Path, content: bytes) -> str | None:
    """Say why this content of a project's file does not count. None if the user has approved it."""
    approved = _read(record).projects.get(file.parent.as_uri())
    if approved == _digest(content):
        return None
    state = "has changed since it was trusted" if approved else "is not trusted"
    return f"{file} {state}, so it is ignored; read it, then run `capd trust`"


def notice_about(record: Path, file: Path | None) -> str | None:
    """What to tell a user who works beside this project file, if it does not count."""
    try:
        return why_ignored(record, file, file.read_bytes()) if file else None
    except OSError:
        return None


def approve(record: Path, file: Path, content: bytes | None) -> None:
    """Trust this content of a project's file, or with None revoke that. The root keeps its daemon."""
    with locked(private_folder(record.parent), wait=True):  # or one of two approvals at once could be lost
        trust = _read(record)
        trust.projects[file.parent.as_uri()] = None if content is None else _digest(content)
        rewrite(record, msgspec.json.format(msgspec.json.encode(trust)) + b"\n")


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _upwards() -> list[Path]:
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return []
    return [here, *here.parents]


def _read(file: Path) -> _Trust:
    try:
        content = file.read_bytes()
        refuse_newer(file, content, _VERSION)
        return msgspec.json.decode(content, type=_Trust)
    except (FileNotFoundError, NotADirectoryError):
        return _Trust(_VERSION)
    except (OSError, ValueError) as error:
        raise CapdError("BAD_SETTING", f"{file}: {error}; remove it, and run `capd trust` again") from None
