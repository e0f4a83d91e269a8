"""What a handler is given, and the table in which it is found."""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ...common.waiting import on_timeout
from ...page.tabs.tab import Tab
from ...wire.errors import CapdError
from ...wire.operations import Operation
from ...wire.remedies import MORE_TIME
from ..callers import Caller
from ..core import Core
from ..events.waits import Waits
from .remedies import not_archived, with_remedy

Op = TypeVar("Op", bound=Operation)

_NO_TURN = "another action or picture in this session was still at work"


@dataclass
class Context:
    core: Core
    session: str
    caller: Caller
    pin_owner: Hashable
    waits: Waits

    async def current_tab(self) -> Tab:
        return await self.core.sessions.tab(self.session, self.caller)

    @asynccontextmanager
    async def tab(self, *, replace_if_gone: bool = False) -> AsyncIterator[Tab]:
        """The session's tab. The block fails as soon as that dies."""
        sessions = self.core.sessions
        tab = await (sessions.working_tab if replace_if_gone else sessions.tab)(self.session, self.caller)
        with tab.alive():
            yield tab

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Wait until the session's earlier actions and pictures are over."""
        turn = (await self.current_tab()).group.turn
        with on_timeout(lambda: CapdError("TIMEOUT", _NO_TURN, MORE_TIME)):
            await turn.acquire()
        try:
            yield
        finally:
            turn.release()

    @contextmanager
    def explaining_failures(self, tab: Tab) -> Iterator[None]:
        """Give a navigation that fails in the block its true cause, and its remedy."""
        try:
            yield
        except CapdError as error:
            own, url = self.core.sessions.context(self.session), tab.loading.next_document.url
            # The error cannot tell: Chrome fails a tunnel alike for a wrong password and a dead host.
            if tab.options.proxy and url == tab.network.refused_by_proxy:
                error.details["proxyLoginRefused"] = True
            if (replay := tab.group.targets.replay) and (cause := replay.misses.about(url)):
                raise not_archived(error, url, cause) from None
            raise with_remedy(error, url, own.guard if own else None) from None


# A handler returns anything that encodes as a JSON object, or None for an empty one.
Handler = Callable[[Context, Op], Awaitable[object]]

HANDLERS: dict[type[Operation], Handler[Any]] = {}


def handles(struct: type[Op]) -> Callable[[Handler[Op]], Handler[Op]]:
    def register(handler: Handler[Op]) -> Handler[Op]:
        HANDLERS[struct] = handler
        return handler

    return register
