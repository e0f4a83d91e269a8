"""`screencast.*`: a tab's frames as image files, and a manifest with a line for each."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec
import trio

from ...common.files import replacing
from ...page.tabs.tab import Tab
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.operations.recordings import StartScreencast
from ..artifacts import Artifacts
from ..control import Control
from .cast import casting
from .pacing import Frame

FORMAT_VERSION = 1
_MANIFEST = "manifest.jsonl"


class _Album:
    def __init__(self, tab: Tab, folder: Path, suffix: str, manifest: IO[bytes]) -> None:
        self.frames = 0
        self._tab, self._folder, self._suffix, self._manifest = tab, folder, suffix, manifest
        self._began = 0.0
        self._mode = os.fstat(manifest.fileno()).st_mode & 0o777

    async def add(self, frame: Frame) -> None:
        self._began = self._began or time.time()
        file = self._folder / f"frame-{self.frames:06}{self._suffix}"
        line = {
            "version": FORMAT_VERSION,
            "file": file.name,
            "time": round(self._began + frame.time, 6),
            "seconds": round(frame.time, 6),
            "seq": frame.seq,
        }
        await trio.to_thread.run_sync(_write_whole, file, frame.data, self._mode)
        self._manifest.write(msgspec.json.encode(line) + b"\n")
        self._manifest.flush()
        self.frames += 1


def _write_whole(file: Path, data: bytes, mode: int) -> None:
    with replacing(file) as draft:
        draft.touch(mode)
        with suppress(OSError):  # some file systems have no modes
            draft.chmod(mode)
        draft.write_bytes(data)


async def record_screencast(
    tab: Tab, operation: StartScreencast, artifacts: Artifacts, control: Control
) -> Json:
    folder = artifacts.folder(operation.dir, "screencast")
    if (folder / _MANIFEST).exists() or any(folder.glob("frame-[0-9]*")):
        raise CapdError("CAPTURE_FAILED", f"{folder} already holds a screencast; give another `dir`")
    suffix = ".jpg" if operation.format == "jpeg" else ".png"
    encoding: Json = {"format": operation.format, "quality": operation.quality}
    with (
        artifacts.creating(str(folder / _MANIFEST), "", "", keep_partial=True) as manifest,
        manifest.draft.open("wb") as lines,
    ):
        album = _Album(tab, folder, suffix, lines)
        async with casting(tab, album.add, fps=operation.max_fps, spooled=True, **encoding) as cast:
            control.begin(dir=str(folder))
            await control.stopping.wait()
    return {
        "dir": str(folder),
        "frames": album.frames,
        "manifest": str(manifest.path),
        "skipped": cast.skipped,
    }
