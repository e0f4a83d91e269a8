"""Which failures end the job, which are worth another try, and how long to wait for it."""

import errno
import os
import re
import shutil
import time
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

from ...wire import limits
from ...wire.errors import CapdError

SLOW_DOWN = (429, 503)
TRANSIENT_STATUSES = (*SLOW_DOWN, 502, 504)
LONGEST_WAIT = 300

_TRANSIENT_NETWORK = re.compile(
    r"net::ERR_(?:CONNECTION_(?:RESET|CLOSED|ABORTED|TIMED_OUT)|TIMED_OUT|EMPTY_RESPONSE|ABORTED|HTTP2_|QUIC_"
    r"|NETWORK_CHANGED|NAME_RESOLUTION_FAILED|INSUFFICIENT_RESOURCES)"
)
_NO_NETWORK = ("net::ERR_INTERNET_DISCONNECTED", "net::ERR_PROXY_CONNECTION_FAILED")
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO)
_ROOM_BYTES = 32 * limits.MIB


class Retry(Exception):
    """The page is to be tried again after `seconds`, during which perhaps its whole host must wait."""

    def __init__(self, seconds: float, *, whole_host: bool = False) -> None:
        self.seconds, self.whole_host = seconds, whole_host


def ends_the_job(error: CapdError) -> bool:
    """Tell whether the fault is the machine's or the proxy's. Every page would fail, so none gets a line."""
    return (
        error.code in ("LAUNCH_FAILED", "BAD_SETTING")
        or error.code.startswith("BROWSER_")
        or error.details.get("errno") in _DISK_FAULTS
        or error.details.get("netError") in _NO_NETWORK
        or "proxyLoginRefused" in error.details
    )


def require_room(*folders: Path) -> None:
    """Raise OSError if a folder's disk is full, or nearly full.

    Chrome does not say that it had no room: it crashes, or fails to print. So this is asked before a page is
    blamed for anything.
    """
    for folder in folders:
        if shutil.disk_usage(folder).free < _ROOM_BYTES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), os.fspath(folder))


def is_transient(error: CapdError, attempts: int) -> bool:
    if error.code == "TIMEOUT":
        return attempts == 1  # each try costs a whole timeout
    if error.code != "NAVIGATION_FAILED":
        return lost_the_browser(error)
    if status := error.details.get("httpStatus"):  # the server has answered, and would do so again
        return status in TRANSIENT_STATUSES
    return not error.details.get("download") and bool(
        _TRANSIENT_NETWORK.match(error.details.get("netError", ""))
    )


def lost_the_browser(error: CapdError) -> bool:
    return error.code in ("CHROME_EXITED", "TARGET_GONE", "DAEMON_UNAVAILABLE")


def backoff(attempts: int) -> float:
    return min(0.5 * 2.0 ** (attempts - 1), 60)


def retry_after(header: object) -> float | None:
    """Return the seconds that a Retry-After header asks for, by number or by date."""
    text = str(header).strip()
    if re.fullmatch(r"\d+(?:\.\d*)?", text):
        return float(text)
    try:
        return max(0, mktime_tz(date) - time.time()) if (date := parsedate_tz(text)) else None
    except (ValueError, OverflowError):
        return None
