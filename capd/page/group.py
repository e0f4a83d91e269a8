"""A session's tab and its popups, of which one is current."""

from itertools import count
from typing import TYPE_CHECKING

from ..browser.connection import Message
from ..common.listeners import Listeners
from ..common.waiting import Signal
from .downloads import Download
from .targets import Targets

if TYPE_CHECKING:
    from .tab import Tab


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
        self.changed = Signal()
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
