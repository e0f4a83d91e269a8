"""Where a job's files go: a local folder, or an fsspec URL. A file appears whole or not at all."""

import hashlib
import os
import re
import shutil
import tempfile
import threading
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from ..common.extras import install_command
from ..common.files import private_folder, replacing
from ..settings.places import user_places
from ..wire.errors import CapdError

WORK = ".capd"  # locks, and what is not yet part of the results
_UNFIT_SCHEMES = ("ftp:", "ftps:", "http:", "https:")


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
        except (FileNotFoundError, NotADirectoryError):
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
        (target := self.root / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(target, self.work / f"{uuid.uuid4().hex}.draft") as draft, draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())  # it may replace the only copy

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
    """Whatever its file system raises becomes an OSError that names the location."""

    def __init__(self, url: str) -> None:
        self.location = url.rstrip("/")
        self._shown = re.sub(r"://[^/]*@", "://", self.location)
        if url.lower().startswith(_UNFIT_SCHEMES):
            problem = "that kind of store cannot copy a file into its place; use a folder, sftp:// or s3://"
            raise CapdError("BAD_REQUEST", f"cannot write to {self._shown}: {problem}")
        self._turns: AbstractContextManager[object] = nullcontext()
        with self._reaching():
            self._files, root = self._file_system()
        self._files.dircache.use_listings_cache = False  # other shards and workers write here too
        self._root = root.rstrip("/")
        # An object store has no folders, and asked to make one, it would make a mistyped bucket.
        self._is_object_store: bool = self._files.async_impl
        if not self._is_object_store:
            self._turns = threading.RLock()  # SFTP has one connection, which threads cannot share
        digest = hashlib.sha256(self.location.encode()).hexdigest()[:16]
        self.work = private_folder(user_places().state / "jobs" / digest)

    def open(self, name: str) -> IO[bytes]:
        """Return a local copy, since a remote file is slow to read by lines and may break off."""
        with tempfile.NamedTemporaryFile(prefix="capd-download-") as copy, self._reaching(reading=True):
            self._files.get_file(self._path(name), copy.name)
            return Path(copy.name).open("rb")

    @contextmanager
    def create(self, name: str) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryDirectory(prefix="capd-upload-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
            self.take(draft, name)

    def take(self, file: Path, name: str) -> None:
        with self._reaching():
            if self._is_object_store:  # where an upload is whole or not at all
                self._files.put_file(str(file), self._path(name))
            else:
                draft = f"{WORK}/{uuid.uuid4().hex}.draft"
                self._files.put_file(str(file), self._with_parent(draft))
                self.rename(draft, name)
        file.unlink()

    def rename(self, name: str, new_name: str) -> None:
        with self._reaching(reading=True):
            if "sftp" in self._files.protocol:  # which cannot copy
                self._files.mv(self._path(name), self._with_parent(new_name))
            else:  # not `mv`, which reads a name as a glob
                self._files.cp_file(self._path(name), self._with_parent(new_name))
                self._files.rm_file(self._path(name))

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError), self._reaching(reading=True):
            self._files.rm_file(self._path(name))

    def remove_folder(self, name: str) -> None:
        with suppress(FileNotFoundError), self._reaching(reading=True):
            self._files.rm(self._path(name), recursive=True)

    def size(self, name: str) -> int | None:
        with suppress(FileNotFoundError), self._reaching(reading=True):
            return int(self._files.size(self._path(name)))
        return None

    def names(self, folder: str) -> list[str]:
        with self._reaching():
            paths = self._files.find(self._path(folder), maxdepth=1)
        return sorted(f"{folder}/{path.rpartition('/')[2]}" for path in paths)

    def _file_system(self) -> tuple[Any, str]:
        try:
            import fsspec

            files, root = fsspec.url_to_fs(self.location)
        except (ImportError, ValueError) as error:
            needs = f"A URL needs its scheme's package, and this: {install_command(['cluster'])}"
            raise CapdError("BAD_REQUEST", f"cannot write to {self._shown}: {error}. {needs}") from None
        return files, root

    @contextmanager
    def _reaching(self, *, reading: bool = False) -> Iterator[None]:
        """While `reading`, a missing file is no fault of the store's."""
        try:
            with self._turns:
                yield
        except Exception as error:
            if isinstance(error, CapdError | _Unreachable) or (
                reading and isinstance(error, FileNotFoundError)
            ):
                raise
            raise _Unreachable(
                f"cannot use {self._shown}: {str(error).rstrip('.') or repr(error)}"
            ) from error

    def _path(self, name: str) -> str:
        return f"{self._root}/{name}"

    def _with_parent(self, name: str) -> str:
        if not self._is_object_store:
            self._files.makedirs(self._path(name).rpartition("/")[0], exist_ok=True)
        return self._path(name)


class _Unreachable(OSError):
    pass
