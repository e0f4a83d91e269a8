"""Operations that start and stop recordings."""

from typing import Annotated, Literal

from .base import FilePath, Operation, doc


class StartScreencast(Operation, tag="screencast.start", kw_only=True):
    """Start saving the tab's frames as images. Returns `dir`."""

    dir: Annotated[FilePath | None, doc("By default, a new folder in the captures folder.")] = None
    format: Annotated[Literal["jpeg", "png"], doc("The frames' format.")] = "jpeg"
    quality: Annotated[int, doc("For `jpeg`.", ge=0, le=100)] = 90
    max_fps: Annotated[float, doc("The most frames a second.", gt=0, le=60)] = 30


class StopScreencast(Operation, tag="screencast.stop", kw_only=True):
    """Finish the screencast. Returns `dir`, `frames` and `manifest`."""


class StartVideo(Operation, tag="video.start", kw_only=True):
    """Start recording the tab. Returns `path`."""

    path: Annotated[FilePath | None, doc("Ends in `.webm` or `.mp4`.")] = None
    fps: Annotated[int, doc("Frames a second.", ge=1, le=60)] = 30
    codec: Annotated[Literal["vp9", "vp8", "av1"] | None, doc("For WebM, `vp9` by default.")] = None
    quality: Annotated[int, doc("Higher is sharper and larger.", ge=0, le=100)] = 80
    cursor: Annotated[bool, doc("Draw the mouse pointer.")] = False
    subtitles: Annotated[bool, doc("Write navigations and errors to a WebVTT file beside the video.")] = False


class StopVideo(Operation, tag="video.stop", kw_only=True):
    """Finish the video. Returns `path`, `frames`, `seconds`, `width` and `height`."""


class StartTrace(Operation, tag="trace.start", kw_only=True):
    """Start the browser's one performance trace. Returns `path`."""

    path: Annotated[FilePath | None, doc("Ends in `.json`, `.json.gz` or `.pftrace`.")] = None
    categories: Annotated[list[str] | None, doc("By default, those of DevTools' Performance panel.")] = None
    screenshots: Annotated[bool, doc("Include a filmstrip.")] = False
    buffer_mi_b: Annotated[int, doc("Chrome's buffer. A full one shows as `dataLoss`.", ge=1, le=4096)] = 512


class StopTrace(Operation, tag="trace.stop", kw_only=True):
    """Finish the trace. Returns `path`, `bytes` and `dataLoss`."""


class StartHar(Operation, tag="har.start", kw_only=True):
    """Start recording the session's requests as HAR 1.2. Returns `path`."""

    path: Annotated[FilePath | None, doc("By default, a new file in the captures folder.")] = None


class StopHar(Operation, tag="har.stop", kw_only=True):
    """Finish the HAR file. Returns `path` and `entries`."""
