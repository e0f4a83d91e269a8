"""WebDataset shards: a tar for each thousand rows, whose bytes depend on those rows' captures alone."""

import hashlib
import io
import os
import tarfile
from collections.abc import Callable, Collection, Container, Iterator
from functools import partial
from itertools import groupby
from pathlib import PurePosixPath

import msgspec

from ..store import WORK, LocalStore, Store, open_store
from . import manifest
from .manifest import Line
from .names import slug

_ROWS = 1000
_SUFFIXES = {
    "console": ".console",
    "elements": ".elements.json",
    "warc": ".warc.gz",
}  # or else the file's last


def packing_tasks(store: Store, private_kinds: Container[str]) -> Iterator[Callable[[], None]]:
    """A task for each tar that is missing, or whose rows have changed since it was made.

    A tar that holds a file of the `private_kinds` is for its owner alone, as that file is.
    """
    succeeded = (line for line in manifest.read(store, [manifest.MANIFEST], Line) if line.status == "success")
    for block, group in groupby(succeeded, lambda line: line.index // _ROWS):
        lines = list(group)
        name, stamp = f"webdataset/{block:06}.tar", f"{WORK}/packed/{block:06}"
        private = {kind for line in lines for kind in line.files if kind in private_kinds}
        digest = hashlib.sha256(manifest.encode_lines(lines)).hexdigest().encode()
        if private:  # so one that an earlier release left readable is made again
            digest += b" private"
        if store.read(stamp) != digest or store.size(name) is None:
            yield partial(_pack, store.location, name, lines, private, stamp, digest)


def _pack(
    location: str, name: str, lines: list[Line], private: Collection[str], stamp: str, digest: bytes
) -> None:
    store = open_store(location)
    with store.create(name) as file, tarfile.open(fileobj=file, mode="w") as tar:
        if private and isinstance(store, LocalStore):
            os.fchmod(file.fileno(), 0o600)
        for line in lines:
            key = f"{line.index:09}-{slug(line.device or '')}".rstrip("-")
            _add(tar, f"{key}.json", msgspec.json.encode(line))
            for kind, path in line.files.items():
                with store.open(path) as capture:
                    suffix = _SUFFIXES.get(kind) or PurePosixPath(path).suffix.lower()
                    _add(tar, key + suffix, capture.read(), is_private=kind in private)
    store.write(stamp, digest)


def _add(tar: tarfile.TarFile, name: str, content: bytes, *, is_private: bool = False) -> None:
    member = tarfile.TarInfo(name)
    member.size = len(content)
    if is_private:
        member.mode = 0o600
    tar.addfile(member, io.BytesIO(content))
