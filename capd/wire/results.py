"""What the operations return, for editors and type checkers. At run time a result is a plain dict.

The result of `video.stop` is `VideoStopResult`, and so on. One that has no class here is any JSON object.
"""

from typing import Any, Literal, NotRequired, TypedDict

from . import Json
from .notes import NoteCode


class Note(TypedDict):
    code: NoteCode
    text: str
    boxes: NotRequired[list[list[int]]]


# Pages


class OpenResult(TypedDict):
    session: str
    sessionId: str
    targetId: str
    replaced: NotRequired[str]


class Dialog(TypedDict):
    type: Literal["alert", "confirm", "prompt", "beforeunload"]
    message: str
    answer: Literal["accept", "dismiss", "leave"]


class NavigateResult(TypedDict):
    url: str
    httpStatus: int | None
    title: str
    notes: list[Note]
    partial: NotRequired[bool]
    dialogs: NotRequired[list[Dialog]]
    retryAfter: NotRequired[str]
    replaced: NotRequired[str]


class TabSelectResult(TypedDict):
    tab: int
    url: str
    title: str
    current: bool


class TabsResult(TypedDict):
    tabs: list[TabSelectResult]


class TabCloseResult(TabsResult):
    pass


class Download(TypedDict):
    path: str | None
    name: str
    bytes: int
    error: NotRequired[str]


class _Caused(TypedDict, total=False):
    opened: list[TabSelectResult]
    blocked: str
    closed: int
    downloads: list[Download]


class InvalidField(TypedDict):
    name: str
    message: str


class _Acted(_Caused, total=False):
    invalid: list[InvalidField]
    dialogs: list[Dialog]
    url: str  # a dialog that is left open holds these back
    httpStatus: int | None
    title: str
    notes: list[Note]
    partial: bool


ClickResult = _Acted
HoverResult = _Acted
DragResult = _Acted
PressResult = _Acted
SelectResult = _Acted
CheckResult = _Acted
UploadResult = _Acted


class FillResult(_Acted, total=False):
    suggestions: list[str]


TypeResult = FillResult


class ScrollResult(_Acted):
    x: float
    y: float


class BackResult(NavigateResult, _Caused):
    pass


ReloadResult = BackResult


class EvalResult(TypedDict):
    value: Any  # absent with `discard`
    dialogs: NotRequired[list[Dialog]]
    notes: NotRequired[list[Note]]


class SnapshotResult(TypedDict):
    url: str
    title: str
    text: str
    truncated: bool
    matches: NotRequired[int]


class AuthSaveResult(TypedDict):
    path: str
    cookies: int
    origins: int


# Captures


class _Started(TypedDict):
    path: str


class _Saved(_Started):
    id: str


class RewindSaveResult(_Saved):
    dir: str
    files: list[str]
    seconds: float
    ended: str | None
    missing: list[str]
    privacy: str


class PdfResult(_Saved):
    bytes: int
    sha256: str
    url: str
    notes: list[Note]
    partial: NotRequired[bool]
    truncated: NotRequired[bool]
    uncovered: NotRequired[list[dict[str, str]]]


class ScreenshotResult(PdfResult):
    width: int
    height: int
    elements: NotRequired[str]
    elementsSha256: NotRequired[str]


class ScreencastStartResult(TypedDict):
    dir: str


class ScreencastStopResult(ScreencastStartResult):
    frames: int
    manifest: str
    skipped: int


VideoStartResult = _Started
TraceStartResult = _Started
HarStartResult = _Started


class VideoStopResult(_Saved):
    codec: str
    frames: int
    skipped: int | None
    seconds: float
    width: int
    height: int
    bytes: int
    silent: NotRequired[bool]
    subtitles: NotRequired[str]


class TraceStopResult(_Saved):
    bytes: int
    dataLoss: bool


class HarStopResult(_Saved):
    entries: int


# The spool

Gap = TypedDict("Gap", {"from": int, "to": int, "reason": Literal["evicted", "oversize", "io", "damaged"]})


class Event(TypedDict):
    seq: int
    time: float
    session: str | None
    sessionId: str | None
    method: str
    params: Json


class _Read(TypedDict):
    lost: bool
    next: str


class ReplayResult(_Read):
    events: list[Event]  # with `files`, those come in its place
    files: NotRequired[list[str]]
    gaps: list[Gap]
    more: bool


class RequestSummary(TypedDict):
    seq: int
    session: str | None
    requestId: str
    url: str | None
    method: str | None
    type: str | None
    httpStatus: int | None
    error: str | None


class RequestsResult(_Read):
    requests: list[RequestSummary]


class RequestResult(TypedDict):
    requestId: str
    url: str
    method: str
    type: str
    httpStatus: int | None
    error: str | None
    mimeType: str | None
    requestHeaders: dict[str, str]
    postData: str | None
    postEncoding: NotRequired[Literal["base64"]]
    responseHeaders: dict[str, str]
    body: str | None
    encoding: NotRequired[Literal["base64"]]
    missing: NotRequired[str]


class HarExportResult(HarStopResult, _Read):
    gaps: list[Gap]


# The daemon


class ChromeStatus(TypedDict):
    running: bool
    pid: int | None
    version: str | None
    executablePath: str | None
    profile: str | None
    profileDir: str | None
    protocolUrl: str | None
    downloadDir: str


class SessionStatus(TypedDict):
    name: str
    url: str
    title: str
    sessionId: str


class SpoolStatus(TypedDict):
    bytes: int
    quotaBytes: int
    pinnedBytes: int
    firstSeq: int
    lastSeq: int


class GapsStatus(TypedDict):
    events: int
    bytes: int
    ranges: list[Gap]


class RewindStatus(TypedDict):
    session: str
    seconds: float
    bytes: int
    ended: str | None


class StatusResult(TypedDict):
    version: str
    pid: int
    provider: str | None
    enabled: bool
    dashboardUrl: str | None
    warnings: list[str]
    recordings: list[Json]
    rewinds: list[RewindStatus]
    chrome: ChromeStatus
    sessions: list[SessionStatus]
    spool: SpoolStatus
    gaps: GapsStatus


class DashboardResult(TypedDict):
    url: str


class SessionCloseResult(TypedDict):
    closed: bool
