"""Operations that start and stop recordings."""

from typing import Annotated, Literal

from msgspec import Meta, field

from .base import Cursor, FilePath, Name, Operation, doc

KeepSecrets = Annotated[bool, doc("Keep typed passwords, cookies, credential headers and posted text.")]

_GIF_FPS = 50  # browsers slow down a quicker one


def _ending(path: str | None, *endings: str) -> str:
    """Which of the endings the path has. With no path, the first."""
    for ending in endings:
        if path is None or path.lower().endswith(ending):
            return ending
    raise ValueError(f"`path` must end in {' or '.join(endings)}")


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

    path: Annotated[FilePath | None, doc("Ends in `.webm`, `.mp4` or `.gif`.")] = None
    fps: Annotated[int, doc("Frames a second.", ge=1, le=60)] = 30
    codec: Annotated[
        Literal["vp9", "vp8", "av1", "h264"] | None,
        doc("For WebM, `vp9` by default. For MP4, `av1` if Chrome has a recorder, else `h264`."),
    ] = None
    quality: Annotated[int, doc("Higher is sharper and larger.", ge=0, le=100)] = 80
    audio: Annotated[bool, doc("Record the tab's sound too. `codec` is then `av1` by default.")] = False
    cursor: Annotated[bool, doc("Draw the mouse pointer.")] = False
    subtitles: Annotated[bool, doc("Write navigations and errors to a WebVTT file beside the video.")] = False
    max_seconds: Annotated[
        Annotated[float, Meta(gt=0, le=86_400)] | None, doc("Stop at exactly this length.")
    ] = None

    @property
    def ending(self) -> str:
        if self.path is None and self.codec == "h264":
            return ".mp4"
        return _ending(self.path, ".webm", ".mp4", ".gif")

    def __post_init__(self) -> None:
        if self.ending == ".gif" and (self.codec or self.audio or self.fps > _GIF_FPS):
            raise ValueError(f"a GIF has no `codec` and no `audio`, and an `fps` of {_GIF_FPS} at most")
        if (self.ending, self.codec) in ((".mp4", "vp8"), (".webm", "h264")):
            raise ValueError(f"a `path` that ends in {self.ending} cannot hold `codec` {self.codec}")


class StopVideo(Operation, tag="video.stop", kw_only=True):
    """Finish the video. Returns `path`, `bytes`, `frames`, `skipped`, `seconds`, `width`, `height`, `codec`.

    Also `silent` if it has `audio`, and the path of its `subtitles` if it has those.
    """


class StartTrace(Operation, tag="trace.start", kw_only=True):
    """Start a performance trace. Chrome records only one at a time. Returns `path`."""

    path: Annotated[FilePath | None, doc("Ends in `.json`, `.json.gz` or `.pftrace`.")] = None
    categories: Annotated[list[str] | None, doc("By default, those of DevTools' Performance panel.")] = None
    screenshots: Annotated[bool, doc("Include a filmstrip.")] = False
    buffer_mi_b: Annotated[int, doc("Chrome's buffer. A full one shows as `dataLoss`.", ge=1, le=4095)] = 512
    secrets: KeepSecrets = False

    @property
    def ending(self) -> str:
        return _ending(self.path, ".json", ".json.gz", ".pftrace")

    def __post_init__(self) -> None:
        _ = self.ending
        if self.categories == []:
            raise ValueError("`categories` is empty; leave it out to get DevTools' set")


class StopTrace(Operation, tag="trace.stop", kw_only=True):
    """Finish the trace. Returns `path`, `bytes` and `dataLoss`."""


class StartHar(Operation, tag="har.start", kw_only=True):
    """Start recording the session's requests as HAR 1.2. Returns `path`."""

    path: Annotated[FilePath | None, doc("By default, a new file in the captures folder.")] = None
    secrets: KeepSecrets = False


class StopHar(Operation, tag="har.stop", kw_only=True):
    """Finish the HAR file. Returns `path` and `entries`."""


class ExportHar(Operation, tag="har.export", kw_only=True):
    """Write the spool's requests after a cursor as HAR 1.2. Returns `path`, `entries`, `gaps` and `lost`."""

    path: Annotated[FilePath | None, doc("By default, a new file in the captures folder.")] = None
    replay_from: Annotated[Cursor, doc("A cursor, or 0 for the start.")] = 0
    session: Annotated[Name | None, doc("Only this session's requests.")] = None
    secrets: KeepSecrets = False


class SaveRewind(Operation, tag="rewind.save", kw_only=True):
    """Save the last activity of a session that has `rewind`, also for ten minutes after its end.

    Returns `dir`, the `path` of its page, `files`, `seconds`, why it `ended`, and what is `missing`.
    """

    dir: Annotated[FilePath | None, doc("By default, a new folder in the captures folder.")] = None
    seconds_: Annotated[
        Annotated[float, Meta(gt=0)] | None, doc("Of activity. By default, all that is kept.")
    ] = field(default=None, name="seconds")
    secrets: KeepSecrets = False
    reason: Annotated[
        Annotated[str, Meta(max_length=20_000)] | None, doc("What went wrong, to be shown on the page.")
    ] = None
