"""Sessions: named tabs that outlive connections."""

from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import trio

from ..page import logins, preparation
from ..page.tab import Tab
from ..page.tabs import Tabs
from ..wire import Json, limits
from ..wire.errors import CapdError
from ..wire.operations.page import Open
from .chrome import Chrome
from .events import EventHub
from .recordings import Recordings

_CREATION_SECONDS = 20
_TITLE_SECONDS = 1


@dataclass
class _Session:
    name: str
    options: Open = field(default_factory=Open)
    tab: Tab | None = None
    tabs: Tabs | None = None  # the browser that the session was last in
    context_id: str | None = None
    auth: logins.StorageState | None = None  # given again in a new browser
    owner: Hashable | None = None  # the connection that an ephemeral session ends with
    changing: trio.Lock = field(default_factory=trio.Lock)

    @property
    def live_tab(self) -> Tab | None:
        return self.tab if self.tab and self.tab.end_error is None else None

    @property
    def isolated(self) -> bool:
        return self.name != "default" if self.options.isolated is None else self.options.isolated


class Sessions:
    def __init__(self, chrome: Chrome, events: EventHub, recordings: Recordings) -> None:
        self._chrome, self._events, self._recordings = chrome, events, recordings
        self._by_name: dict[str, _Session] = {}

    def live_tab(self, name: str) -> Tab | None:
        session = self._by_name.get(name)
        return session.live_tab if session else None

    def last_tab(self, name: str) -> Tab | None:
        """Alive or dead."""
        session = self._by_name.get(name)
        return session.tab if session else None

    async def tab(self, name: str) -> Tab:
        """The session's tab, made on first use. A dead one is never replaced by a blank stand-in."""
        session = self._by_name.get(name)
        if session is None or session.tab is None or session.changing.locked():
            async with self._changing(name) as session:
                if session.tab is None:
                    await self._give_tab(session, session.options)
        assert session.tab is not None
        if fate := session.tab.end_error:
            raise CapdError(
                "TARGET_GONE", f"session {name!r}: {fate}; `open` or `navigate` gives it a new tab"
            )
        return session.tab

    async def working_tab(self, name: str) -> Tab:
        """The same, but a tab that has died or is stuck is replaced."""
        if (tab := self.live_tab(name)) and not tab.timed_out:
            return await self.tab(name)
        async with self._changing(name) as session:
            return await _responsive(session) or await self._give_tab(session, session.options)

    async def open(self, name: str, operation: Open, caller: Hashable) -> Tab:
        state = logins.read_state(Path(operation.auth)) if operation.auth else None
        async with self._changing(name) as session:
            if session.live_tab and operation.isolated not in (None, session.isolated):
                raise CapdError("BAD_REQUEST", "`isolated` cannot change on a live session; close it first")
            if operation.ephemeral is not None:
                session.owner = caller if operation.ephemeral else None
            options = preparation.merged(session.options, operation)
            if tab := await _responsive(session):
                with tab.alive():
                    await tab.prepare(options)
                session.options = options
            else:
                tab = await self._give_tab(session, options)
            if state:
                await logins.restore(await self._chrome.tabs(), tab, state)
                session.auth = state
            return tab

    async def close(self, name: str) -> bool:
        if name not in self._by_name:
            return False
        async with self._changing(name) as session:
            await self._recordings.finish(name)
            if tab := session.live_tab:
                tab.close()
                self._events.announce("sessionClosed", name)
            session.tab = None
        return True

    async def close_owned_by(self, caller: Hashable) -> None:
        for name in [name for name, session in self._by_name.items() if session.owner is caller]:
            await self.close(name)

    def forget_all(self) -> None:
        """Chrome is being closed on purpose, so the next use of any name starts afresh."""
        self._by_name.clear()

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

    async def _give_tab(self, session: _Session, options: Open) -> Tab:
        if sum(1 for s in self._by_name.values() if s.live_tab or s.changing.locked()) > limits.SESSIONS:
            raise CapdError(
                "TOO_LARGE", f"the limit is {limits.SESSIONS} sessions; close one with `session.close`"
            )
        tabs = await self._chrome.tabs()
        previous, session.options = session.options, options
        moved = session.tabs is not tabs
        if moved or not session.isolated:
            _drop_context(session)
        session.tabs = tabs
        try:
            tab = await _prepared_tab(session, tabs, session.auth if moved else None)
        except BaseException:
            session.options = previous
            if moved:
                _drop_context(session)
            raise
        session.tab = tab
        self._events.announce("sessionOpened", session.name, sessionId=tab.channel.id, targetId=tab.target_id)
        return tab


async def _prepared_tab(session: _Session, tabs: Tabs, auth: logins.StorageState | None) -> Tab:
    """Chrome may give a new tab a spare renderer that has just died. The next one gets another."""
    try:
        return await _try_a_tab(session, tabs, auth)
    except CapdError as error:
        if error.code != "TARGET_GONE":
            raise
    return await _try_a_tab(session, tabs, auth)


async def _try_a_tab(session: _Session, tabs: Tabs, auth: logins.StorageState | None) -> Tab:
    # Shielded, since a context or tab whose id never reached us could not be closed.
    with trio.move_on_after(_CREATION_SECONDS, shield=True) as creation:
        if session.isolated and session.context_id is None:
            session.context_id = await tabs.new_context()
        tab = await tabs.new_tab(session.name, session.context_id)
    if creation.cancelled_caught:
        raise CapdError("TIMEOUT", f"Chrome made no tab within {_CREATION_SECONDS} s")
    try:
        with tab.alive():
            await tab.prepare(session.options, first=True)
            if auth:
                await logins.restore(tabs, tab, auth)
    except BaseException:
        tab.close()
        raise
    return tab


async def _responsive(session: _Session) -> Tab | None:
    """A page in an endless loop blocks even a navigation. Only a new tab gets away from it."""
    if (tab := session.live_tab) and await tab.is_stuck():
        tab.close("stopped answering")
    return session.live_tab


def _drop_context(session: _Session) -> None:
    if session.tabs and session.context_id:
        session.tabs.connection.root.post("Target.disposeBrowserContext", browserContextId=session.context_id)
    session.tabs = session.context_id = None
