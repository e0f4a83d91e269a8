"""CDP over Chrome's debugging pipe, on which a NUL ends each message.

Waking up costs far more than an event does. So in a flood the reader lets events gather in the pipe for a
few milliseconds. Any command ends that, so replies are not kept waiting.
"""

import fcntl
import os
import sys
from collections import deque
from contextlib import suppress

import trio

from ..wire.lines import Splitter

_PIPE_BYTES = 1 << 20
_READ_BYTES = 1 << 18
_GATHER_SECONDS = 0.005
_FLOOD_MESSAGES = 200  # in a row, with no pause and no command in between


class PipeTransport:
    def __init__(self, to_chrome: int, from_chrome: int) -> None:
        self._to_chrome, self._from_chrome = to_chrome, from_chrome
        os.set_blocking(to_chrome, False)
        os.set_blocking(from_chrome, False)
        if sys.platform == "linux":
            with suppress(OSError):  # a user's pipes have a limit, and the usual size works too
                fcntl.fcntl(from_chrome, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        self._buffer = memoryview(bytearray(_READ_BYTES))
        self._in_a_row = 0
        self._is_drained = True
        self._splitter = Splitter(b"\0")
        self._unsent: deque[memoryview] = deque()
        self._backed_up = trio.Event()

    def send(self, message: bytes) -> None:
        self._in_a_row = 0
        self._unsent.append(memoryview(message + b"\0"))
        if len(self._unsent) == 1 and not self._write():
            self._backed_up.set()

    async def receive(self) -> list[bytes]:
        if self._in_a_row > _FLOOD_MESSAGES and self._is_drained:
            await trio.sleep(_GATHER_SECONDS)
        pause_at = trio.current_time() + _GATHER_SECONDS
        await trio.lowlevel.wait_readable(self._from_chrome)
        if not (size := os.readv(self._from_chrome, [self._buffer])):
            raise trio.EndOfChannel
        messages = self._splitter.feed(bytes(self._buffer[:size]))
        self._is_drained = size < _READ_BYTES // 2
        goes_on = trio.current_time() < pause_at and (messages or self._is_drained)
        self._in_a_row = self._in_a_row + len(messages) if goes_on else 0
        return messages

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
