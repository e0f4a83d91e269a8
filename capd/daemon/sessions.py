"""Sessions: named tabs that outlive connections."""

from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import trio

from ..common.waiting import time_left
from ..page import logins
from ..page.tab import Tab
from ..page.tabs import Tabs
from ..wire import Json, limits
from ..wire.errors import CapdError
from ..wire.operations.opening import Open
from .chrome import Chrome
from .contexts import BrowserContext, check_context_options, make_context
from .events import EventHub
from .new_tabs import creating, prepared_tab
from .recordings import Recordings
from .rewinds import Rewinds

_TITLE_SECONDS = 1
_HUNG_SECONDS = 10


@dataclass
class _Session:
    name: str
    options: Open = field(default_factory=Open)
    tab: Tab | None = None  # its own, and not a popup
    tabs: Tabs | None = None  # the browser that the session was last in
    context: BrowserContext | None = None
    auth: logins.StorageState | None = None  # given again in a new browser
    owner: Hashable | None = None  # the connection that an ephemeral session ends with
    changing: trio.Lock = field(default_factory=trio.Lock)

    @property
    def live_tab(self) -> Tab | None:
        """The current tab, which may be a popup."""
        return self.tab.group.current if self.tab and self.tab.end_error is None else None

    def is_isolated(self, options: Open) -> bool:
        return self.name != "default" if options.isolated is None else options.isolated


class Sessions:
    def __init__(
        self,
        nursery: trio.Nursery,
        chrome: Chrome,
        events: EventHub,
        recordings: Recordings,
        rewinds: Rewinds,
    ) -> None:
        self._rewinds = rewinds
        self._nursery, self._chrome, self._events, self._recordings = nursery, chrome, events, recordings
        self._by_name: dict[str, _Session] = {}

    def live_tab(self, name: str) -> Tab | None:
        session = self._by_name.get(name)
        return session.live_tab if session else None

    def last_tab(self, name: str) -> Tab | None:
        """Return the session's own tab, even if it has died."""
        session = self._by_name.get(name)
        return session.tab if session else None

    def context(self, name: str) -> BrowserContext | None:
        session = self._by_name.get(name)
        return session.context if session else None

    async def tab(self, name: str) -> Tab:
        """Return the session's current tab, made on first use. A dead one is not replaced."""
        session = self._by_name.get(name)
        if session is None or session.tab is None or session.changing.locked():
            async with self._changing(name) as session:
                if session.tab is None:
                    await self._give_tab(session, session.options)
        assert session.tab is not None
        if error := session.tab.end_error:
            raise CapdError(
                "TARGET_GONE", f"session {name!r}: {error}; `open` or `navigate` gives it a new tab"
            )
        return session.tab.group.current

    async def working_tab(self, name: str) -> Tab:
        """Return the session's current tab, or a new one in place of one that has died or hangs."""
        if (tab := self.live_tab(name)) and not tab.timed_out:
            return await self.tab(name)
        async with self._changing(name) as session:
            return await _responsive(session) or await self._give_tab(session, session.options)

    async def open(self, name: str, operation: Open, caller: Hashable) -> Tab:
        """Make a session or change it. If that is refused, nothing has changed."""
        state = await logins.read_state(Path(operation.auth)) if operation.auth else None
        async with self._changing(name) as session:
            options = _checked_change(session, operation)
            if tab := await _responsive(session):
                await _change(session, tab, options, state)
                self._rewinds.update(name, tab.group)
            else:
                tab = await self._give_tab(session, options, state)
            session.auth = state or session.auth
            if operation.ephemeral is not None:
                session.owner = caller if operation.ephemeral else None
            return tab

    async def close(self, name: str, why: str = "the session was closed") -> bool:
        if name not in self._by_name:
            return False
        async with self._changing(name) as session:
            await self._recordings.finish(name)
            await self._rewinds.close(name, why)
            if session.tab and session.live_tab:
                session.tab.close()
                self._events.announce("sessionClosed", name)
            session.tab = None
        return True

    async def close_owned_by(self, caller: Hashable) -> None:
        for name in [name for name, session in self._by_name.items() if session.owner is caller]:
            await self.close(name, "its client left")

    def forget_all(self) -> None:
        """Chrome is being closed on purpose, so the next use of any name starts afresh."""
        for session in self._by_name.values():
            _drop_context(session)
        self._by_name.clear()

    def describe_dead(self) -> list[Json]:
        """List the sessions whose tab has died, and has not been replaced."""
        return [
            {"name": name, "url": tab.loading.document.url, "ended": str(tab.end_error)}
            for name, session in self._by_name.items()
            if (tab := session.tab) and tab.end_error
        ]

    async def describe(self) -> list[Json]:
        live = {name: tab for name, session in self._by_name.items() if (tab := session.live_tab)}
        titles = {}
        if live:
            with trio.move_on_after(_TITLE_SECONDS), suppress(CapdError):
                root = next(iter(live.values())).channel.connection.root
                titles = {
                    t["targetId"]: t["title"] for t in (await root.call("Target.getTargets"))["targetInfos"]
                }
        return [
            {
                "name": name,
                "url": tab.loading.document.url,
                "title": titles.get(tab.target_id, ""),
                "sessionId": tab.channel.id,
            }
            for name, tab in live.items()
        ]

    @asynccontextmanager
    async def _changing(self, name: str) -> AsyncIterator[_Session]:
        """One change at a time. A session that is left with no tab ceases to exist."""
        while True:
            session = self._by_name.setdefault(name, _Session(name))
            async with session.changing:
                if self._by_name.get(name) is not session:
                    continue  # it was closed while we waited
                try:
                    yield session
                    return
                finally:
                    if session.tab is None:
                        _drop_context(session)
                        if self._by_name.get(name) is session:
                            del self._by_name[name]

    async def _give_tab(
        self, session: _Session, options: Open, auth: logins.StorageState | None = None
    ) -> Tab:
        if sum(1 for s in self._by_name.values() if s.live_tab or s.changing.locked()) > limits.SESSIONS:
            raise CapdError(
                "TOO_LARGE", f"the limit is {limits.SESSIONS} sessions; close one with `session.close`"
            )
        tabs, link = await self._chrome.running()
        if options.rewind is None and (seconds := self._rewinds.default_seconds()):
            options = msgspec.structs.replace(options, rewind=seconds)
        moved = session.tabs is not tabs
        context = session.context if session.is_isolated(options) and not moved else None
        try:
            if session.is_isolated(options) and context is None:
                with creating("context"):
                    context = await make_context(self._nursery, tabs, link, options)
            auth = auth or (session.auth if moved else None)
            tab = await prepared_tab(tabs, session.name, context, options, auth)
        except BaseException:
            if context and context is not session.context:
                context.dispose()
            raise
        if context is not session.context:
            _drop_context(session)
        if session.tab and session.tab.timed_out:
            _mark_as_stand_in(tab, session.tab)
        if session.tab and options.keeps_headers_of(session.options):
            tab.group.targets.headers = session.tab.group.targets.headers  # they stay with their origin
        session.tab, session.tabs, session.context, session.options = tab, tabs, context, options
        self._rewinds.update(session.name, tab.group)
        self._events.announce("sessionOpened", session.name, sessionId=tab.channel.id, targetId=tab.target_id)
        return tab


def _checked_change(session: _Session, operation: Open) -> Open:
    try:
        options = session.options.merged_with(operation)
    except ValueError as error:
        raise CapdError("BAD_REQUEST", str(error)) from None
    isolated = session.is_isolated(options)
    if session.live_tab and isolated != session.is_isolated(session.options):
        raise CapdError("BAD_REQUEST", "`isolated` cannot change on a live session; close it first")
    check_context_options(session.options if session.context else None, options, isolated=isolated)
    return options


async def _change(session: _Session, tab: Tab, options: Open, auth: logins.StorageState | None) -> None:
    assert session.tabs is not None
    with tab.alive():
        if auth:
            await logins.check(session.tabs, auth)
        try:
            await tab.group.targets.apply(options)
        finally:
            session.options = tab.options
        if auth:
            await logins.restore(session.tabs, tab, auth)


async def _responsive(session: _Session) -> Tab | None:
    """Wait for a busy page, but close one that hangs: an endless loop blocks even a navigation."""
    if (tab := session.live_tab) and not await tab.answers_within(min(_HUNG_SECONDS, time_left() / 2)):
        tab.group.tabs[0].timed_out = True
        tab.group.tabs[0].close("stopped answering")
    return session.live_tab


def _mark_as_stand_in(blank: Tab, hung: Tab) -> None:
    """Keep the blank page from being captured as if it were the one that hung."""
    blank.loading.document.url = hung.loading.document.url
    blank.loading.document.error = "it stopped answering, so its tab was replaced; `navigate` there again"


def _drop_context(session: _Session) -> None:
    if session.context:
        session.context.dispose()
    session.context = None
