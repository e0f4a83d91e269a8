"""The daemon without its socket, for a Trio program to embed."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AsyncExitStack
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec

from .browser.providers import Provider
from .daemon.batch import run_batch
from .daemon.callers import Caller
from .daemon.core import Core, open_core
from .settings.places import find_places, home_places
from .web import Dashboard
from .wire import Json, replies
from .wire.requests import parse_request, request_line
from .wire.steps import admit


class Runtime:
    """Use it with `async with`. `home` is like CAPD_HOME. `settings` come before those in any file."""

    def __init__(
        self, home: str | PathLike[str] | None = None, *, settings: Mapping[str, Any] | None = None
    ) -> None:
        self._places = find_places() if home is None else home_places(Path(home))
        self._settings = settings or {}
        self._stack = AsyncExitStack()
        self._caller = Caller()
        self._entered: Core | None = None

    async def __aenter__(self) -> Self:
        self._entered = await self._stack.enter_async_context(
            open_core(self._places, self._settings, Dashboard)
        )
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._entered = None
        await self._stack.aclose()  # not given the exception, which the nursery would wrap in a group

    @property
    def _core(self) -> Core:
        if self._entered is None:
            raise RuntimeError("a Runtime works only inside its `async with`")
        return self._entered

    def register(self, provider: Provider) -> Callable[[], None]:
        """Add a provider. Returns a function that removes it again."""
        return self._core.chrome.providers.register(provider)

    async def run(self, operations: Iterable[Mapping[str, Any]], *, session: str = "default") -> Json:
        """Run a batch and return its reply. Raises CapdError if an operation fails."""
        line = request_line({"session": session, "inlineBytes": None, "operations": list(operations)})
        request = parse_request(line)
        reply = await run_batch(self._core, self._caller, request, admit(request.operations or []), len(line))
        return replies.checked(msgspec.json.decode(reply))

    async def help(self, method: str | None = None) -> Json:
        """The operations' reference, or a CDP method's schema."""
        return replies.only_result(await self.run([{"kind": "help", "method": method}]))

    async def sessions(self) -> list[Json]:
        return await self._core.sessions.describe()

    def dashboard_url(self) -> str | None:
        """None until a `dashboard` operation has started it."""
        return self._entered.dashboard.url if self._entered else None

    async def close_session(self, name: str) -> None:
        await self._core.sessions.close(name, self._caller)

    async def close_all(self) -> None:
        """Close every session and stop Chrome. The next operation starts it again."""
        await self._core.close_browser()
