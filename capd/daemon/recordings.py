"""The recordings that are under way."""

from typing import Protocol

from ..browser.connection import Json


class Recording(Protocol):
    async def stop(self) -> Json: ...


class Recordings:
    def __init__(self) -> None:
        self._active: dict[tuple[str, str], Recording] = {}

    def describe(self) -> list[Json]:
        return [{"session": session, "kind": kind} for session, kind in self._active]

    async def finish(self, session: str | None = None) -> None:
        """Finish one session's recordings, or everybody's."""
        for key in [key for key in self._active if session in (None, key[0])]:
            await self._active.pop(key).stop()
