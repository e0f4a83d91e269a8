"""Writes a trace without its secrets, a block at a time, in a worker thread."""

import gzip
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import trio

from ...secrets.redaction import Redactor
from ...wire.urls import without_logins

_BLOCK_BYTES = 1 << 20
_OVERLAP_BYTES = 1 << 16  # more than any secret
_CHROMES_OWN = (b"cat", b"ph", b"snapshot")


def write_redacted(raw: IO[bytes], path: Path, ending: str, redactor: Redactor) -> None:
    is_gzip = ending == ".json.gz"
    with path.open("wb") as file:
        if ending == ".pftrace":
            file.writelines(_overwritten(raw, redactor))
        elif not is_gzip:
            file.writelines(_redacted(block, redactor) for block in _json_blocks(raw, is_gzip))
        elif any(_redacted(block, redactor) != block for block in _json_blocks(raw, is_gzip)):
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file) as packed:
                packed.writelines(_redacted(block, redactor) for block in _json_blocks(raw, is_gzip))
        else:  # which spares compressing it again
            raw.seek(0)
            shutil.copyfileobj(raw, file)


def _json_blocks(raw: IO[bytes], is_gzip: bool) -> Iterator[bytes]:
    """Chrome writes an event a line, so no string lies in two blocks."""
    raw.seek(0)
    source = gzip.GzipFile(fileobj=raw, mode="rb") if is_gzip else raw
    while block := source.read(_BLOCK_BYTES):
        trio.from_thread.check_cancelled()
        yield block + source.readline()


def _redacted(block: bytes, redactor: Redactor) -> bytes:
    if not _may_hold_secret(block, redactor):
        return block
    lines = block.splitlines(keepends=True)
    return b"".join(
        redactor.json(line, _CHROMES_OWN) if _may_hold_secret(line, redactor) else line for line in lines
    )


def _may_hold_secret(data: bytes, redactor: Redactor) -> bool:
    text = data.decode("latin-1")
    return bool(redactor.spans(data)) or without_logins(text) != text


def _overwritten(raw: IO[bytes], redactor: Redactor) -> Iterator[bytes]:
    """Protobuf states each field's length, so there a secret gives way to as many asterisks."""
    raw.seek(0)
    pending = bytearray()
    while block := raw.read(_BLOCK_BYTES):
        trio.from_thread.check_cancelled()
        pending += block
        for start, end in redactor.spans(bytes(pending), fragments=False):
            pending[start:end] = b"*" * (end - start)
        yield bytes(pending[:-_OVERLAP_BYTES])
        del pending[:-_OVERLAP_BYTES]
    yield bytes(pending)
