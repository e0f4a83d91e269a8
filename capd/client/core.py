"""What both clients say and understand. No I/O."""

import os
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ..wire import Json
from ..wire.errors import CapdError
from ..wire.replies import checked
from ..wire.requests import request_line

PathLike = str | os.PathLike[str]

RECEIVE_BYTES = 120 << 10  # from 128 KiB on, each buffer would be mapped and unmapped

_decode = msgspec.json.Decoder(Json).decode
_PATH_FIELDS = ("path", "dir", "auth", "elements", "files", "archive", "routes")


def batch(operations: Iterable[Mapping[str, Any]], session: str, client: str | None) -> Json:
    operations = [with_absolute_paths(operation) for operation in operations]
    return {"session": session, "client": client, "inlineBytes": None, "operations": operations}


def with_absolute_paths(operation: Any, folder: PathLike = "") -> Any:
    """The daemon has another current folder. What is no operation is left for it to refuse."""
    if not isinstance(operation, Mapping):
        return operation
    has_references = operation.get("references", True)

    def absolute(path: object) -> object:
        if isinstance(path, list | tuple):
            return list(map(absolute, path))
        if isinstance(path, Mapping):  # a route
            return {name: absolute(value) if name == "file" else value for name, value in path.items()}
        is_reference = isinstance(path, str) and path.startswith("{{") and has_references
        if path and isinstance(path, str | os.PathLike) and not is_reference:
            return str(Path(folder, path).absolute())
        return path

    return dict(operation) | {
        field: absolute(operation[field]) for field in _PATH_FIELDS if field in operation
    }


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

    def greeted(self, line: bytes) -> None:
        """Take the stream's first line. Raises CapdError if the daemon refused."""
        self._move_to(checked(_decode(line))["cursor"])

    def items(self, lines: list[bytes]) -> Iterator[Json]:
        """The events and gaps, each with its `cursor` added. Other lines only move the cursor."""
        for line in lines:
            item = _decode(line)
            if seq := item.get("seq") or ("gap" in item and item["gap"]["to"]):
                self.cursor = item["cursor"] = f"{self._spool_id}:{seq}"
                yield item
            else:
                self._move_to(item["cursor"])

    def text(self, lines: list[bytes]) -> bytes:
        """The lines of events and gaps as they came, decoding only as much as it takes to move the cursor."""
        list(self.items(lines[-1:]))
        return b"".join([line + b"\n" for line in lines if not line.startswith(b'{"cursor"')])

    def _move_to(self, cursor: str) -> None:
        self.cursor, self._spool_id = cursor, cursor.partition(":")[0]


@contextmanager
def saving_rewind(save: Json, error: BaseException, result: Json) -> Iterator[Json]:
    """Yield the `rewind.save` for an error, and add to the error a note of what came of it."""
    # A CapdError's message is among the steps already, where it lacks the script and the typed text.
    said = error.code if isinstance(error, CapdError) else str(error)
    places = [
        f"\n  at {frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)
    ]
    own = [place for place in places if f"{Path(__file__).parents[1]}/" not in place]
    reason = f"{type(error).__name__}{': ' * bool(said)}{said[:10_000]}{''.join(own[::-1][:10])}"
    try:
        yield save | {"reason": reason.encode(errors="replace").decode()}
    except CapdError as failure:
        error.add_note(f"capd could not save the rewind: {failure}")
    else:
        error.add_note(f"capd saved a rewind: {result['path']}")
