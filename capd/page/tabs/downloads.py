"""The files that pages download. They go to a temporary folder, which has a limit, and not to the user's."""

import os
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import trio

from ...browser.connection import Channel
from ...wire import Json, limits
from .targets import naming_context

_INCOMING = ".incoming"
_MOST_FILES = 1_000
_NAME_BYTES, _SUFFIX_BYTES = 255, 32


@dataclass(eq=False)
class Download:
    """`file` is its own for as long as it is among the newest. `error` says why it has none."""

    guid: str
    url: str
    name: str
    file: Path
    context: dict[str, str]
    size: int = 0
    error: str | None = None
    ended: trio.Event = field(default_factory=trio.Event)


def _file_name(suggested: str) -> str:
    """One that a file system takes, with its suffix."""
    name = Path(suggested).name.lstrip(".") or "download"
    suffix = Path(name).suffix if len(Path(name).suffix.encode()) <= _SUFFIX_BYTES else ""
    stem = name.removesuffix(suffix).encode()[: _NAME_BYTES - len(suffix.encode())]
    return stem.decode(errors="ignore") + suffix


def _left_in(folder: Path) -> list[Download]:
    """What earlier Chromes downloaded, oldest first. It counts toward the limit too."""
    with suppress(OSError):
        names = {file.stat().st_ino: file.name for file in folder.iterdir()}
        files = sorted((folder / _INCOMING).iterdir(), key=lambda file: file.stat().st_mtime_ns)
        return [
            Download(file.name, "", names.get(file.stat().st_ino, file.name), file, {}, file.stat().st_size)
            for file in files
        ]
    return []


class Downloads:
    def __init__(self, channel: Channel, folder: Path) -> None:
        self._channel, self._folder = channel, folder
        self._running: dict[str, Download] = {}
        self._finished = deque(_left_in(folder))

    def divert(self, context_id: str | None) -> None:
        """Take over a browser context's downloads."""
        self._channel.post(
            "Browser.setDownloadBehavior",
            behavior="allowAndName",
            downloadPath=str(self._folder / _INCOMING),
            eventsEnabled=True,
            **naming_context(context_id),
        )

    def begin(self, params: Json, context_id: str | None) -> Download:
        name = _file_name(params["suggestedFilename"])
        file = self._folder / _INCOMING / params["guid"]
        download = Download(params["guid"], params["url"], name, file, naming_context(context_id))
        self._running[download.guid] = download
        return download

    def progress(self, params: Json) -> None:
        if (download := self._running.get(params["guid"])) is None:
            if params["state"] == "completed":  # before it could be cancelled
                (self._folder / _INCOMING / params["guid"]).unlink(missing_ok=True)
            return
        download.size = int(params["receivedBytes"])
        under_way = sum(each.size for each in self._running.values())
        if (
            max(download.size, params["totalBytes"]) > limits.DOWNLOAD_BYTES
            or under_way > limits.DOWNLOADS_BYTES
        ):
            self.cancel(download, f"it is larger than the limit of {limits.DOWNLOAD_BYTES // limits.MIB} MiB")
        elif params["state"] == "canceled":
            self._end(download, "it broke off, or was refused")
        elif params["state"] == "completed":
            self._end(download, None)
            self._show(download)

    def cancel(self, download: Download, why: str) -> None:
        self._channel.post("Browser.cancelDownload", guid=download.guid, **download.context)
        download.file.unlink(missing_ok=True)
        self._end(download, why)

    def _end(self, download: Download, error: str | None) -> None:
        del self._running[download.guid]
        download.error = error
        download.ended.set()

    def _show(self, download: Download) -> None:
        """Give a finished file its name in the folder too, and remove the oldest files past the limit."""
        with suppress(OSError):  # a remote browser keeps the file on its own machine
            (self._folder / download.name).unlink(missing_ok=True)
            os.link(download.file, self._folder / download.name)
        self._finished.append(download)
        while (
            len(self._finished) > _MOST_FILES or sum(d.size for d in self._finished) > limits.DOWNLOADS_BYTES
        ):
            oldest = self._finished.popleft()
            with suppress(OSError):
                if oldest.file.samefile(shown := self._folder / oldest.name):
                    shown.unlink()
            oldest.file.unlink(missing_ok=True)
