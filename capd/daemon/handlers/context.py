"""What a handler is given, and the table in which it is found."""

from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ...page.tab import Tab
from ...wire.operations import Operation
from ..core import Core
from ..pins import Caller
from ..waits import Waits

Op = TypeVar("Op", bound=Operation)


@dataclass
class Context:
    core: Core
    session: str
    caller: Caller
    pin_owner: Hashable
    waits: Waits

    @asynccontextmanager
    async def tab(self, *, replace_if_gone: bool = False) -> AsyncIterator[Tab]:
        """The session's tab. The block fails as soon as that dies."""
        sessions = self.core.sessions
        tab = await (sessions.working_tab if replace_if_gone else sessions.tab)(self.session)
        with tab.alive():
            yield tab


# A handler returns anything that encodes as a JSON object, or None for an empty one.
Handler = Callable[[Context, Op], Awaitable[object]]

HANDLERS: dict[type[Operation], Handler[Any]] = {}


def handles(struct: type[Op]) -> Callable[[Handler[Op]], Handler[Op]]:
    def register(handler: Handler[Op]) -> Handler[Op]:
        HANDLERS[struct] = handler
        return handler

    return register
