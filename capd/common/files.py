"""Private folders, and files that a reader sees whole or not at all."""

import os
import shutil
from pathlib import Path


def private_folder(path: Path) -> Path:
    """Make a folder, and any missing parent, for this user alone."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)
    return path


def rewrite(path: Path, content: bytes) -> None:
    """A new file is private. One that exists keeps its mode, and a link to it stays a link."""
    path = path.resolve()
    draft = private_folder(path.parent) / f".{path.name}.{os.getpid()}.part"
    try:
        draft.touch(0o600)
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
