"""The files that the option `archive` names: one file, or those of a dataset."""

import hashlib
import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..wire.errors import CapdError

_WARC, _HAR = (".warc.gz", ".warc"), (".har",)


class ArchiveFile(NamedTuple):
    path: str
    size: int
    changed_ns: int

    @classmethod
    def at(cls, path: str) -> "ArchiveFile":
        status = Path(path).stat()
        return cls(path, status.st_size, status.st_mtime_ns)


def archive_files(archive: str) -> tuple[ArchiveFile, ...]:
    """Of a folder, return the WARC files, or else the HAR files. A link in it is not followed."""
    root = Path(archive)
    if root.is_file():
        return (ArchiveFile.at(archive),)
    if not root.is_dir():
        raise CapdError("BAD_REQUEST", f"`archive`: no such file or folder: {archive}")
    found: list[Path] = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [Path(folder, name) for name in names if name.endswith(_WARC + _HAR)]
    found = sorted(file for file in found if file.is_file() and not file.is_symlink())
    if not (chosen := [file for file in found if file.name.endswith(_WARC)] or found):
        message = f"`archive`: {archive} holds no WARC or HAR file; `capd bulk --capture warc` makes them"
        raise CapdError("BAD_REQUEST", message)
    return tuple(ArchiveFile.at(str(file)) for file in chosen)


def archive_digest(archive: str) -> str:
    """Return a digest of the contents, which is the same wherever they lie."""
    return _digest(archive_files(archive))


@lru_cache(maxsize=4)
def _digest(files: tuple[ArchiveFile, ...]) -> str:
    digests = [file_sha256(file.path) for file in files]
    return "sha256:" + (
        digests[0] if len(files) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    )


def file_sha256(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise CapdError("BAD_REQUEST", f"cannot read {path}: {error.strerror}") from None
