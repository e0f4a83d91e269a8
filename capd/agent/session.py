"""An agent's own session, opened at first need. Unless it is named, it ends however the agent does."""

import socket as sockets
import uuid
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..client.blocking import Client, Connection
from ..client.methods import operation
from ..client.page_options import check_operations
from ..settings.places import Places
from ..wire import Json
from ..wire.devices import DEFAULT_SIZE
from ..wire.errors import CapdError
from ..wire.remedies import Remedy, with_advice
from ..wire.replies import only_result
from ..wire.wording import WORDINGS, FrontEnd

_REWIND_SECONDS = 30
_NEW_TAB = Remedy("navigate", "{} opens a new one")
_BRINGS_A_PAGE = ("open", "navigate")
_NEEDS_NO_PAGE = (
    *("command", "replay", "requests", "status", "help", "dashboard", "session.close", "close", "shutdown"),
    *("video.stop", "trace.stop", "screencast.stop", "har.stop", "har.export", "rewind.save"),
)


class _Interruptible(Connection):
    def hang_up(self) -> None:
        """End an exchange from another thread. The daemon cancels the batch of a client that has gone."""
        if stream := self._socket:
            with suppress(OSError):
                stream.shutdown(sockets.SHUT_RDWR)


class Session:
    def __init__(self, places: Places, *, options: Json, lasting_name: str | None = None) -> None:
        """`options` are fields of `open`."""
        self.name = lasting_name or f"agent-{uuid.uuid4().hex[:8]}"
        self.options = options
        self.first_cursor: str | int | None = None  # none of its events comes before this
        self.cancelled = False
        self.routes: list[Json] = []  # a new tab gets them too
        self._places, self._lasts = places, lasting_name is not None
        self._front_end: FrontEnd = "browse" if self._lasts else "tools"
        self._calls = _Interruptible(places, start=True, front_end=self._front_end)
        weakref.finalize(self, self._calls.close)
        self._had_a_page = self._lasts
        self.instances = self._calls.identity.instances

    def run(self, operations: list[Json]) -> Json:
        first = next(filter(_uses_the_page, operations), None)
        if first is not None or self.first_cursor is None:
            reply = self._send([{"kind": "status"}])
            if self.first_cursor is None:
                self.first_cursor = reply["cursor"]
            if first is not None and not self._is_ours(only_result(reply)["sessions"]):
                self._open(first)
            elif self._lasts and first is not None and _names_a_file(first):
                # Each command has a working folder of its own.
                self._send([literal("open", allow_folders=self._folders(), revive=False)])
        return self._send(operations)

    def one(self, kind: str, **fields: Any) -> Json:
        return only_result(self.run([literal(kind, **fields)]))

    def cancel(self) -> None:
        """Stop the running call from another thread. Nothing more is sent until `cancelled` is cleared."""
        self.cancelled = True
        self._calls.hang_up()

    def close(self) -> None:
        """Disconnect. Unless the session lasts, first close its tab and finish its recordings."""
        if self._had_a_page and not self._lasts:
            with suppress(CapdError), Client(self._places.socket, session=self.name, start=False) as client:
                client.session_close()
            self._had_a_page = False
        self._calls.close()

    def _folders(self) -> list[str]:
        """Where its files may be. A host that starts its servers in `/` has chosen no working folder."""
        here = Path.cwd()
        return list(self.options.get("allowFolders") or ([] if here == here.parent else [str(here)]))

    def _is_ours(self, live: list[Json]) -> bool:
        """Tell whether the session lives, with the options: an `open` that was cancelled may not have run."""
        return self._had_a_page and any(session["name"] == self.name for session in live)

    def _send(self, operations: list[Json]) -> Json:
        if self.cancelled:
            raise CapdError("TIMEOUT", "the call was cancelled")
        return self._calls.run(operations, self.name)

    def _open(self, first: Json) -> None:
        if self._had_a_page and first.get("kind") not in _BRINGS_A_PAGE:
            # A blank stand-in would pass for the page that the agent thinks it is on.
            problem = (
                f"session {self.name!r} has no tab" if self._lasts else "your tab was closed or has crashed"
            )
            raise CapdError("TARGET_GONE", with_advice(problem, [_NEW_TAB], WORDINGS[self._front_end]))
        size = dict(zip(("width", "height"), DEFAULT_SIZE, strict=True))
        opening = literal("open", ephemeral=not self._lasts, viewport=size, bodies=True, **self.options)
        opening |= {"allowFolders": self._folders(), "routes": self.routes}
        if first.get("kind") == "open" and isinstance(first.get("isolated"), bool):
            opening["isolated"] = first["isolated"]
        self._send([opening])
        self._had_a_page = True


def session_options(
    *, logins: bool, public_only: bool, allow_hosts: Sequence[str], allow_files: bool, rewind: bool = True
) -> Json:
    """The fields of `open` for an agent's flags. Raises CapdError if they cannot work."""
    if logins and (public_only or allow_hosts):
        raise CapdError(
            "BAD_REQUEST", "--public-only needs cookies of its own, so it cannot go with --logins"
        )
    options: Json = {
        "isolated": not logins,
        "rewind": _REWIND_SECONDS if rewind else 0,
        "publicOnly": public_only or None,
        "allowHosts": list(allow_hosts) or None,
    }
    if allow_files:
        options["allowFolders"] = ["/"]
    check_operations([operation("open", **options)])
    return options


def literal(kind: str, **fields: Any) -> Json:
    """An operation whose text stays text, even if it looks like a reference."""
    return operation(kind, references=False, **fields)


def _names_a_file(step: Json) -> bool:
    return (
        step.get("kind") == "upload" or "routes" in step or str(step.get("url")).lower().startswith("file:")
    )


def _uses_the_page(step: Json) -> bool:
    if step.get("kind") == "wait":
        return any(field in step for field in ("selector", "expression", "settled"))
    return step.get("kind") not in _NEEDS_NO_PAGE
