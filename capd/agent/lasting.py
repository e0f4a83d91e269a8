"""The tools in a session that lasts from one process to the next, as `capd browse` needs."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from ..client.blocking import Client
from ..common.files import rewrite
from ..settings.places import Places
from ..wire import Json
from ..wire.errors import CapdError
from .actions import Actions
from .output import Output
from .session import Session


class Memory(Struct, rename="camel", kw_only=True):
    """What a process that stayed would remember of its session."""

    version: int = 1
    options: Json
    first_cursor: str | int | None = None
    events_cursor: str | None = None
    errors_shown_to: int = 0
    instance: str | None = None
    routes: list[Json] = []


def memory_file(places: Places, name: str) -> Path:
    return places.state / "browse" / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.json"


def close_lasting(places: Places, name: str) -> Json:
    memory_file(places, name).unlink(missing_ok=True)
    with Client(places.socket, session=name) as client:
        return dict(client.session_close())


@contextmanager
def lasting_actions(places: Places, name: str, options: Json, *, insist: bool) -> Iterator[Actions]:
    """`options` open the session. With `insist`, a live session that has others is refused."""
    file = memory_file(places, name)
    with Client(places.socket) as client:
        is_live = any(session["name"] == name for session in client.status()["sessions"])
    memory = None
    with suppress(FileNotFoundError, msgspec.DecodeError):
        memory = msgspec.json.decode(file.read_bytes(), type=Memory)
    if is_live and insist and (memory is None or memory.options != options):
        raise CapdError(
            "BAD_REQUEST", f"session {name!r} is open with other flags; `capd browse close` ends it"
        )
    # A tab that crashed comes back with the same flags, so that a limit is never lifted unasked.
    if memory is None or (insist and not is_live):
        memory = Memory(options=options)

    session = Session(places, options=memory.options, lasting_name=name)
    actions = Actions(session, Output(places.state / "tool-output"))
    if is_live:
        session.first_cursor, session.routes = memory.first_cursor or 0, memory.routes
        actions.events.cursor, actions.events.errors_shown_to = memory.events_cursor, memory.errors_shown_to
    if memory.instance and memory.options.get("publicOnly"):  # another's namesake may have no guard
        session.instances[name] = memory.instance
    try:
        yield actions
    finally:
        session.close()
        memory.first_cursor, memory.events_cursor = session.first_cursor, actions.events.cursor
        memory.errors_shown_to, memory.instance = actions.events.errors_shown_to, session.instances.get(name)
        memory.routes = session.routes
        rewrite(file, msgspec.json.encode(memory))
