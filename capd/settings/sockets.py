"""What both ends of the Unix socket need to know about it."""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LONGEST_ADDRESS = 100
_LOCAL_PEERPID = 2  # macOS's


@contextmanager
def address_of(path: Path) -> Iterator[str]:
    """Yield a socket's address. That holds about 104 bytes, so on Linux a longer path goes by its folder."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS or sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def has_departed(peer: socket.socket) -> bool:
    """Whether the other end has closed. A half-close also reads as the end, but lets an empty send pass."""
    try:
        peer.send(b"")
    except BlockingIOError:
        return False
    except OSError:
        return True
    return False


def peer_uid(peer: socket.socket) -> int:
    if sys.platform == "linux":
        return int(struct.unpack("iII", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1])
    return int(struct.unpack("II", peer.getsockopt(0, socket.LOCAL_PEERCRED, 8))[1])


def peer_pid(peer: socket.socket) -> int:
    """The process at the other end, or 0 if it is in a container that this one cannot see into."""
    if sys.platform == "linux":
        return int(struct.unpack("iII", peer.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0])
    return peer.getsockopt(0, _LOCAL_PEERPID)
