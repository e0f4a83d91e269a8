"""The blocking client. It imports no event loop, so that commands start quickly."""

import socket as sockets
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, Self

import msgspec

from ..settings.places import Places, find_places
from ..settings.sockets import has_departed
from ..wire import Json
from ..wire.errors import CapdError
from ..wire.lines import Splitter
from ..wire.replies import checked, only_result
from ..wire.requests import request_line
from ..wire.wording import FrontEnd
from . import core, deadlines
from .core import PathLike
from .identity import Identity
from .start import RETRY_SECONDS, connect, try_reconnect
from .typed import BlockingMethods
from .versions import why_outdated


class Connection:
    """Requests and their replies, on a socket that is connected at first use, and again once it is lost."""

    def __init__(self, places: Places, *, start: bool, front_end: FrontEnd = "fields") -> None:
        self.places, self.start = places, start
        self.identity = Identity(front_end)
        self._socket: sockets.socket | None = None

    def close(self) -> None:
        self._disconnect()
        self.identity.leave()

    def run(self, operations: Iterable[Mapping[str, Any]], session: str, name: str | None = None) -> Json:
        """Run a batch as this client. Raises CapdError if an operation fails."""
        request = self.identity.sign(core.batch(operations, session, name))
        if self.identity.needs_anchor(request):
            self.identity.anchor(connect(self.places, start=self.start))
        reply = self.exchange(request)
        self.identity.learn(request, reply)
        return checked(reply)

    def _disconnect(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None

    def exchange(self, request: Json) -> Json:
        """Send a request, and return its reply, whatever its status."""
        reply = self._exchange(request)
        return explain_refusal(self.places, reply) if reply.get("code") == "BAD_REQUEST" else reply

    def _exchange(self, request: Json) -> Json:
        line, seconds = request_line(request), deadlines.reply_seconds(request)
        if self._socket is None or has_departed(self._socket):
            self._disconnect()
            self._socket = connect(self.places, start=self.start)
        try:
            self._socket.settimeout(seconds)
            self._socket.sendall(line)
            reply: Json = msgspec.json.decode(next(_blocks(self._socket))[0])
        except BaseException as error:
            self._disconnect()  # or the next batch would get this one's reply
            if isinstance(error, ConnectionError | StopIteration):
                raise core.connection_lost() from None
            if isinstance(error, TimeoutError):
                raise deadlines.no_answer(seconds) from None
            raise
        return reply


def explain_refusal(places: Places, reply: Json) -> Json:
    """Add to a BAD_REQUEST that the daemon is older than this client, if it is: that may be the cause."""
    with closing(Connection(places, start=False)) as connection, suppress(CapdError):
        status = only_result(checked(connection._exchange({"operations": [{"kind": "status"}]})))
        if outdated := why_outdated(status["version"]):
            return reply | {"error": f"{reply['error']}; {outdated}"}
    return reply


class Client(BlockingMethods):
    """A client of the daemon, which connects at first use. Give each thread its own.

    `session` names the tab that operations work in. Without it, the client has a tab of its own, which ends
    with it. `name` keeps returned files pinned across connections. With `start`, a daemon is started if none
    runs.
    """

    def __init__(
        self,
        socket: PathLike | None = None,
        *,
        session: str | None = None,
        name: str | None = None,
        start: bool = True,
        front_end: FrontEnd = "fields",
    ) -> None:
        self._connection = Connection(find_places(socket), start=start, front_end=front_end)
        self.session = self._connection.identity.owner if session is None else session
        self._name = name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect, which ends its own tab and its ephemeral sessions. The daemon and Chrome stay."""
        self._connection.close()

    def run(self, operations: Iterable[Mapping[str, Any]], *, session: str | None = None) -> Json:
        """Run a batch and return its reply. Raises CapdError if an operation fails."""
        return self._connection.run(operations, session or self.session, self._name)

    def follow(
        self,
        replay_from: str | int | None = None,
        *,
        events: Iterable[str] | None = None,
        session: str | None = None,
    ) -> Generator[Json, None, None]:
        """Yield events and gaps, each with its `cursor`, for ever: also across a restart of the daemon.

        With no `replay_from` it starts at this call, not at the first `next`.
        """
        following = core.Following(replay_from, events, session)
        blocks = followed_lines(self._connection.places, following, start=self._connection.start)
        next(blocks)
        return (item for lines in blocks for item in following.items(lines))

    def _one(self, operation: Json) -> Json:
        return only_result(self.run([operation]))

    @contextmanager
    def _recording(self, start: Json, stop: Json) -> Iterator[Json]:
        result = self._one(start)
        try:
            yield result
        except BaseException as error:
            if not deadlines.went_unanswered(error):
                with suppress(CapdError):
                    result.update(self._one(stop))
            raise
        result.update(self._one(stop))

    @contextmanager
    def _saving_on_failure(self, start: Json, save: Json) -> Iterator[Json]:
        self._one(start)
        result: Json = {}
        try:
            yield result
        except BaseException as error:
            with core.saving_rewind(save, error, result) as explained:
                result.update(self._one(explained))
            raise


def followed_lines(places: Places, following: core.Following, *, start: bool) -> Iterator[list[bytes]]:
    """The stream's lines as they arrive, from one daemon after another. The caller moves `following` on."""
    stream: sockets.socket | None = connect(places, start=start)
    while stream:
        with stream, suppress(ConnectionError):
            blocks = _blocks(stream)
            first_lines = _ask_to_follow(stream, blocks, following)
            yield []
            yield first_lines
            yield from blocks
        lost_at = time.monotonic()
        while not (stream := try_reconnect(places, start=start, lost_at=lost_at)):
            time.sleep(RETRY_SECONDS)


def _ask_to_follow(
    stream: sockets.socket, blocks: Iterator[list[bytes]], following: core.Following
) -> list[bytes]:
    """Returns the lines that came with the greeting. Only that has a deadline, since events may pause."""
    stream.settimeout(deadlines.MARGIN_SECONDS)
    try:
        stream.sendall(following.request())
        greeting, *lines = next(blocks)
    except TimeoutError:
        raise deadlines.no_answer(deadlines.MARGIN_SECONDS) from None
    except StopIteration:
        raise ConnectionResetError from None
    stream.settimeout(None)
    following.greeted(greeting)
    return lines


def _blocks(stream: sockets.socket) -> Iterator[list[bytes]]:
    splitter = Splitter(b"\n")
    while chunk := stream.recv(core.RECEIVE_BYTES):
        if lines := splitter.feed(chunk):
            yield lines
