"""One client's socket: request lines in, bytes out.

It is a plain socket, because trio's spends a turn of the scheduler on each call, even one that need not wait.
"""

import socket
from contextlib import suppress

import trio

from ...wire import limits
from ...wire.errors import CapdError

_RECEIVE_BYTES = 1 << 16


class Peer:
    def __init__(self, stream: socket.socket) -> None:
        stream.setblocking(False)
        self.stream = stream
        self._buffer = bytearray()
        self._dropping = False

    async def send(self, data: bytes) -> None:
        unsent = memoryview(data)
        while unsent:
            with suppress(BlockingIOError):
                unsent = unsent[self.stream.send(unsent) :]
            if unsent:
                await trio.lowlevel.wait_writable(self.stream)

    async def next_line(self) -> bytes | CapdError | None:
        """None at the end. A line that is too long gives an error at once, and the rest of it is dropped."""
        if self._buffer:
            await trio.lowlevel.checkpoint()  # a client that sends ahead must not hog the daemon
        searched = 0
        while True:
            end = self._buffer.find(b"\n", searched)
            length = len(self._buffer) if end < 0 else end
            if self._dropping:
                del self._buffer[: length + 1]
                self._dropping = end < 0
            elif length > limits.REQUEST_BYTES:
                self._dropping = True
                limit = limits.REQUEST_BYTES // limits.MIB
                return CapdError("TOO_LARGE", f"the request is past the limit of {limit} MiB")
            elif end >= 0:
                line = bytes(memoryview(self._buffer)[:end])
                del self._buffer[: end + 1]
                return line
            searched = len(self._buffer) if end < 0 else 0
            if end < 0:
                await trio.lowlevel.wait_readable(self.stream)
                chunk = self.stream.recv(_RECEIVE_BYTES)
                if not chunk and not self._buffer:
                    return None
                self._buffer += chunk or b"\n"  # the last line needs no newline
