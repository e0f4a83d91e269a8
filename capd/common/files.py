"""Private folders, and files that a reader sees whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def private_folder(path: Path) -> Path:
    """Make a folder, and any missing parent, for this user alone."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)
    return path


def is_same_file(path: Path, identity: os.stat_result) -> bool:
    """Whether `path` still leads to the file that it did, which must have been kept open."""
    try:
        return os.path.samestat(path.stat(), identity)
    except OSError:
        return False


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """Yield the path of a draft to write, which takes the place of `path` if the block succeeds.

    By default the draft is a hidden file beside `path`. Another must be on the same file system.
    """
    draft = draft or path.parent / f".capd-{os.urandom(8).hex()}.part"
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def rewrite(path: Path, content: bytes) -> None:
    """Write a whole file at once. A new one is private; an old one keeps its mode, and its links."""
    path = path.resolve()
    private_folder(path.parent)
    with replacing(path) as draft:
        draft.touch(0o600)
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
