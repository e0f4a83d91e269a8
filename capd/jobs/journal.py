"""An append-only file of JSON Lines, of which a crash or a full disk can spoil only the last."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self, TypeVar

import msgspec

T = TypeVar("T")

_BLOCK_BYTES = 1 << 16
_encode_lines = msgspec.json.Encoder().encode_lines


def read_lines(lines: Iterable[bytes], kind: type[T]) -> Iterator[T]:
    """The whole lines of an open journal. A torn or damaged one is left out, so its work is done again."""
    decode = msgspec.json.Decoder(kind).decode
    for line in lines:
        if line.endswith(b"\n"):
            try:
                yield decode(line)
            except ValueError:
                continue


class Journal:
    """Opening one makes the file, or cuts its torn last line off. It takes one writer at a time."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._file = path.open("a+b", buffering=0)
        self._cut_torn_line()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def read(self, kind: type[T]) -> Iterator[T]:
        with self._path.open("rb") as file:
            yield from read_lines(file, kind)

    def append(self, *entries: object) -> None:
        unwritten = memoryview(_encode_lines(entries))
        try:
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            self._cut_torn_line()
            raise OSError(error.errno, error.strerror, os.fspath(self._path)) from None

    def _cut_torn_line(self) -> None:
        size = end = self._file.seek(0, os.SEEK_END)
        while end:
            start = max(0, end - _BLOCK_BYTES)
            whole = os.pread(self._file.fileno(), end - start, start).rfind(b"\n") + 1
            end = start + whole
            if whole:
                break
        if end < size:
            self._file.truncate(end)
