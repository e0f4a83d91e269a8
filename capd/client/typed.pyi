"""Made by `make docs`: see stub.py. Do not edit."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from typing import Any, Literal, NotRequired, TypedDict

from ..wire import Json, results
from .core import PathLike

class _Viewport(TypedDict):
    width: int
    height: int
    scale: NotRequired[float | None]
    mobile: NotRequired[bool | None]

class _Route(TypedDict):
    url: str
    method: NotRequired[str | None]
    status: NotRequired[int | None]
    headers: NotRequired[Mapping[str, str] | None]
    json: NotRequired[Any]
    body: NotRequired[str | None]
    file: NotRequired[PathLike | None]
    delayMs: NotRequired[float | None]
    abort: NotRequired[bool | None]

class _Geolocation(TypedDict):
    latitude: float
    longitude: float
    accuracy: NotRequired[float]

class _HttpAuth(TypedDict):
    username: str
    password: str
    origin: str

class _Clip(TypedDict):
    x: NotRequired[float]
    y: NotRequired[float]
    width: float
    height: float

class BlockingMethods:
    def command(
        self, method: str, params: Mapping[str, Any] | None = None, *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ..., session_id: str | None = ...,
    ) -> Json:
        """Send one CDP command. Returns Chrome's own result."""

    def wait(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        event: str | None = ..., match: Mapping[str, Any] | None = ..., session_id: str | None = ...,
        after: str | None = ..., replay_from: str | int | None = ..., selector: str | None = ...,
        state: Literal["attached", "hidden", "visible"] | None = ..., expression: str | None = ...,
        settled: bool | None = ..., ms: float | None = ...,
    ) -> Json:
        """Wait for one of `event`, `selector`, `expression`, `settled` or `ms`.

        Returns the event's line, the expression's `value`, or the `notes` of settling."""

    def replay(
        self, replay_from: str | int = 0, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., events: Sequence[str] | None = ..., session: str | None = ...,
        limit: int | None = ..., files: bool | None = ...,
    ) -> results.ReplayResult:
        """Return a page of the `events` after a cursor, with `gaps`, `lost`, `next` and `more`."""

    def requests(
        self, replay_from: str | int = 0, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., failed: bool | None = ..., session: str | None = ...,
    ) -> results.RequestsResult:
        """Return the `requests` made after a cursor, each with `url`, `httpStatus` and `error`, and `lost`."""

    def request(
        self, request_id: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.RequestResult:
        """Return a recent request, with `requestHeaders`, `postData`, `responseHeaders` and `body`.

        A body that is not UTF-8 has `encoding` `base64`. With no body, `missing` says why. With an `error`,
        the body may be only the part that had come."""

    def tabs(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.TabsResult:
        """Return `tabs`: the session's tab and its popups, each with `tab`, `url`, `title` and `current`."""

    def tab_select(
        self, tab: int, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.TabSelectResult:
        """Make a tab current, so that the session's operations act on it. Returns it, as `tabs` would."""

    def tab_close(
        self, tab: int | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.TabCloseResult:
        """Close a popup. If it was current, its opener is current again. Returns the `tabs` that are left."""

    def open(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        viewport: _Viewport | tuple[int, int] | str | None = ..., device: str | None = ...,
        scale: float | None = ..., isolated: bool | None = ..., ephemeral: bool | None = ...,
        revive: bool | None = ..., domains: Sequence[str] | None = ..., auth: PathLike | None = ...,
        headers: Mapping[str, str] | None = ..., header_hosts: Sequence[str] | None = ...,
        user_agent: str | None = ..., block: Sequence[str] | None = ...,
        routes: PathLike | Sequence[_Route] | None = ..., archive: PathLike | None = ...,
        live: Sequence[str] | None = ..., hide: Sequence[str] | None = ..., uncover: bool | None = ...,
        dialogs: Literal["accept", "dismiss", "leave"] | None = ...,
        downloads: Literal["deny", "keep"] | None = ..., color_scheme: Literal["dark", "light"] | None = ...,
        reduced_motion: bool | None = ..., locale: str | None = ..., timezone: str | None = ...,
        clock: str | None = ..., geolocation: _Geolocation | None = ...,
        permissions: Sequence[str] | None = ..., http_auth: _HttpAuth | None = ...,
        insecure: bool | None = ..., proxy: str | None = ..., public_only: bool | None = ...,
        allow_hosts: Sequence[str] | None = ..., allow_folders: Sequence[str] | None = ...,
        network: str | None = ..., cpu_slowdown: float | None = ..., bodies: bool | None = ...,
        secret_values: Sequence[str] | None = ..., rewind: float | None = ...,
    ) -> results.OpenResult:
        """Make the session's tab, or change a live one: options left out stay as they are.

        Returns `session`, `sessionId` and `targetId`, and `replaced` if a tab that had died or hung was replaced."""

    def navigate(
        self, url: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        allow_partial: bool | None = ...,
    ) -> results.NavigateResult:
        """Load a URL, following redirects. Returns `url`, `httpStatus`, `title` and `notes`.

        Also `partial` if the page had not finished loading, and `retryAfter` if the server sent that header."""

    def back(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.BackResult:
        """Go to the previous page in the tab's history. Returns what `navigate` does."""

    def reload(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.ReloadResult:
        """Load the page again. Returns what `navigate` does."""

    def eval(
        self, expression: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., discard: bool | None = ...,
    ) -> results.EvalResult:
        """Run JavaScript in the page. Returns its `value` as JSON."""

    def snapshot(
        self, selector: str | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., find: str | None = ...,
    ) -> results.SnapshotResult:
        """Describe the visible page as compact `text`, with `url`, `title` and `truncated`.

        Each link, button and field has a line that starts with a selector for it, such as `[capd=e7]`."""

    def click(
        self, selector: str | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., x: float | None = ..., y: float | None = ...,
        button: Literal["left", "middle", "right"] | None = ..., count: int | None = ...,
    ) -> results.ClickResult:
        """Wait until an element is visible, enabled and uncovered, then click it with the mouse."""

    def hover(
        self, selector: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.HoverResult:
        """Move the mouse over an element, and leave it there."""

    def drag(
        self, selector: str, to: str | None = None, *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., x: float | None = ..., y: float | None = ...,
    ) -> results.DragResult:
        """Drag an element with the mouse, and drop it on another, or at a point."""

    def fill(
        self, selector: str, text: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., submit: bool | None = ...,
    ) -> results.FillResult:
        """Make `text` the exact value of a field, an editor, a date or a slider, commit it, and read it back."""

    def select(
        self, selector: str, option: str | Sequence[str], *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.SelectResult:
        """Choose in a select, or in a combobox that a script draws, and read the choice back."""

    def check(
        self, selector: str, checked: bool = True, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.CheckResult:
        """Click a checkbox, a radio button or a switch if it is not yet as asked, and read it back."""

    def upload(
        self, selector: str, files: PathLike | Sequence[PathLike], *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.UploadResult:
        """Give files to a file input, and read their names and sizes back."""

    def type(
        self, selector: str | None, text: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., clear: bool | None = ..., submit: bool | None = ...,
        delay_ms: float | None = ...,
    ) -> results.TypeResult:
        """Type text, key by key. Then commit it, and read it back. The field may format it."""

    def press(
        self, key: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., selector: str | None = ...,
    ) -> results.PressResult:
        """Press a key."""

    def scroll(
        self, to: str | float | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., selector: str | None = ..., smooth: bool | None = ...,
    ) -> results.ScrollResult:
        """Scroll the page, or its main panel, with the mouse wheel. Returns the new position, `x` and `y`."""

    def auth_save(
        self, path: PathLike, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.AuthSaveResult:
        """Save the session's cookies, storage and IndexedDB for `auth`.

        Returns `path`, `cookies` and `origins`, and `unsaved` if that many IndexedDB records were left out."""

    def screenshot(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., format: Literal["jpeg", "png", "webp"] | None = ...,
        quality: int | None = ..., full_page: bool | None = ..., max_height: int | None = ...,
        selector: str | None = ..., padding: int | None = ..., clip: _Clip | None = ...,
        transparent: bool | None = ..., via: Literal["capture", "screencast"] | None = ...,
        animations: Literal["finish", "leave"] | None = ..., mask: Sequence[str] | None = ...,
        elements: PathLike | bool | None = ...,
    ) -> results.ScreenshotResult:
        """Save a picture of the viewport, the full page, an element or a rectangle.

        Returns `id`, `path`, `width`, `height`, `bytes`, `sha256`, the pictured document's `url` and `notes`.
        Also `truncated` if it shows only part of what was asked, `partial` if an image had not come in time,
        and the path of `elements`."""

    def pdf(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        paper: Literal["a3", "a4", "a5", "legal", "letter", "tabloid"] | None = ...,
        paper_width: float | None = ..., paper_height: float | None = ..., landscape: bool | None = ...,
        margin: float | None = ..., scale: float | None = ..., print_background: bool | None = ...,
        page_ranges: str | None = ..., animations: Literal["finish", "leave"] | None = ...,
    ) -> results.PdfResult:
        """Print the page. Returns `id`, `path`, `bytes`, `sha256`, `url` and `notes`."""

    def screencast_start(
        self, dir: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., format: Literal["jpeg", "png"] | None = ..., quality: int | None = ...,
        max_fps: float | None = ...,
    ) -> results.ScreencastStartResult:
        """Start saving the tab's frames as images. Returns `dir`."""

    def screencast_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.ScreencastStopResult:
        """Finish the screencast. Returns `dir`, `frames` and `manifest`."""

    def video_start(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., fps: int | None = ...,
        codec: Literal["av1", "h264", "vp8", "vp9"] | None = ..., quality: int | None = ...,
        audio: bool | None = ..., cursor: bool | None = ..., subtitles: bool | None = ...,
        max_seconds: float | None = ...,
    ) -> results.VideoStartResult:
        """Start recording the tab. Returns `path`."""

    def video_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.VideoStopResult:
        """Finish the video. Returns `path`, `bytes`, `frames`, `skipped`, `seconds`, `width`, `height`, `codec`.

        Also `silent` if it has `audio`, and the path of its `subtitles` if it has those."""

    def trace_start(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., categories: Sequence[str] | None = ..., screenshots: bool | None = ...,
        buffer_mib: int | None = ..., secrets: bool | None = ...,
    ) -> results.TraceStartResult:
        """Start a performance trace. Chrome records only one at a time. Returns `path`."""

    def trace_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.TraceStopResult:
        """Finish the trace. Returns `path`, `bytes` and `dataLoss`."""

    def har_start(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., secrets: bool | None = ...,
    ) -> results.HarStartResult:
        """Start recording the session's requests as HAR 1.2. Returns `path`."""

    def har_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.HarStopResult:
        """Finish the HAR file. Returns `path` and `entries`."""

    def har_export(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., replay_from: str | int | None = ..., session: str | None = ...,
        secrets: bool | None = ...,
    ) -> results.HarExportResult:
        """Write the spool's requests after a cursor as HAR 1.2. Returns `path`, `entries`, `gaps` and `lost`."""

    def screencast(
        self, dir: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., format: Literal["jpeg", "png"] | None = ..., quality: int | None = ...,
        max_fps: float | None = ...,
    ) -> AbstractContextManager[results.ScreencastStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def video(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., fps: int | None = ...,
        codec: Literal["av1", "h264", "vp8", "vp9"] | None = ..., quality: int | None = ...,
        audio: bool | None = ..., cursor: bool | None = ..., subtitles: bool | None = ...,
        max_seconds: float | None = ...,
    ) -> AbstractContextManager[results.VideoStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def trace(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., categories: Sequence[str] | None = ..., screenshots: bool | None = ...,
        buffer_mib: int | None = ..., secrets: bool | None = ...,
    ) -> AbstractContextManager[results.TraceStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def har(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., secrets: bool | None = ...,
    ) -> AbstractContextManager[results.HarStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def rewind_save(
        self, dir: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., seconds: float | None = ..., secrets: bool | None = ...,
        reason: str | None = ...,
    ) -> results.RewindSaveResult:
        """Save the last activity of a session that has `rewind`, also for ten minutes after its end.

        Returns `dir`, the `path` of its page, `files`, `seconds`, why it `ended`, and what is `missing`."""

    def rewind(
        self, dir: PathLike | None = None, *, seconds: float = 30, secrets: bool = False,
    ) -> AbstractContextManager[Json]:
        """Turn `rewind` on, and save it if the `with` block raises. The dict then holds the result."""

    def status(
        self,
    ) -> results.StatusResult:
        """Describe the daemon, Chrome, the sessions, the recordings and the spool. Never starts Chrome."""

    def help(
        self, method: str | None = None,
    ) -> Json:
        """Return the reference of `operations`, or the schema of a CDP method."""

    def dashboard(
        self,
    ) -> results.DashboardResult:
        """Serve the dashboard on a loopback port, if that is not done already. Returns its `url`."""

    def session_close(
        self,
    ) -> results.SessionCloseResult:
        """Finish the session's recordings and close its tab. Returns whether there was one: `closed`."""

    def close_browser(
        self,
    ) -> Json:
        """The `close` operation."""

    def shutdown(
        self,
    ) -> Json:
        """Finish the recordings and stop the daemon. Must stand alone in its batch."""

class AsyncMethods:
    async def command(
        self, method: str, params: Mapping[str, Any] | None = None, *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ..., session_id: str | None = ...,
    ) -> Json:
        """Send one CDP command. Returns Chrome's own result."""

    async def wait(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        event: str | None = ..., match: Mapping[str, Any] | None = ..., session_id: str | None = ...,
        after: str | None = ..., replay_from: str | int | None = ..., selector: str | None = ...,
        state: Literal["attached", "hidden", "visible"] | None = ..., expression: str | None = ...,
        settled: bool | None = ..., ms: float | None = ...,
    ) -> Json:
        """Wait for one of `event`, `selector`, `expression`, `settled` or `ms`.

        Returns the event's line, the expression's `value`, or the `notes` of settling."""

    async def replay(
        self, replay_from: str | int = 0, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., events: Sequence[str] | None = ..., session: str | None = ...,
        limit: int | None = ..., files: bool | None = ...,
    ) -> results.ReplayResult:
        """Return a page of the `events` after a cursor, with `gaps`, `lost`, `next` and `more`."""

    async def requests(
        self, replay_from: str | int = 0, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., failed: bool | None = ..., session: str | None = ...,
    ) -> results.RequestsResult:
        """Return the `requests` made after a cursor, each with `url`, `httpStatus` and `error`, and `lost`."""

    async def request(
        self, request_id: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.RequestResult:
        """Return a recent request, with `requestHeaders`, `postData`, `responseHeaders` and `body`.

        A body that is not UTF-8 has `encoding` `base64`. With no body, `missing` says why. With an `error`,
        the body may be only the part that had come."""

    async def tabs(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.TabsResult:
        """Return `tabs`: the session's tab and its popups, each with `tab`, `url`, `title` and `current`."""

    async def tab_select(
        self, tab: int, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.TabSelectResult:
        """Make a tab current, so that the session's operations act on it. Returns it, as `tabs` would."""

    async def tab_close(
        self, tab: int | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.TabCloseResult:
        """Close a popup. If it was current, its opener is current again. Returns the `tabs` that are left."""

    async def open(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        viewport: _Viewport | tuple[int, int] | str | None = ..., device: str | None = ...,
        scale: float | None = ..., isolated: bool | None = ..., ephemeral: bool | None = ...,
        revive: bool | None = ..., domains: Sequence[str] | None = ..., auth: PathLike | None = ...,
        headers: Mapping[str, str] | None = ..., header_hosts: Sequence[str] | None = ...,
        user_agent: str | None = ..., block: Sequence[str] | None = ...,
        routes: PathLike | Sequence[_Route] | None = ..., archive: PathLike | None = ...,
        live: Sequence[str] | None = ..., hide: Sequence[str] | None = ..., uncover: bool | None = ...,
        dialogs: Literal["accept", "dismiss", "leave"] | None = ...,
        downloads: Literal["deny", "keep"] | None = ..., color_scheme: Literal["dark", "light"] | None = ...,
        reduced_motion: bool | None = ..., locale: str | None = ..., timezone: str | None = ...,
        clock: str | None = ..., geolocation: _Geolocation | None = ...,
        permissions: Sequence[str] | None = ..., http_auth: _HttpAuth | None = ...,
        insecure: bool | None = ..., proxy: str | None = ..., public_only: bool | None = ...,
        allow_hosts: Sequence[str] | None = ..., allow_folders: Sequence[str] | None = ...,
        network: str | None = ..., cpu_slowdown: float | None = ..., bodies: bool | None = ...,
        secret_values: Sequence[str] | None = ..., rewind: float | None = ...,
    ) -> results.OpenResult:
        """Make the session's tab, or change a live one: options left out stay as they are.

        Returns `session`, `sessionId` and `targetId`, and `replaced` if a tab that had died or hung was replaced."""

    async def navigate(
        self, url: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        allow_partial: bool | None = ...,
    ) -> results.NavigateResult:
        """Load a URL, following redirects. Returns `url`, `httpStatus`, `title` and `notes`.

        Also `partial` if the page had not finished loading, and `retryAfter` if the server sent that header."""

    async def back(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.BackResult:
        """Go to the previous page in the tab's history. Returns what `navigate` does."""

    async def reload(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.ReloadResult:
        """Load the page again. Returns what `navigate` does."""

    async def eval(
        self, expression: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., discard: bool | None = ...,
    ) -> results.EvalResult:
        """Run JavaScript in the page. Returns its `value` as JSON."""

    async def snapshot(
        self, selector: str | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., find: str | None = ...,
    ) -> results.SnapshotResult:
        """Describe the visible page as compact `text`, with `url`, `title` and `truncated`.

        Each link, button and field has a line that starts with a selector for it, such as `[capd=e7]`."""

    async def click(
        self, selector: str | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., x: float | None = ..., y: float | None = ...,
        button: Literal["left", "middle", "right"] | None = ..., count: int | None = ...,
    ) -> results.ClickResult:
        """Wait until an element is visible, enabled and uncovered, then click it with the mouse."""

    async def hover(
        self, selector: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.HoverResult:
        """Move the mouse over an element, and leave it there."""

    async def drag(
        self, selector: str, to: str | None = None, *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., x: float | None = ..., y: float | None = ...,
    ) -> results.DragResult:
        """Drag an element with the mouse, and drop it on another, or at a point."""

    async def fill(
        self, selector: str, text: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., submit: bool | None = ...,
    ) -> results.FillResult:
        """Make `text` the exact value of a field, an editor, a date or a slider, commit it, and read it back."""

    async def select(
        self, selector: str, option: str | Sequence[str], *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.SelectResult:
        """Choose in a select, or in a combobox that a script draws, and read the choice back."""

    async def check(
        self, selector: str, checked: bool = True, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.CheckResult:
        """Click a checkbox, a radio button or a switch if it is not yet as asked, and read it back."""

    async def upload(
        self, selector: str, files: PathLike | Sequence[PathLike], *, label: str | None = ...,
        timeout_ms: float | None = ..., references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ...,
    ) -> results.UploadResult:
        """Give files to a file input, and read their names and sizes back."""

    async def type(
        self, selector: str | None, text: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., clear: bool | None = ..., submit: bool | None = ...,
        delay_ms: float | None = ...,
    ) -> results.TypeResult:
        """Type text, key by key. Then commit it, and read it back. The field may format it."""

    async def press(
        self, key: str, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., selector: str | None = ...,
    ) -> results.PressResult:
        """Press a key."""

    async def scroll(
        self, to: str | float | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        wait_until: Literal["commit", "domcontentloaded", "load", "networkidle", "settled"] | None = ...,
        wait_ms: float | None = ..., dialog: Literal["accept", "dismiss"] | None = ...,
        prompt_text: str | None = ..., selector: str | None = ..., smooth: bool | None = ...,
    ) -> results.ScrollResult:
        """Scroll the page, or its main panel, with the mouse wheel. Returns the new position, `x` and `y`."""

    async def auth_save(
        self, path: PathLike, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
    ) -> results.AuthSaveResult:
        """Save the session's cookies, storage and IndexedDB for `auth`.

        Returns `path`, `cookies` and `origins`, and `unsaved` if that many IndexedDB records were left out."""

    async def screenshot(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., format: Literal["jpeg", "png", "webp"] | None = ...,
        quality: int | None = ..., full_page: bool | None = ..., max_height: int | None = ...,
        selector: str | None = ..., padding: int | None = ..., clip: _Clip | None = ...,
        transparent: bool | None = ..., via: Literal["capture", "screencast"] | None = ...,
        animations: Literal["finish", "leave"] | None = ..., mask: Sequence[str] | None = ...,
        elements: PathLike | bool | None = ...,
    ) -> results.ScreenshotResult:
        """Save a picture of the viewport, the full page, an element or a rectangle.

        Returns `id`, `path`, `width`, `height`, `bytes`, `sha256`, the pictured document's `url` and `notes`.
        Also `truncated` if it shows only part of what was asked, `partial` if an image had not come in time,
        and the path of `elements`."""

    async def pdf(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ...,
        paper: Literal["a3", "a4", "a5", "legal", "letter", "tabloid"] | None = ...,
        paper_width: float | None = ..., paper_height: float | None = ..., landscape: bool | None = ...,
        margin: float | None = ..., scale: float | None = ..., print_background: bool | None = ...,
        page_ranges: str | None = ..., animations: Literal["finish", "leave"] | None = ...,
    ) -> results.PdfResult:
        """Print the page. Returns `id`, `path`, `bytes`, `sha256`, `url` and `notes`."""

    async def screencast_start(
        self, dir: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., format: Literal["jpeg", "png"] | None = ..., quality: int | None = ...,
        max_fps: float | None = ...,
    ) -> results.ScreencastStartResult:
        """Start saving the tab's frames as images. Returns `dir`."""

    async def screencast_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.ScreencastStopResult:
        """Finish the screencast. Returns `dir`, `frames` and `manifest`."""

    async def video_start(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., fps: int | None = ...,
        codec: Literal["av1", "h264", "vp8", "vp9"] | None = ..., quality: int | None = ...,
        audio: bool | None = ..., cursor: bool | None = ..., subtitles: bool | None = ...,
        max_seconds: float | None = ...,
    ) -> results.VideoStartResult:
        """Start recording the tab. Returns `path`."""

    async def video_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.VideoStopResult:
        """Finish the video. Returns `path`, `bytes`, `frames`, `skipped`, `seconds`, `width`, `height`, `codec`.

        Also `silent` if it has `audio`, and the path of its `subtitles` if it has those."""

    async def trace_start(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., categories: Sequence[str] | None = ..., screenshots: bool | None = ...,
        buffer_mib: int | None = ..., secrets: bool | None = ...,
    ) -> results.TraceStartResult:
        """Start a performance trace. Chrome records only one at a time. Returns `path`."""

    async def trace_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.TraceStopResult:
        """Finish the trace. Returns `path`, `bytes` and `dataLoss`."""

    async def har_start(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., secrets: bool | None = ...,
    ) -> results.HarStartResult:
        """Start recording the session's requests as HAR 1.2. Returns `path`."""

    async def har_stop(
        self, *, label: str | None = ..., timeout_ms: float | None = ..., references: bool | None = ...,
    ) -> results.HarStopResult:
        """Finish the HAR file. Returns `path` and `entries`."""

    async def har_export(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., replay_from: str | int | None = ..., session: str | None = ...,
        secrets: bool | None = ...,
    ) -> results.HarExportResult:
        """Write the spool's requests after a cursor as HAR 1.2. Returns `path`, `entries`, `gaps` and `lost`."""

    def screencast(
        self, dir: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., format: Literal["jpeg", "png"] | None = ..., quality: int | None = ...,
        max_fps: float | None = ...,
    ) -> AbstractAsyncContextManager[results.ScreencastStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def video(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., fps: int | None = ...,
        codec: Literal["av1", "h264", "vp8", "vp9"] | None = ..., quality: int | None = ...,
        audio: bool | None = ..., cursor: bool | None = ..., subtitles: bool | None = ...,
        max_seconds: float | None = ...,
    ) -> AbstractAsyncContextManager[results.VideoStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def trace(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., categories: Sequence[str] | None = ..., screenshots: bool | None = ...,
        buffer_mib: int | None = ..., secrets: bool | None = ...,
    ) -> AbstractAsyncContextManager[results.TraceStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    def har(
        self, path: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., secrets: bool | None = ...,
    ) -> AbstractAsyncContextManager[results.HarStopResult]:
        """Record for the length of a `with` block. The dict that it gives holds the result afterwards."""

    async def rewind_save(
        self, dir: PathLike | None = None, *, label: str | None = ..., timeout_ms: float | None = ...,
        references: bool | None = ..., seconds: float | None = ..., secrets: bool | None = ...,
        reason: str | None = ...,
    ) -> results.RewindSaveResult:
        """Save the last activity of a session that has `rewind`, also for ten minutes after its end.

        Returns `dir`, the `path` of its page, `files`, `seconds`, why it `ended`, and what is `missing`."""

    def rewind(
        self, dir: PathLike | None = None, *, seconds: float = 30, secrets: bool = False,
    ) -> AbstractAsyncContextManager[Json]:
        """Turn `rewind` on, and save it if the `with` block raises. The dict then holds the result."""

    async def status(
        self,
    ) -> results.StatusResult:
        """Describe the daemon, Chrome, the sessions, the recordings and the spool. Never starts Chrome."""

    async def help(
        self, method: str | None = None,
    ) -> Json:
        """Return the reference of `operations`, or the schema of a CDP method."""

    async def dashboard(
        self,
    ) -> results.DashboardResult:
        """Serve the dashboard on a loopback port, if that is not done already. Returns its `url`."""

    async def session_close(
        self,
    ) -> results.SessionCloseResult:
        """Finish the session's recordings and close its tab. Returns whether there was one: `closed`."""

    async def close_browser(
        self,
    ) -> Json:
        """The `close` operation."""

    async def shutdown(
        self,
    ) -> Json:
        """Finish the recordings and stop the daemon. Must stand alone in its batch."""
