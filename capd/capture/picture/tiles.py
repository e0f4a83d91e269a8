"""A picture that is too large for one capture: its tiles, and the program that joins them."""

import math
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec
import trio

from ...wire.errors import CapdError
from ...wire.operations.stills import Screenshot
from .area import Area, Box
from .layers import Layer, Mending

# Larger captures repeat themselves, or run out of tile memory and come out blank in part.
_TILE_SIDE = 4_000
_TILE_PIXELS = 1280 * _TILE_SIDE
_FLAT_TILES = 8  # one tile of a flat page is as tall as this many, which mostly spares it the joining


def tiles_of(area: Area) -> list[Box]:
    """Each starts on a whole pixel of the picture. Sizes are whole CSS pixels, so they may overlap."""
    if area.in_viewport:
        return [area.box._replace(width=math.ceil(area.box.width), height=math.ceil(area.box.height))]
    (width, height), ratio = area.size, area.layout.ratio
    tile_height = min(_TILE_SIDE, _TILE_PIXELS // min(width, _TILE_SIDE))
    if area.is_flat:
        tile_height *= _FLAT_TILES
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


class Stitcher:
    def __init__(self, stream: trio.abc.SendStream) -> None:
        self._stream = stream
        self.mending = Mending()  # known once the picture is written

    async def add(self, layer: Layer) -> None:
        await self._stream.send_all(msgspec.json.encode(layer) + b"\n")


@asynccontextmanager
async def stitching(operation: Screenshot, area: Area, file: Path) -> AsyncIterator[Stitcher]:
    """The picture is in `file` when the block is over."""
    mode = "RGBA" if operation.transparent else "RGB"
    arguments = (file, operation.image_format, operation.image_quality, mode, *area.size)
    command = [sys.executable, "-P", "-m", f"{__package__}.stitch", *map(str, arguments)]
    pipe = subprocess.PIPE
    process = await trio.lowlevel.open_process(command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
    layers, answer = process.stdin, process.stdout
    assert layers is not None and answer is not None
    stitcher = Stitcher(layers)
    try:
        with suppress(trio.BrokenResourceError):  # its exit status says why
            yield stitcher
            await layers.send_all(b"\n")
        output = b"".join([chunk async for chunk in answer]).decode(errors="replace")
        last_line = output.strip().rpartition("\n")[2]
        if status := await process.wait():
            reason = last_line or f"exit status {status}"
            raise CapdError("CAPTURE_FAILED", f"could not join the screenshot's tiles: {reason}")
        stitcher.mending = msgspec.json.decode(last_line, type=Mending)
    finally:
        process.kill()
        with trio.CancelScope(shield=True):
            await process.wait()
            await layers.aclose()
            await answer.aclose()
