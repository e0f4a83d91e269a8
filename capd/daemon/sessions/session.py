"""One session: its options and logins, and the tab and context that have them now."""

import os
from collections.abc import Hashable
from dataclasses import dataclass, field

import trio

from ...common.waiting import time_left
from ...page import logins
from ...page.tabs.registry import Tabs
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from ...wire.operations.opening import Open
from .. import profile_cookies
from .contexts import BrowserContext, check_context_options
from .tab_setup import prepared_tab, rehearse

_HUNG_SECONDS = 10


@dataclass
class Session:
    name: str
    is_a_clients_own: bool
    owner: Hashable | None  # the client that an ephemeral session ends with
    instance: str = field(default_factory=lambda: os.urandom(8).hex())  # tells it from a later namesake
    options: Open = field(default_factory=Open)
    tab: Tab | None = None  # its own, and not a popup
    tabs: Tabs | None = None  # the browser that the session was last in
    context: BrowserContext | None = None
    auth: logins.StorageState | None = None  # given again in a new browser
    changing: trio.Lock = field(default_factory=trio.Lock)

    @property
    def live_tab(self) -> Tab | None:
        """The current tab, which may be a popup."""
        return self.tab.group.current if self.tab and self.tab.end_error is None else None

    @property
    def has_page(self) -> bool:
        """Whether a new tab would lose anything."""
        document = self.tab.loading.document if self.tab and self.live_tab else None
        return bool(document and document.loader_id and not document.error)

    @property
    def is_isolated(self) -> bool:
        return self.context is not None

    def plan(self, operation: Open, *, has_auth: bool, is_recording: bool) -> tuple[Open, bool]:
        """Return the options after an `open`, and whether they need a context of its own. Changes nothing."""
        try:
            options = self.options.merged_with(operation)
        except ValueError as error:
            raise CapdError("BAD_REQUEST", str(error)) from None
        if options.isolated is not None:
            isolated = options.isolated
            if self.live_tab and isolated != self.is_isolated:
                raise CapdError("BAD_REQUEST", "`isolated` cannot change on a live session; close it first")
        elif not self.is_a_clients_own:
            isolated = self.name != "default"
        elif self.is_isolated or self.has_page or is_recording:
            isolated = self.is_isolated
        else:
            # Chrome keeps each of these for a whole context, so in the profile it would reach other clients.
            kept = (has_auth, options.http_auth, options.insecure, options.permissions, options.geolocation)
            isolated = any(kept) or is_guarded(options)
        check_context_options(self.options if self.context else None, options, isolated=isolated)
        return options, isolated

    async def responsive_tab(self) -> Tab | None:
        """Wait for a busy page, but close one that hangs: an endless loop blocks even a navigation."""
        if (tab := self.live_tab) and not await tab.answers_within(min(_HUNG_SECONDS, time_left() / 2)):
            tab.group.tabs[0].timed_out = True
            tab.group.tabs[0].close("stopped answering")
        return self.live_tab

    async def change(self, tab: Tab, options: Open, auth: logins.StorageState | None) -> None:
        assert self.tabs is not None
        with tab.alive():
            if auth:
                await rehearse(self.tabs, auth)
            async with tab.group.targets.changing_to(options):
                if auth:
                    await logins.restore(self.tabs, tab, auth)
        self.tabs.grant_permissions(tab.group.context_id)
        self.options, self.auth = options, auth or self.auth

    async def replace_tab(
        self, tabs: Tabs, context: BrowserContext | None, options: Open, auth: logins.StorageState | None
    ) -> Tab:
        """Move to a new tab. A new `context` becomes the session's, or is disposed of."""
        new_context = context if context is not self.context else None
        auth = auth or (None if self.tabs is tabs else self.auth)
        try:
            if new_context and self.is_a_clients_own and not (options.isolated or is_guarded(options)):
                await profile_cookies.copy(tabs.connection.root, new_context.id)
            if auth and not new_context:
                await rehearse(tabs, auth)
            tab = await prepared_tab(tabs, self.name, context, options, auth)
        except BaseException:
            if new_context:
                new_context.dispose()
            raise
        if context is not self.context:
            self.drop_context()
        if self.tab:
            _take_over(tab, self.tab)
        tabs.grant_permissions(tab.group.context_id)
        self.tab, self.tabs, self.context = tab, tabs, context
        self.options, self.auth = options, auth or self.auth
        return tab

    def drop_context(self) -> None:
        if self.context:
            self.context.dispose()
        self.context = None


def is_guarded(options: Open) -> bool:
    return bool(options.public_only or options.proxy or options.archive)


def _take_over(new: Tab, old: Tab) -> None:
    if new.options.keeps_headers_of(old.options):
        new.group.targets.headers = old.group.targets.headers  # they stay with their origin
    if old.end_error is None:
        old.close("gave way to one with cookies of its own")
    elif old.timed_out:  # the blank page must not be captured as if it were the one that hung
        problem = "it stopped answering, so its tab was replaced; `navigate` there again"
        new.loading.document.stand_in_for(old.loading.document.url, problem)
