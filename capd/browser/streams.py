"""Reads what Chrome returns as a stream, a chunk at a time."""

from binascii import a2b_base64
from collections.abc import Callable

from .connection import Channel

_CHUNK_BYTES = 1 << 20


async def read_stream(channel: Channel, handle: str, write: Callable[[bytes], object]) -> None:
    try:
        while True:
            chunk = await channel.call("IO.read", handle=handle, size=_CHUNK_BYTES)
            write(a2b_base64(chunk["data"]) if chunk.get("base64Encoded") else chunk["data"].encode())
            if chunk["eof"]:
                return
    finally:
        channel.post("IO.close", handle=handle)
