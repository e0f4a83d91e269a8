"""Rewriting a small file so that a reader sees the old content or the new, never part of one."""

import os
import shutil
from pathlib import Path

from .places import private_folder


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
