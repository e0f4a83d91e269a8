"""The one exception, and the codes that it carries over the socket."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

Code = Literal[
    "BAD_REQUEST",
    "BAD_REFERENCE",
    "TOO_LARGE",
    "CDP_ERROR",
    "JS_ERROR",
    "NAVIGATION_FAILED",
    "NOT_FOUND",
    "TIMEOUT",
    "BUSY",
    "TARGET_GONE",
    "CHROME_EXITED",
    "LAUNCH_FAILED",
    "BAD_SETTING",
    "FFMPEG_MISSING",
    "CAPTURE_FAILED",
    "SPOOL_QUOTA",
    "BAD_CURSOR",
    "BROWSER_DUPLICATE_PROVIDER",
    "BROWSER_PROVIDER_CONFIGURED_MISSING",
    "BROWSER_PROVIDER_CONFIGURED_UNAVAILABLE",
    "BROWSER_PROVIDER_AMBIGUOUS",
    "BROWSER_PROVIDER_UNAVAILABLE",
    "DAEMON_UNAVAILABLE",
    "INTERNAL",
]


class CapdError(Exception):
    """A failure with a stable `code`. `details` holds the error reply's other fields."""

    def __init__(self, code: Code, message: str, **details: Any) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.details = details

    def __str__(self) -> str:
        return self.message


@contextmanager
def ungrouped() -> Iterator[None]:
    """Raise a nursery's first error as it is. Ctrl-C comes first, and a cancellation last."""
    try:
        yield
    except BaseExceptionGroup as group:
        error: BaseException = group.subgroup(KeyboardInterrupt) or group.subgroup(Exception) or group
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        raise error from None
