"""The sessions by name: who may use each, and when it ends."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
import trio

from ...page import logins
from ...page.logins import StorageState
from ...page.network.archive.library import Archives
from ...page.tabs.tab import Tab
from ...secrets.known import SessionSecrets
from ...wire import Json, limits
from ...wire.errors import CapdError
from ...wire.operations.opening import Open
from ...wire.remedies import Remedy
from ...wire.requests import Request
from ..callers import Caller
from ..chrome import Chrome
from ..events.hub import EventHub
from ..recordings.registry import Recordings
from ..recordings.rewinds import Rewinds
from .contexts import BrowserContext, make_context
from .guarded_names import GuardedNames
from .session import Session, is_guarded
from .tab_setup import creating

_TITLE_SECONDS = 1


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
        self._archives = Archives(nursery)
        self._by_name: dict[str, Session] = {}
        self._titles: dict[str, str] = {}  # by target, as Chrome last gave them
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
                "TARGET_GONE", f"session {name!r}: {error}", Remedy("navigate", "{} gives it a new tab")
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
            self._guarded.note(name, guarded=is_guarded(session.options) and session.owner is None)
            return tab

    async def close(self, name: str, caller: Caller) -> bool:
        """Close a session. Whoever does so may use its name afresh, unless that would lift a guard."""
        if (session := self._by_name.get(name)) is None:
            return False
        await self._close(session, "the session was closed")
        if caller.opened.get(name) == session.instance and not is_guarded(session.options):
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
            session.drop_context()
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
        # Chrome answers nothing else while it hands over a large body, so then the last titles must do.
        is_busy = any(each.network.large_reads for tab in live.values() for each in tab.group.tabs)
        if live and not is_busy:
            with trio.move_on_after(_TITLE_SECONDS), suppress(CapdError):
                root = next(iter(live.values())).channel.connection.root
                self._titles = {
                    t["targetId"]: t["title"] for t in (await root.call("Target.getTargets"))["targetInfos"]
                }
        return [
            {
                "name": name,
                "url": tab.loading.document.url,
                "title": self._titles.get(tab.target_id, ""),
                "sessionId": tab.channel.id,
            }
            for name, tab in live.items()
        ]

    @asynccontextmanager
    async def _changing(self, name: str, caller: Caller) -> AsyncIterator[Session]:
        """One change at a time. A session that is left with no tab ceases to exist."""
        while True:
            is_own = name == caller.owner
            session = self._by_name.setdefault(name, Session(name, is_own, caller.owner if is_own else None))
            async with session.changing:
                if self._by_name.get(name) is not session:
                    continue  # it was closed while we waited
                try:
                    yield session
                    return
                finally:
                    if session.tab is None:
                        self._remove(session)

    async def _close(self, session: Session, why: str) -> None:
        async with session.changing:
            if self._by_name.get(session.name) is not session:
                return
            await self._recordings.finish(session.name)
            await self._rewinds.close(session.name, why)
            if session.tab and session.live_tab:
                session.tab.close()
                self._events.announce("sessionClosed", session.name)
            self._remove(session)

    def _remove(self, session: Session) -> None:
        session.drop_context()
        if self._by_name.get(session.name) is session:
            del self._by_name[session.name]

    def _require_not_gone(self, session: Session, caller: Caller) -> None:
        """Keep a namesake with other options from passing for the session that was opened."""
        is_namesake = caller.opened.get(session.name, session.instance) != session.instance
        if is_namesake or (session.tab is None and session.name in self._guarded):
            raise CapdError(
                "TARGET_GONE",
                f"session {session.name!r} has ended since it was opened, and its options with it; "
                "`open` it again, with those options",
            )

    async def _apply(self, session: Session, operation: Open, auth: StorageState | None = None) -> Tab:
        is_recording = self._recordings.has_any(session.name)
        options, isolated = session.plan(operation, has_auth=auth is not None, is_recording=is_recording)
        if isolated == session.is_isolated and (tab := await session.responsive_tab()):
            await session.change(tab, options, auth)
            self._rewinds.update(session.name, tab.group)
            return tab
        return await self._give_tab(session, options, auth, isolated=isolated)

    async def _give_tab(
        self, session: Session, options: Open, auth: StorageState | None, *, isolated: bool
    ) -> Tab:
        if sum(1 for s in self._by_name.values() if s.live_tab or s.changing.locked()) > limits.SESSIONS:
            raise CapdError(
                "TOO_LARGE", f"the limit is {limits.SESSIONS} sessions; close one with `session.close`"
            )
        tabs, link = await self._chrome.running()
        if options.rewind is None and (seconds := self._rewinds.default_seconds()):
            options = msgspec.structs.replace(options, rewind=seconds)
        context = session.context if isolated and session.tabs is tabs else None
        if isolated and context is None:
            archive = await self._archives.open(options.archive) if options.archive else None
            with creating("context"):
                context = await make_context(self._nursery, tabs, link, options, archive)
        tab = await session.replace_tab(tabs, context, options, auth)
        tab.group.secrets = self.secrets.of(session.name)
        self._rewinds.update(session.name, tab.group)
        self._events.announce("sessionOpened", session.name, sessionId=tab.channel.id, targetId=tab.target_id)
        return tab
