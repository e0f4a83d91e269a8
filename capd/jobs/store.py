"""Where a job's files go: a local folder, or an fsspec URL. A file appears whole or not at all."""

import hashlib
import os
import shutil
import tempfile
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from ..common.files import private_folder
from ..settings.places import user_places
from ..wire.errors import CapdError

WORK = ".capd"  # locks, and what is not yet part of the results


class Store(ABC):
    """Names are relative, with `/`. What is missing raises FileNotFoundError, except when it is removed."""

    location: str
    work: Path  # a folder of this machine, for locks

    @abstractmethod
    def open(self, name: str) -> IO[bytes]: ...

    @abstractmethod
    def create(self, name: str) -> AbstractContextManager[IO[bytes]]:
        """A file to write, which gets its name if the block ends well."""

    @abstractmethod
    def take(self, file: Path, name: str) -> None:
        """Move a local file in. For a local store, it must be on the same file system."""

    @abstractmethod
    def rename(self, name: str, new_name: str) -> None: ...

    @abstractmethod
    def remove(self, name: str) -> None: ...

    @abstractmethod
    def remove_folder(self, name: str) -> None: ...

    @abstractmethod
    def size(self, name: str) -> int | None:
        """None if there is no such file."""

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """What is in a folder, sorted. Nothing, if there is no such folder."""

    def remove_drafts(self) -> None:
        """Those that a killed `create` left. None may be running."""
        for draft in self.work.glob("*.draft"):
            draft.unlink()

    def read(self, name: str) -> bytes | None:
        try:
            with self.open(name) as file:
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        with self.create(name) as file:
            file.write(content)


def open_store(location: str | os.PathLike[str]) -> Store:
    text = os.fspath(location).removeprefix("file://")
    return RemoteStore(text) if "://" in text else LocalStore(Path(text))


class LocalStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.location, self.work = str(self.root), self.root / WORK

    def open(self, name: str) -> IO[bytes]:
        return (self.root / name).open("rb")

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        self.work.mkdir(parents=True, exist_ok=True)
        draft = self.work / f"{uuid.uuid4().hex}.draft"
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())  # it may replace the only copy
            self.take(draft, name)
        finally:
            draft.unlink(missing_ok=True)

    def take(self, file: Path, name: str) -> None:
        target = self.root / name
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)

    def rename(self, name: str, new_name: str) -> None:
        self.take(self.root / name, new_name)

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            (self.root / name).unlink()

    def remove_folder(self, name: str) -> None:
        shutil.rmtree(self.root / name, ignore_errors=True)

    def size(self, name: str) -> int | None:
        return path.stat().st_size if (path := self.root / name).exists() else None

    def names(self, folder: str) -> list[str]:
        return sorted(f"{folder}/{path.name}" for path in (self.root / folder).glob("*"))


class RemoteStore(Store):
    def __init__(self, url: str) -> None:
        try:
            import fsspec

            self._files, root = fsspec.url_to_fs(url, use_listings_cache=False)
        except (ImportError, ValueError) as error:
            message = f"cannot write to {url}: {error}. A URL needs `pip install 'capd[cluster]'`"
            raise CapdError("BAD_REQUEST", message) from None
        self.location, self._root = url.rstrip("/"), root.rstrip("/")
        digest = hashlib.sha256(self.location.encode()).hexdigest()[:16]
        self.work = private_folder(user_places().state / "jobs" / digest)

    def open(self, name: str) -> IO[bytes]:
        file: IO[bytes] = self._files.open(f"{self._root}/{name}", "rb")
        return file

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryDirectory(prefix="capd-upload-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
            self.take(draft, name)

    def take(self, file: Path, name: str) -> None:
        self._files.put_file(str(file), self._with_parent(name))
        file.unlink()

    def rename(self, name: str, new_name: str) -> None:
        # Not `mv`, which reads a name as a glob.
        self._files.cp_file(f"{self._root}/{name}", self._with_parent(new_name))
        self._files.rm_file(f"{self._root}/{name}")

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm_file(f"{self._root}/{name}")

    def remove_folder(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._files.rm(f"{self._root}/{name}", recursive=True)

    def size(self, name: str) -> int | None:
        try:
            return int(self._files.size(f"{self._root}/{name}"))
        except FileNotFoundError:
            return None

    def names(self, folder: str) -> list[str]:
        paths = self._files.find(f"{self._root}/{folder}", maxdepth=1)
        return sorted(f"{folder}/{path.rpartition('/')[2]}" for path in paths)

    def _with_parent(self, name: str) -> str:
        path = f"{self._root}/{name}"
        self._files.makedirs(path.rpartition("/")[0], exist_ok=True)
        return path
