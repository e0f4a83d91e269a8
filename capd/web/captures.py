"""Serving a capture by its id, and only while its file is still that capture."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from starlette.responses import FileResponse, Response
from starlette.types import Receive, Scope, Send

from ..capture.rewind.saving import FILES
from ..daemon.recordings.capture_index import CaptureIndex, stamp_of
from ..wire.operations.stills import format_of

_CHUNK_BYTES = 1 << 18
_SHOWN = {".webm": "video/webm", ".mp4": "video/mp4", ".png": "image/png", ".html": "text/html"}


def open_screenshot(index: CaptureIndex, capture_id: str) -> BinaryIO | None:
    """Whatever is at the path by now is served only if it is, byte for byte, what was captured."""
    capture = index.find(capture_id)
    try:
        if not capture or capture.kind != "screenshot" or not Path(capture.path).is_file():
            return None
        file = Path(capture.path).open("rb")  # noqa: SIM115
    except OSError:
        return None
    if hashlib.file_digest(file, "sha256").hexdigest() == capture.sha256:
        file.seek(0)
        return file
    file.close()
    return None


def file_response(
    index: CaptureIndex, capture_id: str, name: str, headers: Mapping[str, str]
) -> Response | None:
    """Return a video to play, a file of a rewind, or any other capture to download."""
    capture = index.find(capture_id)
    if not capture or not capture.stamp or stamp_of(capture.path) != capture.stamp:
        return None
    path = Path(capture.path)
    if capture.kind == "rewind" and name in FILES:
        path = path.with_name(name)
        # Its page states a policy of its own, which allows only its own script.
        headers = {**headers, "Content-Security-Policy": "frame-ancestors 'none'"}
    elif name:
        return None
    if path.is_symlink() or not path.is_file():
        return None
    shown = _SHOWN.get(path.suffix.lower()) if capture.kind in ("video", "rewind") else None
    return FileResponse(
        path,
        headers=headers,
        media_type=shown or "application/octet-stream",
        filename=path.name,
        content_disposition_type="inline" if shown else "attachment",
    )


class PictureResponse(Response):
    """Sends a file that is already open, and closes it."""

    def __init__(self, file: BinaryIO, headers: Mapping[str, str]) -> None:
        media_type, length = f"image/{format_of(file.read(1))}", file.seek(0, os.SEEK_END)
        super().__init__(headers={**headers, "Content-Length": str(length)}, media_type=media_type)
        self._file = file

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._file as file:
            file.seek(0)
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            while chunk := file.read(_CHUNK_BYTES):
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await send({"type": "http.response.body"})
