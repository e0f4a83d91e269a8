"""Exchanges and their bodies wait in a private temporary file, until all of the secrets are known."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

import trio

from ...page.network.bodies import Body
from ...page.network.exchanges import Exchange
from ...secrets.redaction import Redactor


class ExchangeFile:
    """`add` in the event loop. Then `read` in a worker thread."""

    def __init__(self, file: IO[bytes]) -> None:
        self.sessions: set[str | None] = set()
        self._file = file
        self._offsets: list[int] = []
        self._failure: OSError | None = None

    def __len__(self) -> int:
        return len(self._offsets)

    def add(self, exchange: Exchange, body: Body | None) -> None:
        self.sessions.add(exchange.session)
        try:
            self._offsets.append(self._file.tell())
            pickle.dump(exchange, self._file)
            pickle.dump(body, self._file)
        except OSError as error:
            self._failure = error  # this may run inside the reader of Chrome's pipe

    def read(
        self, redactor: Redactor, last: Callable[[Exchange], bool] = lambda _: False
    ) -> Iterator[tuple[Exchange, Body | None]]:
        """Let the redactor learn from all of them. Then yield them by their starts, but some `last`."""
        if self._failure:
            raise self._failure
        order = []
        for offset in self._offsets:
            exchange = self._exchange_at(offset)
            redactor.learn([exchange.request, exchange.response])
            order.append((last(exchange), exchange.wall_time, offset))
        for *_, offset in sorted(order):
            yield self._exchange_at(offset), pickle.load(self._file)

    def _exchange_at(self, offset: int) -> Exchange:
        trio.from_thread.check_cancelled()
        self._file.seek(offset)
        exchange: Exchange = pickle.load(self._file)
        return exchange


@contextmanager
def exchange_file() -> Iterator[ExchangeFile]:
    with tempfile.TemporaryFile() as file:
        yield ExchangeFile(file)
