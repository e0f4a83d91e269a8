"""The one exception, the codes that it carries over the socket, and when a request counts as failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from .remedies import Remedy, Wording, as_field, with_advice

Code = Literal[
    "BAD_REQUEST",
    "BAD_REFERENCE",
    "TOO_LARGE",
    "CDP_ERROR",
    "JS_ERROR",
    "NAVIGATION_FAILED",
    "NOT_FOUND",
    "ACTION_FAILED",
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

    def __init__(self, code: Code, message: str, *remedies: Remedy, **details: Any) -> None:
        super().__init__(code, message)
        self.code = code
        self.cause = message  # without the remedies
        self.remedies = remedies
        self.details = details

    def worded(self, wording: Wording) -> str:
        return with_advice(self.cause, self.remedies, wording)

    @property
    def message(self) -> str:
        return self.worded(as_field)

    def __str__(self) -> str:
        return self.message


def is_error_status(http_status: int | None) -> bool:
    return (http_status or 0) >= 400


def request_failed(http_status: int | None, error: str | None) -> bool:
    return error is not None or is_error_status(http_status)


def fresh(error: CapdError) -> CapdError:
    """Copy an error without its traceback and context, which keep alive all that their frames held."""
    return CapdError(error.code, error.cause, *error.remedies, **error.details)


@contextmanager
def ungrouped() -> Iterator[None]:
    """Raise a nursery's first error as it is, and log the others. Ctrl-C comes first, a cancellation last."""
    try:
        yield
    except BaseExceptionGroup as group:
        first = _leaves(group.subgroup(KeyboardInterrupt) or group.subgroup(Exception) or group)[0]
        for other in _leaves(group):
            # Tasks that share a tab or a daemon all fail with it, which is one piece of news.
            is_echo = isinstance(other, CapdError) and other.code == getattr(first, "code", None)
            if other is not first and isinstance(other, Exception) and not is_echo:
                import logging  # a short command should not pay for it

                trace = None if isinstance(other, CapdError | OSError) else other
                logging.getLogger(__name__).error("another task failed too: %s", other, exc_info=trace)
        raise first from None


def _leaves(error: BaseException) -> list[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        return [leaf for member in error.exceptions for leaf in _leaves(member)]
    return [error]
