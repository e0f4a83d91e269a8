"""What both clients say and understand. No I/O."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from ..wire.errors import CapdError
from ..wire.replies import checked as checked
from ..wire.replies import only_result as only_result
from ..wire.requests import request_line as request_line

Json = dict[str, Any]
PathLike = str | os.PathLike[str]

RECEIVE_BYTES = 1 << 18

_PATH_FIELDS = ("path", "dir", "auth")


def batch(operations: Iterable[Mapping[str, Any]], session: str, client: str | None) -> Json:
    operations = [with_absolute_paths(operation) for operation in operations]
    return {"session": session, "client": client, "inlineBytes": None, "operations": operations}


def with_absolute_paths(operation: Any) -> Any:
    """The daemon has another current folder. What is no operation is left for it to refuse."""
    if not isinstance(operation, Mapping):
        return operation
    changed = dict(operation)
    for field in _PATH_FIELDS:
        path = operation.get(field)
        is_reference = isinstance(path, str) and path.startswith("{{") and operation.get("references", True)
        if path and isinstance(path, str | os.PathLike) and not is_reference:
            changed[field] = str(Path(path).absolute())
    return changed


def connection_lost() -> CapdError:
    return CapdError(
        "DAEMON_UNAVAILABLE", "the daemon went away before it answered; the batch may have run in part"
    )


class Following:
    """A follower's place in the spool, so that it can ask again from there."""

    def __init__(self, replay_from: str | int | None, events: Iterable[str] | None, session: str | None):
        self.cursor = replay_from
        self._filters = {"events": None if events is None else list(events), "session": session}
        self._spool_id = ""

    def request(self) -> bytes:
        return request_line({"follow": {"replayFrom": self.cursor, **self._filters}})

    def take(self, line: bytes) -> Json | None:
        """The event or gap on this line, with its `cursor` added. Other lines only move the cursor."""
        item: Json = msgspec.json.decode(line)
        if "seq" in item or "gap" in item:
            seq = item["seq"] if "seq" in item else item["gap"]["to"]
            self.cursor = item["cursor"] = f"{self._spool_id}:{seq}"
            return item
        self.cursor = (checked(item) if "status" in item else item)["cursor"]
        self._spool_id = item["cursor"].partition(":")[0]
        return None
