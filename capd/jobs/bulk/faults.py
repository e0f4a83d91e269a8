"""Which failures end the job, which are worth another try, and how long to wait for it."""

import errno
import os
import re
import time
from email.utils import mktime_tz, parsedate_tz

from ...wire.errors import CapdError

SLOW_DOWN = (429, 503)
PASSING_STATUSES = (*SLOW_DOWN, 502, 504)
LONGEST_WAIT = 300

# An abort whose reason follows it, such as a download, will happen again.
_PASSING_NETWORK = re.compile(
    r"ERR_(?:CONNECTION_(?:RESET|CLOSED|ABORTED|TIMED_OUT)|TIMED_OUT|EMPTY_RESPONSE|ABORTED$|NETWORK_CHANGED"
    r"|INTERNET_DISCONNECTED|NAME_RESOLUTION_FAILED|INSUFFICIENT_RESOURCES|HTTP2_|QUIC_)"
)
_NO_ROOM = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)))


def ends_the_job(error: CapdError) -> bool:
    """Every other page would fail too, so none of them gets a line for it."""
    return (
        error.code in ("LAUNCH_FAILED", "BAD_SETTING") or error.code.startswith("BROWSER_") or _no_room(error)
    )


def _no_room(error: CapdError) -> bool:
    return error.code in ("CAPTURE_FAILED", "INTERNAL") and any(text in error.message for text in _NO_ROOM)


def may_be_a_new_document(error: CapdError) -> bool:
    return error.code in ("JS_ERROR", "CDP_ERROR", "CAPTURE_FAILED") and not _no_room(error)


def is_passing(error: CapdError, attempts: int) -> bool:
    if error.code == "TIMEOUT":
        return attempts == 1  # each try costs a whole timeout
    if error.code == "NAVIGATION_FAILED":
        return _PASSING_NETWORK.search(error.message) is not None
    return lost_the_browser(error)


def lost_the_browser(error: CapdError) -> bool:
    return error.code in ("CHROME_EXITED", "TARGET_GONE", "DAEMON_UNAVAILABLE")


def backoff(attempts: int) -> float:
    return min(0.5 * 2.0 ** (attempts - 1), 60)


def retry_after(header: object) -> float | None:
    """The seconds that a Retry-After header asks for, by number or by date."""
    text = str(header).strip()
    if re.fullmatch(r"\d+(?:\.\d*)?", text):
        return float(text)
    try:
        return max(0, mktime_tz(date) - time.time()) if (date := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
