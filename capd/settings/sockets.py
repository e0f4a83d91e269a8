"""What both ends of the Unix socket need to know about it."""

import os
import socket
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_LONGEST_ADDRESS = 100


@contextmanager
def address_of(path: Path) -> Iterator[str]:
    """An address holds about 104 bytes. On Linux a longer path can be reached through its open folder."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS or sys.platform != "linux":
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


def has_departed(peer: socket.socket) -> bool:
    """A half-close and a departure both read as the end. Only a departure makes an empty send fail."""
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
