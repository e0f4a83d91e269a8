"""Where captures go. A capture appears at its path whole, or not at all."""

import re
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..common.files import private_folder
from ..wire.errors import CapdError
from .permissions import create_as_client, make_folder_as_client


@dataclass
class Artifact:
    """A file in the making: write to `draft`, then `publish`."""

    id: str
    path: Path
    draft: Path

    @property
    def is_private(self) -> bool:
        return not self.draft.stat().st_mode & 0o077

    def publish(self) -> None:
        self.draft.replace(self.path)

    def discard(self) -> None:
        self.draft.unlink(missing_ok=True)

    def keep_partial(self) -> Path | None:
        """Keep what there is, if anything, under a name such as `demo.partial.webm`."""
        with suppress(OSError):
            if self.draft.stat().st_size:
                return self.draft.replace(partial_name(self.path))
        return None


class Artifacts:
    def __init__(self, folder: Callable[[], Path]) -> None:
        self._folder = folder

    def place(self, path: str | None, stem: str, suffix: str, capture_id: str) -> Path:
        """An absolute path stays, a relative one goes under the captures folder, and none gets a name."""
        name = Path(path or f"{stem}-{time.strftime('%Y%m%d-%H%M%S')}-{capture_id[:8]}{suffix}")
        return name if name.is_absolute() else private_folder(self._folder()) / name

    def begin(self, path: str | None, stem: str, suffix: str, *, secret: bool = False) -> Artifact:
        """Make the draft at once, so that a path that cannot be written fails before any work."""
        capture_id = str(uuid.uuid4())
        with writing(path or "the captures folder"):
            target = self.place(path, stem, suffix, capture_id)
            if target.exists() and not target.is_file():
                raise CapdError("CAPTURE_FAILED", f"cannot write {target}: it is not a regular file")
            make_folder_as_client(target.parent)
            draft = target.with_name(f".capd-{capture_id}.part")
            if _is_placed(path) and not secret:
                create_as_client(draft)
            else:
                draft.touch(0o600, exist_ok=False)
        return Artifact(capture_id, target, draft)

    def folder(self, path: str | None, stem: str, *, secret: bool = False) -> Path:
        """Make the folder for a capture of many files."""
        with writing(path or "the captures folder"):
            folder = self.place(path, stem, "", str(uuid.uuid4()))
            make_folder_as_client(folder if _is_placed(path) and not secret else folder.parent)
            folder.mkdir(0o700, exist_ok=True)
        return folder

    @contextmanager
    def creating(
        self, path: str | None, stem: str, suffix: str, *, secret: bool = False, keep_partial: bool = False
    ) -> Iterator[Artifact]:
        """Publish the artifact if the block succeeds, and leave no trace of it otherwise.

        `keep_partial` is for what cannot be captured again: after a failure, its draft gets a name.
        """
        artifact = self.begin(path, stem, suffix, secret=secret)
        try:
            with writing(artifact.path):
                yield artifact
                artifact.publish()
        except BaseException as error:
            if keep_partial and (kept := artifact.keep_partial()) and isinstance(error, CapdError):
                raise with_partial(error, kept) from None
            raise
        finally:
            artifact.discard()


def _is_placed(path: str | None) -> bool:
    """Whether the client chose where the capture goes."""
    return bool(path and Path(path).is_absolute())


def partial_name(path: Path) -> Path:
    stem, suffix = re.split(r"(?i)(?=(?:\.json\.gz|\.\w+)?\Z)", path.name, maxsplit=1)
    return path.with_name(f"{stem}.partial{suffix}")


def with_partial(error: CapdError, kept: Path) -> CapdError:
    details = error.details | {"partialPath": str(kept)}  # a video's, in place of its subtitles'
    return CapdError(error.code, f"{error}; what was recorded is in {kept}", **details)


@contextmanager
def writing(what: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"cannot write {what}: {error.strerror or error}"
        raise CapdError("CAPTURE_FAILED", message, errno=error.errno) from None
