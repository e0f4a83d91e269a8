"""Which projects' `capd.toml` the user has approved. Such a file can name a program to run."""

import hashlib
from pathlib import Path

import msgspec

from ..wire.errors import CapdError
from .places import Places

PROJECT_FILE = "capd.toml"


class _Trust(msgspec.Struct):
    version: int = 1
    projects: dict[str, str] = {}  # root -> SHA-256 of the approved content


def _trust_file(places: Places) -> Path:
    return places.config.with_name("trust.json")


def _read(places: Places) -> _Trust:
    try:
        return msgspec.json.decode(_trust_file(places).read_bytes(), type=_Trust)
    except (FileNotFoundError, NotADirectoryError):
        return _Trust()
    except (OSError, ValueError) as error:
        raise CapdError("BAD_SETTING", f"{_trust_file(places)}: {error}") from None


def trusted_root(places: Places) -> Path | None:
    """The nearest folder, from the current one up, that was ever trusted."""
    projects = _read(places).projects
    if not projects:
        return None
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if str(folder) in projects), None)


def is_trusted(places: Places, root: Path, content: bytes) -> bool:
    return _read(places).projects.get(str(root)) == hashlib.sha256(content).hexdigest()
