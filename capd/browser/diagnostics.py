"""A bounded log of the traffic with Chrome: times, methods and sizes, and nothing of what was said."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

import msgspec

from .connection import Transport

_FILE_BYTES = 1 << 20
_PENDING_CALLS = 10_000


class _Envelope(msgspec.Struct):
    id: int = 0
    method: str = ""
    error: msgspec.Raw = msgspec.Raw()


_decode = msgspec.json.Decoder(_Envelope).decode


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", opener=lambda path, flags: os.open(path, flags, 0o600))


class _Observed:
    def __init__(self, transport: Transport, log: logging.Handler) -> None:
        self._transport, self._log = transport, log
        self._pending: dict[int, tuple[str, float]] = {}

    def send(self, message: bytes) -> None:
        command = _decode(message)
        if len(self._pending) >= _PENDING_CALLS:
            del self._pending[next(iter(self._pending))]
        self._pending[command.id] = command.method, time.monotonic()
        self._write("command", command.method, message)
        self._transport.send(message)

    async def receive(self) -> list[bytes]:
        messages = await self._transport.receive()
        for message in messages:
            try:
                envelope = _decode(message)
            except (ValueError, RecursionError):
                self._write("unparsed", "-", message)
                continue
            if call := self._pending.pop(envelope.id, None):
                took = f" {(time.monotonic() - call[1]) * 1000:.1f}ms"
                self._write("error" if envelope.error else "reply", call[0], message, took)
            else:
                self._write("event", envelope.method, message)
        return messages

    def _write(self, what: str, method: str, message: bytes, took: str = "") -> None:
        self._log.handle(logging.makeLogRecord({"msg": f"{what} {method[:100]} {len(message)}B{took}"}))


@contextmanager
def observed(transport: Transport, file: Path) -> Iterator[Transport]:
    with closing(_PrivateLog(file, maxBytes=_FILE_BYTES, backupCount=1)) as log:
        log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        yield _Observed(transport, log)
