"""A session's pages, each with its frames and workers: its own tab, and its popups."""

import math
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from itertools import count

import trio

from ...browser.connection import Channel, Message
from ...common.listeners import Listeners
from ...common.waiting import Signal
from ...secrets.known import HeardCredentials, Secrets
from ...wire import Json
from ...wire.errors import CapdError, fresh
from ...wire.operations.opening import Open, Viewport
from ..javascript import UncaughtErrors, keep_worlds
from ..network.bodies import Body
from ..network.exchanges import WITH_WIRE_HEADERS, Exchange
from ..network.tab_network import Network
from .dialogs import Dialogs
from .downloads import Download
from .loading import Loading
from .targets import Target, Targets

_ATTACH_SECONDS = 20
_DOWNLOADS_A_REPORT = 100


class Tab:
    def __init__(self, target: Target, group: "TabGroup", opener: "Tab | None" = None) -> None:
        self.channel = target.channel
        self.target_id = target.target_id
        self.group = group
        self.opener = opener
        self.loading = Loading(self.target_id)  # a tab's id is also its main frame's
        self.network = Network(self.channel, group.targets)
        self.network.listeners.add(self.loading.take_exchange)
        self.network.listeners.add(self._take_exchange)
        self.children: dict[str, Target] = {}
        self.frame_ids: set[str] = {self.target_id}
        self.end_error: CapdError | None = None
        self.ended = Signal()
        self.dialog_left_open = Signal()
        self.camera = trio.Lock()  # a capture changes the page for a moment, so captures take turns
        self.cast_holds_camera = False  # two casts that took each other for screenshots would never start
        self.mouse = (0.0, 0.0)
        self.inputs_given = 0  # tells whether an action got as far as its input
        self.pointer_shown = False  # while a video draws it, the mouse glides
        self.window_is_placed = False  # by `window.slide_away`
        self.forgets_names = False  # since `leaving.leave`
        self.timed_out = False
        self.asked_for_tab_at = -math.inf  # by a middle click, whose new tab names no opener
        self.listeners = Listeners[Message]()  # of the page, its frames and its workers, spooled or not
        self.listeners.add(UncaughtErrors().take)
        self.channel.frame_id = self.target_id
        self.channel.listeners.add(partial(keep_worlds, self.channel))
        self.channel.listeners.add(self._take)
        self.number = group.join(self)

    @property
    def options(self) -> Open:
        return self.group.targets.options

    @property
    def viewport(self) -> Viewport | None:
        return self.options.screen()

    @contextmanager
    def until_ended(self) -> Iterator[None]:
        """Fail the block as soon as the tab or Chrome dies."""
        if self.end_error is None:
            with self.ended.interrupting():
                yield
                return
        assert self.end_error is not None
        raise fresh(self.end_error)

    @contextmanager
    def alive(self) -> Iterator[None]:
        """Do the same for an operation, and note whether it timed out, since the page may then hang."""
        with self.until_ended():
            try:
                yield
            except (trio.Cancelled, CapdError) as error:
                self.timed_out = not isinstance(error, CapdError) or error.code == "TIMEOUT"
                raise
            self.timed_out = False

    @asynccontextmanager
    async def side_channel(self, frame_id: str | None = None) -> AsyncIterator[Channel]:
        """Attach an unspooled CDP session to this tab, or to a frame's process, for the block."""
        connection = self.channel.connection
        # Shielded, since a session whose id never reached us could not be detached.
        with trio.move_on_after(_ATTACH_SECONDS, shield=True) as attaching:
            attached = await connection.root.call(
                "Target.attachToTarget", targetId=frame_id or self.target_id, flatten=True
            )
        if attaching.cancelled_caught:
            raise CapdError("TIMEOUT", f"Chrome did not attach to the tab within {_ATTACH_SECONDS} s")
        try:
            yield connection.channel(attached["sessionId"], session=self.channel.session, private=True)
        finally:
            connection.root.post("Target.detachFromTarget", sessionId=attached["sessionId"])
            self.group.targets.keep_bodies_again()

    async def answers_within(self, seconds: float) -> bool:
        """Tell whether the page's main thread comes back, after an operation that timed out."""
        if self.timed_out:
            if self.loading.leaving:
                self.channel.post("Page.stopLoading")  # a pending navigation would hold the answer back
            with trio.move_on_after(seconds):
                await self.channel.call("Runtime.evaluate", expression="0")
                self.timed_out = False
        return not self.timed_out

    def adopt(self, attached: Json) -> None:
        """Take in a frame or a worker that has just started, and is waiting for leave to run."""
        child = self.children[attached["sessionId"]] = self.attached_target(attached)
        child.channel.frame_id = child.target_id
        child.channel.listeners.add(self._take)
        self.group.targets.add(child)

    def attached_target(self, attached: Json) -> Target:
        """Start routing the events of a target that belongs to this tab's session."""
        channel = self.channel.connection.channel(
            attached["sessionId"], session=self.channel.session, private=self.channel.private
        )
        return Target(channel, attached["targetInfo"]["targetId"], attached["targetInfo"]["type"])

    def forget(self, session_id: str) -> None:
        """Let go of a child that Chrome has detached."""
        self.children.pop(session_id, None)
        self.group.targets.remove(session_id)

    def end(self, error: CapdError) -> None:
        if self.end_error is None:
            self.end_error = error
            self.group.leave(self)
            self.ended.fire()

    def close(self, why: str = "was closed") -> None:
        """Close the tab. A session's own tab takes the popups with it."""
        for popup in self.group.popups if self.opener is None else []:
            popup.close()
        self.end(CapdError("TARGET_GONE", f"the {'popup' if self.opener else 'tab'} {why}"))
        self.channel.connection.root.post("Target.closeTarget", targetId=self.target_id)

    def _take(self, event: Message) -> None:
        self.network.take(event)
        self.loading.take(event)
        self.listeners.notify(event)
        if event.method in WITH_WIRE_HEADERS and self.group.secrets.has_values():
            self.group.credentials.hear(event.decoded()["headers"])
        self.group.listeners.notify(event)
        if event.method in _HANDLERS:
            _HANDLERS[event.method](self, self.channel.connection.channels[event.session_id], event.decoded())

    def _take_exchange(self, exchange: Exchange) -> None:
        if exchange.kind == "Document" and exchange.frame_id == self.target_id and self is self.group.current:
            self.group.targets.headers.take_page(exchange)

    def _crashed(self, channel: Channel, _params: Json) -> None:
        if channel is self.channel:
            self.close("crashed")

    def _dialog_opened(self, channel: Channel, params: Json) -> None:
        if self.group.dialogs.answer(channel, params, self.options.dialogs) == "leave":
            self.dialog_left_open.fire()

    def _navigation_requested(self, _: Channel, params: Json) -> None:
        if params["disposition"] in ("newTab", "newWindow"):
            self.asked_for_tab_at = trio.current_time()

    def _frame_detached(self, _: Channel, params: Json) -> None:
        if params.get("reason") != "swap":  # or it lives on in another process
            self.frame_ids.discard(params["frameId"])


_HANDLERS: dict[str, Callable[[Tab, Channel, Json], object]] = {
    "Target.attachedToTarget": lambda tab, _, params: tab.adopt(params),
    "Target.detachedFromTarget": lambda tab, _, params: tab.forget(params["sessionId"]),
    "Inspector.targetCrashed": Tab._crashed,
    "Page.javascriptDialogOpening": Tab._dialog_opened,
    "Page.frameAttached": lambda tab, _, params: tab.frame_ids.add(params["frameId"]),
    "Page.frameRequestedNavigation": Tab._navigation_requested,
    "Page.frameDetached": Tab._frame_detached,
}


class TabGroup:
    """A session's tab and its popups, of which one is current."""

    def __init__(self, targets: Targets, context_id: str | None) -> None:
        self.targets = targets
        self.context_id = context_id  # None in the profile's own context
        self.tabs: list[Tab] = []  # the session's own, even when it is dead, and then the live popups
        self.current: Tab
        self.listeners = Listeners[Message]()  # of all the tabs
        self.opened = Listeners[Tab]()  # hear of a popup before it runs
        self.blocked_popups = 0  # closed at once, since there were too many
        self.selected = Listeners[Tab]()
        self.downloads = Listeners[Download]()  # hear of one when it begins
        self.unreported_downloads: deque[Download] = deque(maxlen=_DOWNLOADS_A_REPORT)
        self.downloads.add(self.unreported_downloads.append)
        self.dialogs = Dialogs()
        self.secrets = Secrets()  # a session gives its own
        self.credentials = HeardCredentials()
        self.changed = Signal()
        # No snapshot's mark is given twice, so one from an earlier page, or from a popup, hits nothing here.
        self.next_mark = 1
        self.turn = trio.Lock()  # of actions and pictures, which each need the page to themselves
        self.snapshot_turn = trio.Lock()
        self._numbers = count(1)

    @property
    def popups(self) -> list[Tab]:
        return self.tabs[1:]

    def join(self, tab: Tab) -> int:
        """Add a tab, and return its number."""
        self.tabs.append(tab)
        if tab.opener is None:
            self.current = tab
        return next(self._numbers)

    def find_request(self, request_id: str) -> Exchange | None:
        return next(filter(None, (tab.network.find(request_id) for tab in self.tabs)), None)

    async def body(self, exchange: Exchange) -> Body:
        """Return a response's body from whichever tab asked for it."""
        asker = next((tab for tab in self.popups if tab.network.find(exchange.request_id)), self.tabs[0])
        return await asker.network.body(exchange)

    def select(self, tab: Tab) -> None:
        if tab is not self.current:
            self.current = tab
            self.selected.notify(tab)

    def leave(self, tab: Tab) -> None:
        """Drop a popup that has ended. Its opener takes its place, also as the opener of its own popups."""
        if tab.opener is None:
            return
        self.tabs.remove(tab)
        for session_id in (*tab.children, tab.channel.id or ""):
            self.targets.remove(session_id)
        for other in self.tabs:
            if other.opener is tab:
                other.opener = tab.opener
        if self.current is tab:
            self.select(tab.opener)
        self.changed.fire()
