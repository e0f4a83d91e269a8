"""A session's tab and its popups, of which one is current."""

from collections import deque
from itertools import count
from typing import TYPE_CHECKING

import trio

from ..browser.connection import Message
from ..common.listeners import Listeners
from ..common.waiting import Signal
from ..secrets.known import Secrets
from .bodies import Body
from .dialogs import Dialogs
from .downloads import Download
from .exchanges import Exchange
from .targets import Targets

if TYPE_CHECKING:
    from .tab import Tab

_DOWNLOADS_A_REPORT = 100


class TabGroup:
    def __init__(self, targets: Targets, context_id: str | None) -> None:
        self.targets = targets
        self.context_id = context_id  # None in the profile's own context
        self.tabs: list[Tab] = []  # the session's own, even when it is dead, and then the live popups
        self.current: Tab
        self.listeners = Listeners[Message]()  # of all the tabs
        self.opened = Listeners["Tab"]()  # hear of a popup before it runs
        self.selected = Listeners["Tab"]()
        self.downloads = Listeners[Download]()  # hear of one when it begins
        self.unreported_downloads: deque[Download] = deque(maxlen=_DOWNLOADS_A_REPORT)
        self.downloads.add(self.unreported_downloads.append)
        self.dialogs = Dialogs()
        self.secrets = Secrets()  # a session gives its own
        self.changed = Signal()
        # No snapshot's mark is given twice, so one from an earlier page, or from a popup, hits nothing here.
        self.next_mark = 1
        self.snapshot_turn = trio.Lock()
        self._numbers = count(1)

    @property
    def popups(self) -> list["Tab"]:
        return self.tabs[1:]

    def join(self, tab: "Tab") -> int:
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

    def select(self, tab: "Tab") -> None:
        if tab is not self.current:
            self.current = tab
            self.selected.notify(tab)

    def leave(self, tab: "Tab") -> None:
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
