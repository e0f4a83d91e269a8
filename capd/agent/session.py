"""An agent's own session: opened at first need, and closed with its connection however the agent ends."""

import uuid
from contextlib import suppress
from typing import Any

from ..client.blocking import Client
from ..client.core import PathLike
from ..client.methods import operation
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.replies import only_result

_WIDTH, _HEIGHT = 1280, 720
_BRINGS_A_PAGE = ("open", "navigate")
_NEEDS_NO_PAGE = (
    *("command", "replay", "requests", "status", "help", "dashboard", "session.close", "close", "shutdown"),
    *("video.stop", "trace.stop", "screencast.stop", "har.stop", "har.export"),
)


class Session:
    def __init__(self, socket: PathLike, *, logins: bool) -> None:
        self.name = f"agent-{uuid.uuid4().hex[:8]}"
        self.first_cursor: str | None = None  # none of its events comes before this
        self._socket, self._logins = socket, logins
        self._client = Client(socket, session=self.name)
        self._had_a_page = False

    def run(self, operations: list[Json]) -> Json:
        first = next(filter(_uses_the_page, operations), None)
        if first is not None or self.first_cursor is None:
            reply = self._client.run([{"kind": "status"}])
            self.first_cursor = self.first_cursor or reply["cursor"]
            if first is not None and not any(s["name"] == self.name for s in only_result(reply)["sessions"]):
                self._open(first)
        return self._client.run(operations)

    def one(self, kind: str, **fields: Any) -> Json:
        return only_result(self.run([literal(kind, **fields)]))

    def close(self) -> None:
        """Returns when the tab is closed and its recordings are finished."""
        if self._had_a_page:
            with suppress(CapdError), Client(self._socket, session=self.name, start=False) as client:
                client.session_close()
        self._client.close()
        self._had_a_page = False

    def _open(self, first: Json) -> None:
        if self._had_a_page and first.get("kind") not in _BRINGS_A_PAGE:
            # A blank stand-in would pass for the page that the agent thinks it is on.
            raise CapdError(
                "TARGET_GONE", "your tab was closed or has crashed; browser_navigate opens a new one"
            )
        isolated = first.get("isolated") if first.get("kind") == "open" else None
        isolated = isolated if isinstance(isolated, bool) else not self._logins
        self._client.open(ephemeral=True, isolated=isolated, viewport={"width": _WIDTH, "height": _HEIGHT})
        self._had_a_page = True


def literal(kind: str, **fields: Any) -> Json:
    """An operation whose text stays text, even if it looks like a reference."""
    return operation(kind, references=False, **fields)


def _uses_the_page(step: Json) -> bool:
    if step.get("kind") == "wait":
        return "selector" in step or "expression" in step
    return step.get("kind") not in _NEEDS_NO_PAGE
