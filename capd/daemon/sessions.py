"""Sessions: named tabs that outlive connections."""

import os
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
from ..secrets.known import SessionSecrets
from ..wire import Json, limits
from ..wire.errors import CapdError
from ..wire.operations.opening import Open
from ..wire.requests import Request
from . import session_cookies
from .callers import Caller
from .chrome import Chrome
from .contexts import BrowserContext, check_context_options, make_context
from .events import EventHub
from .guarded_names import GuardedNames
from .new_tabs import change_tab, creating, prepared_tab
from .recordings import Recordings
from .rewinds import Rewinds

_TITLE_SECONDS = 1
_HUNG_SECONDS = 10


@dataclass
class _Session:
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

    @property
    def is_guarded(self) -> bool:
        return bool(self.options.public_only or self.options.proxy)


class Sessions:
    def __init__(
        self,
        nursery: trio.Nursery,
        chrome: Chrome,
        events: EventHub,
        recordings: Recordings,
        rewinds: Rewinds,
        guarded: GuardedNames,
    ) -> None:
        self._rewinds, self._guarded = rewinds, guarded
        self._nursery, self._chrome, self._events, self._recordings = nursery, chrome, events, recordings
        self.secrets = SessionSecrets()
        self._by_name: dict[str, _Session] = {}
        self._callers: set[Caller] = set()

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

    def introduce(self, caller: Caller, request: Request) -> None:
        """Learn from a request whose connection this is, and which session it means."""
        self._callers.add(caller)
        if request.owner and caller.owner is caller:
            caller.owner = request.owner
        if request.instance:
            caller.opened[request.session] = request.instance

    async def tab(self, name: str, caller: Caller) -> Tab:
        """Return the session's current tab, made on first use. A dead one is not replaced."""
        session = self._by_name.get(name)
        if session is None or session.tab is None or session.changing.locked():
            async with self._changing(name, caller) as session:
                if session.tab is None:
                    self._require_not_gone(session, caller)
                    await self._apply(session, Open())
        self._require_not_gone(session, caller)
        assert session.tab is not None
        if error := session.tab.end_error:
            raise CapdError(
                "TARGET_GONE", f"session {name!r}: {error}; `open` or `navigate` gives it a new tab"
            )
        return session.tab.group.current

    async def working_tab(self, name: str, caller: Caller) -> Tab:
        """Return the session's current tab, or a new one in place of one that has died or hangs."""
        if (tab := self.live_tab(name)) and not tab.timed_out:
            return await self.tab(name, caller)
        async with self._changing(name, caller) as session:
            self._require_not_gone(session, caller)
            return await self._apply(session, Open())

    async def open(self, name: str, operation: Open, caller: Caller) -> Tab:
        """Make a session or change it. If that is refused, nothing has changed."""
        auth = await logins.read_state(Path(operation.auth)) if operation.auth else None
        self.secrets.of(name).learn_options(operation)
        if auth:
            self.secrets.of(name).update(await trio.to_thread.run_sync(auth.secrets))
        async with self._changing(name, caller) as session:
            if operation.revive is False:
                self._require_not_gone(session, caller)
            tab = await self._apply(session, operation, auth)
            if operation.ephemeral is not None:
                session.owner = caller.owner if operation.ephemeral else None
            caller.opened[name] = session.instance
            self._guarded.note(name, guarded=session.is_guarded and session.owner is None)
            return tab

    async def close(self, name: str, caller: Caller) -> bool:
        """Close a session. Whoever does so may use its name afresh, unless that would lift a guard."""
        if (session := self._by_name.get(name)) is None:
            return False
        await self._close(session, "the session was closed")
        if caller.opened.get(name) == session.instance and not session.is_guarded:
            del caller.opened[name]
        return True

    async def caller_left(self, caller: Caller) -> None:
        self._callers.discard(caller)
        if all(other.owner != caller.owner for other in self._callers):
            for session in [each for each in self._by_name.values() if each.owner == caller.owner]:
                await self._close(session, "its client left")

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
    async def _changing(self, name: str, caller: Caller) -> AsyncIterator[_Session]:
        """One change at a time. A session that is left with no tab ceases to exist."""
        while True:
            is_own = name == caller.owner
            session = self._by_name.setdefault(name, _Session(name, is_own, caller.owner if is_own else None))
            async with session.changing:
                if self._by_name.get(name) is not session:
                    continue  # it was closed while we waited
                try:
                    yield session
                    return
                finally:
                    if session.tab is None:
                        self._remove(session)

    async def _close(self, session: _Session, why: str) -> None:
        async with session.changing:
            if self._by_name.get(session.name) is not session:
                return
            await self._recordings.finish(session.name)
            await self._rewinds.close(session.name, why)
            if session.tab and session.live_tab:
                session.tab.close()
                self._events.announce("sessionClosed", session.name)
            self._remove(session)

    def _remove(self, session: _Session) -> None:
        _drop_context(session)
        if self._by_name.get(session.name) is session:
            del self._by_name[session.name]

    def _require_not_gone(self, session: _Session, caller: Caller) -> None:
        """Keep a namesake with other options from passing for the session that was opened."""
        is_namesake = caller.opened.get(session.name, session.instance) != session.instance
        if is_namesake or (session.tab is None and session.name in self._guarded):
            raise CapdError(
                "TARGET_GONE",
                f"session {session.name!r} has ended since it was opened, and its options with it; "
                "`open` it again, with those options",
            )

    async def _apply(
        self, session: _Session, operation: Open, auth: logins.StorageState | None = None
    ) -> Tab:
        try:
            options = session.options.merged_with(operation)
        except ValueError as error:
            raise CapdError("BAD_REQUEST", str(error)) from None
        isolated = self._isolation(session, options, has_auth=auth is not None)
        check_context_options(session.options if session.context else None, options, isolated=isolated)
        if isolated == session.is_isolated and (tab := await _responsive(session)):
            assert session.tabs is not None
            await change_tab(session.tabs, tab, options, auth)
            session.options = options
            self._rewinds.update(session.name, tab.group)
        else:
            tab = await self._give_tab(session, options, auth, isolated=isolated)
        session.auth = auth or session.auth
        return tab

    def _isolation(self, session: _Session, options: Open, *, has_auth: bool) -> bool:
        """Decide whether a session is to have a context of its own."""
        if options.isolated is not None:
            if session.live_tab and options.isolated != session.is_isolated:
                raise CapdError("BAD_REQUEST", "`isolated` cannot change on a live session; close it first")
            return options.isolated
        if not session.is_a_clients_own:
            return session.name != "default"
        if session.has_page or self._recordings.has_any(session.name):
            return session.is_isolated
        # Chrome keeps these for a whole context, so in the profile they would reach other clients.
        lingers = has_auth or options.http_auth or options.insecure
        return bool(session.is_isolated or lingers or options.public_only or options.proxy)

    async def _give_tab(
        self, session: _Session, options: Open, auth: logins.StorageState | None, *, isolated: bool
    ) -> Tab:
        if sum(1 for s in self._by_name.values() if s.live_tab or s.changing.locked()) > limits.SESSIONS:
            raise CapdError(
                "TOO_LARGE", f"the limit is {limits.SESSIONS} sessions; close one with `session.close`"
            )
        tabs, link = await self._chrome.running()
        if options.rewind is None and (seconds := self._rewinds.default_seconds()):
            options = msgspec.structs.replace(options, rewind=seconds)
        moved = session.tabs is not tabs
        context = session.context if isolated and not moved else None
        try:
            if isolated and context is None:
                with creating("context"):
                    context = await make_context(self._nursery, tabs, link, options)
                if session.is_a_clients_own and not (
                    options.isolated or options.public_only or options.proxy
                ):
                    await session_cookies.copy(tabs.connection.root, context.id)
            auth = auth or (session.auth if moved else None)
            is_new = context not in (None, session.context)
            tab = await prepared_tab(tabs, session.name, context, options, auth, is_new_context=is_new)
        except BaseException:
            if context and context is not session.context:
                context.dispose()
            raise
        if context is not session.context:
            _drop_context(session)
        if session.tab:
            _take_over(tab, session.tab)
        session.tab, session.tabs, session.context, session.options = tab, tabs, context, options
        tab.group.secrets = self.secrets.of(session.name)
        self._rewinds.update(session.name, tab.group)
        self._events.announce("sessionOpened", session.name, sessionId=tab.channel.id, targetId=tab.target_id)
        return tab


async def _responsive(session: _Session) -> Tab | None:
    """Wait for a busy page, but close one that hangs: an endless loop blocks even a navigation."""
    if (tab := session.live_tab) and not await tab.answers_within(min(_HUNG_SECONDS, time_left() / 2)):
        tab.group.tabs[0].timed_out = True
        tab.group.tabs[0].close("stopped answering")
    return session.live_tab


def _take_over(new: Tab, old: Tab) -> None:
    if new.options.keeps_headers_of(old.options):
        new.group.targets.headers = old.group.targets.headers  # they stay with their origin
    if old.end_error is None:
        old.close("gave way to one with cookies of its own")
    elif old.timed_out:  # the blank page must not be captured as if it were the one that hung
        new.loading.document.url = old.loading.document.url
        new.loading.document.error = "it stopped answering, so its tab was replaced; `navigate` there again"


def _drop_context(session: _Session) -> None:
    if session.context:
        session.context.dispose()
    session.context = None
