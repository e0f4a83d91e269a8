"""Follows a tab's events to know which document it shows, how far that has loaded, and what comes next.

No I/O. There are two documents. `document` is the one that the tab shows, and only gains milestones:
`commit`, then `domcontentloaded`, `paint` and `load`. `next_document` is the last one that was asked of the
network. It collects its status, headers or error before it commits, and may never commit.

While the tab is *leaving*, the milestones of `document` count for nothing, and Chrome holds back or drops the
commands that are sent to it. The page announces a navigation first (*requested*) and the browser then begins
it (*started*). One that capd begins is only ever started. The two states can hold at once.

| State     | Event                                                   | Next state                    |
|-----------|---------------------------------------------------------|-------------------------------|
| any       | `frameRequestedNavigation`, for this tab                | requested                     |
| any       | `frameStartedNavigating`, to another document           | started                       |
| requested | `navigatedWithinDocument`                               | staying, at a new URL         |
| leaving   | `frameNavigated` by the loader that started last        | staying, on the next document |
| leaving   | `frameNavigated` by an earlier one, too far on to drop  | started, on that document     |
| leaving   | a milestone of `next_document`, whose commit was untold | as for `frameNavigated`       |
| leaving   | the request is aborted (204, a download, `stop()`)      | staying                       |
| leaving   | `beforeunload` is answered with no                      | staying                       |
| any       | `frameStoppedLoading`                                   | staying, and loaded           |

`changed` fires after each event. `departed` fires on each step of leaving and at each commit, so that whoever
is talking to the old document can start again, as `of_one_document` does.
"""

import math
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

import trio

from ...browser.connection import Message
from ...browser.refusals import DocumentGone
from ...common.waiting import Signal
from ...wire import Json
from ...wire.errors import CapdError
from ...wire.notes import Note
from ..network.exchanges import Exchange
from .traffic import Traffic

T = TypeVar("T")

_MILESTONES = {"DOMContentLoaded": "domcontentloaded", "load": "load", "firstContentfulPaint": "paint"}
_SAME_DOCUMENT = ("sameDocument", "historySameDocument")
_STREAMS = ("text/event-stream", "multipart/x-mixed-replace")
EMPTY_ERROR_PAGE = "net::ERR_HTTP_RESPONSE_CODE_FAILURE"


@dataclass
class Document:
    loader_id: str = ""
    url: str = "about:blank"
    http_status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # by names in lower case
    mime_type: str | None = None
    fetched_from: str = ""  # `url` before any script rewrote it
    error: str | None = None  # why Chrome shows its error page instead
    committed_at: float = 0
    reached: set[str] = field(default_factory=lambda: {"commit"})
    traffic: Traffic = field(default_factory=Traffic)
    refresh_awaited: bool = False
    has_unseen_timers: bool = False  # it ran before `settling.prepare`
    unsettled: list[Note] | None = None  # what came of the last wait for it, if there was one
    was_sampled: bool = False
    was_greeted: bool = False  # with a move of the mouse
    moving: set[int] = field(default_factory=set)  # the regions that still changed when a wait ended

    @property
    def retry_after(self) -> str | None:
        return self.headers.get("retry-after")

    def stand_in_for(self, url: str, error: str) -> None:
        """Make a blank page count as the error page of a URL."""
        self.url, self.error = url, error

    def waited(self, unsettled: list[Note]) -> None:
        self.unsettled = unsettled

    def begin_sampling(self) -> bool:
        """Returns whether this is the first time."""
        is_first, self.was_sampled = not self.was_sampled, True
        return is_first

    def greet_once(self) -> bool:
        is_first, self.was_greeted = not self.was_greeted, True
        return is_first

    def accept_routine(self) -> None:
        """What the page has done so far is its routine, and only what follows is news."""
        self.has_unseen_timers = False
        self.traffic.forget_repeats()

    def await_refresh_once(self) -> bool:
        is_first, self.refresh_awaited = not self.refresh_awaited, True
        return is_first

    def loaded_at(self) -> float:
        """When it counts as loaded. A font that never comes holds `load` back, long after another shows."""
        if "load" in self.reached:
            return -math.inf
        if "domcontentloaded" in self.reached:
            return self.traffic.stuck_on_fonts_from() or math.inf
        return math.inf


# Whether the page then waits for an answer.
_MESSAGES = {
    "Network.webSocketCreated": True,
    "Network.webSocketFrameSent": True,
    "Network.webSocketFrameReceived": False,
    "Network.webSocketClosed": False,
    "Network.eventSourceMessageReceived": False,
}


class Loading:
    def __init__(self, frame_id: str) -> None:
        self.document = Document(reached={"commit", "domcontentloaded", "load"})
        self.next_document = Document()
        self.recent_loaders: deque[str] = deque(maxlen=32)
        self.asked_for: str | None = None  # by the last `navigate`
        self.origins: set[str] = set()
        self.notes_timers = False
        self.changed = Signal()
        self.departed = Signal()  # fires when the document may be about to be replaced
        self._frame_id = frame_id
        self._departures: set[str] = set()
        self._started_loader = ""
        self._asked_to_leave = False
        self._handlers: dict[str, Callable[[Json], None]] = {
            "Page.frameRequestedNavigation": self._requested,
            "Page.frameStartedNavigating": self._started,
            "Page.frameNavigated": self.take_commit,
            "Page.navigatedWithinDocument": self._moved_within,
            "Page.lifecycleEvent": self._progressed,
            "Page.frameStoppedLoading": self._stopped,
            "Page.javascriptDialogOpening": self._asked,
            "Page.javascriptDialogClosed": self._heard_back,
        }

    @property
    def leaving(self) -> bool:
        return bool(self._departures)

    def begin_noting_timers(self) -> None:
        self.notes_timers = self.document.has_unseen_timers = True

    def has_reached(self, milestone: str) -> bool:
        return not self._departures and milestone in self.document.reached

    async def until_time(self, moment: Callable[[], float]) -> None:
        """Wait for a moment that events may move."""
        while (deadline := moment()) > trio.current_time():
            with trio.move_on_at(deadline):
                await self.changed.wait()

    async def of_one_document(self, work: Callable[[], Awaitable[T]]) -> T:
        """Do some work with the document, and do it again with the next if the tab leaves meanwhile."""
        while True:
            await self.changed.until(lambda: not self.leaving)
            with self.departed.interrupting() as attempt, suppress(DocumentGone):
                try:
                    result = await work()
                except CapdError:
                    if not attempt.cancel_called:
                        raise
                if not attempt.cancel_called:
                    return result

    def take(self, event: Message) -> None:
        if event.method in _MESSAGES:
            self.document.traffic.messaged(trio.current_time(), awaits_answer=_MESSAGES[event.method])
        elif event.method == "Page.frameDetached":
            self.document.traffic.frame_left(event.decoded()["frameId"])
        elif handler := self._handlers.get(event.method):
            params = event.decoded()
            frame = params.get("frame", {})
            if frame.get("securityOrigin", "").startswith("http"):
                self.origins.add(frame["securityOrigin"])
            if params.get("frameId", frame.get("id", self._frame_id)) != self._frame_id:
                if event.method == "Page.frameNavigated":
                    self.document.traffic.frame_left(frame["id"])
                return
            handler(params)
        else:
            return
        self.changed.fire()

    def take_exchange(self, exchange: Exchange) -> None:
        """Take in a request that has started, been answered or ended."""
        is_for_the_tab = exchange.kind == "Document" and exchange.frame_id == self._frame_id
        if not is_for_the_tab:
            self._count(exchange)
        elif not (exchange.response or exchange.finished):
            self.next_document = Document(exchange.request_id, exchange.url)  # the id is its loader's too
        elif exchange.request_id == self.next_document.loader_id:
            self._answered(self.next_document, exchange)
        self.changed.fire()

    def _depart(self, stage: str) -> None:
        self._departures.add(stage)
        self.departed.fire()

    def _requested(self, params: Json) -> None:
        if params["disposition"] == "currentTab":
            self._depart("requested")

    def _started(self, params: Json) -> None:
        if params["navigationType"] not in _SAME_DOCUMENT:
            self._started_loader = params["loaderId"]
            self._depart("started")

    def _asked(self, params: Json) -> None:
        self._asked_to_leave = params["type"] == "beforeunload"

    def _heard_back(self, params: Json) -> None:
        if self._asked_to_leave and not params["result"]:
            self._departures.clear()

    def _moved_within(self, params: Json) -> None:
        self.document.url = params["url"]
        self._departures.discard("requested")

    def take_commit(self, params: Json) -> None:
        frame = params["frame"]
        document = self.next_document if self.next_document.loader_id == frame["loaderId"] else Document()
        document.loader_id, document.committed_at = frame["loaderId"], trio.current_time()
        document.url = frame.get("unreachableUrl") or frame["url"] + frame.get("urlFragment", "")
        document.fetched_from = document.url
        # Full Chromium has a page of its own for an error status with no body. That is the server's answer.
        failed = "unreachableUrl" in frame and document.error != EMPTY_ERROR_PAGE
        document.error = (document.error or "it could not be loaded") if failed else None
        if params.get("type") == "BackForwardCacheRestore":
            document.reached.update(_MILESTONES.values())
        self.document = document
        self.recent_loaders.append(document.loader_id)
        # A navigation that was too far along to be dropped can commit after the next has started.
        self._departures &= set() if document.loader_id == self._started_loader else {"started"}
        self.departed.fire()

    def _progressed(self, params: Json) -> None:
        if params["name"] not in _MILESTONES:
            return
        coming = self.next_document
        if params["loaderId"] == coming.loader_id and coming.loader_id not in self.recent_loaders:
            # Chrome may leave out a commit's event when it comes right after another's.
            unreachable = {"unreachableUrl": coming.url} if coming.error else {}
            self.take_commit({"frame": {"loaderId": coming.loader_id, "url": coming.url, **unreachable}})
        if params["loaderId"] == self.document.loader_id:
            self.document.reached.add(_MILESTONES[params["name"]])

    def _stopped(self, _params: Json) -> None:
        """Nothing more will come: a navigation was dropped, or the page called `stop()` and has no load."""
        self._departures.clear()
        self.document.reached.update(("domcontentloaded", "load"))

    def _answered(self, document: Document, exchange: Exchange) -> None:
        if response := exchange.response:
            document.http_status, document.mime_type = response["status"] or None, response.get("mimeType")
            document.headers = exchange.response_headers
        if exchange.error and document is not self.document:
            document.error = exchange.error
            if exchange.error.startswith("net::ERR_ABORTED"):
                self._departures.clear()

    def _count(self, exchange: Exchange) -> None:
        traffic, now = self.document.traffic, trio.current_time()
        is_stream = (exchange.response or {}).get("mimeType") in _STREAMS
        if is_stream and not exchange.finished:
            traffic.became_stream(exchange.request_id, now)
        elif exchange.finished and not exchange.redirected:
            traffic.ended(exchange.request_id, now)
        elif exchange.response and not exchange.redirected:
            traffic.answered(exchange.request_id, lambda: exchange.body_bytes, has_end=_has_end(exchange))
        elif not exchange.response:
            is_post = exchange.request.get("method") == "POST"
            is_leftover = (
                exchange.frame_id == self._frame_id and exchange.loader_id != self.document.loader_id
            )
            frame = "" if is_leftover else exchange.frame_id
            traffic.began(exchange.request_id, exchange.kind, exchange.url, now, is_post=is_post, frame=frame)


def _has_end(exchange: Exchange) -> bool:
    """Tell whether a body is on its way that is no stream."""
    if (length := exchange.response_headers.get("content-length")) is not None:
        return length != "0"
    return exchange.http_status == 200 and (exchange.response or {}).get("mimeType") == "application/json"
