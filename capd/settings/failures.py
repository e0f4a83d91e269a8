"""The browsers that lately failed to start where another worked. A launch tries those last."""

import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from ..common.files import rewrite
from .versions import Versioned

_VERSION = 1
_REMEMBERED_SECONDS = 86_400  # the cause may have been mended, or have been transient


class Failure(msgspec.Struct):
    time: float
    reason: str


class _Record(Versioned):
    failures: dict[str, Failure]  # by executable


def recent_failures(file: Path) -> dict[str, Failure]:
    """Read the record, without the browsers that were updated since. It is only a hint, so it may be lost."""
    try:
        failures = msgspec.json.decode(file.read_bytes(), type=_Record).failures
        oldest = time.time() - _REMEMBERED_SECONDS
        return {path: f for path, f in failures.items() if f.time > max(oldest, Path(path).stat().st_ctime)}
    except (OSError, ValueError):
        return {}


def record_launch(file: Path, worked: str, reasons: Mapping[str, str]) -> None:
    """Note which browser worked, and why those before it did not."""
    known = recent_failures(file)
    failures = {path: failure for path, failure in known.items() if path != worked}
    failures |= {path: Failure(time.time(), reason) for path, reason in reasons.items()}
    if failures != known:
        with suppress(OSError):
            rewrite(file, msgspec.json.format(msgspec.json.encode(_Record(_VERSION, failures))) + b"\n")
