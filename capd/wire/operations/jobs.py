"""Operations that only capd's own jobs and commands send.

Both ends are of one release, so these are left out of `help` and the reference, and may change.
"""

from .base import FilePath, Operation
from .page import Milestone
from .stills import Animations, Pdf, Screenshot

ENDLESS_KINDS = ("EventSource", "Media", "Ping")  # of requests that a quiet page may still have open


class Content(Operation, tag="job.content", kw_only=True):
    """Capture one document in several forms. The screenshot, the HTML and the text are of one moment.

    Returns `url`, `title`, `httpStatus`, `contentType` and `notes`, and what was asked for under its name.
    If the page replaces its document meanwhile, the new one is captured once it has reached `waitUntil`.
    """

    screenshot: Screenshot | None = None
    pdf: Pdf | None = None
    html: bool = False
    text: bool = False
    markdown: bool = False
    full_page: bool = False  # prepare the page as for such a screenshot, even if none is taken
    max_height: int | None = None
    animations: Animations = "finish"
    wait_until: Milestone = "settled"


class Script(Operation, tag="job.script", kw_only=True):
    """Run JavaScript as `eval` does. Returns its `value`, which is null if it is no JSON or is too large."""

    expression: str


class Links(Operation, tag="job.links", kw_only=True):
    """Return the `links` of the page: each web URL once."""


class Painted(Operation, tag="job.painted", kw_only=True):
    """Wait until the page has drawn a frame. `load` can come before the first, which belongs in a trace."""


class Fetch(Operation, tag="job.fetch", kw_only=True):
    """Save what a URL serves, asked for as the session asks for a page. The tab stays on its document.

    Returns `url`, `httpStatus`, `contentType`, `retryAfter`, and `cut` if it was over `mostBytes`.
    """

    url: str
    path: FilePath
    most_bytes: int


class FetchPdf(Operation, tag="job.fetchPdf", kw_only=True):
    """Save the PDF that a URL serves, as `job.fetch` would. Returns what `pdf` does, and `httpStatus`."""

    url: str
    path: FilePath


class Leave(Operation, tag="job.leave", kw_only=True):
    """Leave the page for a blank one. Returns `alone`: whether none of its popups or workers runs on."""

    forget: bool = False  # every cookie and all storage; `alone` then also means that none can come late
    auth: FilePath | None = None  # the logins to have again after that


class Login(Operation, tag="job.login", kw_only=True):
    """Say what shows whether a login has worked.

    Returns a digest of the cookies and storage as `state`, which is null if there are none, the number of
    `entries` into secret fields so far, whether the page `asksForPassword`, its `loaderId` and `httpStatus`.
    """


class StartConsole(Operation, tag="job.console.start", kw_only=True):
    """Start recording the console as JSON Lines. The session's `domains` must have `Runtime` and `Log`."""

    path: FilePath
    secrets: bool = False


class StopConsole(Operation, tag="job.console.stop", kw_only=True):
    """Finish the console's file. Returns `path`."""


class StartWarc(Operation, tag="job.warc.start", kw_only=True):
    """Start recording requests and responses as a gzipped WARC. The session must have `bodies`."""

    path: FilePath
    secrets: bool = False


class StopWarc(Operation, tag="job.warc.stop", kw_only=True):
    """Finish the WARC. Returns `path`, `sha256` and `notes`."""


class Quiet(Operation, tag="job.quiet", kw_only=True):
    """Wait until the page has had no request, long task or larger paint for `ms`.

    It takes `ms` at least, and `timeoutMs` more at most. Returns whether the page became `quiet`, and its
    document's `url`, `httpStatus`, `loaderId` and age in `ms`, with `unreachableUrl` for Chrome's error page.
    """

    ms: float  # three times as long if nothing is painted yet

    @property
    def seconds(self) -> float:
        """The last look at the page may begin at the deadline, and has a timeout of its own."""
        return (self.ms + 2 * self.timeout_ms) / 1000 + 1


class StartWaterfall(Operation, tag="job.waterfall.start", kw_only=True):
    """Start noting the times and sizes of the session's requests."""


class StopWaterfall(Operation, tag="job.waterfall.stop", kw_only=True):
    """Return those `requests`, with times in ms on the clock of traces, and whether they are `truncated`."""


JOB_KINDS: dict[str, type[Operation]] = {
    struct.kind(): struct
    for struct in tuple(globals().values())
    if isinstance(struct, type) and issubclass(struct, Operation) and struct.__module__ == __name__
}
