"""CDP over Chrome's debugging pipe, on which a NUL ends each message."""

import os
from collections import deque

import trio

from ..wire.lines import Splitter

_READ_BYTES = 1 << 18


class PipeTransport:
    def __init__(self, to_chrome: int, from_chrome: int) -> None:
        self._to_chrome, self._from_chrome = to_chrome, from_chrome
        os.set_blocking(to_chrome, False)
        os.set_blocking(from_chrome, False)
        self._splitter = Splitter(b"\0")
        self._unsent: deque[memoryview] = deque()
        self._backed_up = trio.Event()

    def send(self, message: bytes) -> None:
        self._unsent.append(memoryview(message + b"\0"))
        if len(self._unsent) == 1 and not self._write():
            self._backed_up.set()

    async def receive(self) -> list[bytes]:
        await trio.lowlevel.wait_readable(self._from_chrome)
        if not (chunk := os.read(self._from_chrome, _READ_BYTES)):
            raise trio.EndOfChannel
        return self._splitter.feed(chunk)

    async def write_backlog(self) -> None:
        """Runs for as long as the pipe is in use."""
        while True:
            await self._backed_up.wait()
            while not self._write():
                await trio.lowlevel.wait_writable(self._to_chrome)
            self._backed_up = trio.Event()

    def _write(self) -> bool:
        """Write what the pipe will take. True if that was everything."""
        try:
            while self._unsent:
                self._unsent[0] = self._unsent[0][os.write(self._to_chrome, self._unsent[0]) :]
                if not self._unsent[0]:
                    self._unsent.popleft()
        except BlockingIOError:
            return False
        except BrokenPipeError:
            self._unsent.clear()  # the reader is about to find out
        return True
