"""A job's folder: locked against a second job, with a record of what the job is, so that it can go on."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from .. import __version__
from ..client.page_options import PageOptions
from ..common.locks import locked
from ..secrets.fingerprints import differences
from ..settings.fonts import fonts_digest
from ..settings.versions import Format
from ..wire.errors import CapdError
from .store import open_store

RECORD = "job.json"
UNDECIDED = "undecided"  # what an upgrade gives an option that the next run may choose

# These say what may be reached, as a login does. So a run may add what the one before it lacked.
_MAY_CHANGE = ("allowHosts", "headerHosts")
# The defaults of these have changed between releases. A job keeps those that it began with.
_INHERITED = {"waitUntil": "wait_until", "dialogs": "dialogs"}
_ANSWERS = ("archive", "routes")  # like the pages themselves, they may be others when all is done again


class Record(Format):
    capd: str
    options: dict[str, Any]
    input: dict[str, Any]
    browsers: list[str] = msgspec.field(default_factory=list)
    fonts: str | UnsetType = UNSET  # a digest of those that are installed


class JobFolder:
    """`format` and `version` name the layout of the folder. Hold `lock`, then `begin`.

    `upgrade` changes a record as it is read, so that it says what this release would have written.
    """

    def __init__(
        self,
        location: str | os.PathLike[str],
        format: str,
        version: int,
        upgrade: Callable[[Record], None] = lambda record: None,
    ) -> None:
        self.store = open_store(location)
        self._format, self._upgrade = Format(format, version), upgrade

    @contextmanager
    def lock(self, name: str = "job", *, shared: bool = False, wait: bool = False) -> Iterator[None]:
        """Raises BUSY, unless it may `wait`. The system lets go of the lock however this process ends."""
        with ExitStack() as held:
            try:
                held.enter_context(locked(self.lock_file(name), shared=shared, wait=wait))
            except BlockingIOError:
                raise CapdError("BUSY", f"another job is already running in {self.store.location}") from None
            yield

    def lock_file(self, name: str) -> Path:
        try:
            self.store.work.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise CapdError("BAD_REQUEST", f"{self.store.location} is not a folder") from None
        (file := self.store.work / f"{name}.lock").touch()
        return file

    def record(self) -> Record | None:
        """Return the upgraded record. Its `version` is the stored one, until `begin` raises that."""
        if (content := self.store.read(RECORD)) is None:
            return None
        try:
            found = msgspec.json.decode(content, type=Format)
            if found.format != self._format.format:
                raise self._refusal(f"it holds a {found.format}, not a {self._format.format}")
            found.refuse_newer(self._format.version, self.store.location)
            record = msgspec.json.decode(content, type=Record)
            self._upgrade(record)
            return record
        except (ValueError, KeyError, TypeError) as error:
            raise self._refusal(f"its {RECORD} is not a job's record ({error})") from None

    def resumed(self, page: PageOptions) -> PageOptions:
        """Return the options, with the recorded job's own rules where they leave those open."""
        recorded = record.options if (record := self.record()) else {}
        rules = {field: getattr(page, field) or recorded.get(name) for name, field in _INHERITED.items()}
        return msgspec.structs.replace(page, **rules)

    def check(
        self, options: Mapping[str, Any], input: Mapping[str, Any] | None = None, *, anew: bool = False
    ) -> Record | None:
        """The record, if there is one. Raises BAD_REQUEST if it is of another job.

        A job that begins `anew` keeps none of the folder's results, so its input and its rules may be others.
        """
        if (record := self.record()) is None:
            return None
        if changes := _changes(
            record.options, options, *_MAY_CHANGE, *((*_INHERITED, *_ANSWERS) if anew else ())
        ):
            raise self._refusal(f"the options have changed since it was begun ({changes})")
        if input is not None and not anew and (changes := _changes(record.input, input)):
            reason = f"the input list has changed since it was begun ({changes})"
            raise self._refusal(reason, ", or do all of it again with --refresh")
        return record

    def begin(
        self,
        options: Mapping[str, Any],
        input: Mapping[str, Any],
        *,
        writes: Iterable[str] = (),
        anew: bool = False,
    ) -> None:
        """Record a new job, or `check` the one to go on with. A new job replaces no file that it `writes`."""
        with self.lock("record", wait=True):
            if record := self.check(options, input, anew=anew):
                record.version, record.options, record.input = self._format.version, {**options}, {**input}
                record.browsers = [] if anew else record.browsers
            else:
                self._require_absent(writes)
                record = Record(
                    self._format.format, self._format.version, __version__, {**options}, {**input}
                )
            self.save(record)

    def _require_absent(self, names: Iterable[str]) -> None:
        for name in names:
            if self.store.size(name) is not None:
                raise self._refusal(f"it holds {name}, but no {RECORD} to say that it is this job's")

    def note_browser(self, version: str) -> None:
        """Chrome may be updated during a long job, so the record lists every version that worked on it."""
        with self.lock("record", wait=True):
            if (record := self.record()) and version not in record.browsers:
                record.browsers.append(version)
                record.fonts = fonts_digest() or UNSET
                self.save(record)

    def save(self, record: Record) -> None:
        content = msgspec.json.format(msgspec.json.encode(record)) + b"\n"
        if content != self.store.read(RECORD):
            self.store.write(RECORD, content)

    def _refusal(self, reason: str, other_way: str = "") -> CapdError:
        return CapdError(
            "BAD_REQUEST", f"cannot use {self.store.location}: {reason}. Choose another folder{other_way}"
        )


def _changes(recorded: Mapping[str, Any], wanted: Mapping[str, Any], *ignored: str) -> str:
    wanted = msgspec.json.decode(msgspec.json.encode(wanted))
    return "; ".join(
        f"{name} was {old}, and is now {new}"
        for name, old, new in differences(recorded, wanted)
        if recorded.get(name) != UNDECIDED and name not in ignored
    )
