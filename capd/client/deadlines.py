"""How long a client waits. The daemon keeps each operation's timeout, but it may itself be frozen."""

from collections.abc import Mapping
from typing import Any

from ..wire import Json
from ..wire.errors import CapdError
from ..wire.operations.base import DAY_MS, DEFAULT_TIMEOUT_MS

MARGIN_SECONDS = 10.0

_LONGEST_SECONDS = 2_000_000  # the most that a socket's timeout holds


def reply_seconds(request: Json) -> float:
    """The operations' timeouts and pauses, and a margin."""
    operations = request.get("operations")
    ms = sum(map(_longest_ms, operations)) if isinstance(operations, list) else 0
    return min(ms / 1000 + MARGIN_SECONDS, _LONGEST_SECONDS)


def no_answer(seconds: float) -> CapdError:
    return CapdError(
        "DAEMON_UNAVAILABLE",
        f"the daemon did not answer within {seconds:g} s, so it is suspended or stuck; "
        "`capd stop` ends it. The batch may have run in part",
        unanswered=True,
    )


def went_unanswered(error: BaseException) -> bool:
    return isinstance(error, CapdError) and "unanswered" in error.details


def _longest_ms(operation: Any) -> float:
    if not isinstance(operation, Mapping):
        return 0
    usual = 0 if operation.get("kind") == "status" else DEFAULT_TIMEOUT_MS
    timeouts = 2 if operation.get("kind") == "job.quiet" else 1  # its last look has a timeout of its own
    pause = operation.get("ms") or operation.get("waitMs") or 0
    return timeouts * _ms(operation.get("timeoutMs", usual)) + _ms(pause)


def _ms(value: object) -> float:
    """A reference may stand for any length."""
    return value if isinstance(value, int | float) and 0 <= value <= DAY_MS else DAY_MS
