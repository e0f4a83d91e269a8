"""A picture that is too large for one capture: its tiles, and the program that joins them."""

import math
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
import trio

from ...wire.errors import CapdError
from ...wire.operations.stills import Screenshot
from .area import Area, Box

# Larger captures repeat themselves, or run out of tile memory and come out blank in part.
_TILE_SIDE = 4_000
_TILE_PIXELS = 1280 * _TILE_SIDE


def tiles_of(area: Area) -> list[Box]:
    """Each starts on a whole pixel of the picture. Sizes are whole CSS pixels, so they may overlap."""
    if area.in_viewport:
        return [area.box._replace(width=math.ceil(area.box.width), height=math.ceil(area.box.height))]
    (width, height), ratio = area.size, area.layout.ratio
    tile_height = min(_TILE_SIDE, _TILE_PIXELS // min(width, _TILE_SIDE))
    return [
        Box(
            area.box.x + left / ratio,
            area.box.y + top / ratio,
            math.ceil(min(_TILE_SIDE, width - left) / ratio),
            math.ceil(min(tile_height, height - top) / ratio),
        )
        for top in range(0, height, tile_height)
        for left in range(0, width, _TILE_SIDE)
    ]


class Stitcher(NamedTuple):
    stream: trio.abc.SendStream

    async def paste(self, x: int, y: int, tile: bytes) -> None:
        await self.stream.send_all(msgspec.json.encode((x, y, tile)) + b"\n")

    async def mask(self, box: Box) -> None:
        await self.stream.send_all(msgspec.json.encode((box.x, box.y, (box.width, box.height))) + b"\n")


@asynccontextmanager
async def stitching(operation: Screenshot, area: Area, file: Path) -> AsyncIterator[Stitcher]:
    """The picture is in `file` when the block is over."""
    mode = "RGBA" if operation.transparent else "RGB"
    arguments = (file, operation.image_format, operation.image_quality, mode, *area.size)
    command = [sys.executable, "-P", "-m", f"{__package__}.stitch", *map(str, arguments)]
    process = await trio.lowlevel.open_process(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
    tiles, complaints = process.stdin, process.stderr
    assert tiles is not None and complaints is not None
    try:
        with suppress(trio.BrokenResourceError):  # its exit status says why
            yield Stitcher(tiles)
            await tiles.send_all(b"\n")
        stderr = b"".join([chunk async for chunk in complaints]).decode(errors="replace")
        if status := await process.wait():
            reason = stderr.strip().rpartition("\n")[2] or f"exit status {status}"
            raise CapdError("CAPTURE_FAILED", f"could not join the screenshot's tiles: {reason}")
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
            await tiles.aclose()
            await complaints.aclose()
