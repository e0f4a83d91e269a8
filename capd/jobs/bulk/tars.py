"""WebDataset shards: a tar for each thousand rows, whose bytes depend on its rows' captures alone.

Hugging Face's `datasets` takes each field's type from the first five samples, and fails on a later one that
has a value where those had none. So the first tar begins with the rows that show every field.
"""

import hashlib
import io
import os
import tarfile
from collections.abc import Callable, Collection, Container, Iterator
from functools import partial
from itertools import chain, groupby, islice
from pathlib import PurePosixPath

import msgspec

from ..store import WORK, LocalStore, Store, open_store
from . import manifest
from .manifest import Line
from .names import slug

_ROWS = 1000
_INFERRED_FROM = 5
_MOST_FIELDS = 1000  # the keys of a `value` may be data
_SUFFIXES = {
    "console": ".console",
    "elements": ".elements.json",
    "warc": ".warc.gz",
}  # or else the file's last


def packing_tasks(store: Store, private_kinds: Container[str]) -> Iterator[Callable[[], None]]:
    """A task for each tar that is missing, or whose rows have changed since it was made.

    A tar that holds a file of the `private_kinds` is for its owner alone, as that file is.
    """
    examples = _examples(store)
    first_block = min((line.index // _ROWS for line in islice(_succeeded(store), 1)), default=0)
    for block, group in groupby(_succeeded(store), lambda line: line.index // _ROWS):
        others = (line for line in group if line not in examples)
        lines = list(chain(examples if block == first_block else (), others))
        name, stamp = f"webdataset/{block:06}.tar", f"{WORK}/packed/{block:06}"
        private = {kind for line in lines for kind in line.files if kind in private_kinds}
        digest = hashlib.sha256(manifest.encode_lines(lines)).hexdigest().encode()
        if private:  # so one that an earlier release left readable is made again
            digest += b" private"
        if store.read(stamp) != digest or store.size(name) is None:
            yield partial(_pack, store.location, name, lines, private, stamp, digest)


def _succeeded(store: Store) -> Iterator[Line]:
    return (line for line in manifest.read(store, [manifest.MANIFEST], Line) if line.status == "success")


def _examples(store: Store) -> list[Line]:
    """Return a few lines that between them show the fields of all. None, if the first lines do."""
    shown: set[str] = set()
    candidates = []
    is_needed = False
    for number, line in enumerate(_succeeded(store)):
        fields = set(_fields(msgspec.json.decode(msgspec.json.encode(line))))
        if fields - shown and len(shown) < _MOST_FIELDS:
            shown |= fields
            candidates.append((line, fields))
            is_needed = number >= _INFERRED_FROM
    examples: list[Line] = []
    while is_needed and shown and len(examples) < _INFERRED_FROM:
        line, fields = max(candidates, key=lambda candidate: len(candidate[1] & shown))
        examples.append(line)
        shown -= fields
    return examples


def _fields(value: object, path: str = "") -> Iterator[str]:
    """Yield the path of each value that shows a type."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _fields(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            yield from _fields(each, path)
    elif value is not None:
        yield path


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
